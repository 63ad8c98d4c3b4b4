//! Decides from the earlier results of a submission which test cases it runs, and at which size.

use super::contract::SearchContract;
use super::scale_cases::{COMB_SIZES, FAN_SIZES};
use super::test_case::TestCase;
use super::test_graph::{CaseOrigin, GraphFamily};
use super::test_suite::SuiteEntry;
use super::verdict::{TestResult, Violation};
use crate::execution::ErrorKind;
use crate::executor::Limit;

/// The maximum number of test cases of one kind that may exceed the time or memory limit.
const MAX_TIMEOUTS: usize = 2;
/// The maximum number of slow failures: results that exceed a limit, overflow the stack or end the process.
const MAX_SLOW_FAILURES: usize = 20;

fn is_slow_failure(result: &TestResult) -> bool {
    match &result.violation {
        Some(Violation::Crash(kind, _)) => {
            matches!(kind, ErrorKind::Exit | ErrorKind::StackOverflow)
        }
        Some(Violation::LimitExceeded(limit)) => *limit != Limit::Deadlock,
        _ => false,
    }
}

/// Returns true if the slow failures in `results` predict that `case` will also fail slowly.
/// A failure on an optional case never causes a required case to be skipped.
pub fn should_skip_case(
    results: &[TestResult],
    case: &TestCase,
    contract: &SearchContract,
) -> bool {
    let is_required = contract.is_required_case(case);
    let failures: Vec<&TestResult> = results
        .iter()
        .filter(|result| {
            is_slow_failure(result) && (!is_required || contract.is_required_case(&result.case))
        })
        .collect();
    let has_found_path = results.iter().any(|result| result.get_valid_path().is_some());
    let get_kind = |case: &TestCase| (case.is_solvable(), case.has_nontrivial_path());
    let iter_similar_failures = || {
        failures.iter().filter(|result| {
            get_kind(&result.case) == get_kind(case)
                || (!has_found_path && result.case.has_nontrivial_path())
        })
    };
    let max_slow_failures = match (has_found_path, case.is_tree()) {
        (false, _) => 4,
        (true, true) => 2 * MAX_SLOW_FAILURES,
        (true, false) => MAX_SLOW_FAILURES,
    };
    let max_timeouts = if case.has_nontrivial_path() { MAX_TIMEOUTS } else { 1 };
    iter_similar_failures().filter(|result| result.has_exhausted_resources()).count()
        >= max_timeouts
        || iter_similar_failures().count() >= max_slow_failures
}

/// Returns true if the operation counts in `results` predict that the submission is slow on `family` at size `n`.
/// A linear scan of all states, a manual sort and printing the frontier are slow, but are not faults.
fn predicts_slow_run(
    results: &[TestResult],
    family: GraphFamily,
    n: u32,
    retraverses_paths: bool,
) -> bool {
    let exceeds_operation_count = |family, max_operation_count: u64| {
        results.iter().any(|result| {
            matches!(result.case.origin, CaseOrigin::Family(case_family, _) if case_family == family)
                && result.trace.operation_count > max_operation_count
        })
    };
    match family {
        GraphFamily::Comb if n == COMB_SIZES[1] => {
            retraverses_paths
                || exceeds_operation_count(GraphFamily::Comb, 40_000)
                || exceeds_operation_count(GraphFamily::Fan, 30_000)
        }
        GraphFamily::Fan if n == FAN_SIZES[1] => exceeds_operation_count(GraphFamily::Fan, 30_000),
        GraphFamily::Line => retraverses_paths,
        GraphFamily::Tree => true,
        _ => false,
    }
}

/// Returns `entry` at the size at which to run it, or `None` if it cannot detect a fault.
///
/// A large case detects a hard-coded limit. If it is predicted to be slow and `size_constants` are known, it is reduced
/// to the size that just exceeds the largest of those constants.
pub fn select_size(
    entry: &SuiteEntry,
    results: &[TestResult],
    retraverses_paths: bool,
    size_constants: Option<&[u32]>,
    contract: &SearchContract,
) -> Option<SuiteEntry> {
    let (&CaseOrigin::Family(family, n), Some(constants)) = (&entry.case.origin, size_constants)
    else {
        return Some(entry.clone());
    };
    if !predicts_slow_run(results, family, n, retraverses_paths) {
        return Some(entry.clone());
    }
    let sizes = constants.iter().map(|&constant| family.get_size_above(constant));
    let size = sizes.filter(|&size| size <= n).max()?;
    SuiteEntry::new(family.build_graph(size, entry.case.get_state_type()), contract)
}
