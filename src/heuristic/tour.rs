//! Heuristics for tours. Both use optimal path costs on the grid, so they account for walls.

use super::{BuiltinHeuristic, Domain};
use crate::space::{Tour, iter_set_bits};

/// Returns the weight of a minimum spanning tree of the bit set `targets`, by Prim's algorithm.
fn compute_spanning_tree_weight(tour: &Tour, targets: u64) -> f64 {
    // With terrain, costs are asymmetric, and the tour may use the cheaper direction.
    let get_edge_weight = |a: usize, b: usize| {
        tour.get_cost_to_target(tour.targets()[a], b)
            .min(tour.get_cost_to_target(tour.targets()[b], a))
    };
    let mut cost_to_tree = [f64::INFINITY; Tour::MAX_TARGETS];
    let mut last_added = targets.trailing_zeros() as usize;
    let mut remaining = targets & (targets - 1);
    let mut weight = 0.0;
    while remaining != 0 {
        let mut min_cost = f64::INFINITY;
        let mut nearest_target = 0;
        for target in iter_set_bits(remaining) {
            cost_to_tree[target] = cost_to_tree[target].min(get_edge_weight(last_added, target));
            if cost_to_tree[target] < min_cost {
                min_cost = cost_to_tree[target];
                nearest_target = target;
            }
        }
        weight += min_cost;
        last_added = nearest_target;
        remaining &= !(1 << nearest_target);
    }
    weight
}

impl Domain for Tour {
    type GoalData = ();
    const SUPPORTS_ARBITRARY_GOALS: bool = false;

    fn prepare_goal(&self, _goal: u128) {}

    fn evaluate_builtin(&self, builtin: BuiltinHeuristic, (): &(), state: u128) -> f64 {
        let (cell, remaining) = Self::unpack_state(state);
        let costs = iter_set_bits(remaining).map(|target| self.get_cost_to_target(cell, target));
        match builtin {
            BuiltinHeuristic::FarthestTarget => costs.fold(0.0, f64::max),
            BuiltinHeuristic::SpanningTree if remaining != 0 => {
                costs.fold(f64::INFINITY, f64::min) + compute_spanning_tree_weight(self, remaining)
            }
            _ => 0.0,
        }
    }

    fn supports_builtin(&self, builtin: BuiltinHeuristic) -> bool {
        matches!(builtin, BuiltinHeuristic::FarthestTarget | BuiltinHeuristic::SpanningTree)
    }

    fn is_provably_consistent(&self, _builtin: BuiltinHeuristic) -> bool {
        true
    }
}
