//! Formats the points, headings, review reasons and file names that the grading reports share.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use crate::record::{Rubric, StudentResult};
use crate::report::messages::render_paragraph;
use crate::text::{UniqueNames, format_significant, sanitize_file_name};

/// The subdirectory of the output directory that contains the students' feedback.
pub const FEEDBACK_DIRECTORY: &str = "feedback";

/// Replaces a withheld score in the reports for the TA.
pub const WITHHELD_SCORE_TEXT: &str = "not graded";

/// Returns a unique file name stem for each of `student_results`.
pub fn assign_file_stems(student_results: &[StudentResult]) -> Vec<String> {
    let mut names = UniqueNames::default();
    student_results
        .iter()
        .map(|result| names.reserve_name(&sanitize_file_name(&result.student), "-"))
        .collect()
}

/// Formats `points` without floating-point rounding noise.
pub fn format_points(points: f64) -> String {
    format_significant(points, 10)
}

/// Formats `text` as a heading, underlined with the character `underline`.
pub fn format_heading(text: &str, underline: char) -> String {
    format!("{text}\n{}\n", underline.to_string().repeat(text.width().min(100)))
}

/// Formats `score` for the TA. `None` is a withheld grade.
pub fn format_optional_score(score: Option<f64>) -> String {
    score.map_or_else(|| WITHHELD_SCORE_TEXT.to_owned(), format_points)
}

/// Formats at most `max_line_count` of `lines`, indented under `title`. Returns an empty string if there are none.
pub fn format_section(title: &str, lines: &[String], max_line_count: usize) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let mut text = format!("\n{title}:\n");
    for line in lines.iter().take(max_line_count) {
        let _ = writeln!(text, "  {line}");
    }
    if lines.len() > max_line_count {
        let _ = writeln!(text, "  ... and {} more", lines.len() - max_line_count);
    }
    text
}

/// Returns one line for each task of `student_result` that needs manual review.
pub fn format_review_reasons(rubric: &Rubric, student_result: &StudentResult) -> Vec<String> {
    let results = rubric.tasks.iter().zip(&student_result.task_results);
    results
        .filter(|(_, result)| result.regrade.is_none() && !result.review_flags.is_empty())
        .map(|(task, result)| {
            format!("{}: {}", task.name, render_paragraph(rubric.language, &result.review_flags))
        })
        .collect()
}
