//! Draws a two-dimensional histogram of h against h*, for states that have no position on a map.

use maud::html;

use super::colours::get_accuracy_colour;
use super::legend::{Legend, LegendEntry};
use super::panel::Panel;
use super::svg::round_pixels;
use crate::record::{AccuracyLevel, HistogramBin};
use crate::text::{format_cost, format_count, format_thousands};

/// The left, top, width and height of the plot area.
const PLOT_AREA: [f64; 4] = [56.0, 26.0, 340.0, 260.0];
/// The levels whose colours represent increasing state counts.
const COLOUR_RAMP: [AccuracyLevel; 5] = [
    AccuracyLevel::AtLeast90,
    AccuracyLevel::AtLeast75,
    AccuracyLevel::AtLeast50,
    AccuracyLevel::AtLeast25,
    AccuracyLevel::Below25,
];

/// Returns the colour of a bin with `state_count` states, on a logarithmic scale up to `max_state_count`.
fn select_bin_colour(state_count: u64, max_state_count: u64) -> &'static str {
    let index = (state_count.ilog2() * 4).checked_div(max_state_count.ilog2()).unwrap_or(2);
    get_accuracy_colour(COLOUR_RAMP[index as usize])
}

/// Returns the bin indices that have a tick on an axis with `bin_count` bins.
fn list_ticks(bin_count: u32) -> impl Iterator<Item = f64> {
    let interval = match bin_count {
        0..=8 => 1,
        9..=24 => 5,
        _ => 10,
    };
    (0..bin_count).step_by(interval).map(f64::from)
}

/// Draws `bins` with h* on the x axis and h on the y axis. `bin_widths` is the width of a bin on each axis.
pub fn draw_histogram(bin_widths: [f64; 2], bins: &[HistogramBin]) -> Panel {
    let [left, top, width, height] = PLOT_AREA;
    let [h_star_width, h_width] = bin_widths;
    let [max_column, max_row] =
        [0, 1].map(|axis| bins.iter().map(|bin| bin.index[axis]).max().unwrap_or(0));
    // The row at which the line h = h* reaches the last column.
    let diagonal_row = f64::from(max_column) * (h_star_width / h_width);
    let column_count = max_column + 1;
    let row_count = max_row.max(diagonal_row.ceil() as u32) + 1;
    let column_width = width / f64::from(column_count);
    let row_height = height / f64::from(row_count);
    let map_to_x = |column: f64| round_pixels(left + (column + 0.5) * column_width);
    let map_to_y = |row: f64| round_pixels(top + height - (row + 0.5) * row_height);
    let max_state_count = bins.iter().map(|bin| bin.state_count).max().unwrap_or(1);
    let body = html! {
        rect.frame x=(left) y=(top) width=(width) height=(height) {}
        @for bin in bins {
            @let [column, row] = bin.index.map(f64::from);
            @let has_overestimates = bin.overestimate_count > 0;
            g {
                title {
                    (format_count(bin.state_count, "state")) " with h* about " (format_cost(column * h_star_width))
                    " and h about " (format_cost(row * h_width))
                    @if has_overestimates { ", " (format_thousands(bin.overestimate_count)) " overestimated" }
                }
                rect class=[has_overestimates.then_some("inadmissible")]
                    style=[has_overestimates.then_some("stroke-width:1.5")]
                    fill=(select_bin_colour(bin.state_count, max_state_count))
                    x=(map_to_x(column - 0.5)) y=(map_to_y(row + 0.5))
                    width=(round_pixels(column_width)) height=(round_pixels(row_height)) {}
            }
        }
        path.edge pointer-events="none" style="stroke:#1b1f24"
            d={"M" (map_to_x(0.0)) " " (map_to_y(0.0)) " " (map_to_x(max_column.into())) " " (map_to_y(diagonal_row))} {}
        @for column in list_ticks(column_count) {
            text.small x=(map_to_x(column)) y=(top + height + 16.0) { (format_cost(column * h_star_width)) }
        }
        @for row in list_ticks(row_count) {
            text.small.right x=(left - 6.0) y=(map_to_y(row) + 4.0) { (format_cost(row * h_width)) }
        }
        text x=(left + width / 2.0) y=(top + height + 36.0) { "h*, the optimal cost" }
        text.right x=(left - 6.0) y=(top - 9.0) { "h" }
        text.small.right x=(left + width) y=(top - 9.0) { "The line is h = h*. Darker means more states." }
    };
    let mut legend = Legend::new();
    if bins.iter().any(|bin| bin.overestimate_count > 0) {
        legend.insert(LegendEntry::InadmissibleState);
    }
    Panel { size: [left + width + 16.0, top + height + 46.0], body, legend }
}
