//! The geometric helpers and the SVG shapes that all figures share.

use std::ops::Range;

use maud::{Html, html};

use crate::report::chart::measure_unit_text_width;

/// The CSS of all figures, in pages and in standalone SVG files.
pub const STYLESHEET: &str = include_str!("figure.css");

/// An x and a y coordinate.
pub type Point = [f64; 2];

/// Returns the Euclidean distance between `from` and `to`.
pub fn compute_distance(from: Point, to: Point) -> f64 {
    ((from[0] - to[0]).powi(2) + (from[1] - to[1]).powi(2)).sqrt()
}

/// Returns the point at `fraction` of the distance from `from` to `to`.
pub fn interpolate_point(from: Point, to: Point, fraction: f64) -> Point {
    [0, 1].map(|axis| from[axis] + fraction * (to[axis] - from[axis]))
}

/// Rounds `length` to a tenth of a pixel, and converts negative zero to zero.
pub fn round_pixels(length: f64) -> f64 {
    (length * 10.0).round() / 10.0 + 0.0
}

/// Formats a point as rounded coordinates, for path data and transforms.
pub fn format_point([x, y]: Point) -> String {
    format!("{} {}", round_pixels(x), round_pixels(y))
}

/// Returns an upper estimate of the width of `text` at `font_size`.
pub fn measure_text_width(text: &str, font_size: f64) -> f64 {
    measure_unit_text_width(text) * font_size
}

/// Wraps `content` so that the page's script shows it only in `frames`.
pub fn show_in_frames(frames: &Range<usize>, content: &Html) -> Html {
    html! { g data-from=(frames.start) data-until=(frames.end) { (content) } }
}

/// Draws an arrowhead of `length` at `tip`, in the direction from `from` to `tip`.
pub fn draw_arrowhead(from: Point, tip: Point, length: f64, class: &str) -> Html {
    let scale = length / compute_distance(from, tip).max(1e-9);
    let [dx, dy] = [0, 1].map(|axis| (from[axis] - tip[axis]) * scale);
    let side = format_point([dx - 0.45 * dy, dy + 0.45 * dx]);
    let base = format_point([0.9 * dy, -0.9 * dx]);
    html! { path class=(class) d={"M" (format_point(tip)) "l" (side) "l" (base) "z"} {} }
}

/// Draws `letter` in a circle of `radius` at the given point.
pub fn draw_letter([x, y]: Point, radius: f64, letter: char) -> Html {
    html! {
        circle.marker cx=(round_pixels(x)) cy=(round_pixels(y)) r=(round_pixels(radius)) {}
        text.bold.small x=(round_pixels(x)) y=(round_pixels(y + 4.3)) { (letter) }
    }
}

/// Draws a diamond of `radius` at the given point, which marks an unvisited target.
pub fn draw_target([x, y]: Point, radius: f64) -> Html {
    let top = format_point([x, y - radius]);
    let sides = [[radius, radius], [-radius, radius], [-radius, -radius]].map(format_point);
    html! { path.target d={"M" (top) "l" (sides.join(" ")) "z"} {} }
}
