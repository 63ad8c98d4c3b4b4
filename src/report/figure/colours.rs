//! The colours that figures set as attributes. The others are in `figure.css`.

use crate::record::AccuracyLevel;

pub const WALL_COLOUR: &str = "#30353c";
pub const EXPANDED_COLOUR: &str = "#56b4e9";
/// The colour of the diagonal lines on inadmissible cells.
pub const HATCH_COLOUR: &str = "#7a2600";

/// Returns the colour for the cost `rank`. The colours darken monotonically, so they are readable in greyscale.
pub fn get_terrain_colour(rank: usize) -> &'static str {
    ["#f6eeda", "#efe2c1", "#e7d4a8", "#dec691", "#d3b67b", "#c7a567", "#b99455", "#aa8346"]
        [rank.min(7)]
}

/// Returns the heatmap colour of `level`.
pub fn get_accuracy_colour(level: AccuracyLevel) -> &'static str {
    match level {
        AccuracyLevel::NoPath => "#c4c4c4",
        AccuracyLevel::Exact => "#ffffff",
        AccuracyLevel::AtLeast90 => "#e1edf8",
        AccuracyLevel::AtLeast75 => "#bdd7ee",
        AccuracyLevel::AtLeast50 => "#8fbbe0",
        AccuracyLevel::AtLeast25 => "#5d99cd",
        AccuracyLevel::Below25 => "#3573b1",
        AccuracyLevel::Inadmissible => "#f0955a",
    }
}
