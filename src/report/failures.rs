//! Counts and describes the failed expectations, reference costs, guarantees and heuristics of an experiment.

use std::fmt;

use super::aggregate::{format_map_names, group_by_key};
use super::format::format_instance;
use crate::record::{ExpectationResult, Experiment};
use crate::text::{format_count, format_number, format_thousands};

/// The maximum number of listed failures of one kind.
const MAX_LISTED_FAILURES: usize = 10;

/// The number of conditions that passed, and the number of all conditions.
#[derive(Clone, Copy, Default)]
pub struct PassCount {
    pub passed: u64,
    pub total: u64,
}

impl FromIterator<bool> for PassCount {
    fn from_iter<I: IntoIterator<Item = bool>>(results: I) -> Self {
        results.into_iter().fold(Self::default(), |count, has_passed| Self {
            passed: count.passed + u64::from(has_passed),
            total: count.total + 1,
        })
    }
}

impl fmt::Display for PassCount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [passed, total] = [self.passed, self.total].map(format_thousands);
        write!(formatter, "{passed} of {total} passed")
    }
}

/// Counts the expectations of `experiment` that passed.
pub fn count_passed_expectations(experiment: &Experiment) -> PassCount {
    experiment.expectations.iter().map(|expectation| expectation.has_passed).collect()
}

/// Counts the reference costs of `experiment` that are known to match the optimum.
pub fn count_passed_references(experiment: &Experiment) -> PassCount {
    let references = experiment.iter_references();
    references.map(|(_, reference)| reference.matches_optimum == Some(true)).collect()
}

/// Formats the numbers of expectations, reference costs and guarantees of `experiment` that passed.
pub fn format_totals(experiment: &Experiment) -> String {
    let guarantees = experiment.iter_runs().filter_map(|(_, run)| run.evaluation?.meets_guarantee);
    let totals = [
        ("Expectations", count_passed_expectations(experiment)),
        ("Reference costs", count_passed_references(experiment)),
        ("Guarantees", guarantees.collect()),
    ];
    let sentences: Vec<String> = totals
        .into_iter()
        .filter(|(_, count)| count.total > 0)
        .map(|(category, count)| format!("{category}: {count}."))
        .collect();
    sentences.join(" ")
}

/// Formats the result of `expectation`, with its condition and the actual value.
pub fn format_expectation(expectation: &ExpectationResult) -> String {
    let outcome = match (expectation.has_passed, expectation.is_negated) {
        (true, false) => "passed",
        (true, true) => "passed (false, as expected)",
        (false, false) => "FAILED",
        (false, true) => "FAILED (expected to be false)",
    };
    let claim = expectation.claim.as_ref().map_or_default(|claim| format!(" \"{claim}\""));
    format!(
        "{outcome}, line {}:{claim}\n    expected  {}\n    actual    {}\n",
        expectation.line, expectation.expected, expectation.actual
    )
}

/// Joins the first [`MAX_LISTED_FAILURES`] of `lines`, and appends the number of omitted lines.
fn truncate_lines(mut lines: impl Iterator<Item = String>) -> String {
    let text: String = lines.by_ref().take(MAX_LISTED_FAILURES).map(|line| line + "\n").collect();
    match lines.count() as u64 {
        0 => text,
        count => format!("{text}... and {} more like these in runs.csv\n", format_thousands(count)),
    }
}

/// Lists the mismatched reference costs and the violated guarantees of `experiment`.
pub fn format_cost_failures(experiment: &Experiment) -> String {
    let format_optimum =
        |cost: f64| if cost.is_finite() { format_number(cost) } else { "no path".to_owned() };
    let mismatches = experiment
        .iter_references()
        .filter(|(_, reference)| reference.matches_optimum == Some(false))
        .map(|(record, reference)| {
            format!(
                "FAILED: on {} the {} cost is {}, and the optimum is {}",
                format_instance(record),
                reference.source,
                format_optimum(reference.cost),
                format_optimum(record.get_optimal_cost().unwrap_or(f64::INFINITY))
            )
        });
    let violations = experiment.iter_guarantee_violations().map(|(record, run)| {
        format!(
            "FAILED: on {} `{}` violated its guarantee, which is a bug in hstar",
            format_instance(record),
            run.settings.format_label()
        )
    });
    truncate_lines(mismatches) + &truncate_lines(violations)
}

/// Lists the failed expectations, reference costs and guarantees of `experiment`.
pub fn format_failures(experiment: &Experiment) -> String {
    let failed_expectations =
        experiment.expectations.iter().filter(|expectation| !expectation.has_passed);
    failed_expectations.map(format_expectation).chain([format_cost_failures(experiment)]).collect()
}

/// Describes the first execution failure of each heuristic, whether in a check or in a search.
fn list_heuristic_errors(experiment: &Experiment) -> Vec<String> {
    let mut first_errors = indexmap::IndexMap::new();
    for record in &experiment.instances {
        for (check, _) in &record.checks {
            if let Some(witness) = check.find_execution_failure()
                && let Some(message) = &witness.message
            {
                first_errors.entry(&check.heuristic).or_insert((record, &witness.state, message));
            }
        }
    }
    for (record, run) in experiment.iter_runs() {
        if let Some((state, message)) = &run.failure {
            first_errors.entry(&run.settings.heuristic).or_insert((record, state, message));
        }
    }
    let lines = first_errors.into_iter().map(|(heuristic, (record, state, message))| {
        let instance = format_instance(record);
        format!("heuristic error: `{heuristic}` on {instance}: on the state {state} {message}\n")
    });
    lines.collect()
}

/// Returns a warning for each search that expanded more distinct states than is possible with h = 0.
fn list_baseline_warnings(experiment: &Experiment) -> Vec<String> {
    let runs = experiment.iter_runs().filter(|(_, run)| {
        run.evaluation.is_some_and(|evaluation| evaluation.exceeds_baseline == Some(true))
    });
    let groups = group_by_key(runs, |(_, run)| run.settings.format_label());
    let lines = groups.into_iter().map(|(label, runs)| {
        format!(
            "warning: `{label}` expands more distinct states than is possible with h = 0, so its heuristic is not admissible ({} of {})\n",
            format_count(runs.len(), "instance"),
            format_map_names(runs.iter().map(|(record, _)| *record))
        )
    });
    lines.collect()
}

/// Returns the heuristic errors, the warnings and the notes of `experiment`, each with a trailing newline.
pub fn format_notes(experiment: &Experiment) -> Vec<String> {
    let mut lines = list_heuristic_errors(experiment);
    lines.extend(list_baseline_warnings(experiment));
    lines.extend(experiment.notes.iter().map(|note| format!("note: {note}\n")));
    lines
}
