//! The TA's summary: score statistics, fault frequencies, and the results that need manual review.

use std::fmt::Write;

use super::format::{format_review_reasons, format_section};
use super::statistics::{FaultGroup, build_statistics_table, group_findings_by_fault};
use crate::record::{Rubric, StudentResult};
use crate::report::text_table::{Column, TextTable};
use crate::text::{format_count, format_list};

/// The maximum number of students listed for a fault.
const MAX_LISTED_STUDENTS: usize = 4;

/// Returns a row for each of `groups`, with its frequency and its first students.
fn build_fault_table(groups: &[FaultGroup]) -> TextTable {
    let rows = groups.iter().map(|group| {
        let listed_students = group.students.iter().take(MAX_LISTED_STUDENTS);
        let mut names = format_list(listed_students.map(|result| &result.student));
        if group.students.len() > MAX_LISTED_STUDENTS {
            names += ", ...";
        }
        let fault = group.first_finding.fault.to_string();
        vec![group.task_name.to_owned(), fault, group.students.len().to_string(), names]
    });
    let columns = [
        Column::Text("task"),
        Column::Text("fault"),
        Column::Number("students"),
        Column::Text("names"),
    ];
    TextTable::new(columns, rows)
}

/// Formats the score statistics, the fault frequencies, and at most `max_line_count` results to review.
pub fn format_class_summary(
    rubric: &Rubric,
    student_results: &[StudentResult],
    max_line_count: usize,
) -> String {
    let mut text = format!("{}: {}", rubric.title, format_count(student_results.len(), "student"));
    let withheld_count =
        student_results.iter().filter(|result| result.get_score().is_none()).count();
    if withheld_count > 0 {
        let _ = write!(text, ", of whom {withheld_count} could not be graded");
    }
    text.push('\n');
    let tables = [
        build_statistics_table(rubric, student_results),
        build_fault_table(&group_findings_by_fault(rubric, student_results)),
    ];
    for table in tables.into_iter().filter(|table| !table.rows.is_empty()) {
        let _ = write!(text, "\n{}", table.into_text());
    }
    let late_students: Vec<&String> = student_results
        .iter()
        .filter(|result| result.identity.is_late == Some(true))
        .map(|result| &result.student)
        .collect();
    if !late_students.is_empty() {
        let _ = writeln!(text, "\nLate submissions (no penalty): {}", format_list(late_students));
    }
    let mut review_lines = Vec::new();
    for result in student_results {
        for reason in format_review_reasons(rubric, result) {
            review_lines.push(format!("{}, {}", result.student, reason.replace('\n', " ")));
        }
    }
    text + &format_section("Needs manual review", &review_lines, max_line_count)
}
