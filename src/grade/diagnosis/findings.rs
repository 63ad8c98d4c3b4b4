//! Runs the test suite of a task on one submission, and converts the diagnoses to findings.

use super::classifier::{Diagnosis, contains_fault, diagnose_results, has_general_fault};
use super::contract::SearchContract;
use super::evidence::{describe_input, describe_trace, summarize_result};
use super::follow_up_cases::build_follow_up_cases;
use super::reproduction::generate_script;
use super::runner::TestRunner;
use super::shrink::shrink_failure;
use super::task_suite::TaskSuite;
use super::test_case::TestCase;
use super::test_suite::SuiteEntry;
use super::verdict::{TestResult, Violation};
use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::executor::{Executor, Limit, SearchOutcome};
use crate::grade::entry_point::EntryPoint;
use crate::record::{Evidence, Fault, Finding, MessageId, Severity, TaskResult, message};

/// The maximum number of characters of a return value that a remark quotes.
const MAX_QUOTED_LENGTH: usize = 40;

/// The grading of one submission on one task.
struct GradingRun<'a> {
    contract: &'a SearchContract,
    entry_point: &'a EntryPoint,
    runner: TestRunner<'a>,
}

impl GradingRun<'_> {
    fn diagnose_required_cases(&self) -> Vec<Diagnosis> {
        let results = self.runner.results.iter();
        let required_results: Vec<_> =
            results.filter(|result| self.contract.is_required_case(&result.case)).collect();
        diagnose_results(&required_results, self.contract)
    }

    /// Runs `entries` up to the first failure and updates `diagnoses`, unless they already contain a general fault.
    fn run_further_cases(
        &mut self,
        entries: &[SuiteEntry],
        diagnoses: &mut Vec<Diagnosis>,
    ) -> Result<(), ExecutionError> {
        if !entries.is_empty() && !has_general_fault(diagnoses) {
            self.runner.run_cases(entries, true)?;
            *diagnoses = self.diagnose_required_cases();
        }
        Ok(())
    }

    /// Runs the small, the large, the follow-up and the map cases of `suite`, and returns the diagnoses.
    fn run_suite(&mut self, suite: &TaskSuite) -> Result<Vec<Diagnosis>, ExecutionError> {
        let small_count = suite.builtin_cases.partition_point(|entry| entry.case.is_small());
        let (small_cases, large_cases) = suite.builtin_cases.split_at(small_count);
        self.runner.run_cases(small_cases, false)?;
        let mut diagnoses = self.diagnose_required_cases();
        self.run_further_cases(large_cases, &mut diagnoses)?;
        let follow_up_cases = build_follow_up_cases(&self.runner.results, self.contract);
        self.run_further_cases(&follow_up_cases, &mut diagnoses)?;
        self.run_further_cases(&suite.map_cases, &mut diagnoses)?;
        if diagnoses.is_empty() && self.runner.omissions.has_skipped_case {
            let message = "required test cases were skipped after slow failures";
            return Err(ExecutionError::new(
                ErrorSource::Course,
                ErrorKind::BudgetExhausted,
                message,
            ));
        }
        let optional_diagnoses = self.diagnose_optional_cases(&diagnoses);
        diagnoses.extend(optional_diagnoses);
        Ok(diagnoses)
    }

    /// Returns the faults that only cases outside the contract show, and that are not in `required_diagnoses`.
    fn diagnose_optional_cases(&self, required_diagnoses: &[Diagnosis]) -> Vec<Diagnosis> {
        let results: Vec<&TestResult> = self.runner.results.iter().collect();
        let is_optional = |result: &TestResult| !self.contract.is_required_case(&result.case);
        if has_general_fault(required_diagnoses)
            || !results.iter().any(|result| result.is_failure() && is_optional(result))
        {
            return Vec::new();
        }
        diagnose_results(&results, self.contract)
            .into_iter()
            .filter(|diagnosis| is_optional(&diagnosis.counterexample))
            .filter(|diagnosis| !contains_fault(required_diagnoses, diagnosis.fault))
            .map(|diagnosis| Diagnosis { severity: Severity::OutsideContract, ..diagnosis })
            .collect()
    }

    fn shrink_counterexample(&mut self, diagnosis: Diagnosis) -> Diagnosis {
        let contract = self.contract;
        let counterexample = shrink_failure(diagnosis.counterexample, contract, &mut |entry| {
            Some(diagnosis.repair.repair_result(&self.runner.rerun_case(entry)?, contract))
        });
        Diagnosis { counterexample, ..diagnosis }
    }

    /// Returns the finding for `diagnosis`. `previous_case` must run first to reproduce it.
    fn build_finding(&self, diagnosis: Diagnosis, previous_case: Option<&TestCase>) -> Finding {
        let Diagnosis { fault, severity, hints: mut summary, counterexample: result, .. } =
            diagnosis;
        summary.extend(summarize_result(&result, self.contract));
        let mut evidence = describe_trace(&result, self.contract);
        let cases: Vec<&TestCase> = previous_case.into_iter().chain([&*result.case]).collect();
        let request = self.runner.build_request(&result.case, 0);
        if let Some(reproduction) = self.entry_point.build_search_repro(&request) {
            evidence.extend(reproduction);
        } else if let Some(script) =
            generate_script(self.entry_point, &cases, &self.runner.arguments, self.contract)
        {
            let has_correct_path =
                result.violation.as_ref().is_none_or(Violation::is_expansion_violation);
            let message_id =
                if has_correct_path { MessageId::ReproOrder } else { MessageId::Repro };
            evidence.extend([message!(message_id).into(), Evidence::Verbatim(script)]);
        }
        Finding {
            input: describe_input(&result, self.contract),
            is_hidden: result.case.is_hidden(),
            ..Finding::new(fault, severity, summary, evidence)
        }
    }

    fn build_state_leak_finding(&self) -> Option<Finding> {
        let leak = self.runner.state_leak.as_ref()?;
        let previous_case = leak.previous_entry.as_ref().map(|entry| &*entry.case);
        let hint = if previous_case.is_some() {
            MessageId::HintSecondCall
        } else {
            MessageId::HintLaterCall
        };
        let diagnosis = Diagnosis {
            hints: vec![message!(hint)],
            ..Diagnosis::new(Fault::StateLeak, &leak.result)
        };
        Some(self.build_finding(diagnosis, previous_case))
    }

    /// Adds the remarks and the review flags, which deduct no points, to `task_result`.
    fn add_remarks(&self, task_result: &mut TaskResult) {
        let runner = &self.runner;
        if runner.inefficiencies.reexpands_on_equal_cost {
            task_result.remarks.push(message!(MessageId::RemarkEqualCostPaths).into());
        }
        let mut public_passes =
            runner.results.iter().filter(|result| !result.is_failure() && !result.case.is_hidden());
        let non_none_value = public_passes.find_map(|result| match &result.trace.outcome {
            SearchOutcome::NoPath(value) => value.as_ref(),
            _ => None,
        });
        if self.entry_point.has_native_signature()
            && let Some(value) = non_none_value
        {
            let value: String = value.chars().take(MAX_QUOTED_LENGTH).collect();
            task_result.remarks.push(message!(MessageId::RemarkNotNone, value = value).into());
        }
        if runner.omissions.has_inconclusive_case {
            task_result.remarks.push(message!(MessageId::TooLarge).into());
            task_result.review_flags.push(message!(MessageId::FlagUnfinished));
        }
        let timeout = Violation::LimitExceeded(Limit::Timeout);
        if runner.results.iter().any(|result| result.has_violation(&timeout)) {
            task_result.review_flags.push(message!(MessageId::FlagTimeLimit));
        }
    }
}

/// Runs `suite` on `executor`, and adds the findings and the remarks to `task_result`.
/// Returns `Err` if a required case gave no result for a reason other than a student error.
pub fn grade_search(
    suite: &TaskSuite,
    executor: &mut dyn Executor,
    entry_point: &EntryPoint,
    task_result: &mut TaskResult,
) -> Result<(), ExecutionError> {
    let contract = &suite.contract;
    let mut run = GradingRun { contract, entry_point, runner: TestRunner::new(executor, contract) };
    for diagnosis in run.run_suite(suite)? {
        let diagnosis = run.shrink_counterexample(diagnosis);
        task_result.findings.push(run.build_finding(diagnosis, None));
    }
    task_result.findings.extend(run.build_state_leak_finding());
    run.add_remarks(task_result);
    Ok(())
}
