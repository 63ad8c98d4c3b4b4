//! The data for figures: searches and heuristics on one instance, and counterexamples for students.

use serde::{Deserialize, Serialize};

use super::{CheckResult, Geometry, InstanceDescriptor, Label, Run};

/// The reason why an instance was selected for visualization.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum SelectionReason {
    /// Every instance is visualized.
    #[serde(rename = "Every")]
    All,
    /// It has the most violations of a heuristic.
    #[serde(rename = "Refuted")]
    MostViolations,
    /// It has the highest ratio of a search's cost to the optimal cost.
    #[serde(rename = "Dearest")]
    HighestCostRatio,
    /// It has the most expansions.
    #[serde(rename = "Hardest")]
    MostExpansions,
    /// It has the median number of expansions among the instances of its map.
    #[serde(rename = "Typical")]
    MedianExpansions,
}

/// The data for all figures of one instance.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Visualization {
    /// The instance.
    #[serde(rename = "subject")]
    pub descriptor: InstanceDescriptor,
    /// Why the instance was selected.
    #[serde(rename = "choice")]
    pub selection_reason: SelectionReason,
    /// The geometry of its map.
    #[serde(rename = "stage")]
    pub geometry: Geometry,
    /// Its searches, the baseline first.
    #[serde(rename = "walks")]
    pub searches: Vec<RecordedSearch>,
    /// The number of its searches that are not in `searches`.
    #[serde(rename = "left_out")]
    pub omitted_search_count: usize,
    /// A heatmap for each heuristic. Empty if an earlier visualization has the same map and goals.
    #[serde(rename = "heats")]
    pub heatmaps: Vec<Heatmap>,
}

/// A search that was recorded for replay.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RecordedSearch {
    /// The run, with its path and its trace if they were within the recording limits.
    pub run: Run,
    /// The sampling interval of the trace, which holds the last step of every `stride` steps.
    pub stride: u64,
    /// For each element of the geometry, the 1-based trace step (at most 255) by which it was expanded, or 0 if never.
    /// Empty if the search was not recorded to its end.
    #[serde(rename = "expanded", with = "serde_bytes")]
    pub expansion_frames: Vec<u8>,
    /// The heuristic value of each state. Empty unless the geometry is a graph.
    #[serde(rename = "estimates")]
    pub heuristic_values: Vec<f64>,
}

impl RecordedSearch {
    /// The maximum number of frontier entries that a replay lists.
    pub const MAX_FRONTIER_ENTRIES: usize = 10;
}

/// The comparison of one heuristic with h*.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Heatmap {
    /// The check result, with as many witnesses as a figure can show.
    pub check: CheckResult,
    /// The heuristic's values.
    #[serde(rename = "field")]
    pub data: HeatmapData,
}

/// The values of a heuristic, prepared for drawing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum HeatmapData {
    /// Values at their positions on a map.
    #[serde(rename = "Spots")]
    Spatial {
        /// For each element of the geometry, an [`AccuracyLevel`], or 0 if it has none.
        #[serde(rename = "shades", with = "serde_bytes")]
        levels: Vec<u8>,
        /// A state with its h and h* for each sample block: the state on which h is highest relative to h*.
        #[serde(rename = "readings")]
        samples: Vec<(Label, f64, f64)>,
        /// The side length of a sample block in cells. It is 1 on a small map.
        #[serde(rename = "patch")]
        sample_block_size: usize,
    },
    /// A two-dimensional histogram of (h*, h), for states that have no position.
    #[serde(rename = "Density")]
    Histogram {
        /// The width of a bin along the h* axis and along the h axis.
        #[serde(rename = "widths")]
        bin_widths: [f64; 2],
        /// The bins that are not empty.
        bins: Vec<HistogramBin>,
    },
}

/// The class of the ratio h/h* on a state. A block of cells has the maximum level of its cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter, strum::FromRepr)]
#[repr(u8)]
pub enum AccuracyLevel {
    /// h* is infinite.
    NoPath = 1,
    /// h equals h*.
    Exact,
    /// h is at least 90% of h*.
    AtLeast90,
    /// h is at least 75% of h*.
    AtLeast75,
    /// h is at least 50% of h*.
    AtLeast50,
    /// h is at least 25% of h*.
    AtLeast25,
    /// h is less than 25% of h*.
    Below25,
    /// h is greater than h*, negative or NaN.
    Inadmissible,
}

/// One bin of the histogram of (h*, h).
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct HistogramBin {
    /// The bin's index along the h* axis and along the h axis.
    #[serde(rename = "place")]
    pub index: [u32; 2],
    /// The number of states in the bin.
    #[serde(rename = "states")]
    pub state_count: u64,
    /// The number of those states with h > h*.
    #[serde(rename = "wrong")]
    pub overestimate_count: u64,
}

/// The data for drawing a counterexample.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// The geometry of the problem.
    #[serde(rename = "stage")]
    pub geometry: Geometry,
    /// The states that the message refers to, each with its letter.
    #[serde(rename = "letters")]
    pub markers: Vec<(Label, char)>,
    /// A correct path.
    #[serde(rename = "path")]
    pub expected_path: Vec<Label>,
    /// The path that the student's code returned. Empty if it returned none.
    #[serde(rename = "own_path")]
    pub student_path: Vec<Label>,
    /// The heuristic value of each state. Empty unless the geometry is a graph.
    #[serde(rename = "estimates")]
    pub heuristic_values: Vec<f64>,
}

impl Figure {
    /// Creates a figure of `geometry` with `markers` and without paths.
    pub fn new(geometry: Geometry, markers: impl IntoIterator<Item = (Label, char)>) -> Self {
        Self {
            geometry,
            markers: markers.into_iter().collect(),
            expected_path: Vec::new(),
            student_path: Vec::new(),
            heuristic_values: Vec::new(),
        }
    }
}

/// The expansion order of the student's search and of a correct search.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExpansionComparison {
    /// The number of the first listed step.
    #[serde(rename = "first")]
    pub first_step: usize,
    /// The states that the student's search expanded.
    #[serde(rename = "own")]
    pub actual: Vec<String>,
    /// The states that a correct search expands. Empty unless the algorithm determines the order up to ties.
    #[serde(rename = "right")]
    pub expected: Vec<String>,
    /// Whether the search continues after the end of `actual` and of `expected`.
    #[serde(rename = "more")]
    pub is_truncated: [bool; 2],
    /// The number of the first incorrect step.
    #[serde(rename = "wrong")]
    pub first_incorrect_step: Option<usize>,
}
