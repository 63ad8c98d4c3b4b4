//! Selects the line charts of expansions against the size or the difficulty of an instance.

use std::fmt::Write;

use indexmap::IndexMap;

use super::chart_set::{ChartSet, EXPANSIONS_LABEL, MAX_SLIDES, build_expansion_point};
use crate::record::{InstanceRecord, SeriesParameter};
use crate::report::aggregate::{ALL_MAPS, aggregate_runs, compute_mean, group_by_key};
use crate::report::chart::axis::Origin;
use crate::report::chart::lines::{Line, LineChart};
use crate::text::format_count;

/// The minimum number of instances for a chart of expansions against the optimal cost.
const MIN_INSTANCES: usize = 10;
/// The minimum ratio of the highest to the lowest optimal cost for that chart. Below it, the lines show only noise.
const MIN_COST_RATIO: f64 = 1.5;
const COST_BIN_COUNT: f64 = 16.0;

/// The instances that one point of each line averages.
struct InstanceBin<'a> {
    x: f64,
    records: Vec<&'a InstanceRecord>,
}

/// Adds a chart of `bins` for the map or family `name`. The x axis is `parameter`, or the optimal cost if it is `None`.
fn add_growth_chart(
    chart_set: &mut ChartSet,
    name: &str,
    parameter: Option<SeriesParameter>,
    bins: &[InstanceBin],
) {
    let mut lines: IndexMap<String, Line> = IndexMap::new();
    for bin in bins {
        for aggregate in aggregate_runs(bin.records.iter().copied()) {
            let label = aggregate.settings.format_label();
            let line = lines.entry(label.clone()).or_insert_with(|| Line {
                label,
                style: chart_set.get_series_style(aggregate.settings),
                points: vec![Vec::new()],
            });
            line.points[0].push(build_expansion_point(bin.x, &aggregate));
        }
    }
    let chart = LineChart {
        x_label: match parameter {
            Some(SeriesParameter::Size) => "Size (cells along each side)",
            Some(SeriesParameter::Depth) => "Solution depth (moves)",
            None => "Optimal cost",
        },
        is_x_parameter: parameter.is_some(),
        y_axes: vec![(EXPANSIONS_LABEL, Origin::Zero)],
        lines: lines.into_values().collect(),
    };
    let mut subtitle = format!("{EXPANSIONS_LABEL} on “{name}”");
    let instance_count: usize = bins.iter().map(|bin| bin.records.len()).sum();
    if instance_count > bins.len() {
        let instances = format_count(instance_count, "instance");
        let _ = write!(subtitle, "; each point is a mean ({instances} in total)");
    }
    chart_set.add_line_charts(&format!("growth {name}"), &subtitle, &chart);
}

/// Divides the solvable `records` into bins of equal width by optimal cost. Returns `None` if they are too few or
/// their costs are too similar for a chart.
fn bin_by_optimal_cost(records: Vec<&InstanceRecord>) -> Option<Vec<InstanceBin<'_>>> {
    let get_cost = |record: &&InstanceRecord| record.get_optimal_cost().unwrap_or(0.0);
    let min_cost = records.iter().map(get_cost).reduce(f64::min)?;
    let max_cost = records.iter().map(get_cost).reduce(f64::max)?;
    if records.len() < MIN_INSTANCES || max_cost < MIN_COST_RATIO * min_cost {
        return None;
    }
    let mut groups = group_by_key(records, |record| {
        ((get_cost(record) - min_cost) / (max_cost - min_cost) * (COST_BIN_COUNT - 1e-9)) as u32
    });
    groups.sort_keys();
    let bins = groups.into_values().map(|records| InstanceBin {
        x: compute_mean(records.iter().map(get_cost)).unwrap_or(0.0),
        records,
    });
    (bins.len() > 1).then(|| bins.collect())
}

/// Adds charts of expansions against size or depth for the generated families in `records`, and against the optimal
/// cost for the other maps.
pub fn add_growth_charts(chart_set: &mut ChartSet, records: &[InstanceRecord]) {
    let generated_records =
        records.iter().filter_map(|record| Some((record.series.as_ref()?, record)));
    let families = group_by_key(generated_records, |(series, _)| &series.family);
    let mut plotted_families = hashbrown::HashSet::new();
    for (family, members) in families.into_iter().take(MAX_SLIDES) {
        let (first_series, _) = members[0];
        let bins: Vec<InstanceBin> = group_by_key(members, |(series, _)| series.value)
            .into_iter()
            .map(|(value, members)| InstanceBin {
                x: value.into(),
                records: members.into_iter().map(|(_, record)| record).collect(),
            })
            .collect();
        if bins.len() > 1 {
            plotted_families.insert(family);
            add_growth_chart(chart_set, family, Some(first_series.parameter), &bins);
        }
    }
    let remaining_records = records.iter().filter(|record| {
        record.get_optimal_cost().is_some()
            && record
                .series
                .as_ref()
                .is_none_or(|series| !plotted_families.contains(&series.family))
    });
    let mut maps = group_by_key(remaining_records, |record| record.descriptor.map.as_str());
    if maps.len() > MAX_SLIDES || maps.values().all(|records| records.len() < MIN_INSTANCES) {
        maps = group_by_key(maps.into_values().flatten(), |_| ALL_MAPS);
    }
    for (map, records) in maps {
        if let Some(bins) = bin_by_optimal_cost(records) {
            add_growth_chart(chart_set, map, None, &bins);
        }
    }
}
