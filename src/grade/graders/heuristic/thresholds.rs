//! Thresholds: points for a heuristic with which the reference A* stays within an expansion limit.

use std::collections::BTreeMap;

use crate::check::{CheckOptions, HeuristicAnalysis, KnownErrors};
use crate::error::{Error, Result};
use crate::execution::ExecutionError;
use crate::heuristic::{BoundHeuristic, Heuristic};
use crate::input::{Instance, Map};
use crate::record::{Fault, Finding, Message, MessageId, Severity, Status, message};
use crate::search::{Algorithm, SearchLimits, run_astar};
use crate::space::with_space;
use crate::text::{format_cost, format_thousands};
use crate::verify::{HeuristicProperty, compute_expansion_bounds};

/// The expansion limit for a reference heuristic on one instance.
const MAX_EXPANDED: u64 = 5_000_000;

/// The heuristic from which the limit of a threshold was computed.
pub struct ThresholdReference {
    pub heuristic_name: String,
    /// The ratio of the limit to the heuristic's expansions.
    pub factor: f64,
}

/// The only map to which a threshold applies.
pub struct ThresholdMap {
    /// Its index among the task's maps.
    pub index: usize,
    /// `None` if the map is hidden.
    pub public_name: Option<String>,
}

/// A limit on expansions, and the points for meeting it.
pub struct Threshold {
    /// The limit on the sum of the expansions over all instances.
    pub max_expanded: u64,
    pub points: f64,
    /// `None` if the limit is a constant, or its heuristic is confidential.
    pub reference: Option<ThresholdReference>,
    /// `None` if the threshold applies to all maps together.
    pub map: Option<ThresholdMap>,
}

/// Returns the number of states that the reference A* expands on `instance`, or `max_expanded + 1` if it
/// exceeds `max_expanded`, and the error of `heuristic` that stopped the search, if any.
pub fn count_expansions<S: KnownErrors>(
    space: &S,
    instance: &Instance,
    heuristic: &Heuristic,
    max_expanded: u64,
) -> (u64, Option<ExecutionError>) {
    let outcome = run_astar(space, &instance.to_query(), heuristic, max_expanded.saturating_add(1));
    let is_counted = outcome.status.is_finished() || outcome.failure.is_some();
    (
        if is_counted { outcome.counts.expanded } else { max_expanded.saturating_add(1) },
        outcome.failure.map(|(_, error)| error),
    )
}

/// Returns the maximum number of states that A* expands on `instance` with `heuristic` under any tie-break, or `None`
/// if it exceeds [`MAX_EXPANDED`]. A dominating heuristic then meets the threshold regardless of ties and rounding.
fn compute_expansion_bound<S: KnownErrors>(
    space: &S,
    instance: &Instance,
    heuristic: &Heuristic,
) -> Option<u64> {
    let query = instance.to_query();
    let outcome = run_astar(space, &query, heuristic, MAX_EXPANDED);
    let expanded_count = outcome.status.is_finished().then_some(outcome.counts.expanded)?;
    let is_admissible = || {
        let analysis = HeuristicAnalysis::new(
            space,
            query.goals(),
            &[query.start],
            std::slice::from_ref(heuristic),
            CheckOptions::default(),
        );
        analysis.get_proven_property(heuristic) >= HeuristicProperty::Admissible
    };
    if outcome.status != Status::Solved
        || !(heuristic.is_provably_consistent(space) || is_admissible())
    {
        return Some(expanded_count);
    }
    let h = BoundHeuristic::new(space, heuristic, query.goals());
    let limits = SearchLimits { max_expansions: Some(MAX_EXPANDED), max_memory_mb: None };
    let budget = limits.to_budget(space, Algorithm::Astar, true);
    let optimal_cost = space.compute_path_cost(&outcome.path)?;
    let bounds = compute_expansion_bounds(space, &query, &h, optimal_cost, budget)?;
    Some(bounds.upper.max(expanded_count))
}

/// Returns the maximum number of states that A* expands with `heuristic`, summed over the instances of `map`.
/// Returns `Err` if one instance exceeds [`MAX_EXPANDED`]. `name` identifies the heuristic in that error.
pub fn count_reference_expansions(map: &Map, heuristic: &Heuristic, name: &str) -> Result<u64> {
    let compute_bound = |instance| {
        with_space!(&*map.space, |space| compute_expansion_bound(space, instance, heuristic))
    };
    map.instances.iter().map(compute_bound).sum::<Option<u64>>().ok_or_else(|| {
        Error::new(format!(
            "A* with `{name}` does not finish on `{}` within {} expansions",
            map.name,
            format_thousands(MAX_EXPANDED)
        ))
        .with_help("name a more informed heuristic, or give `expanded`")
    })
}

impl Threshold {
    /// Returns true if expansions on the map with the index `map_index` count toward the limit.
    pub fn applies_to_map(&self, map_index: usize) -> bool {
        self.map.as_ref().is_none_or(|map| map.index == map_index)
    }

    /// Returns the rubric's sentences about the limit, and about its map if it has one.
    pub fn describe_requirements(&self) -> Vec<Message> {
        let map_message = self.map.as_ref().map(|map| match &map.public_name {
            Some(name) => message!(MessageId::ContractOnMap, map = name),
            None => message!(MessageId::ContractOnHiddenMap),
        });
        [self.describe_limit()].into_iter().chain(map_message).collect()
    }

    fn describe_limit(&self) -> Message {
        let expanded = format_thousands(self.max_expanded);
        let points = format_cost(self.points);
        match &self.reference {
            Some(reference) => message!(
                MessageId::ContractThresholdOf,
                expanded = expanded,
                points = points,
                heuristic = reference.heuristic_name,
                factor = format_cost(reference.factor)
            ),
            None => message!(MessageId::ContractThreshold, expanded = expanded, points = points),
        }
    }

    fn sum_expansions(&self, expanded_by_map: &BTreeMap<usize, u64>) -> u64 {
        let counts = expanded_by_map.iter().filter(|(index, _)| self.applies_to_map(**index));
        counts.map(|(_, count)| count).sum()
    }
}

/// Returns the finding for the `thresholds` that `expanded_by_map` exceeds, or `None` if it meets all.
/// The search was stopped after `expansion_limit` expansions.
pub fn find_missed_thresholds(
    thresholds: &[Threshold],
    expanded_by_map: &BTreeMap<usize, u64>,
    expansion_limit: u64,
) -> Option<Finding> {
    let mut missed: Vec<&Threshold> = thresholds
        .iter()
        .filter(|threshold| threshold.sum_expansions(expanded_by_map) > threshold.max_expanded)
        .collect();
    missed.sort_by_key(|threshold| std::cmp::Reverse(threshold.max_expanded));
    let highest_threshold = missed.first()?;
    let expanded_count = highest_threshold.sum_expansions(expanded_by_map);
    let is_truncated = expanded_count > expansion_limit;
    let summary = message!(
        if is_truncated { MessageId::HeuristicExpandsOver } else { MessageId::HeuristicExpands },
        expanded = format_thousands(expanded_count.min(expansion_limit)),
        threshold = format_thousands(highest_threshold.max_expanded)
    );
    let severity = Severity::Points(missed.iter().map(|threshold| threshold.points).sum());
    let evidence = missed.iter().map(|threshold| {
        message!(
            MessageId::HeuristicMissed,
            expanded = format_thousands(threshold.max_expanded),
            points = format_cost(threshold.points)
        )
        .into()
    });
    Some(Finding::new(Fault::WeakHeuristic, severity, vec![summary], evidence.collect()))
}

#[cfg(test)]
mod tests {
    use super::{Threshold, ThresholdMap, find_missed_thresholds};
    use crate::record::Severity;

    #[test]
    fn only_exceeded_thresholds_lose_points() {
        let second_map = ThresholdMap { index: 1, public_name: None };
        let thresholds = [
            Threshold { max_expanded: 100, points: 1.0, reference: None, map: None },
            Threshold { max_expanded: 40, points: 2.0, reference: None, map: Some(second_map) },
        ];
        let find_severity = |first_count, second_count| {
            let counts = [(0, first_count), (1, second_count)].into();
            find_missed_thresholds(&thresholds, &counts, 1000).map(|finding| finding.severity)
        };
        assert_eq!(find_severity(60, 40), None);
        assert_eq!(find_severity(61, 40), Some(Severity::Points(1.0)));
        assert_eq!(find_severity(0, 41), Some(Severity::Points(2.0)));
        assert_eq!(find_severity(60, 41), Some(Severity::Points(3.0)));
    }
}
