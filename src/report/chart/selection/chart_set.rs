//! Collects the charts of one experiment, with unique file names and a consistent style for each search.

use indexmap::IndexSet;

use crate::record::{Experiment, SearchSettings};
use crate::report::aggregate::{RunAggregate, aggregate_runs, group_by_key};
use crate::report::chart::axis::Point;
use crate::report::chart::canvas::{COLOUR_COUNT, SeriesStyle};
use crate::report::chart::lines::{Line, LineChart};
use crate::report::chart::render::{Chart, ChartBody};
use crate::text::UniqueNames;

/// The maximum number of slides of one kind.
pub const MAX_SLIDES: usize = 12;
/// The axis label for numbers of expansions.
pub const EXPANSIONS_LABEL: &str = "Nodes expanded";

/// Returns the point at `x` whose y is the mean number of expansions of `aggregate`.
pub fn build_expansion_point(x: f64, aggregate: &RunAggregate) -> Point {
    Point {
        x,
        y: aggregate.compute_mean_expanded(),
        is_lower_bound: aggregate.count_runs_at_limit() > 0,
    }
}

pub struct ChartSet {
    title: String,
    /// The labels of all searches except the baseline.
    labels: IndexSet<String>,
    /// The algorithms of those searches.
    algorithms: IndexSet<String>,
    file_stems: UniqueNames,
    charts: Vec<Chart>,
}

impl ChartSet {
    /// Creates an empty set for the searches of `experiment`.
    pub fn new(experiment: &Experiment) -> Self {
        let (labels, algorithms) = aggregate_runs(&experiment.instances)
            .iter()
            .map(|aggregate| aggregate.settings)
            .filter(|settings| !settings.is_baseline)
            .map(|settings| (settings.format_label(), settings.algorithm.clone()))
            .unzip();
        let title = experiment.title.clone();
        Self { title, labels, algorithms, file_stems: UniqueNames::default(), charts: Vec::new() }
    }

    pub fn into_charts(self) -> Vec<Chart> {
        self.charts
    }

    /// Returns the line style of the search with `settings`.
    pub fn get_series_style(&self, settings: &SearchSettings) -> SeriesStyle {
        self.labels.get_index_of(&settings.format_label())
    }

    /// Returns the bar style for `settings`. With more searches than colours, a colour identifies an algorithm.
    pub fn get_bar_style(&self, settings: &SearchSettings) -> SeriesStyle {
        let index = self.get_series_style(settings)?;
        if self.labels.len() > COLOUR_COUNT {
            self.algorithms.get_index_of(&settings.algorithm)
        } else {
            Some(index)
        }
    }

    /// Adds a chart whose file name is derived from `name`, which may contain any characters.
    pub fn add_chart(&mut self, name: &str, subtitle: String, body: ChartBody) {
        let words: Vec<&str> = name
            .split(|character: char| !character.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let file_stem: String = words.join("-").to_lowercase().chars().take(80).collect();
        let file_stem = self.file_stems.reserve_name(&file_stem, "-");
        self.charts.push(Chart { file_stem, title: self.title.clone(), subtitle, body });
    }

    /// Adds `chart`, split so that the lines of each part have distinct styles. Every part includes the baseline.
    pub fn add_line_charts(&mut self, name: &str, subtitle: &str, chart: &LineChart) {
        let (baseline_lines, other_lines): (Vec<&Line>, Vec<&Line>) =
            chart.lines.iter().partition(|line| line.style.is_none());
        let mut parts =
            group_by_key(other_lines, |line| line.style.map(|index| index / COLOUR_COUNT));
        if parts.is_empty() {
            parts.insert(None, Vec::new());
        }
        for part in parts.into_values().take(MAX_SLIDES) {
            let lines: Vec<Line> = baseline_lines.iter().copied().chain(part).cloned().collect();
            let mut points = lines.iter().flat_map(|line| line.points.iter().flatten());
            let mut subtitle = subtitle.to_owned();
            if points.any(|point| point.is_lower_bound) {
                subtitle += "; hollow points reached a limit";
            }
            self.add_chart(name, subtitle, ChartBody::Lines(LineChart { lines, ..chart.clone() }));
        }
    }
}
