//! Converts an execution error to the student's fault, or to the reason why the grade is withheld.

use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::executor::ImportFailure;
use crate::record::{Evidence, Fault, Finding, MessageId, Severity, TaskResult, message};
use crate::text::{format_elided, truncate_text};

/// Returns the default fault for a student's `error`.
pub fn find_fault(error: &ExecutionError) -> Fault {
    match error.kind {
        ErrorKind::Timeout => Fault::Timeout,
        ErrorKind::OutOfMemory => Fault::OutOfMemory,
        ErrorKind::Impure => Fault::ImpureHeuristic,
        ErrorKind::NotImplemented => Fault::NotImplemented,
        _ => Fault::Crash,
    }
}

/// Returns the traceback or the output in `error`, as evidence.
pub fn quote_error(error: &ExecutionError) -> Evidence {
    Evidence::Verbatim(error.message.clone())
}

/// Returns a result without points, with the reason and the details of `error`.
pub fn withhold_grade(error: &ExecutionError) -> TaskResult {
    let id = match (error.kind, error.source) {
        (ErrorKind::BudgetExhausted, _) => MessageId::WithheldBudget,
        (ErrorKind::Build, _) => MessageId::WithheldBuild,
        (ErrorKind::Denied, _) => MessageId::WithheldDenied,
        (ErrorKind::EmptyCallLog, _) => MessageId::WithheldCallLog,
        (ErrorKind::Interface, _) => MessageId::WithheldInterface,
        (ErrorKind::MissingDependency, _) => MessageId::WithheldDependency,
        (ErrorKind::MissingFunction, _) => MessageId::WithheldFunction,
        (ErrorKind::UnrecognizedOutput, _) => MessageId::WithheldOutput,
        (_, ErrorSource::Infrastructure) => MessageId::WithheldInfrastructure,
        _ => MessageId::WithheldCourse,
    };
    let mut result = TaskResult::new_withheld(message!(id));
    if error.is_hidden {
        result.review_flags.push(message!(MessageId::FeedbackHidden));
        return result;
    }
    let words: Vec<&str> = error.message.split_whitespace().collect();
    let summary = if error.exception.is_some() {
        error.last_line()
    } else {
        format_elided(&words, 44, " ", |&word| word.to_owned())
    };
    result
        .review_flags
        .push(message!(MessageId::WithheldCause, cause = truncate_text(&summary, 500)));
    if error.message.contains('\n') {
        result.remarks.push(quote_error(error));
    }
    result
}

/// Returns true if `finding` could be an effect of `failure`, a top-level statement that did not complete.
fn could_cause(failure: &ImportFailure, finding: &Finding) -> bool {
    // The use of an unbound name already reports the failure. The remaining cases are code that catches that
    // error, and data that a statement left incomplete.
    let is_symptom_of_missing_data = matches!(
        finding.fault,
        Fault::Crash
            | Fault::Timeout
            | Fault::Unexplained
            | Fault::WeakHeuristic
            | Fault::MissingMove
            | Fault::BrokenProblem
    );
    finding.severity == Severity::Total || (!failure.is_import && is_symptom_of_missing_data)
}

/// Returns an error among `failures` that is not the student's and could have caused a deduction in `result`.
pub fn find_external_cause<'a>(
    failures: &'a [ImportFailure],
    result: &TaskResult,
) -> Option<&'a ExecutionError> {
    let mut external_failures = failures.iter().filter(|failure| !failure.error.is_student_fault());
    let cause = external_failures.find(|failure| {
        result.iter_penalized_findings().any(|finding| could_cause(failure, finding))
    });
    cause.map(|failure| &failure.error)
}

/// Adds a remark to `result` for each of the first `failures` that no finding shows.
pub fn report_import_failures(failures: &[ImportFailure], result: &mut TaskResult) {
    const MAX_REMARKS: usize = 5;
    let mut shown_evidence: Vec<Evidence> =
        result.findings.iter().flat_map(|finding| finding.evidence.clone()).collect();
    for ImportFailure { location, is_import, error } in failures.iter().take(MAX_REMARKS) {
        let quote = quote_error(error);
        let is_syntax_error = error.kind == ErrorKind::Syntax && error.is_student_fault();
        for finding in &mut result.findings {
            // The function failed on a name of a module that does not compile.
            if is_syntax_error
                && finding.severity == Severity::Total
                && finding.evidence.contains(&quote)
            {
                *finding = create_syntax_finding(error);
            }
        }
        if !shown_evidence.contains(&quote) {
            let id = if *is_import && !error.is_student_fault() {
                MessageId::RemarkImportFailed
            } else {
                MessageId::RemarkDemo
            };
            result.remarks.extend([message!(id, place = location).into(), quote.clone()]);
            shown_evidence.push(quote);
        }
    }
}

/// Returns the finding for Python source that does not compile.
pub fn create_syntax_finding(error: &ExecutionError) -> Finding {
    let summary = vec![message!(MessageId::LoadSyntax, error = error.last_line())];
    Finding::new(Fault::SyntaxError, Severity::Total, summary, vec![quote_error(error)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_task_result(fault: Fault, severity: Severity) -> TaskResult {
        let finding =
            Finding { penalty: 1.0, ..Finding::new(fault, severity, Vec::new(), Vec::new()) };
        TaskResult { findings: vec![finding], ..TaskResult::default() }
    }

    #[test]
    fn import_failure_explains_only_related_findings() {
        let error = ExecutionError::from_system("");
        for (is_import, fault, severity, is_external) in [
            (true, Fault::Unexplained, Severity::Total, true),
            (true, Fault::Crash, Severity::Standard, false),
            (false, Fault::WeakHeuristic, Severity::Points(1.0), true),
            (false, Fault::EarlyGoalTest, Severity::Standard, false),
        ] {
            let failures =
                [ImportFailure { location: String::new(), is_import, error: error.clone() }];
            let cause = find_external_cause(&failures, &create_task_result(fault, severity));
            assert_eq!(cause.is_some(), is_external, "{fault}");
        }
    }

    #[test]
    fn withheld_grade_omits_hidden_map_details() {
        let result = withhold_grade(&ExecutionError::from_system("secret\nmap").hide_if(true));
        assert!(result.points.is_none() && !format!("{result:?}").contains("secret"));
    }
}
