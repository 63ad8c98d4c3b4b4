//! The columns of each table that hstar writes. `docs/outputs.md` documents them.

use crate::record::{
    AnswerKeyEntry, CheckResult, ExpansionBounds, Experiment, InstanceDescriptor, InstanceRecord,
    Run, Verdict, Witness,
};
use crate::report::aggregate::aggregate_by_map;
use crate::report::messages::render_english;
use crate::report::table::{Table, table};
use crate::text::format_significant;

/// The maximum number of rows in `witnesses.csv`. It is exceeded only to give each check one row of each kind.
const MAX_WITNESS_ROWS: usize = 10_000;

/// Rounds a ratio or a mean to six significant digits.
fn round_significant(value: Option<f64>) -> Option<f64> {
    format_significant(value?, 6).parse().ok()
}

/// The columns of `runs.csv` that require results beyond a single search.
const EVALUATION_COLUMNS: [&str; 11] = [
    "optimal_cost",
    "optimal",
    "baseline_expanded",
    "cost_ratio",
    "guarantee",
    "guarantee_held",
    "band_low",
    "band_high",
    "exceeds_baseline",
    "optimum_source",
    "reference_cost",
];

/// Returns a row for each run in `rows`. The columns that need the instance's record are empty if it is `None`.
fn build_run_rows<'a>(
    rows: impl Iterator<Item = (&'a InstanceDescriptor, &'a Run, Option<&'a InstanceRecord>)> + 'a,
) -> Table<'a> {
    let rows = rows.map(|(descriptor, run, record)| {
        (descriptor, run, record, run.was_executed().then_some(run.counts), run.evaluation)
    });
    table!(rows, |(descriptor, run, record, counts, evaluation)| {
        "map": &descriptor.map,
        "instance": &descriptor.instance,
        "algorithm": &run.settings.algorithm,
        "heuristic": &run.settings.heuristic,
        "status": run.status.to_string(),
        "cost": run.cost,
        "optimal_cost": record.and_then(InstanceRecord::get_optimal_cost),
        "optimal": Verdict::from(run.is_optimal()),
        "expanded": counts.map(|counts| counts.expanded),
        "generated": counts.map(|counts| counts.generated),
        "popped": counts.map(|counts| counts.popped),
        "reopened": counts.and_then(|counts| counts.reopened),
        "peak_frontier": counts.map(|counts| counts.peak_frontier),
        "baseline_expanded": record.and_then(InstanceRecord::get_baseline_expansion_count),
        "variant": &run.settings.variant,
        "weight": run.settings.weight,
        "tie_break": run.settings.tie_break.as_ref(),
        "reopen": run.settings.reopen,
        "start": descriptor.start.as_ref(),
        "goals": &descriptor.goals,
        "steps": run.path_length,
        "branching_factor": run.branching_factor,
        "cost_ratio": round_significant(run.get_cost_ratio()),
        "guarantee": evaluation.map(|evaluation| evaluation.guarantee.to_string()),
        "guarantee_held": evaluation.map(|evaluation| Verdict::from(evaluation.meets_guarantee)),
        "band_low": evaluation.and_then(|evaluation| evaluation.expansion_bounds).map(|bounds| bounds.lower),
        "band_high": evaluation.and_then(|evaluation| evaluation.expansion_bounds).map(|bounds| bounds.upper),
        "exceeds_baseline": evaluation.and_then(|evaluation| evaluation.exceeds_baseline),
        "optimum_source": record.and_then(|record| record.optimum.as_ref()).map(|optimum| &optimum.source),
        "reference_cost": record.and_then(|record| record.references.last()).map(|reference| reference.cost),
    })
}

/// Returns the rows of `runs.csv`.
pub fn build_runs_table(experiment: &Experiment) -> Table<'_> {
    build_run_rows(
        experiment.iter_runs().map(|(record, run)| (&record.descriptor, run, Some(record))),
    )
}

/// Returns the one-row table of `run`, without the evaluation columns.
pub fn build_solution_table<'a>(descriptor: &'a InstanceDescriptor, run: &'a Run) -> Table<'a> {
    build_run_rows([(descriptor, run, None)].into_iter()).without_columns(&EVALUATION_COLUMNS)
}

/// Iterates over the checks of `records`, each with its instance and its expansion bounds.
fn iter_checks(
    records: &[InstanceRecord],
) -> impl Iterator<Item = (&InstanceDescriptor, &CheckResult, Option<ExpansionBounds>)> + Clone {
    records.iter().flat_map(|record| {
        record.checks.iter().map(|(check, bounds)| (&record.descriptor, &**check, *bounds))
    })
}

/// Returns the rows of `checks.csv` for `records`.
pub fn build_checks_table(records: &[InstanceRecord]) -> Table<'_> {
    table!(iter_checks(records), |(descriptor, check, bounds)| {
        "map": &descriptor.map,
        "instance": &descriptor.instance,
        "heuristic": &check.heuristic,
        "admissible": check.admissible,
        "consistent": check.consistent,
        "states": check.state_count,
        "edges": check.edge_count,
        "overestimates": check.overestimate_count,
        "inconsistent_edges": check.inconsistent_edge_count,
        "invalid_values": check.invalid_value_count,
        "all_states": check.total_state_count,
        "sampled": check.sampled_state_count,
        "deepest": check.max_h_star,
        "informedness": round_significant(check.informedness),
        "band_low": bounds.map(|bounds| bounds.lower),
        "band_high": bounds.map(|bounds| bounds.upper),
        "goals": &descriptor.goals,
        "safe_factor": check.max_admissible_factor,
        "advice": check.hint.as_ref().map(render_english),
    })
}

/// Returns a row for each witness in `rows`, which also give its instance and its check.
pub(super) fn build_witness_rows<'a>(
    rows: impl Iterator<Item = (&'a InstanceDescriptor, &'a CheckResult, &'a Witness)> + 'a,
) -> Table<'a> {
    table!(rows, |(descriptor, check, witness)| {
        "map": &descriptor.map,
        "instance": &descriptor.instance,
        "heuristic": &check.heuristic,
        "kind": witness.kind.to_string(),
        "state": &witness.state,
        "h": witness.message.is_none().then_some(witness.h),
        "h_star": witness.is_exact.then_some(witness.distance),
        "h_star_at_most": witness.distance,
        "next": witness.edge.as_ref().map(|(next, ..)| next),
        "cost": witness.edge.as_ref().map(|&(_, cost, _)| cost),
        "next_h": witness.edge.as_ref().map(|&(.., h)| h),
        "message": witness.message.as_ref(),
    })
}

/// Returns the rows of `witnesses.csv`. A check that several instances share is listed for the first of them.
pub fn build_witnesses_table(experiment: &Experiment) -> Table<'_> {
    let mut listed_checks = hashbrown::HashSet::new();
    let failed_checks =
        iter_checks(&experiment.instances).filter(|(_, check, _)| !check.witnesses.is_empty());
    let checks: Vec<_> = failed_checks
        .filter(|(descriptor, check, _)| {
            listed_checks.insert((&descriptor.map, std::ptr::from_ref(*check)))
        })
        .collect();
    let max_rows_per_kind = (MAX_WITNESS_ROWS / (3 * checks.len()).max(1)).max(1);
    let rows = checks.into_iter().flat_map(move |(descriptor, check, _)| {
        let groups = check.witnesses.chunk_by(|first, second| first.kind == second.kind);
        groups
            .flat_map(move |group| group.iter().take(max_rows_per_kind))
            .map(move |witness| (descriptor, check, witness))
    });
    build_witness_rows(rows)
}

/// Returns the rows of `dominance.csv` for `records`.
pub fn build_dominance_table(records: &[InstanceRecord]) -> Table<'_> {
    let rows = records.iter().flat_map(|record| {
        record
            .dominance
            .iter()
            .map(|pair| (&record.descriptor, pair, pair.witnesses.each_ref().map(Option::as_ref)))
    });
    table!(rows, |(descriptor, dominance, [first, second])| {
        "map": &descriptor.map,
        "instance": &descriptor.instance,
        "first": &dominance.heuristics[0],
        "second": &dominance.heuristics[1],
        "relation": dominance.relation.to_string(),
        "first_wins_at": first.map(|witness| &witness.state),
        "first_wins_by": first.map(|witness| witness.larger_h - witness.smaller_h),
        "second_wins_at": second.map(|witness| &witness.state),
        "second_wins_by": second.map(|witness| witness.larger_h - witness.smaller_h),
    })
}

/// Returns the rows of `expectations.csv`.
pub fn build_expectations_table(experiment: &Experiment) -> Table<'_> {
    table!(&experiment.expectations, |expectation| {
        "line": expectation.line,
        "claim": expectation.claim.as_ref(),
        "expected": format!("{}{}", if expectation.is_negated { "not so: " } else { "" }, expectation.expected),
        "found": &expectation.actual,
        "held": expectation.has_passed,
    })
}

/// Returns the rows of `summary.csv`: the aggregate of each search on each map.
pub fn build_summary_table(experiment: &Experiment) -> Table<'_> {
    let rows = aggregate_by_map(&experiment.instances).into_iter().flat_map(|(map, aggregates)| {
        aggregates.into_iter().map(move |aggregate| (map.clone(), aggregate))
    });
    table!(rows, |(map, aggregate)| {
        "map": map,
        "algorithm": &aggregate.settings.algorithm,
        "heuristic": &aggregate.settings.heuristic,
        "variant": &aggregate.settings.variant,
        "instances": aggregate.runs.len(),
        "solved": aggregate.count_solved_runs(),
        "limited": aggregate.count_runs_at_limit(),
        "optimal": aggregate.count_optimal_runs(),
        "mean_cost": round_significant(aggregate.compute_mean(|run| run.cost)),
        "mean_cost_ratio": round_significant(aggregate.compute_mean(Run::get_cost_ratio)),
        "worst_cost_ratio": round_significant(aggregate.find_max_cost_ratio()),
        "mean_expanded": round_significant(Some(aggregate.compute_mean_expanded())),
        "mean_generated": round_significant(aggregate.compute_mean(|run| Some(run.counts.generated as f64))),
        "mean_peak_frontier": round_significant(Some(aggregate.compute_mean_peak_frontier())),
        "mean_branching_factor": round_significant(aggregate.compute_mean(|run| run.branching_factor)),
        "share_of_baseline": round_significant(aggregate.compute_baseline_ratio()),
    })
}

/// Returns the rows of `times.tsv`.
pub fn build_times_table(experiment: &Experiment) -> Table<'_> {
    table!(experiment.iter_runs().filter(|(_, run)| run.was_executed()), |(record, run)| {
        "map": &record.descriptor.map,
        "instance": &record.descriptor.instance,
        "variant": &run.settings.variant,
        "heuristic": &run.settings.heuristic,
        "expanded": run.counts.expanded,
        "seconds": round_significant(Some(run.duration.as_secs_f64())),
    })
}

/// Returns the rows of an answer key.
pub fn build_answer_key_table(entries: &[AnswerKeyEntry]) -> Table<'_> {
    table!(entries, |entry| {
        "map": &entry.descriptor.map,
        "instance": &entry.descriptor.instance,
        "start": entry.descriptor.start.as_ref(),
        "goals": &entry.descriptor.goals,
        "status": entry.status.to_string(),
        "cost": entry.cost,
        "fingerprint": &entry.fingerprint,
    })
}
