//! Selects the line charts of the expansions and the path cost of weighted A* against its weight.

use super::chart_set::{ChartSet, EXPANSIONS_LABEL, build_expansion_point};
use crate::record::{InstanceRecord, Run, SearchSettings};
use crate::report::aggregate::{RunAggregate, aggregate_runs, group_by_key};
use crate::report::chart::axis::{Origin, Point};
use crate::report::chart::lines::{Line, LineChart};
use crate::text::format_count;

/// Formats `settings` without the weight, so that searches that differ only in weight have the same label.
fn format_sweep_label(settings: &SearchSettings) -> String {
    let mut parts = vec!["weighted-astar", &settings.heuristic];
    parts.extend(settings.tie_break.as_deref().filter(|&name| name != "first-in"));
    if settings.reopen == Some(true) {
        parts.push("reopening");
    }
    parts.join(", ")
}

/// Returns the points of the expansion panel and of the cost panel for the weights and aggregates in `sweep`.
fn build_sweep_points(sweep: &[(f64, RunAggregate)]) -> Vec<Vec<Point>> {
    let mut expansion_points = Vec::new();
    let mut cost_points = Vec::new();
    for (weight, aggregate) in sweep {
        let point = build_expansion_point(*weight, aggregate);
        expansion_points.push(point);
        if let Some(cost_ratio) = aggregate.compute_mean(Run::get_cost_ratio) {
            cost_points.push(Point { y: 100.0 * (cost_ratio - 1.0), ..point });
        }
    }
    vec![expansion_points, cost_points]
}

/// Adds a line for each weighted search that ran on `records` with several weights, if there is any.
pub fn add_weight_charts(chart_set: &mut ChartSet, records: &[InstanceRecord]) {
    let mut weighted_searches: Vec<(f64, RunAggregate)> = aggregate_runs(records)
        .into_iter()
        .filter_map(|aggregate| Some((aggregate.settings.weight?, aggregate)))
        .collect();
    weighted_searches.sort_by(|(first, _), (second, _)| first.total_cmp(second));
    let mut sweeps =
        group_by_key(weighted_searches, |(_, aggregate)| format_sweep_label(aggregate.settings));
    sweeps.retain(|_, sweep| sweep.len() > 1);
    if sweeps.is_empty() {
        return;
    }
    let lines = sweeps.into_iter().enumerate().map(|(index, (label, sweep))| Line {
        label,
        style: Some(index),
        points: build_sweep_points(&sweep),
    });
    let chart = LineChart {
        x_label: "Weight w in g + w·h",
        is_x_parameter: true,
        y_axes: vec![
            (EXPANSIONS_LABEL, Origin::Zero),
            ("Cost above the optimum (%)", Origin::LinearZero),
        ],
        lines: lines.collect(),
    };
    let instances = format_count(records.len(), "instance");
    let subtitle = format!("Expansions and path cost of weighted A*, over {instances}");
    chart_set.add_line_charts("weights", &subtitle, &chart);
}
