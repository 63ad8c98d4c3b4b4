//! Computes the possible expansion counts analytically, for maps with too many ties to enumerate.

use std::collections::{BTreeSet, VecDeque};

use super::tie_enumerator::TieEnumerator;
use crate::grade::diagnosis::{TestCase, convert_map};
use crate::search::algorithm::{OrderCheck, Priority};
use crate::verify::HeuristicProperty;

/// Returns every expansion count that some tie-break gives, or `None` unless the algorithm is A*, UCS or BFS and h is
/// consistent. A* expands every state with f < C*. Among the states with f = C*, it must expand those on one optimal
/// path, and may expand any number of the others.
pub fn compute_expansion_counts(
    enumerator: &TieEnumerator,
    heuristic_property: HeuristicProperty,
) -> Option<BTreeSet<u64>> {
    let map = enumerator.map;
    let spec = enumerator.config.algorithm.get_spec();
    let uses_unit_costs = spec.priority == Priority::ShallowestFirst;
    let has_expansion_bounds =
        spec.order_check == OrderCheck::ExpansionBounds && !spec.is_tree_search();
    if heuristic_property != HeuristicProperty::Consistent
        || !(uses_unit_costs || has_expansion_bounds)
    {
        return None;
    }
    let mut graph = convert_map(map, &map.instances[0], enumerator.heuristic, false).ok()?;
    for state in graph.iter_states() {
        let is_goal = graph.is_goal(state);
        graph.out_edges[state as usize].retain_mut(|edge| {
            edge.1 = if uses_unit_costs { 1.0 } else { edge.1 };
            !is_goal
        });
    }
    let case = TestCase::from(graph);
    let tolerance = case.get_tolerance();
    let optimal_cost = case.get_optimal_cost();
    let g = |state: u32| case.g_star[state as usize];
    let f = |state| case.get_optimal_f(state);
    let count_states = |predicate: &dyn Fn(f64) -> bool| {
        case.iter_states()
            .filter(|&state| g(state).is_finite() && !case.is_goal(state) && predicate(f(state)))
            .count() as u64
    };
    let required_count = count_states(&|f| tolerance.is_less(f, optimal_cost));
    let max_count = count_states(&|f| !tolerance.is_less(optimal_cost, f));
    if !case.has_nontrivial_path() {
        return Some([if case.is_solvable() { 0 } else { max_count }].into());
    }
    if uses_unit_costs {
        // BFS may stop when it generates a goal.
        return Some((count_states(&|depth| depth < optimal_cost - 1.0) + 1..=max_count).collect());
    }
    // A 0-1 BFS finds the optimal path with the fewest states that have f = C*.
    let mut queue = VecDeque::from([(case.start, 0)]);
    let mut seen = vec![false; case.out_edges.len()];
    while let Some((state, tied_count)) = queue.pop_front() {
        if case.is_goal(state) && tolerance.is_equal(g(state), optimal_cost) {
            return Some((required_count + tied_count..=max_count).collect());
        }
        if std::mem::replace(&mut seen[state as usize], true) {
            continue;
        }
        for &(next, _) in case.out_edges[state as usize]
            .iter()
            .filter(|&&(next, cost)| tolerance.is_equal(g(state) + cost, g(next)))
        {
            if tolerance.is_less(f(state), optimal_cost) {
                queue.push_front((next, tied_count));
            } else {
                queue.push_back((next, tied_count + 1));
            }
        }
    }
    None
}
