//! Runs a plan.
//!
//! A job consists of all instances with the same space, goals and heuristics. It computes h* once and drops it at the
//! end, because keeping h* for every goal of a large map would take tens of gigabytes.

use std::time::Duration;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::Plan;
use super::instance::MIN_CACHED_EXPANSIONS;
use super::planned_map::InstanceId;
use crate::batch::{ResultCache, Shard};
use crate::check::{HeuristicAnalysis, KnownErrors};
use crate::error::Result;
use crate::heuristic::Heuristic;
use crate::record::{Experiment, InstanceRecord};
use crate::space::{AnySpace, State, with_space};

/// Identifies a state space. All boards of one size share a space, and every other map has a separate one.
#[derive(PartialEq, Eq, Hash)]
enum SpaceId {
    Boards(usize),
    Map(usize),
}

impl Plan {
    /// Runs every search and check that is not in `cache`. Calls `report_progress` once for each instance.
    pub fn run_all(
        &self,
        cache: &ResultCache,
        report_progress: &(dyn Fn() + Sync),
    ) -> Result<Experiment> {
        self.collect_records(cache, None, report_progress)
            .map(|records| self.build_experiment(records))
    }

    /// Runs the instances of `shard` that are not in `cache`, and stores their records there.
    /// Calls `report_progress` once for each instance.
    pub fn run_shard(
        &self,
        cache: &ResultCache,
        shard: Shard,
        report_progress: &(dyn Fn() + Sync),
    ) -> Result<()> {
        self.collect_records(cache, Some(shard), report_progress).map(drop)
    }

    /// Returns the record of each instance in `shard`, or of every instance if `shard` is `None`.
    fn collect_records(
        &self,
        cache: &ResultCache,
        shard: Option<Shard>,
        report_progress: &(dyn Fn() + Sync),
    ) -> Result<Vec<(InstanceId, InstanceRecord)>> {
        let instance_offsets: Vec<usize> = self
            .maps
            .iter()
            .scan(0, |offset, planned_map| {
                Some(std::mem::replace(offset, *offset + planned_map.map.instances.len()))
            })
            .collect();
        let is_in_shard = |id: &InstanceId| {
            shard.is_none_or(|shard| {
                shard.contains_job(instance_offsets[id.map_index] + id.instance_index)
            })
        };
        let collect_job_records = |ids: &Vec<InstanceId>| {
            let mut records = Vec::new();
            let mut uncached_ids = Vec::new();
            for id in ids.iter().copied().filter(is_in_shard) {
                match self.load_cached_record(cache, id) {
                    Some(record) => {
                        records.push((id, record));
                        report_progress();
                    }
                    None => uncached_ids.push(id),
                }
            }
            if !uncached_ids.is_empty() {
                records.extend(with_space!(&*self.maps[ids[0].map_index].map.space, |space| self
                    .run_job(space, ids, &uncached_ids, cache, report_progress))?);
            }
            // Cached records have separate copies of the data that the instances of a job share, so deduplicate them.
            if let Some(((_, first), others)) = records.split_first_mut() {
                for (_, record) in others {
                    for ((check, _), (shared_check, _)) in
                        record.checks.iter_mut().zip(&first.checks)
                    {
                        check.clone_from(shared_check);
                    }
                    record.dominance.clone_from(&first.dominance);
                }
            }
            Ok(records)
        };
        let records_by_job: Vec<_> = self
            .group_jobs()
            .par_iter()
            .with_max_len(1)
            .map(collect_job_records)
            .collect::<Result<_>>()?;
        Ok(records_by_job.into_iter().flatten().collect())
    }

    /// Returns the record of the instance `id` from `cache`, or `None` if it is not cached.
    fn load_cached_record(&self, cache: &ResultCache, id: InstanceId) -> Option<InstanceRecord> {
        let planned_map = &self.maps[id.map_index];
        let (mut record, durations): (InstanceRecord, Vec<Duration>) =
            cache.get(*planned_map.cache_keys.records.get(id.instance_index)?)?;
        for (search_index, run) in record.runs.iter_mut().enumerate() {
            run.settings = planned_map.searches[search_index].settings.clone();
            run.duration = durations.get(search_index).copied().unwrap_or_default();
            if run.counts.expanded >= MIN_CACHED_EXPANSIONS {
                cache.retain_result(
                    planned_map.cache_keys.get_search_key(search_index, self.get_instance(id))?,
                );
            }
        }
        Some(record)
    }

    /// Returns the instances of each job.
    pub(super) fn group_jobs(&self) -> Vec<Vec<InstanceId>> {
        let mut jobs: IndexMap<_, Vec<InstanceId>> = IndexMap::new();
        for (map_index, planned_map) in self.maps.iter().enumerate() {
            let signatures: Option<Vec<String>> =
                planned_map.heuristics.iter().map(Heuristic::get_signature).collect();
            for (instance_index, instance) in planned_map.map.instances.iter().enumerate() {
                let space_id = match (&*planned_map.map.space, &signatures) {
                    (AnySpace::Board(board), Some(_)) => SpaceId::Boards(board.side()),
                    (AnySpace::LargeBoard(board), Some(_)) => SpaceId::Boards(board.side()),
                    _ => SpaceId::Map(map_index),
                };
                jobs.entry((space_id, &instance.goals, signatures.clone()))
                    .or_default()
                    .push(InstanceId { map_index, instance_index });
            }
        }
        jobs.into_values().collect()
    }

    /// Analyzes the heuristics for the job with the instances `ids`, and returns the records of `uncached_ids`.
    fn run_job<S: KnownErrors>(
        &self,
        space: &S,
        ids: &[InstanceId],
        uncached_ids: &[InstanceId],
        cache: &ResultCache,
        report_progress: &(dyn Fn() + Sync),
    ) -> Result<Vec<(InstanceId, InstanceRecord)>> {
        let first_map = &self.maps[ids[0].map_index];
        let starts: Vec<S::State> = ids
            .iter()
            .filter_map(|&id| self.get_instance(id).start)
            .map(State::from_packed)
            .collect();
        let analysis = HeuristicAnalysis::new(
            space,
            self.get_instance(ids[0]).to_query().goals(),
            &starts,
            &first_map.heuristics,
            self.check_options,
        );
        let run_instance = |&id: &InstanceId| {
            let planned_map = &self.maps[id.map_index];
            let runs = self.run_searches(&analysis, planned_map, id.instance_index, cache)?;
            let record = self.build_record(&analysis, planned_map, id.instance_index, runs);
            if let Some(&key) = planned_map.cache_keys.records.get(id.instance_index) {
                let durations: Vec<Duration> =
                    record.runs.iter().filter(|_| self.is_timed).map(|run| run.duration).collect();
                cache.insert(key, &(&record, durations), record.is_cacheable())?;
            }
            report_progress();
            Ok((id, record))
        };
        uncached_ids.par_iter().with_max_len(1).map(run_instance).collect()
    }
}
