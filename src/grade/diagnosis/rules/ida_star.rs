//! Recognizes the faults that are specific to IDA*.

use hashbrown::HashSet;

use super::rule::MatchContext;
use crate::executor::Limit;
use crate::grade::diagnosis::contract::SearchContract;
use crate::grade::diagnosis::simulator::find_order_violation;
use crate::grade::diagnosis::verdict::{TestResult, Violation};
use crate::search::algorithm::Strategy;

/// Returns true if `contract` requires IDA* and the expansions are observable.
pub fn is_observable(contract: &SearchContract) -> bool {
    contract.has_observable_order() && contract.get_spec().strategy == Strategy::IterativeDeepening
}

/// Splits the expansions of `result` into iterations, each of which begins at the start state.
fn split_iterations(result: &TestResult) -> Vec<Vec<u32>> {
    let expansions = result.list_expansions();
    expansions.chunk_by(|_, &next| next != result.case.start).map(<[u32]>::to_vec).collect()
}

/// Returns the simplest result on which IDA* needs many iterations, or `None` if any result has more than two.
pub fn find_non_iterative_result(context: MatchContext<'_>) -> Option<&TestResult> {
    let has_many_iterations = |result: &TestResult| {
        split_iterations(result).len() > 2 || result.trace.start_goal_test_count > 2
    };
    if !is_observable(context.contract) || context.iter_results().any(has_many_iterations) {
        return None;
    }
    context
        .iter_results()
        .filter(|result| result.case.optimal_path.len() > 5 && result.case.has_zero_heuristic())
        .min_by_key(|result| result.case.get_complexity())
}

/// Returns true if the search fails only on graphs with duplicates, and no iteration expands a state twice.
pub fn keeps_closed_set(context: MatchContext) -> bool {
    let reexpands_within_iteration = |result: &TestResult| {
        let has_duplicate =
            |states: &Vec<u32>| HashSet::<_>::from_iter(states).len() < states.len();
        split_iterations(result).iter().any(has_duplicate)
    };
    let mut failures = context.iter_small_results().filter(|result| result.is_failure()).peekable();
    is_observable(context.contract)
        && context.has_correct_priority
        && failures.peek().is_some()
        && failures.all(|result| !result.case.is_tree())
        && !context.iter_small_results().any(reexpands_within_iteration)
}

/// Returns true if each iteration of `result` except the last expands exactly the states within some bound on f.
fn respects_f_bounds(result: &TestResult, contract: &SearchContract) -> bool {
    let case = &result.case;
    let mut iterations = split_iterations(result);
    iterations.pop();
    iterations.into_iter().all(|mut iteration| {
        // Sorted by f, such an iteration is a valid expansion order of A*.
        iteration.sort_by(|&a, &b| case.get_optimal_f(a).total_cmp(&case.get_optimal_f(b)));
        find_order_violation(case, &iteration, contract.get_priority(), false).is_none()
    })
}

/// Returns true if the iterations are valid, but the bound increases by too much to guarantee an optimal path.
pub fn has_overshooting_bound(context: MatchContext) -> bool {
    let mut tree_results = context
        .iter_small_results()
        .filter(|result| result.case.is_tree() && result.case.is_consistent);
    let has_valid_iterations = |result: &TestResult| {
        // A bound with a fixed increment also exceeds the expansion limit when edge costs are large.
        let exceeds_limit = result.has_violation(&Violation::LimitExceeded(Limit::Expansions));
        (result.get_valid_path().is_some() || exceeds_limit)
            && respects_f_bounds(result, context.contract)
    };
    is_observable(context.contract)
        && !context.has_correct_priority
        && context
            .iter_small_results()
            .any(|result| result.has_violation(&Violation::SuboptimalPath))
        && tree_results.clone().any(|result| split_iterations(result).len() > 2)
        && tree_results.all(has_valid_iterations)
}
