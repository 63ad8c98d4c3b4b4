//! Selects the charts of an experiment and computes their data.

mod bar_charts;
mod chart_set;
mod growth_charts;
mod scatter_plots;
mod weight_charts;

use bar_charts::{EXPANDED_NODES, PEAK_FRONTIER, WALL_TIME, add_bar_charts};
use chart_set::ChartSet;
pub use scatter_plots::select_scatter_plots;

use super::render::Chart;
use crate::record::Experiment;

/// Returns the deterministic charts of `experiment`: node counts, frontier sizes, growth and weights.
pub fn select_node_charts(experiment: &Experiment) -> Vec<Chart> {
    let mut chart_set = ChartSet::new(experiment);
    add_bar_charts(&mut chart_set, &experiment.instances, &EXPANDED_NODES);
    if experiment.iter_runs().any(|(_, run)| run.settings.algorithm == "ida-star") {
        add_bar_charts(&mut chart_set, &experiment.instances, &PEAK_FRONTIER);
    }
    growth_charts::add_growth_charts(&mut chart_set, &experiment.instances);
    weight_charts::add_weight_charts(&mut chart_set, &experiment.instances);
    chart_set.into_charts()
}

/// Returns the wall-clock time charts of `experiment`.
pub fn select_time_charts(experiment: &Experiment) -> Vec<Chart> {
    let mut chart_set = ChartSet::new(experiment);
    add_bar_charts(&mut chart_set, &experiment.instances, &WALL_TIME);
    chart_set.into_charts()
}
