//! The conclusion of an experiment, in a few sentences.

use std::collections::BTreeMap;

use crate::record::{CheckResult, Experiment, InstanceRecord, Verdict};
use crate::report::aggregate::{RunAggregate, aggregate_across_maps, aggregate_runs, group_checks};
use crate::report::failures::{PassCount, count_passed_expectations};
use crate::text::{
    format_cost, format_count, format_mean_count, format_significant, format_thousands,
    truncate_text,
};

/// Describes the expectations of `experiment`, and its failed reference costs and guarantees.
fn describe_expectations(experiment: &Experiment) -> Vec<String> {
    let mut sentences = Vec::new();
    let PassCount { passed, total } = count_passed_expectations(experiment);
    if passed < total {
        let expectations = format_count(total, "expectation");
        sentences.push(format!("{} of {expectations} failed.", total - passed));
    } else if total == 1 {
        sentences.push("The expectation passed.".to_owned());
    } else if total > 1 {
        sentences.push(format!("All {total} expectations passed."));
    }
    let mismatch_count = experiment
        .iter_references()
        .filter(|(_, reference)| reference.matches_optimum == Some(false))
        .count();
    let violation_count = experiment.iter_guarantee_violations().count();
    for (count, noun) in [(mismatch_count, "reference cost"), (violation_count, "guarantee")] {
        if count > 0 {
            sentences.push(format!("{} failed.", format_count(count, noun)));
        }
    }
    sentences
}

/// Describes the last run of `record`, which is the search of `hstar solve`.
fn describe_single_search(record: &InstanceRecord) -> Option<String> {
    let run = record.runs.last()?;
    let outcome = match (run.cost.map(format_cost), run.is_optimal(), record.get_optimal_cost()) {
        (Some(cost), Some(true), _) => format!("finds an optimal path, of cost {cost}"),
        (Some(cost), Some(false), Some(optimal_cost)) => {
            let optimal_cost = format_cost(optimal_cost);
            format!("finds a path of cost {cost}, but the optimal cost is {optimal_cost}")
        }
        (Some(cost), ..) => format!("finds a path of cost {cost}"),
        _ if run.status.is_finished() => "finds that there is no path".to_owned(),
        _ => format!("was stopped ({})", run.status),
    };
    let comparison = record
        .get_baseline_expansion_count()
        .filter(|_| !run.settings.is_baseline)
        .map_or_default(|count| format!(", and the baseline expands {}", format_thousands(count)));
    let nodes = format_count(run.counts.expanded, "node");
    Some(format!("`{}` {outcome}. It expands {nodes}{comparison}.", run.settings.format_label()))
}

/// Describes the one of `candidates` with the fewest expansions among those that were optimal in every run.
/// `instances` describes the instances on which they ran, for example `instance of maze`.
fn describe_best_candidate(candidates: &[RunAggregate], instances: &str) -> Option<String> {
    let optimal_candidates: Vec<&RunAggregate> = candidates
        .iter()
        .filter(|aggregate| aggregate.count_optimal_runs() == aggregate.runs.len())
        .collect();
    let Some(best) = optimal_candidates.iter().min_by(|first, second| {
        first.compute_mean_expanded().total_cmp(&second.compute_mean_expanded())
    }) else {
        let has_suboptimal_run = |aggregate: &RunAggregate| {
            aggregate.count_runs(|run| run.is_optimal() == Some(false)) > 0
        };
        return (!candidates.is_empty() && candidates.iter().all(has_suboptimal_run)).then(|| {
            format!("Every search except the baseline is suboptimal on at least one {instances}.")
        });
    };
    let has_complete_baseline =
        best.runs.iter().all(|(record, _)| record.get_baseline_expansion_count().is_some());
    let expansions = match best.compute_baseline_ratio().filter(|_| has_complete_baseline) {
        Some(1.0..) => {
            return Some(format!(
                "No search that finds an optimal path on every {instances} expands fewer nodes than the baseline."
            ));
        }
        Some(ratio) => {
            format!("{}% as many nodes as the baseline", format_significant(100.0 * ratio, 3))
        }
        None => format!("{} nodes on average", format_mean_count(best.compute_mean_expanded())),
    };
    let comparison =
        if optimal_candidates.len() > 1 { "; no other such search expands fewer" } else { "" };
    Some(format!(
        "`{}` finds an optimal path on every {instances}, and expands {expansions}{comparison}.",
        truncate_text(&best.settings.format_label(), 80)
    ))
}

/// Describes the best search on the largest group of instances of `experiment` on which the same searches ran.
/// Unsolvable instances are excluded, because some algorithms detect them without searching.
fn describe_best_search(experiment: &Experiment) -> Option<String> {
    let groups = aggregate_across_maps(&experiment.instances);
    let (group_name, aggregates) = groups.iter().rev().max_by_key(|(_, aggregates)| {
        aggregates.first().map_or(0, |aggregate| aggregate.runs.len())
    })?;
    let mut records: Vec<&InstanceRecord> =
        aggregates.first()?.runs.iter().map(|(record, _)| *record).collect();
    let is_unsolvable = |record: &&InstanceRecord| {
        record.optimum.as_ref().is_some_and(|optimum| optimum.cost.is_infinite())
    };
    if records.iter().all(is_unsolvable) {
        let scope = if groups.len() > 1 { format!(" on {group_name}") } else { String::new() };
        return Some(format!("There is no path{scope}."));
    }
    let mut instances =
        if groups.len() > 1 { format!("instance of {group_name}") } else { "instance".to_owned() };
    if records.iter().any(|record| record.get_optimal_cost().is_none()) {
        records.retain(|record| record.get_optimal_cost().is_some());
        instances += " with a known optimal path";
    }
    let mut candidates = aggregate_runs(records);
    candidates.retain(|aggregate| !aggregate.settings.is_baseline);
    describe_best_candidate(&candidates, &instances)
}

/// The overall result of a heuristic's checks, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HeuristicStatus {
    ExecutionFailure,
    Inadmissible,
    Inconsistent,
    Unknown,
    Consistent,
}

impl HeuristicStatus {
    fn from_check(check: &CheckResult) -> Self {
        if check.find_execution_failure().is_some_and(|failure| failure.kind.is_refutation()) {
            return Self::ExecutionFailure;
        }
        match (check.admissible, check.consistent) {
            (Verdict::No, _) => Self::Inadmissible,
            (_, Verdict::No) => Self::Inconsistent,
            (_, Verdict::Unknown) => Self::Unknown,
            (_, Verdict::Yes) => Self::Consistent,
        }
    }

    fn get_description(self) -> &'static str {
        match self {
            Self::ExecutionFailure => "faulty: the code fails or is not deterministic",
            Self::Inadmissible => "not admissible",
            Self::Inconsistent => "not consistent",
            Self::Unknown => "neither proved nor refuted",
            Self::Consistent => "admissible and consistent",
        }
    }
}

/// Formats the first three of `names` as the subject of a sentence, followed by `is` or `are`.
fn format_subject(names: &[&str]) -> String {
    let quoted_names: Vec<String> =
        names.iter().take(3).map(|name| format!("`{}`", truncate_text(name, 60))).collect();
    match (&quoted_names[..], names.len() - quoted_names.len()) {
        ([name], _) => format!("{name} is"),
        ([leading @ .., last], 0) => format!("{} and {last} are", leading.join(", ")),
        (_, omitted_count) => format!("{} and {omitted_count} more are", quoted_names.join(", ")),
    }
}

/// Returns a sentence for each status of the heuristics of `experiment`. Heuristics without a violation are omitted
/// unless `include_unrefuted` is true.
fn describe_heuristics(experiment: &Experiment, include_unrefuted: bool) -> Vec<String> {
    let mut names_by_status: BTreeMap<HeuristicStatus, Vec<&str>> = BTreeMap::new();
    for ((_, heuristic), checks) in group_checks(&experiment.instances, true) {
        let worst_status = checks.iter().map(|(_, check)| HeuristicStatus::from_check(check)).min();
        if let Some(status) = worst_status
            && (include_unrefuted || status < HeuristicStatus::Unknown)
        {
            names_by_status.entry(status).or_default().push(heuristic);
        }
    }
    names_by_status
        .into_iter()
        .map(|(status, names)| format!("{} {}.", format_subject(&names), status.get_description()))
        .collect()
}

/// Summarizes the expectations, the best search and the heuristics of `experiment`.
pub fn format_conclusion(experiment: &Experiment) -> String {
    let best_search = match &experiment.instances[..] {
        [record] if record.checks.is_empty() => describe_single_search(record),
        _ => describe_best_search(experiment),
    };
    let heuristics = describe_heuristics(experiment, best_search.is_none());
    let mut sentences = describe_expectations(experiment);
    sentences.extend(best_search);
    sentences.extend(heuristics);
    sentences.join(" ")
}
