//! Selects the instances to visualize: the worst cases, and then a typical instance of each map.

use indexmap::IndexMap;

use crate::record::{InstanceRecord, SelectionReason};

/// In an experiment with at most this many instances, all are visualized.
const SMALL_EXPERIMENT_SIZE: usize = 6;
/// The maximum number of visualized instances.
const MAX_VISUALIZATIONS: usize = 20;

/// Returns the total expansions of the searches in `record`. The baseline counts only if it is the only search.
fn count_expansions(record: &InstanceRecord) -> u64 {
    record.runs.iter().skip(usize::from(record.runs.len() > 1)).map(|run| run.counts.expanded).sum()
}

/// Returns the index of the first of `records` with the highest `score`, or `None` if no score is positive.
fn find_highest_score(
    records: &[InstanceRecord],
    score: impl Fn(&InstanceRecord) -> f64,
) -> Option<usize> {
    let scores = records.iter().map(score).enumerate().filter(|(_, score)| *score > 0.0);
    scores.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(index, _)| index)
}

/// Returns the indices of the `records` to visualize, each with the reason. The most informative is first.
pub fn select_instances(records: &[InstanceRecord]) -> Vec<(usize, SelectionReason)> {
    let mut indices_by_map: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (index, record) in records.iter().enumerate() {
        indices_by_map.entry(&record.descriptor.map).or_default().push(index);
    }
    if records.len() <= SMALL_EXPERIMENT_SIZE.max(indices_by_map.len().min(MAX_VISUALIZATIONS)) {
        return (0..records.len()).map(|index| (index, SelectionReason::All)).collect();
    }
    let count_violations = |record: &InstanceRecord| {
        let counts = record.checks.iter().map(|(check, _)| {
            check.overestimate_count + check.invalid_value_count + check.inconsistent_edge_count
        });
        counts.sum::<u64>() as f64
    };
    let get_max_cost_ratio = |record: &InstanceRecord| {
        let suboptimal_runs = record.runs.iter().filter(|run| run.is_optimal() == Some(false));
        suboptimal_runs.filter_map(crate::record::Run::get_cost_ratio).fold(0.0, f64::max)
    };
    let worst_cases = [
        (find_highest_score(records, get_max_cost_ratio), SelectionReason::HighestCostRatio),
        (find_highest_score(records, count_violations), SelectionReason::MostViolations),
        (
            find_highest_score(records, |record| count_expansions(record) as f64),
            SelectionReason::MostExpansions,
        ),
    ];
    let map_stride = indices_by_map.len().div_ceil(MAX_VISUALIZATIONS - worst_cases.len());
    let typical_cases = indices_by_map.into_values().step_by(map_stride).map(|mut indices| {
        indices.sort_by_key(|&index| count_expansions(&records[index]));
        (Some(indices[indices.len() / 2]), SelectionReason::MedianExpansions)
    });
    let mut selected = IndexMap::new();
    for (index, reason) in worst_cases.into_iter().chain(typical_cases) {
        if let Some(index) = index {
            selected.entry(index).or_insert(reason);
        }
    }
    selected.into_iter().collect()
}
