//! The table that compares the searches of an experiment.

use super::aggregate::{RunAggregate, aggregate_across_maps, aggregate_by_map, group_by_key};
use super::text_table::{Column, TextTable};
use crate::record::{Experiment, Status};
use crate::text::{
    format_cost, format_list, format_mean_count, format_significant, format_thousands,
};

/// Formats how many runs of `aggregate` are optimal, or returns `None` if that is unknown for all of them.
fn format_optimality(aggregate: &RunAggregate) -> Option<String> {
    let evaluated_count = aggregate.count_runs(|run| run.is_optimal().is_some());
    match aggregate.count_optimal_runs() {
        _ if evaluated_count == 0 => None,
        0 => Some("no".to_owned()),
        count if count == evaluated_count => Some("yes".to_owned()),
        count => Some(format!(
            "only {} of {}",
            format_thousands(count as u64),
            format_thousands(evaluated_count as u64)
        )),
    }
}

/// Lists the statuses of the unsolved runs of `aggregate`, with their frequencies if it has several runs.
fn format_unsolved_statuses(aggregate: &RunAggregate) -> String {
    let unsolved = aggregate.runs.iter().filter(|(_, run)| run.status != Status::Solved);
    let groups = group_by_key(unsolved, |(_, run)| run.status.to_string());
    format_list(groups.into_iter().map(|(status, runs)| {
        if aggregate.runs.len() == 1 { status } else { format!("{} {status}", runs.len()) }
    }))
}

/// Returns the row of `aggregate` on `map`.
fn build_search_row(map: &str, aggregate: &RunAggregate) -> Vec<String> {
    let total_count = aggregate.runs.len();
    let at_limit_count = aggregate.count_runs_at_limit();
    let format_subset =
        |count: usize| if count < total_count { format!(" on {count}") } else { String::new() };
    let baseline_percentage = aggregate.compute_baseline_ratio().map(|ratio| {
        let compared_count = aggregate.iter_baseline_pairs().count();
        format!("{}%{}", format_significant(100.0 * ratio, 3), format_subset(compared_count))
    });
    let cost = aggregate
        .compute_mean(|run| run.cost)
        .map(|cost| format_cost(cost) + &format_subset(total_count - at_limit_count));
    let branching_factor =
        aggregate.compute_mean(|run| run.branching_factor).map(|factor| format!("{factor:.2}"));
    let bound_prefix = if at_limit_count > 0 { ">= " } else { "" };
    let format_optional = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
    vec![
        map.to_owned(),
        aggregate.settings.format_label(),
        format!("{bound_prefix}{}", format_mean_count(aggregate.compute_mean_expanded())),
        format_optional(baseline_percentage),
        format_optional(cost),
        format_optional(format_optimality(aggregate)),
        format_optional(branching_factor),
        format_unsolved_statuses(aggregate),
    ]
}

/// Returns a row for each search on each map, or on all maps together if `should_pool` is true.
pub fn build_search_table(experiment: &Experiment, should_pool: bool) -> TextTable {
    let groups = if should_pool {
        aggregate_across_maps(&experiment.instances)
    } else {
        aggregate_by_map(&experiment.instances)
    };
    let has_means = groups
        .iter()
        .flat_map(|(_, aggregates)| aggregates)
        .any(|aggregate| aggregate.runs.len() > 1);
    let rows = groups.iter().flat_map(|(map, aggregates)| {
        aggregates.iter().map(|aggregate| build_search_row(map, aggregate))
    });
    let columns = [
        Column::Text("map"),
        Column::Text("search"),
        Column::Number(if has_means { "mean expanded" } else { "expanded" }),
        Column::Number("of baseline"),
        Column::Number(if has_means { "mean cost" } else { "cost" }),
        Column::Verdict("optimal"),
        Column::Number("b*"),
        Column::Text("not solved"),
    ];
    TextTable::new(columns, rows).without_empty_column("not solved")
}
