//! Aggregates runs and checks over instances, for summaries and charts.
//!
//! A run that reached a limit contributes its counts up to that point. All searches are therefore averaged over
//! the same instances, and a mean that includes such a run is a lower bound.

use indexmap::IndexMap;

use crate::record::{CheckResult, InstanceRecord, Run, SearchSettings, Status};
use crate::text::format_list;

/// The name of a group that contains the instances of every map.
pub const ALL_MAPS: &str = "all maps";

/// The runs of one search on a set of instances. `runs` is never empty.
pub struct RunAggregate<'a> {
    pub settings: &'a SearchSettings,
    pub runs: Vec<(&'a InstanceRecord, &'a Run)>,
}

/// Returns an aggregate for each search that ran on `records`, the baseline first.
pub fn aggregate_runs<'a>(
    records: impl IntoIterator<Item = &'a InstanceRecord>,
) -> Vec<RunAggregate<'a>> {
    let mut aggregates: IndexMap<(&str, &str), RunAggregate> = IndexMap::new();
    for record in records {
        for run in record.runs.iter().filter(|run| run.was_executed()) {
            let key = (run.settings.variant.as_str(), run.settings.heuristic.as_str());
            aggregates
                .entry(key)
                .or_insert_with(|| RunAggregate { settings: &run.settings, runs: Vec::new() })
                .runs
                .push((record, run));
        }
    }
    aggregates.into_values().collect()
}

/// Groups `items` by `get_key`, in the order of each key's first occurrence.
pub fn group_by_key<T, K: std::hash::Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    get_key: impl Fn(&T) -> K,
) -> IndexMap<K, Vec<T>> {
    let mut groups: IndexMap<K, Vec<T>> = IndexMap::new();
    for item in items {
        groups.entry(get_key(&item)).or_default().push(item);
    }
    groups
}

/// Returns the name and the aggregates of each map in `records`.
pub fn aggregate_by_map(records: &[InstanceRecord]) -> Vec<(String, Vec<RunAggregate<'_>>)> {
    group_by_key(records, |record| record.descriptor.map.as_str())
        .into_iter()
        .map(|(map, records)| (map.to_owned(), aggregate_runs(records)))
        .collect()
}

/// Returns the name and the aggregates of each group of instances on which the same searches ran. Means are
/// comparable only over the same instances, so other groups are not merged.
pub fn aggregate_across_maps(records: &[InstanceRecord]) -> Vec<(String, Vec<RunAggregate<'_>>)> {
    let groups = group_by_key(records, |record| {
        record
            .runs
            .iter()
            .filter(|run| run.was_executed())
            .map(|run| run.settings.format_label())
            .collect::<Vec<_>>()
    });
    let format_group_name = |records: &[&InstanceRecord]| {
        let first_map = &records[0].descriptor.map;
        match group_by_key(records, |record| &record.descriptor.map).len() {
            1 => first_map.clone(),
            _ if groups.len() == 1 => ALL_MAPS.to_owned(),
            map_count => format!("{first_map} and {} more", map_count - 1),
        }
    };
    groups
        .values()
        .map(|records| (format_group_name(records), aggregate_runs(records.iter().copied())))
        .collect()
}

/// The checks of one heuristic, each with its instance.
pub type CheckGroup<'a> = Vec<(&'a InstanceRecord, &'a CheckResult)>;

/// Groups the checks of `records` by map and heuristic. If `should_pool` is true, all maps form one group.
pub fn group_checks(
    records: &[InstanceRecord],
    should_pool: bool,
) -> IndexMap<(&str, &str), CheckGroup<'_>> {
    let checks = records
        .iter()
        .flat_map(|record| record.checks.iter().map(move |(check, _)| (record, &**check)));
    group_by_key(checks, |(record, check)| {
        let map = if should_pool { ALL_MAPS } else { record.descriptor.map.as_str() };
        (map, check.heuristic.as_str())
    })
}

/// Lists the distinct map names of `records`.
pub fn format_map_names<'a>(records: impl IntoIterator<Item = &'a InstanceRecord>) -> String {
    format_list(group_by_key(records, |record| &record.descriptor.map).keys())
}

/// Returns the arithmetic mean of `values`, or `None` if there are none.
pub fn compute_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

impl RunAggregate<'_> {
    /// Returns the mean of `get_value` over the runs for which it is `Some`.
    pub fn compute_mean(&self, get_value: impl Fn(&Run) -> Option<f64>) -> Option<f64> {
        compute_mean(self.runs.iter().filter_map(|(_, run)| get_value(run)))
    }

    pub fn count_runs(&self, predicate: impl Fn(&Run) -> bool) -> usize {
        self.runs.iter().filter(|(_, run)| predicate(run)).count()
    }

    pub fn count_solved_runs(&self) -> usize {
        self.count_runs(|run| run.status == Status::Solved)
    }

    pub fn count_runs_at_limit(&self) -> usize {
        self.count_runs(|run| run.status.is_limit_exceeded())
    }

    pub fn count_optimal_runs(&self) -> usize {
        self.count_runs(|run| run.is_optimal() == Some(true))
    }

    pub fn compute_mean_expanded(&self) -> f64 {
        self.compute_mean(|run| Some(run.counts.expanded as f64)).unwrap_or(0.0)
    }

    pub fn compute_mean_peak_frontier(&self) -> f64 {
        self.compute_mean(|run| Some(run.counts.peak_frontier as f64)).unwrap_or(0.0)
    }

    pub fn find_max_cost_ratio(&self) -> Option<f64> {
        self.runs.iter().filter_map(|(_, run)| run.get_cost_ratio()).reduce(f64::max)
    }

    /// Iterates over the expansions of this search and of the baseline, on the instances on which both finished.
    pub fn iter_baseline_pairs(&self) -> impl Iterator<Item = (u64, u64)> {
        self.runs.iter().filter(|(_, run)| run.status.is_finished()).filter_map(|(record, run)| {
            Some((run.counts.expanded, record.get_baseline_expansion_count()?))
        })
    }

    /// Returns the total expansions divided by the baseline's, over the instances on which both finished.
    pub fn compute_baseline_ratio(&self) -> Option<f64> {
        let search_total: u64 = self.iter_baseline_pairs().map(|(search, _)| search).sum();
        let baseline_total: u64 = self.iter_baseline_pairs().map(|(_, baseline)| baseline).sum();
        (baseline_total > 0).then(|| search_total as f64 / baseline_total as f64)
    }
}
