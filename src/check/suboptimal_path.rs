//! Finds a start state from which an overestimate makes A* return a suboptimal path.

use crate::heuristic::{Domain, Heuristic, HeuristicDefinition};
use crate::record::SuboptimalPath;
use crate::search::{Query, run_astar};
use crate::verify::DistanceTable;

/// The number of starts tried among those nearest to the goal, and again among the others.
const START_COUNT: usize = 1500;
const MAX_EXPANSIONS: u64 = 1_000_000;

/// Returns a suboptimal path that A* finds with `heuristic` and the optimal path from the same start, or `None`.
/// Starts nearest to the goal are tried first, because short paths are the easiest to compare.
pub fn find_suboptimal_path<S: Domain>(
    distances: &DistanceTable<S>,
    goals: &[S::State],
    starts: &[S::State],
    heuristic: &Heuristic,
    values: &[f64],
) -> Option<SuboptimalPath> {
    let space = distances.space;
    let tolerance = space.scale().get_tolerance();
    // A* is optimal from any start whose optimal path has no overestimate after the start.
    let mut has_overestimate_on_path: Vec<Option<bool>> = vec![None; distances.get_id_count()];
    let mut ids: Vec<u32> =
        distances.list_covered_ids().filter(|&id| distances.get_distance(id).is_finite()).collect();
    ids.sort_by_cached_key(|&id| distances.get_distance(id).to_bits());
    let mut candidates = Vec::new();
    for id in ids {
        let has_later_overestimate = distances
            .get_next_id(id)
            .is_some_and(|next| has_overestimate_on_path[next as usize].unwrap_or(true));
        has_overestimate_on_path[id as usize] = Some(
            has_later_overestimate
                || tolerance.is_less(distances.get_distance(id), values[id as usize]),
        );
        if has_later_overestimate {
            candidates.push(id);
        }
    }
    // Each search with an external heuristic reloads its code, so the budget is smaller.
    let budget_divisor =
        if matches!(heuristic.definition, HeuristicDefinition::External(_)) { 30 } else { 1 };
    let start_count = START_COUNT / budget_divisor;
    let mut budget = MAX_EXPANSIONS / budget_divisor as u64;
    let instance_starts = starts.iter().filter_map(|&start| distances.find_id(start)).take(4);
    let distant_starts =
        candidates.iter().skip(start_count).step_by(candidates.len().div_ceil(start_count).max(1));
    for id in candidates
        .iter()
        .take(start_count)
        .copied()
        .chain(instance_starts)
        .chain(distant_starts.copied())
    {
        let query = Query::new(distances.get_state(id), goals.iter().copied());
        let result = run_astar(space, &query, heuristic, budget / 2);
        let describe_path = |path: &[S::State]| {
            Some((
                space.compute_path_cost(path)?,
                path.iter().map(|&state| space.get_label(state)).collect(),
            ))
        };
        if !result.path.is_empty()
            && tolerance.is_less(distances.get_distance(id), space.compute_path_cost(&result.path)?)
        {
            return Some(SuboptimalPath {
                found: describe_path(&result.path)?,
                cheaper: describe_path(&distances.get_path(id))?,
            });
        }
        budget =
            budget.checked_sub(result.counts.expanded + 1).filter(|_| result.failure.is_none())?;
    }
    None
}
