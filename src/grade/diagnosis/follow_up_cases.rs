//! Test cases derived from a submission's order violations that did not affect its result.

use super::contract::SearchContract;
use super::simulator::find_order_violation;
use super::test_graph::{CaseOrigin, TestGraph};
use super::test_suite::SuiteEntry;
use super::verdict::TestResult;
use crate::search::algorithm::OrderCheck;

const MAX_FOLLOW_UP_CASES: usize = 12;

/// Returns the graph of `result` with the wrongly delayed state as its goal, or `None` if the order is valid. The
/// violation then becomes an expansion with f > C*, which no tie-break allows.
fn build_follow_up_graph(result: &TestResult, contract: &SearchContract) -> Option<TestGraph> {
    let case = &result.case;
    let violation =
        find_order_violation(case, &result.list_expansions(), contract.get_priority(), false)?;
    let goal = violation.preferred.state;
    // Subtracting the same value from every h preserves the order.
    let h = case.h.iter().map(|h| (h - case.h[goal as usize]).max(0.0)).collect();
    Some(TestGraph { h, goals: vec![goal], origin: CaseOrigin::BuiltIn, ..case.to_graph() })
}

/// Returns follow-up cases for the passed `results` that contain an order violation.
pub fn build_follow_up_cases(results: &[TestResult], contract: &SearchContract) -> Vec<SuiteEntry> {
    let has_expansion_bounds = contract.has_observable_order()
        && contract.get_spec().order_check == OrderCheck::ExpansionBounds;
    let passed_results = results.iter().filter(|result| {
        has_expansion_bounds
            && !result.is_failure()
            && result.case.is_consistent
            && !result.case.is_hidden()
    });
    let entries = passed_results
        .filter_map(|result| SuiteEntry::new(build_follow_up_graph(result, contract)?, contract));
    entries
        .filter(|entry| contract.is_required_case(&entry.case))
        .take(MAX_FOLLOW_UP_CASES)
        .collect()
}
