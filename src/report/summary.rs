//! Formats the summary of an experiment, for the terminal and for `summary.txt`.

use super::aggregate::aggregate_by_map;
use super::check_summary::{build_verdict_table, format_first_witnesses};
use super::dominance::format_dominance_summary;
use super::failures::{
    PassCount, count_passed_expectations, count_passed_references, format_expectation,
    format_totals,
};
pub use super::failures::{format_failures, format_notes};
use super::format::join_nonempty;
use super::search_table::build_search_table;
use super::text_table::{Column, TextTable};
use crate::record::Experiment;
use crate::text::{format_count, format_thousands};

/// If the search table has more rows than this, the terminal summary pools all maps.
const MAX_TERMINAL_ROWS: usize = 24;

/// Formats the numbers of instances and maps of `experiment`.
pub(super) fn format_experiment_size(experiment: &Experiment) -> String {
    let instances = format_count(experiment.instances.len(), "instance");
    format!("{instances} on {}", format_count(experiment.maps.len(), "map"))
}

/// Returns a table with each map of `experiment` and how its file was interpreted.
pub(super) fn build_map_table(experiment: &Experiment) -> TextTable {
    let rows =
        experiment.maps.iter().map(|(name, description)| vec![name.clone(), description.clone()]);
    TextTable::new([Column::Text("map"), Column::Text("read as")], rows)
}

fn format_headline(experiment: &Experiment) -> String {
    format!("{}: {}\n", experiment.title, format_experiment_size(experiment))
}

/// Formats the failures, the notes and the totals of `experiment`.
fn format_status(experiment: &Experiment) -> String {
    let notes = format_notes(experiment).concat();
    format!("{}{notes}{}\n", format_failures(experiment), format_totals(experiment))
}

/// Returns the summary of `experiment` for the terminal.
pub fn format_short_summary(experiment: &Experiment) -> String {
    let groups = aggregate_by_map(&experiment.instances);
    let row_count: usize = groups.iter().map(|(_, aggregates)| aggregates.len()).sum();
    let should_pool = row_count > MAX_TERMINAL_ROWS && experiment.maps.len() > 1;
    let parts = [
        format_headline(experiment),
        build_search_table(experiment, should_pool).into_text(),
        build_verdict_table(&experiment.instances, should_pool).into_text(),
        format_status(experiment),
    ];
    parts.join("\n")
}

/// Returns the contents of `summary.txt` for `experiment`.
pub fn format_full_summary(experiment: &Experiment) -> String {
    let passed_expectations =
        experiment.expectations.iter().filter(|expectation| expectation.has_passed);
    let parts = [
        format_headline(experiment),
        format_status(experiment),
        passed_expectations.map(format_expectation).collect(),
        build_search_table(experiment, false).into_text(),
        build_verdict_table(&experiment.instances, false).into_text(),
        format_dominance_summary(&experiment.instances),
        format_first_witnesses(&experiment.instances, |_| true).concat(),
        build_map_table(experiment).into_text(),
    ];
    join_nonempty(parts, "\n")
}

/// Returns the row of `experiment` for [`format_overview`].
pub fn build_overview_row(experiment: &Experiment, output_directory: String) -> Vec<String> {
    let format_pass_count =
        |count: PassCount| if count.total == 0 { "-".to_owned() } else { count.to_string() };
    let run_count = experiment.iter_runs().filter(|(_, run)| run.was_executed()).count();
    vec![
        experiment.title.clone(),
        format_thousands(run_count as u64),
        format_pass_count(count_passed_expectations(experiment)),
        format_pass_count(count_passed_references(experiment)),
        output_directory,
    ]
}

/// Formats `rows` from [`build_overview_row`] as a table of several experiments.
pub fn format_overview(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let columns = [
        Column::Text("experiment"),
        Column::Number("searches"),
        Column::Number("expectations"),
        Column::Number("reference costs"),
        Column::Text("results"),
    ];
    TextTable::new(columns, rows).into_text()
}
