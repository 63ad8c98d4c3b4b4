//! Records visualizations of a few instances. Their searches are run again with a recorder, because the selection
//! of instances depends on the records of all of them.

use rayon::prelude::*;

use super::planned_map::InstanceId;
use super::selection::select_instances;
use super::{Plan, PlannedSearch};
use crate::batch::{CacheKey, ResultCache};
use crate::check::{KnownErrors, build_heatmaps};
use crate::error::Result;
use crate::heuristic::{BoundHeuristic, Heuristic, HeuristicFunction};
use crate::record::{
    Experiment, Geometry, InstanceRecord, RecordedSearch, Run, SelectionReason, Status, Trace,
    Visualization,
};
use crate::search::{Query, SearchLimits, TraceRecorder, run_search};
use crate::space::{StateIndex, with_space};

/// The maximum number of searches and of heatmaps for one instance.
const MAX_RECORDED_SEARCHES: usize = 12;
const MAX_HEATMAPS: usize = 6;
/// A search with fewer expansions is replayed step by step, and a longer one in [`FRAME_COUNT`] frames.
const MAX_REPLAY_STEPS: u64 = 250;
const FRAME_COUNT: u64 = 30;
/// The number of initial steps that are replayed if the space has no geometry or the search is not repeated in full.
const INITIAL_STEP_COUNT: u64 = 60;
/// The maximum expansions of a search that is repeated in full, in a space with a dense state index.
const MAX_DENSE_EXPANSIONS: u64 = 20_000_000;
/// The maximum expansions of a search that is repeated in full, in a space with a hashed state index.
const MAX_HASHED_EXPANSIONS: u64 = 400_000;

impl Plan {
    /// Adds the visualizations to `experiment`, which is the result of this plan.
    pub fn add_visualizations(
        &self,
        experiment: &mut Experiment,
        cache: &ResultCache,
    ) -> Result<()> {
        let mut ids_with_jobs: Vec<(InstanceId, usize)> = (0..)
            .zip(self.group_jobs())
            .flat_map(|(job_index, ids)| ids.into_iter().map(move |id| (id, job_index)))
            .collect();
        ids_with_jobs.sort_unstable();
        let mut jobs_with_heatmaps = hashbrown::HashSet::new();
        let selected: Vec<_> = select_instances(&experiment.instances)
            .into_iter()
            .map(|(record_index, reason)| {
                (record_index, reason, jobs_with_heatmaps.insert(ids_with_jobs[record_index].1))
            })
            .collect();
        let load_visualization =
            |&(record_index, reason, has_heatmaps): &(usize, SelectionReason, bool)| {
                let id = ids_with_jobs[record_index].0;
                let record = &experiment.instances[record_index];
                let planned_map = &self.maps[id.map_index];
                let compute_visualization = || {
                    with_space!(&*planned_map.map.space, |space| self.build_visualization(
                        space,
                        id,
                        record,
                        reason,
                        has_heatmaps
                    ))
                };
                cache.get_or_compute(
                    CacheKey::from_debug(&(
                        planned_map.cache_keys.records.get(id.instance_index),
                        reason,
                        has_heatmaps,
                    )),
                    || (compute_visualization(), record.is_cacheable()),
                )
            };
        experiment.visualizations =
            selected.par_iter().with_max_len(1).map(load_visualization).collect::<Result<_>>()?;
        Ok(())
    }

    /// Returns the visualization of the instance `id` of `space`, which has `record` and was selected for `reason`.
    fn build_visualization<S: KnownErrors>(
        &self,
        space: &S,
        id: InstanceId,
        record: &InstanceRecord,
        reason: SelectionReason,
        has_heatmaps: bool,
    ) -> Visualization {
        let planned_map = &self.maps[id.map_index];
        let query = self.get_instance(id).to_query();
        let geometry = space.build_geometry(&[]);
        let iter_executed =
            || planned_map.searches.iter().zip(&record.runs).filter(|(_, run)| run.was_executed());
        let recorded_searches: Vec<RecordedSearch> = iter_executed()
            .take(MAX_RECORDED_SEARCHES)
            .map(|(planned_search, run)| {
                record_search(space, &query, &geometry, planned_search, run, self.limits)
            })
            .collect();
        // A heuristic whose code raised an error or timed out is not called again.
        let mut checked_heuristics: Vec<_> = planned_map
            .heuristics
            .iter()
            .zip(&record.checks)
            .filter(|(_, (check, _))| has_heatmaps && check.find_execution_failure().is_none())
            .collect();
        checked_heuristics.sort_by_key(|(_, (check, _))| check.witnesses.is_empty());
        let heuristics: Vec<Heuristic> = checked_heuristics
            .into_iter()
            .take(MAX_HEATMAPS)
            .map(|(heuristic, _)| heuristic.clone())
            .collect();
        Visualization {
            descriptor: record.descriptor.clone(),
            selection_reason: reason,
            heatmaps: build_heatmaps(
                space,
                query.goals(),
                &[query.start],
                &heuristics,
                self.check_options,
                &geometry,
            ),
            omitted_search_count: iter_executed().count() - recorded_searches.len(),
            searches: recorded_searches,
            geometry,
        }
    }
}

/// Repeats `planned_search`, whose result was `run`, and returns the recording of its expansions on `geometry`.
fn record_search<S: KnownErrors>(
    space: &S,
    query: &Query<S::State>,
    geometry: &Geometry,
    planned_search: &PlannedSearch,
    run: &Run,
    limits: SearchLimits,
) -> RecordedSearch {
    let mut recording = RecordedSearch {
        run: Run { trace: None, ..run.clone() },
        stride: 1,
        expansion_frames: Vec::new(),
        heuristic_values: Vec::new(),
    };
    let is_repeatable = run.failure.is_none() && run.status != Status::InvalidHeuristic;
    let Some(heuristic) = planned_search.heuristic.as_ref().filter(|_| is_repeatable) else {
        return recording;
    };
    let expansion_count = run.counts.expanded;
    let has_geometry = geometry.count_elements() > 0;
    let expansion_limit =
        if S::Index::IS_DENSE { MAX_DENSE_EXPANSIONS } else { MAX_HASHED_EXPANSIONS };
    let is_complete =
        expansion_count <= expansion_limit && (has_geometry || run.status == Status::Solved);
    let mut recorder = if has_geometry && is_complete {
        recording.stride = if expansion_count < MAX_REPLAY_STEPS {
            1
        } else {
            expansion_count.div_ceil(FRAME_COUNT)
        };
        TraceRecorder::new(space, MAX_REPLAY_STEPS as usize).with_sampling(recording.stride)
    } else {
        TraceRecorder::new(space, INITIAL_STEP_COUNT as usize)
    };
    if !matches!(geometry, Geometry::Graph(_)) {
        recorder.max_frontier_entries = RecordedSearch::MAX_FRONTIER_ENTRIES;
    }
    // One more step than is replayed, so that the trace is marked as truncated.
    let max_expansions =
        if is_complete { expansion_count } else { expansion_count.min(INITIAL_STEP_COUNT + 1) };
    let limits = SearchLimits { max_expansions: Some(max_expansions), ..limits };
    let outcome =
        run_search(space, query, &planned_search.config, heuristic, &limits, &mut recorder);
    if outcome.status == Status::Solved {
        recording.run.path =
            Some(outcome.path.iter().map(|&state| space.get_label(state)).collect());
    }
    if let Some(expanded_states) = recorder.expanded_states.take() {
        recording.expansion_frames = vec![0; geometry.count_elements()];
        for (frame_index, states) in
            expanded_states.chunks(recording.stride as usize).enumerate().rev()
        {
            for element_index in states
                .iter()
                .filter_map(|&state| geometry.find_element_index(&space.get_label(state)))
            {
                recording.expansion_frames[element_index] = frame_index as u8 + 1;
            }
        }
    }
    if matches!(geometry, Geometry::Graph(_)) && run.settings.heuristic != "zero" {
        let bound_heuristic = BoundHeuristic::new(space, heuristic, query.goals());
        let index = space.create_index();
        recording.heuristic_values = (0..geometry.count_elements() as u32)
            .map(|id| bound_heuristic.estimate_cost(index.get_state(id)))
            .collect();
    }
    recording.run.trace = Some(Box::new(Trace { order: Vec::new(), ..recorder.into_trace() }));
    recording
}
