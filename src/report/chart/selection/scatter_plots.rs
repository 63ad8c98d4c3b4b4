//! Selects the scatter plots that compare the expansions of two searches.

use super::chart_set::{ChartSet, EXPANSIONS_LABEL};
use crate::record::{Experiment, SearchSettings};
use crate::report::aggregate::{RunAggregate, aggregate_runs};
use crate::report::chart::axis::Point;
use crate::report::chart::render::{Chart, ChartBody};
use crate::report::chart::scatter::ScatterPlot;

/// The minimum number of instances on which both searches must have run.
const MIN_INSTANCES: usize = 10;
const MAX_PAIRS: usize = 15;

/// Returns a point for each instance of `x_aggregate` on which the search with `y_settings` also ran.
fn build_points(x_aggregate: &RunAggregate, y_settings: &SearchSettings) -> Vec<Point> {
    let points = x_aggregate.runs.iter().filter_map(|(record, x_run)| {
        let y_run =
            record.runs.iter().find(|run| *run.settings == *y_settings && run.was_executed())?;
        Some(Point {
            x: x_run.counts.expanded as f64,
            y: y_run.counts.expanded as f64,
            is_lower_bound: !x_run.status.is_finished() || !y_run.status.is_finished(),
        })
    });
    points.collect()
}

/// Returns scatter plots for pairs of searches of `experiment`: first the pairs that are adjacent in the spec, then
/// the pairs with the baseline, and then the others by increasing distance in the spec.
pub fn select_scatter_plots(experiment: &Experiment) -> Vec<Chart> {
    let mut chart_set = ChartSet::new(experiment);
    let mut aggregates = aggregate_runs(&experiment.instances);
    aggregates.retain(|aggregate| aggregate.runs.len() >= MIN_INSTANCES);
    let mut pairs: Vec<(usize, usize)> = (0..aggregates.len())
        .flat_map(|y_index| (0..y_index).map(move |x_index| (x_index, y_index)))
        .collect();
    pairs.sort_by_key(|&(x_index, y_index)| {
        let has_baseline = x_index == 0;
        let distance = if has_baseline { 1 } else { y_index - x_index };
        (distance, has_baseline)
    });
    for (x_index, y_index) in pairs.into_iter().take(MAX_PAIRS) {
        let points = build_points(&aggregates[x_index], aggregates[y_index].settings);
        if points.len() >= MIN_INSTANCES {
            let labels = [x_index, y_index].map(|index| aggregates[index].settings.format_label());
            let name = format!("{} versus {}", labels[1], labels[0]);
            let body = ChartBody::Scatter(ScatterPlot { labels, points });
            chart_set.add_chart(&name, format!("{EXPANSIONS_LABEL}: {name}"), body);
        }
    }
    chart_set.into_charts()
}
