//! `grades.csv` and `findings.csv`.

use super::feedback::explain_fault;
use super::format::format_review_reasons;
use super::statistics::iter_penalized_findings;
use crate::record::{Finding, Language, MessageId, Rubric, StudentResult, message};
use crate::report::messages::{render_message, render_paragraph};
use crate::report::table::{Cell, Table, table};

/// Formats `table` as CSV. Non-ASCII text gets a byte order mark, without which Excel does not detect UTF-8.
pub fn format_excel_csv(table: Table) -> String {
    let text = table.into_csv(true);
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}

/// Returns `grades.csv`, with a row for each student. A withheld task leaves its cell and the total empty.
pub fn format_grades_csv(rubric: &Rubric, student_results: &[StudentResult]) -> String {
    let mut header = vec!["student", "score", "max_score"];
    header.extend(rubric.tasks.iter().map(|task| task.name.as_str()));
    header.extend(["review", "id", "late"]);
    let rows = student_results.iter().map(|student_result| {
        let mut row = vec![
            Cell::from(&student_result.student),
            Cell::from(student_result.get_score()),
            Cell::from(rubric.get_max_points()),
        ];
        row.extend(student_result.task_results.iter().map(|result| result.get_score().into()));
        row.extend([
            Cell::from(format_review_reasons(rubric, student_result).join(" ")),
            Cell::from(&student_result.identity.id),
            Cell::from(student_result.identity.is_late),
        ]);
        row
    });
    let has_lms_data = student_results
        .iter()
        .any(|result| !result.identity.id.is_empty() || result.identity.is_late.is_some());
    let omitted_columns: &[&str] = if has_lms_data { &[] } else { &["id", "late"] };
    format_excel_csv(Table::new(header, rows).without_columns(omitted_columns))
}

/// Formats the explanation and the summary of `finding` on one line. The summary of a hidden finding is omitted,
/// because `findings.csv` may be shared with the class.
fn format_finding_line(language: Language, finding: &Finding) -> String {
    let summary = if finding.is_hidden {
        render_message(language, &message!(MessageId::FeedbackHidden))
    } else {
        render_paragraph(language, &finding.summary)
    };
    format!("{} {summary}", explain_fault(language, finding)).trim().replace('\n', " ")
}

/// Returns `findings.csv`, with a row for each finding that has a penalty.
pub fn format_findings_csv(rubric: &Rubric, student_results: &[StudentResult]) -> String {
    let rows = student_results.iter().flat_map(|result| {
        iter_penalized_findings(rubric, result)
            .map(|(task, finding)| (&result.student, task, finding))
    });
    format_excel_csv(table!(rows, |(student, task, finding)| {
        "student": student,
        "task": &task.name,
        "fault": finding.fault.to_string(),
        "message": format_finding_line(rubric.language, finding),
        "points": finding.penalty,
    }))
}
