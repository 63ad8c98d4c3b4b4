//! Recognizes the faults that are specific to bidirectional search.

use hashbrown::HashSet;
use indexmap::IndexSet;

use super::rule::MatchContext;
use crate::grade::diagnosis::contract::SearchContract;
use crate::grade::diagnosis::targeted_cases::parse_graph;
use crate::grade::diagnosis::test_case::TestCase;
use crate::grade::diagnosis::test_graph::{CaseOrigin, TestGraph};
use crate::grade::diagnosis::verdict::{TestResult, Violation};
use crate::search::algorithm::{OrderCheck, Strategy};

/// Returns true if `contract` requires a bidirectional search and the expansions are observable.
pub fn is_observable(contract: &SearchContract) -> bool {
    contract.has_observable_order() && contract.get_spec().strategy == Strategy::Bidirectional
}

/// Returns a long path whose start state also leads to a cheap dead end with a very large h, in both successor
/// orders. Returns no graphs if the algorithm of `contract` has another order check.
pub fn build_dead_end_graphs(contract: &SearchContract) -> Vec<TestGraph> {
    if contract.get_spec().order_check != OrderCheck::DeadEnd {
        return Vec::new();
    }
    let build_graph = |first_edges| {
        let text = format!("{first_edges} AB:1 BC:1 CD:1 DE:1 EF:1 FI:1 IG:1 Z=900");
        TestGraph { origin: CaseOrigin::DeadEnd, ..parse_graph(&text, contract.state_types[0]) }
    };
    ["SZ:1 SA:1", "SA:1 SZ:1"].map(build_graph).into()
}

pub fn expands_dead_end(_context: MatchContext, result: &TestResult) -> bool {
    matches!(result.case.origin, CaseOrigin::DeadEnd)
        && matches!(result.violation, Some(Violation::ExtraExpansion(_)))
}

/// Returns the simplest result with a long path, or `None` if any result expands two states in each direction.
pub fn find_unidirectional_result(context: MatchContext<'_>) -> Option<&TestResult> {
    let is_bidirectional = |result: &TestResult| {
        [false, true].into_iter().all(|is_backward| {
            result.iter_logged_expansions(is_backward).collect::<HashSet<_>>().len() > 1
        })
    };
    if !is_observable(context.contract) || context.iter_results().any(is_bidirectional) {
        return None;
    }
    context
        .iter_results()
        .filter(|result| result.case.optimal_path.len() > 5)
        .min_by_key(|result| result.case.get_complexity())
}

/// Returns true if the search is bidirectional and every failure has `violation`.
pub fn fails_only_with(context: MatchContext, violation: &Violation) -> bool {
    is_observable(context.contract)
        && context.iter_failures().all(|result| result.has_violation(violation))
}

/// Returns true if every failure is a suboptimal path with an inconsistent h.
pub fn requires_consistency(context: MatchContext) -> bool {
    fails_only_with(context, &Violation::SuboptimalPath)
        && context.iter_failures().all(|result| !result.case.is_consistent)
}

/// Returns true if the search expanded another state after some state was expanded in both directions.
fn continues_after_meeting(result: &TestResult) -> bool {
    let mut seen = HashSet::new();
    let mut remaining = result.trace.expansions.iter().skip_while(|&&(state, is_backward)| {
        seen.insert((state, is_backward));
        !seen.contains(&(state, !is_backward))
    });
    remaining.next().is_some_and(|meeting| remaining.any(|later| later != meeting))
}

/// Returns true if each direction expands its states in order of optimal cost, as it must if h = 0.
fn expands_in_cost_order(result: &TestResult) -> bool {
    let case = &result.case;
    [(false, &case.g_star), (true, &case.h_star)].into_iter().all(|(is_backward, optimal_costs)| {
        let first_expansions: IndexSet<u32> = result.iter_logged_expansions(is_backward).collect();
        first_expansions
            .iter()
            .map(|&state| optimal_costs[state as usize])
            .is_sorted_by(|&a, &b| !case.get_tolerance().is_less(b, a))
    })
}

/// Returns true if the paths of `case` share only their endpoints.
fn has_disjoint_paths(case: &TestCase) -> bool {
    case.iter_states().filter(|&state| state != case.start && !case.is_goal(state)).all(|state| {
        case.out_edges[state as usize].len() == 1 && case.in_edges[state as usize].len() == 1
    })
}

/// Returns true if the search returns suboptimal paths because it stops when the two directions first meet.
pub fn stops_at_first_meeting(context: MatchContext) -> bool {
    // With disjoint paths and h = 0, only the stopping condition can be wrong.
    let mut disjoint_results = context
        .iter_results()
        .filter(|result| result.case.has_zero_heuristic() && has_disjoint_paths(&result.case));
    fails_only_with(context, &Violation::SuboptimalPath)
        && disjoint_results.clone().any(TestResult::is_failure)
        && disjoint_results.all(expands_in_cost_order)
        && !context.iter_results().any(continues_after_meeting)
}
