//! Selects and runs the search loop for a configuration.

use super::algorithm::Strategy;
use super::ida_star::{self, GenericTree};
use super::{
    Algorithm, BestFirstSearch, NullObserver, Query, SearchBudget, SearchConfig, SearchLimits,
    SearchObserver, SearchPolicy, SearchResult, TieBreak, bidirectional,
};
use crate::heuristic::{
    BoundHeuristic, BuiltinHeuristic, Domain, Heuristic, HeuristicDefinition, HeuristicFunction,
    ZeroHeuristic,
};
use crate::record::{SearchCounts, Status, WitnessKind};
use crate::space::{ReversedSpace, Space, StateIndex, StateSet, TreeIndex};

/// Runs the default A* on `query` with `heuristic`, for at most `max_expansions` expansions and without a memory limit.
pub fn run_astar<S: Domain>(
    space: &S,
    query: &Query<S::State>,
    heuristic: &Heuristic,
    max_expansions: u64,
) -> SearchResult<S::State> {
    let config = SearchConfig::new(Algorithm::Astar);
    let limits = SearchLimits { max_expansions: Some(max_expansions), max_memory_mb: None };
    run_search(space, query, &config, heuristic, &limits, &mut NullObserver)
}

/// Runs the algorithm of `config` on `query`, reporting each event to `observer`.
/// `heuristic` must be defined on `space`. An uninformed algorithm ignores it.
pub fn run_search<S: Domain, O: SearchObserver<S::State>>(
    space: &S,
    query: &Query<S::State>,
    config: &SearchConfig,
    heuristic: &Heuristic,
    limits: &SearchLimits,
    observer: &mut O,
) -> SearchResult<S::State> {
    let spec = config.algorithm.get_spec();
    let is_informed = spec.is_informed
        && config.weight() > 0.0
        && heuristic.as_builtin() != Some(BuiltinHeuristic::Zero);
    // To prove that a map has no path, IDA* would have to enumerate every simple path.
    let is_unsolvable = !query.may_have_path(space)
        || (spec.strategy == Strategy::IterativeDeepening
            && S::Index::IS_DENSE
            && !is_goal_reachable(space, query));
    if is_unsolvable {
        return SearchResult::new(
            Err(Status::NoPath),
            SearchCounts { reopened: Some(0), ..SearchCounts::default() },
        );
    }
    let bound_heuristic = if is_informed {
        BoundHeuristic::new(space, heuristic, query.goals())
    } else {
        BoundHeuristic::new_zero(space)
    };
    let budget = limits.to_budget(space, config.algorithm, is_informed);
    let policy = config.to_policy();
    let mut result = match spec.strategy {
        Strategy::IterativeDeepening => {
            match bound_heuristic.get_tile_heuristic().filter(|_| !O::IS_ACTIVE) {
                Some(tile_heuristic) => {
                    ida_star::search_tiles(space, query, &tile_heuristic, budget)
                }
                None => ida_star::search_tree(
                    space,
                    query,
                    GenericTree::new(space, query.start, &bound_heuristic, observer),
                    budget,
                ),
            }
        }
        Strategy::Bidirectional => {
            let backward_heuristic = BoundHeuristic::new(space, heuristic, &[query.start]);
            let is_backward_consistent = is_informed
                && S::SUPPORTS_ARBITRARY_GOALS
                && (heuristic.is_provably_consistent(space)
                    || is_consistent_backward(space, heuristic, &backward_heuristic, query.start));
            let backward_heuristic = if is_backward_consistent {
                backward_heuristic
            } else {
                BoundHeuristic::new_zero(space)
            };
            bidirectional::run_search(
                space,
                query,
                [&bound_heuristic, &backward_heuristic],
                policy,
                budget,
                observer,
            )
        }
        Strategy::BestFirst if spec.is_tree_search() => {
            let mut expanded_states = StateSet::new(space.create_index());
            let mut reopened_count = 0;
            let mut tree_search = BestFirstSearch::<_, _, _>::with_index(
                space,
                TreeIndex(Vec::new()),
                &bound_heuristic,
                policy,
                budget,
            );
            let mut result = tree_search.find_path(query, observer, |state| {
                reopened_count += u64::from(expanded_states.set_membership(state, true));
            });
            result.counts.reopened = Some(reopened_count);
            result
        }
        // Only searches without an observer are specialized.
        Strategy::BestFirst if O::IS_ACTIVE || policy.tie_break != TieBreak::FirstIn => {
            BestFirstSearch::new(space, &bound_heuristic, policy, budget).find_path(
                query,
                observer,
                |_| {},
            )
        }
        Strategy::BestFirst if is_informed => {
            run_fifo_search(space, query, &bound_heuristic, policy, budget)
        }
        Strategy::BestFirst => run_fifo_search(space, query, &ZeroHeuristic, policy, budget),
    };
    result.failure =
        bound_heuristic.get_failure().filter(|_| result.status == Status::InvalidHeuristic);
    result.status =
        match (result.status, result.failure.as_ref().map(|(_, error)| error.to_witness_kind())) {
            (_, Some(WitnessKind::Timeout | WitnessKind::OutOfTime | WitnessKind::Unavailable)) => {
                Status::TimeLimit
            }
            (_, Some(WitnessKind::OutOfMemory)) => Status::MemoryLimit,
            // The backward search cannot find paths through unexplored states.
            (Status::NoPath, _)
                if space.is_partially_explored() && spec.strategy == Strategy::Bidirectional =>
            {
                Status::NodeLimit
            }
            (status, _) => status,
        };
    result
}

/// Runs a best-first search with first-in, first-out ties and no observer.
fn run_fifo_search<S: Space>(
    space: &S,
    query: &Query<S::State>,
    heuristic: &impl HeuristicFunction<S::State>,
    policy: SearchPolicy,
    budget: SearchBudget,
) -> SearchResult<S::State> {
    if policy == SearchPolicy::ASTAR
        && let Some(mut search) =
            BestFirstSearch::try_new_integer(space, heuristic, query.start, budget)
    {
        return search.find_path(query, &mut NullObserver, |_| {});
    }
    BestFirstSearch::new_fifo(space, heuristic, policy, budget).find_path(
        query,
        &mut NullObserver,
        |_| {},
    )
}

/// Returns false if a breadth-first search of `space` proves that `query` has no path.
fn is_goal_reachable<S: Space>(space: &S, query: &Query<S::State>) -> bool {
    let mut bfs = BestFirstSearch::new_fifo(
        space,
        &ZeroHeuristic,
        SearchConfig::new(Algorithm::Bfs).to_policy(),
        SearchBudget::UNLIMITED,
    );
    bfs.find_path(query, &mut NullObserver, |_| {}).status != Status::NoPath
}

/// Returns true if `heuristic` is a formula and `backward_heuristic`, its binding to `start`, is consistent
/// on every reversed edge.
///
/// A formula can be admissible toward the goal and overestimate toward the start. Using it in the backward
/// search would then lose optimality, although the user's heuristic is admissible.
fn is_consistent_backward<S: Space>(
    space: &S,
    heuristic: &Heuristic,
    backward_heuristic: &impl HeuristicFunction<S::State>,
    start: S::State,
) -> bool {
    if !S::Index::IS_DENSE || !matches!(heuristic.definition, HeuristicDefinition::Formula(_)) {
        return false;
    }
    let index = space.create_index();
    let scale = space.scale();
    let mut states = (0..index.len() as u32)
        .map(|id| index.get_state(id))
        .filter(|&state| space.contains(state));
    backward_heuristic.estimate_cost(start) == 0.0
        && states.all(|state| {
            let h = backward_heuristic.estimate_cost(state);
            let mut is_consistent = h >= 0.0;
            ReversedSpace(space).visit_successors(state, &mut |next, scaled_cost| {
                is_consistent &= !scale.get_tolerance().is_less(
                    scale.unscale_cost(scaled_cost) + backward_heuristic.estimate_cost(next),
                    h,
                );
            });
            is_consistent
        })
}
