//! Exports grades as a `JUnit` XML report.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::feedback::{explain_fault, format_score};
use super::format::WITHHELD_SCORE_TEXT;
use crate::record::{Language, Rubric, StudentResult, TaskResult, TaskRubric};
use crate::report::messages::render_paragraph;
use crate::text::escape_controls;

/// Returns the status of `result`: a failure if points were deducted, and an error if the grade is withheld.
fn build_status(language: Language, task: &TaskRubric, result: &TaskResult) -> TestCaseStatus {
    let Some(score) = result.get_score() else {
        let reasons = render_paragraph(language, &result.review_flags);
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(WITHHELD_SCORE_TEXT).set_description(escape_controls(&reasons));
        return status;
    };
    if score >= task.points {
        return TestCaseStatus::success();
    }
    let faults: Vec<String> = result
        .iter_penalized_findings()
        .map(|finding| format!("{}: {}", finding.fault, explain_fault(language, finding)))
        .collect();
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_message(format_score(language, Some(score), task.points))
        .set_description(escape_controls(&faults.join("\n")));
    status
}

/// Returns a report with a test suite for each of `student_results` and a test case for each task. It has no
/// timestamp and no UUID, so it is deterministic.
///
/// # Panics
/// Panics only if writing to an in-memory buffer fails.
pub fn format_junit_report(rubric: &Rubric, student_results: &[StudentResult]) -> Vec<u8> {
    let mut report = Report::new(escape_controls(&rubric.title));
    for student_result in student_results {
        let student = escape_controls(&student_result.student);
        let mut suite = TestSuite::new(&student);
        for (task, result) in rubric.tasks.iter().zip(&student_result.task_results) {
            let status = build_status(rubric.language, task, result);
            let mut case = TestCase::new(escape_controls(&task.name), status);
            case.set_classname(&student);
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    let mut xml = Vec::new();
    report.serialize(&mut xml).expect("writing to a Vec cannot fail");
    xml
}
