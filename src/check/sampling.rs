//! Samples states far from the goal in a space that is too large to enumerate.
//!
//! Every sampled edge tests consistency, and every path to a goal bounds h* on its states. The walks are
//! seeded and the searches are limited by node counts, so every run samples the same states.

use rayon::prelude::*;

use crate::heuristic::{Domain, Heuristic};
use crate::random::SeededRng;
use crate::search::{Algorithm, Query, SearchConfig, SearchLimits, SearchObserver, run_search};
use crate::space::{ReversedSpace, Space};
use crate::verify::DistanceTable;

const WALK_COUNT: usize = 96;
const MAX_WALK_LENGTH: usize = 250;
/// The number of walk endpoints that are solved, in addition to the starts.
const SOLVED_SAMPLE_COUNT: usize = 20;
const MAX_START_COUNT: usize = 4;
/// The maximum number of expanded states per solved sample that are added to the check.
const MAX_RECORDED_EXPANSIONS: usize = 1500;

struct ExpansionRecorder<T>(Vec<T>);

impl<T> SearchObserver<T> for ExpansionRecorder<T> {
    fn on_expand(&mut self, state: T, _get_parent: impl FnOnce() -> Option<T>) {
        if self.0.len() < MAX_RECORDED_EXPANSIONS {
            self.0.push(state);
        }
    }
}

/// Returns a random walk of at most `step_count` edges from `start`. It backtracks only at a dead end.
fn generate_random_walk<S: Space>(
    space: &S,
    start: S::State,
    step_count: usize,
    rng: &mut SeededRng,
) -> Vec<S::State> {
    let mut walk = vec![start];
    while walk.len() <= step_count {
        let mut successors = Vec::new();
        let previous = walk.len().checked_sub(2).map(|index| walk[index]);
        space.visit_successors(walk[walk.len() - 1], &mut |next, _| successors.push(next));
        if successors.len() > 1 {
            successors.retain(|&next| Some(next) != previous);
        }
        let Some(next) = rng.remove_random(&mut successors) else { break };
        walk.push(next);
    }
    walk
}

/// Returns the best path for `query` found within a node budget, and the first states expanded in finding it.
fn solve_within_budget<S: Domain>(
    space: &S,
    query: &Query<S::State>,
) -> (Vec<S::State>, Vec<S::State>) {
    let heuristic = Heuristic::from(space.select_consistent_builtin());
    let mut recorder = ExpansionRecorder(Vec::new());
    let optimal_search = if S::PREFERS_IDA_STAR {
        (SearchConfig::new(Algorithm::IdaStar), 400_000)
    } else {
        (SearchConfig::new(Algorithm::Astar), 4000)
    };
    let weighted_searches = [1.3, 2.0, 4.0].into_iter().filter_map(|weight| {
        Some((SearchConfig::new(Algorithm::WeightedAstar).with_weight(weight).ok()?, 10_000))
    });
    let mut paths =
        [optimal_search].into_iter().chain(weighted_searches).map(|(config, max_expansions)| {
            run_search(
                space,
                query,
                &config,
                &heuristic,
                &SearchLimits { max_expansions: Some(max_expansions), max_memory_mb: None },
                &mut recorder,
            )
            .path
        });
    (paths.find(|path| !path.is_empty()).unwrap_or_default(), recorder.0)
}

/// Adds random walks from `goals` and `starts`, and the solution paths of some of their states, to `distances`.
pub fn add_samples<S: Domain>(
    distances: &mut DistanceTable<S>,
    goals: &[S::State],
    starts: &[S::State],
) {
    let space = distances.space;
    let mut rng = SeededRng::new(0, 0);
    let mut starts: Vec<S::State> = starts
        .iter()
        .copied()
        .filter(|&start| Query::new(start, goals.iter().copied()).may_have_path(space))
        .take(MAX_START_COUNT)
        .collect();
    let mut samples = Vec::new();
    for walk_index in 0..WALK_COUNT {
        // The samples come from walks of increasing length, so that they cover all depths.
        let step_count =
            if walk_index < SOLVED_SAMPLE_COUNT { 24 + 6 * walk_index } else { MAX_WALK_LENGTH };
        let mut walk_to_goal = generate_random_walk(
            &ReversedSpace(space),
            goals[walk_index % goals.len()],
            step_count,
            &mut rng,
        );
        walk_to_goal.reverse();
        let walk_from_start = starts
            .get(walk_index % starts.len().max(1))
            .map(|&start| generate_random_walk(space, start, step_count, &mut rng));
        if walk_index < SOLVED_SAMPLE_COUNT {
            samples.push(
                walk_from_start
                    .as_ref()
                    .filter(|_| walk_index % 3 == 0)
                    .map_or(walk_to_goal[0], |walk| walk[walk.len() - 1]),
            );
        }
        distances.add_walk(&walk_to_goal);
        distances.add_walk(&walk_from_start.unwrap_or_default());
    }
    starts.extend(samples);
    let solutions: Vec<_> = starts
        .par_iter()
        .map(|&start| solve_within_budget(space, &Query::new(start, goals.iter().copied())))
        .collect();
    for (path, expanded_states) in solutions {
        distances.add_walk(&path);
        expanded_states.chunks(1).for_each(|state| distances.add_walk(state));
    }
}
