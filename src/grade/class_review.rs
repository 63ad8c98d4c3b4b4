//! Withholds a task for a whole class whose results suggest an error in the assignment.
//!
//! An adapter that swaps two arguments raises no error of its own, so one submission cannot show
//! who is responsible. One submission without the fault proves that the task is set up correctly.

use hashbrown::HashSet;

use super::assignment::Assignment;
use super::student_result::is_unattempted;
use crate::record::{Fault, Finding, Message, MessageId, StudentResult, TaskResult, message};

/// With this many different submissions that score 0 for one fault, their messages need not agree.
const MIN_SIMILAR_FAILURES: usize = 5;
/// The faults that a wrong conversion of arguments or results can cause in every submission, without
/// a score of 0.
const CONVERSION_FAULTS: [Fault; 3] = [Fault::BrokenPath, Fault::WrongCost, Fault::IgnoresH];

/// The course's configuration through which a task calls the student's code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CallSetup {
    /// hstar calls a function directly, or through a built-in adapter.
    Direct,
    /// The course's adapter converts the arguments and the result.
    CourseAdapter,
    /// The course specifies a program's build command and its input and output formats.
    Program,
}

/// Returns true if an error in `setup` could have caused `result`.
fn depends_on_setup(result: &TaskResult, setup: CallSetup) -> bool {
    let has_fault = |fault| result.findings.iter().any(|finding| finding.fault == fault);
    // An adapter that never calls the function makes it look like a stub.
    let is_attempted = !is_unattempted(result)
        || (setup == CallSetup::CourseAdapter && has_fault(Fault::NotImplemented));
    // Only a program is compiled with the course's options.
    let is_executed = setup == CallSetup::Program || !has_fault(Fault::SyntaxError);
    result.points.is_some() && is_attempted && is_executed
}

/// Returns a fault that `setup` may have caused, given the `results` of distinct submissions.
fn find_systematic_fault(results: &[&TaskResult], setup: CallSetup) -> Option<Fault> {
    let is_all_zero = results.iter().all(|result| result.points == Some(0.0));
    let is_in_all = |is_equal: &dyn Fn(&Finding) -> bool| {
        results.iter().all(|result| result.iter_penalized_findings().any(is_equal))
    };
    let is_systematic = |finding: &&Finding| {
        if results.len() == 1 {
            // An exception has a traceback, which already identifies the responsible code.
            return is_all_zero
                && setup == CallSetup::CourseAdapter
                && finding.fault != Fault::Crash;
        }
        let is_conversion =
            setup != CallSetup::Direct && CONVERSION_FAULTS.contains(&finding.fault);
        let is_identical = is_in_all(&|other| other.summary == finding.summary);
        is_in_all(&|other| other.fault == finding.fault)
            && (is_conversion
                || (is_all_zero && (is_identical || results.len() >= MIN_SIMILAR_FAILURES)))
    };
    Some(results.first()?.iter_penalized_findings().find(is_systematic)?.fault)
}

/// Withholds `result` for `reason`. Its visible findings become remarks, so that the TA can find the cause.
fn withhold_result(result: &mut TaskResult, reason: Message) {
    let mut remarks = Vec::new();
    for finding in result.iter_penalized_findings().filter(|finding| !finding.is_hidden) {
        remarks.extend(finding.input.iter().cloned());
        remarks.extend(finding.summary.iter().cloned().map(Into::into));
        remarks.extend(finding.evidence.iter().cloned());
    }
    let regrade = result.regrade.take();
    *result = TaskResult { remarks, regrade, ..TaskResult::new_withheld(reason) };
}

/// Withholds the task with `task_index` in all `students` if `setup` may have caused their failures.
fn review_task(students: &mut [StudentResult], task_index: usize, setup: CallSetup) {
    let mut seen_hashes = HashSet::new();
    let distinct_results: Vec<&TaskResult> = students
        .iter()
        .filter(|student| depends_on_setup(&student.task_results[task_index], setup))
        .filter(|student| seen_hashes.insert(student.submission_hash.clone()))
        .map(|student| &student.task_results[task_index])
        .collect();
    let Some(fault) = find_systematic_fault(&distinct_results, setup) else { return };
    for student in students {
        let result = &mut student.task_results[task_index];
        if depends_on_setup(result, setup) {
            withhold_result(result, message!(MessageId::WithheldClass, fault = fault));
        }
    }
}

impl Assignment {
    /// Withholds each task on which all `students` have the same failure. Regrades are preserved.
    pub fn withhold_systematic_failures(&self, students: &mut [StudentResult]) {
        for (task_index, task) in self.tasks.iter().enumerate() {
            let setup = match task.entry_point() {
                None => continue,
                Some(entry_point) if entry_point.is_program() => CallSetup::Program,
                Some(entry_point) if entry_point.has_course_adapter() => CallSetup::CourseAdapter,
                Some(_) => CallSetup::Direct,
            };
            review_task(students, task_index, setup);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::CallSetup::{CourseAdapter, Direct, Program};
    use super::{CallSetup, review_task};
    use crate::record::{Fault, Finding, MessageId, Severity, StudentResult, TaskResult, message};

    /// Returns a student with `points` of 10 for the submission `hash`, and a `fault` with the text `error`.
    fn build_student(hash: &str, points: f64, fault: Fault, error: &str) -> StudentResult {
        let summary = vec![message!(MessageId::HeuristicFailsInSearch, error = error)];
        let finding = Finding {
            penalty: 10.0 - points,
            ..Finding::new(fault, Severity::Standard, summary, Vec::new())
        };
        let result =
            TaskResult { points: Some(points), findings: vec![finding], ..TaskResult::default() };
        StudentResult {
            student: hash.to_owned(),
            identity: crate::record::StudentIdentity::default(),
            submission_hash: hash.to_owned(),
            task_results: vec![result],
        }
    }

    fn build_class(size: usize, points: f64, fault: Fault) -> Vec<StudentResult> {
        let names = (0..size).map(|index| index.to_string());
        names.map(|name| build_student(&name, points, fault, &name)).collect()
    }

    fn count_withheld(mut students: Vec<StudentResult>, setup: CallSetup) -> usize {
        review_task(&mut students, 0, setup);
        students.iter().filter(|student| student.task_results[0].points.is_none()).count()
    }

    #[test]
    fn identical_failures_are_withheld_only_for_distinct_submissions() {
        let build_crash = |hash| build_student(hash, 0.0, Fault::Crash, "TypeError");
        assert_eq!(count_withheld(vec![build_crash("a"), build_crash("b")], Direct), 2);
        assert_eq!(count_withheld(vec![build_crash("a"), build_crash("a")], Direct), 0);
    }

    #[test]
    fn different_messages_require_five_submissions() {
        assert_eq!(count_withheld(build_class(4, 0.0, Fault::Crash), Direct), 0);
        assert_eq!(count_withheld(build_class(5, 0.0, Fault::Crash), Direct), 5);
    }

    #[test]
    fn one_submission_without_the_fault_validates_the_setup() {
        let mut students = build_class(6, 0.0, Fault::BrokenPath);
        students.push(build_student("other", 5.0, Fault::EarlyGoalTest, ""));
        assert_eq!(count_withheld(students, CourseAdapter), 0);
    }

    #[test]
    fn conversion_faults_are_withheld_only_with_a_course_conversion() {
        for (setup, expected) in [(Direct, 0), (CourseAdapter, 2), (Program, 2)] {
            assert_eq!(count_withheld(build_class(2, 8.0, Fault::BrokenPath), setup), expected);
        }
    }

    #[test]
    fn syntax_errors_are_withheld_only_for_programs() {
        assert_eq!(count_withheld(build_class(5, 0.0, Fault::SyntaxError), CourseAdapter), 0);
        assert_eq!(count_withheld(build_class(5, 0.0, Fault::SyntaxError), Program), 5);
    }

    #[test]
    fn missing_submission_keeps_its_score() {
        let mut students = build_class(5, 0.0, Fault::Crash);
        students.push(build_student("absent", 0.0, Fault::MissingFile, ""));
        assert_eq!(count_withheld(students, Direct), 5);
    }

    #[test]
    fn withheld_result_keeps_only_visible_evidence() {
        let mut students = build_class(5, 0.0, Fault::Crash);
        students[1].task_results[0].findings[0].is_hidden = true;
        review_task(&mut students, 0, Direct);
        assert_eq!(students[0].task_results[0].remarks.len(), 1);
        assert_eq!(students[1].task_results[0].remarks.len(), 0);
    }
}
