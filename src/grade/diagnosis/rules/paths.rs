//! Recognizes a submission that searches correctly but returns a wrong path, and one that does not search at all.

use super::rule::MatchContext;
use crate::executor::Limit;
use crate::grade::diagnosis::contract::SearchContract;
use crate::grade::diagnosis::simulator::find_order_violation;
use crate::grade::diagnosis::verdict::{TestResult, Violation};
use crate::search::algorithm::Priority;

fn iter_nontrivial_results(context: MatchContext<'_>) -> impl Iterator<Item = &TestResult> {
    context.iter_results().filter(|result| result.case.has_nontrivial_path())
}

fn generates_goal(result: &TestResult) -> bool {
    result.list_expansions().iter().any(|&state| result.case.has_goal_successor(state))
}

/// Returns true if `result` generates a goal in a valid order, and then returns a wrong path or loops forever.
fn fails_after_valid_search(result: &TestResult, contract: &SearchContract) -> bool {
    use Violation::{InvalidPath, LimitExceeded, SuboptimalPath};
    let case = &result.case;
    // The order is not unique with an inconsistent h, where reopening is optional, or for DFS on a graph.
    let has_unique_order = case.is_consistent
        && (contract.get_spec().priority != Priority::DeepestFirst || case.is_tree());
    let find_violation =
        || find_order_violation(case, &result.list_expansions(), contract.get_priority(), false);
    matches!(result.violation, Some(SuboptimalPath | InvalidPath | LimitExceeded(Limit::Lines)))
        && generates_goal(result)
        && (!has_unique_order || find_violation().is_none())
}

fn fails_only_after_valid_search(context: MatchContext) -> bool {
    context.iter_failures().all(|result| fails_after_valid_search(result, context.contract))
}

/// Returns true if a search whose priority does not use g has a correct order, so that only its path can be wrong.
pub fn has_correct_order_without_g(context: MatchContext) -> bool {
    context.has_correct_priority
        && !context.contract.get_priority().uses_g()
        && fails_only_after_valid_search(context)
}

/// Returns true if a valid search returns something other than a path on a tree, such as its expansion order.
pub fn returns_invalid_path_on_tree(context: MatchContext) -> bool {
    fails_only_after_valid_search(context)
        && context
            .iter_small_results()
            .any(|result| result.case.is_tree() && result.has_violation(&Violation::InvalidPath))
}

/// Returns true if the submission returns no path and expands no state on every case.
pub fn never_searches(context: MatchContext) -> bool {
    iter_nontrivial_results(context).all(|result| {
        result.trace.expansions.is_empty() && result.has_violation(&Violation::MissedPath)
    })
}

/// Returns true if the submission searches and then returns an invalid path on every case.
pub fn always_returns_invalid_path(context: MatchContext) -> bool {
    iter_nontrivial_results(context).all(|result| {
        result.has_violation(&Violation::InvalidPath)
            && (!result.trace.expansions.is_empty() || !context.contract.has_observable_order())
    })
}

/// Returns true if the submission stops at the goal and then returns no path on every case.
pub fn always_discards_path(context: MatchContext) -> bool {
    let leaves_state_unexpanded = |result: &TestResult| {
        let case = &result.case;
        let expansions = result.list_expansions();
        case.iter_states().any(|state| {
            !case.is_goal(state)
                && case.g_star[state as usize].is_finite()
                && !expansions.contains(&state)
        })
    };
    iter_nontrivial_results(context)
        .all(|result| result.has_violation(&Violation::MissedPath) && generates_goal(result))
        && iter_nontrivial_results(context)
            .any(|result| result.case.is_small() && leaves_state_unexpanded(result))
}
