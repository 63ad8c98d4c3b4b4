//! Runs one algorithm with one heuristic on an instance.

use std::sync::Arc;
use std::time::Instant;

use crate::heuristic::{BuiltinHeuristic, Domain, Heuristic};
use crate::input::Instance;
use crate::record::{Optimum, Run, SearchSettings, Status};
use crate::search::{
    Algorithm, NullObserver, Query, SearchConfig, SearchLimits, TraceRecorder, run_search,
};
use crate::space::{AnySpace, with_space};
use crate::verify::compute_branching_factor;

/// The data to record for a search, in addition to its counts.
#[derive(Debug, Clone, Copy, Default)]
pub struct RecordingOptions {
    /// Whether to record the path.
    pub records_path: bool,
    /// The number of initial steps to record.
    pub step_count: usize,
}

/// A search that is ready to run on the instances of one map.
#[derive(Debug, Clone)]
pub struct PlannedSearch {
    /// The algorithm.
    pub config: SearchConfig,
    /// `None` if the requested heuristic does not apply to the map.
    pub heuristic: Option<Heuristic>,
    /// The description of the search in its records.
    pub settings: Arc<SearchSettings>,
    /// The optional data in its records.
    pub recording: RecordingOptions,
}

impl PlannedSearch {
    /// Returns the search with `config` and `heuristic`, which must apply to the map.
    pub fn new(config: SearchConfig, heuristic: Heuristic) -> Self {
        Self {
            config,
            settings: Arc::new(config.to_settings(&heuristic.name)),
            heuristic: Some(heuristic),
            recording: RecordingOptions::default(),
        }
    }

    /// Returns the baseline: A* with h = 0.
    pub(super) fn new_baseline() -> Self {
        Self::new(SearchConfig::new(Algorithm::Astar), BuiltinHeuristic::Zero.into())
    }

    /// Runs the search on `instance` of `space` within `limits`.
    pub fn run_instance(
        &self,
        space: &AnySpace,
        instance: &Instance,
        limits: &SearchLimits,
    ) -> Run {
        with_space!(space, |space| self.run_query(
            space,
            &instance.to_query(),
            self.heuristic.as_ref(),
            limits
        ))
    }

    /// Runs the search for `query` within `limits`. `heuristic` must have the same values as `self.heuristic`.
    pub(super) fn run_query<S: Domain>(
        &self,
        space: &S,
        query: &Query<S::State>,
        heuristic: Option<&Heuristic>,
        limits: &SearchLimits,
    ) -> Run {
        let Some(heuristic) = heuristic else {
            return Run::new_not_applicable(self.settings.clone());
        };
        let start_time = Instant::now();
        let (outcome, trace) = if self.recording.step_count == 0 {
            (run_search(space, query, &self.config, heuristic, limits, &mut NullObserver), None)
        } else {
            let mut recorder = TraceRecorder::new(space, self.recording.step_count);
            (
                run_search(space, query, &self.config, heuristic, limits, &mut recorder),
                Some(Box::new(recorder.into_trace())),
            )
        };
        let duration = start_time.elapsed();
        let path = &outcome.path;
        let is_solved = outcome.status == Status::Solved;
        // The cost is recomputed from the path, so an invalid path has no cost.
        let has_valid_endpoints = path.first() == Some(&query.start)
            && path.last().is_some_and(|&end| query.make_goal_test()(end));
        let path_length = path.len().checked_sub(1);
        Run {
            settings: self.settings.clone(),
            status: outcome.status,
            cost: space.compute_path_cost(path).filter(|_| has_valid_endpoints),
            path_length,
            counts: outcome.counts,
            branching_factor: path_length.and_then(|path_length| {
                compute_branching_factor(outcome.counts.generated, path_length)
            }),
            path: (self.recording.records_path && is_solved)
                .then(|| path.iter().map(|&state| space.get_label(state)).collect()),
            trace,
            failure: outcome
                .failure
                .map(|(state, failure)| (space.get_label(state), failure.describe())),
            evaluation: None,
            duration,
        }
    }

    /// Returns the fastest search that finds the optimal cost of any instance of `space`.
    pub(super) fn new_reference<S: Domain>(space: &S) -> Self {
        if S::PREFERS_IDA_STAR && space.is_too_large_to_enumerate() {
            return Self::new(
                SearchConfig::new(Algorithm::IdaStar),
                BuiltinHeuristic::PatternDatabase.into(),
            );
        }
        Self::new(SearchConfig::new(Algorithm::Astar), space.select_consistent_builtin().into())
    }
}

/// Returns the optimal cost from `run`, which must be guaranteed to be optimal, or `None` if it did not finish.
pub(super) fn extract_optimum(run: &Run) -> Option<Optimum> {
    run.status.is_finished().then(|| Optimum {
        cost: run.cost.unwrap_or(f64::INFINITY),
        source: run.settings.format_label(),
    })
}
