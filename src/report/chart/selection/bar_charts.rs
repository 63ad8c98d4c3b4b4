//! Selects the bar charts that compare the searches on each map.

use super::chart_set::{ChartSet, EXPANSIONS_LABEL, MAX_SLIDES};
use crate::record::{InstanceRecord, Run, Status};
use crate::report::aggregate::{RunAggregate, aggregate_across_maps, aggregate_by_map};
use crate::report::chart::bars::{Bar, BarChart, BarGroup};
use crate::report::chart::render::ChartBody;
use crate::text::{format_count, format_mean_count, format_significant};

/// The quantity that a bar chart shows.
pub struct Metric {
    file_stem: &'static str,
    label: &'static str,
    get_value: fn(&RunAggregate) -> f64,
    format_value: fn(f64) -> String,
}

pub const EXPANDED_NODES: Metric = Metric {
    file_stem: "nodes",
    label: EXPANSIONS_LABEL,
    get_value: |aggregate| aggregate.compute_mean_expanded(),
    format_value: format_mean_count,
};
pub const PEAK_FRONTIER: Metric = Metric {
    file_stem: "frontier",
    label: "Peak frontier size",
    get_value: |aggregate| aggregate.compute_mean_peak_frontier(),
    format_value: format_mean_count,
};
pub const WALL_TIME: Metric = Metric {
    file_stem: "time",
    label: "Wall-clock time (ms)",
    get_value: |aggregate| {
        aggregate.compute_mean(|run| Some(1e3 * run.duration.as_secs_f64())).unwrap_or(0.0)
    },
    format_value: |milliseconds| format_significant(milliseconds, 3),
};

/// Returns the text after the value in the caption of the bar for `aggregate`.
fn format_caption_suffix(aggregate: &RunAggregate) -> String {
    let all_have_status = |status| aggregate.runs.iter().all(|(_, run)| run.status == status);
    match aggregate.compute_mean(Run::get_cost_ratio) {
        _ if aggregate.count_runs_at_limit() > 0 => "  (limit reached)".to_owned(),
        _ if all_have_status(Status::NoPath) => "  (no path)".to_owned(),
        _ if all_have_status(Status::InvalidHeuristic) => "  (invalid h)".to_owned(),
        Some(ratio) if ratio >= 2.0 => format!("  (cost ×{})", format_significant(ratio, 3)),
        Some(ratio) if ratio > 1.0 => {
            format!("  (cost +{}%)", format_significant(100.0 * (ratio - 1.0), 2))
        }
        _ => String::new(),
    }
}

/// Returns a group of bars of `metric` for each of the named `groups`. A single group has no name.
fn build_bar_groups(
    chart_set: &ChartSet,
    groups: &[(String, Vec<RunAggregate>)],
    metric: &Metric,
) -> Vec<BarGroup> {
    let build_bar = |aggregate: &RunAggregate| {
        let value = (metric.get_value)(aggregate);
        let is_lower_bound = aggregate.count_runs_at_limit() > 0;
        let prefix = if is_lower_bound { "≥ " } else { "" };
        let suffix = format_caption_suffix(aggregate);
        Bar {
            label: aggregate.settings.format_label(),
            style: chart_set.get_bar_style(aggregate.settings),
            value,
            caption: format!("{prefix}{}{suffix}", (metric.format_value)(value)),
            is_lower_bound,
        }
    };
    let bar_groups = groups.iter().map(|(name, aggregates)| BarGroup {
        name: if groups.len() > 1 { name.clone() } else { String::new() },
        bars: aggregates.iter().map(build_bar).collect(),
    });
    bar_groups.collect()
}

/// Adds a chart of the means of `metric` over `records`, which are on `map_count` maps.
fn add_pooled_chart(
    chart_set: &mut ChartSet,
    records: &[InstanceRecord],
    map_count: usize,
    metric: &Metric,
) {
    let mut groups = aggregate_across_maps(records);
    groups.truncate(MAX_SLIDES);
    let included_count: usize = groups.iter().map(|(_, aggregates)| aggregates[0].runs.len()).sum();
    let mut instances = format_count(records.len(), "instance");
    if included_count < records.len() {
        instances = format!("{included_count} of the {instances}");
    }
    let maps = format_count(map_count, "map");
    let subtitle = format!("{}, mean over {instances} on {maps}", metric.label);
    let groups = build_bar_groups(chart_set, &groups, metric);
    let chart = BarChart { axis_label: metric.label, groups };
    chart_set.add_chart(metric.file_stem, subtitle, ChartBody::Bars(chart));
}

/// Adds one chart of `metric` if all maps of `records` fit on a slide. Otherwise it adds a pooled chart, and the
/// slides of the maps unless there are more than [`MAX_SLIDES`].
pub fn add_bar_charts(chart_set: &mut ChartSet, records: &[InstanceRecord], metric: &Metric) {
    let label = metric.label;
    let maps = aggregate_by_map(records);
    let mut slides: Vec<BarChart> = Vec::new();
    for group in build_bar_groups(chart_set, &maps, metric) {
        match slides.last_mut() {
            Some(slide) if slide.has_capacity_for(&group) => slide.groups.push(group),
            _ => slides.push(BarChart { axis_label: label, groups: vec![group] }),
        }
    }
    let slide_count = slides.len();
    if slide_count > 1 {
        add_pooled_chart(chart_set, records, maps.len(), metric);
    }
    if slide_count > MAX_SLIDES {
        return;
    }
    let subtitle = match (maps.as_slice(), records.len()) {
        ([(map, _)], 1) => format!("{label} on {map}"),
        ([(map, _)], count) => {
            format!("{label} on {map}, mean of {}", format_count(count, "instance"))
        }
        (_, count) if count > maps.len() => format!("{label}, mean over each map's instances"),
        _ => label.to_owned(),
    };
    for (number, slide) in (1..).zip(slides) {
        if slide_count == 1 {
            chart_set.add_chart(metric.file_stem, subtitle.clone(), ChartBody::Bars(slide));
        } else {
            let name = format!("{}-maps-{number}", metric.file_stem);
            let subtitle = format!("{subtitle} ({number} of {slide_count})");
            chart_set.add_chart(&name, subtitle, ChartBody::Bars(slide));
        }
    }
}
