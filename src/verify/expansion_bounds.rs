//! Bounds on the number of distinct states that A* expands under any tie-break.

use crate::heuristic::HeuristicFunction;
use crate::record::ExpansionBounds;
use crate::search::{BestFirstSearch, NullObserver, Query, SearchBudget, SearchPolicy};
use crate::space::{Space, StateIndex};

/// Returns the bounds for the admissible `heuristic` and C* = `optimal_cost`, or `None` if `budget` is exceeded.
///
/// Runs A* without stopping at goals. When f first reaches C*, it has expanded exactly the states reachable by a
/// path with f < C* throughout. When f first exceeds C*, it has expanded those with f <= C* throughout. Under
/// a consistent heuristic these are the states with g* + h < C* and g* + h <= C*.
#[inline(never)]
pub fn compute_expansion_bounds<S: Space>(
    space: &S,
    query: &Query<S::State>,
    heuristic: &impl HeuristicFunction<S::State>,
    optimal_cost: f64,
    budget: SearchBudget,
) -> Option<ExpansionBounds> {
    let scale = space.scale();
    let optimal_cost = scale.scale_cost(optimal_cost);
    let mut search = BestFirstSearch::new_fifo(space, heuristic, SearchPolicy::ASTAR, budget);
    search.push_root(query.start);
    let mut lower_bound = None;
    let is_goal = query.make_goal_test();
    while let Some((node, f)) = search.pop() {
        if !scale.is_less(f, optimal_cost) {
            lower_bound = lower_bound.or(search.get_counts().count_distinct_expanded());
            if scale.is_less(optimal_cost, f) {
                break;
            }
        }
        if !is_goal(search.nodes().index.get_state(node)) {
            search.expand_with_policy(SearchPolicy::ASTAR, node, &mut NullObserver, |_| {}).ok()?;
        }
    }
    let upper_bound = search.get_counts().count_distinct_expanded()?;
    Some(ExpansionBounds { lower: lower_bound.unwrap_or(upper_bound), upper: upper_bound })
}
