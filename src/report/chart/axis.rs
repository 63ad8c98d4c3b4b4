//! A chart axis: its range, its scale and its ticks.

use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::style::RGBColor;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, DrawResult};
use super::font::{Font, TEXT_COLOUR};
use crate::text::{format_significant, format_thousands};

const TICK_FONT: Font = Font::new(21).to_muted();
pub const LABEL_FONT: Font = Font::new(24);
const GRID_COLOUR: RGBColor = RGBColor(226, 226, 226);

/// An axis is logarithmic if its largest value exceeds its smallest positive value by more than this factor.
const LOG_SCALE_RATIO: f64 = 50.0;

/// The pixel coordinates of the rectangle that contains the data.
#[derive(Clone, Copy)]
pub struct PlotArea {
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
}

/// A data point.
#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Whether a search limit was reached. If so, the marker is drawn hollow.
    pub is_lower_bound: bool,
}

/// Determines where a linear axis starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// At 0, as for counts and times.
    Zero,
    /// At 0, and the axis is never logarithmic, because 0 is a meaningful value.
    LinearZero,
    /// Just below the smallest value.
    Automatic,
}

pub struct Axis {
    label: String,
    is_logarithmic: bool,
    /// The minimum and the maximum, as base-10 logarithms if `is_logarithmic` is true.
    range: Range<f64>,
    ticks: Vec<f64>,
}

impl Axis {
    /// Creates a logarithmic axis over the base-10 `exponents`.
    fn new_logarithmic(label: &str, exponents: Range<f64>, ticks: Vec<f64>) -> Self {
        Self {
            label: format!("{label} (log scale)"),
            is_logarithmic: true,
            range: exponents,
            ticks,
        }
    }

    /// Creates an axis that covers `values`, with ticks at round numbers.
    pub fn from_values(label: &str, values: &[f64], origin: Origin) -> Self {
        let max_value = values.iter().copied().fold(0.0, f64::max);
        let min_positive =
            values.iter().copied().filter(|&value| value > 0.0).fold(max_value, f64::min);
        if max_value > LOG_SCALE_RATIO * min_positive && origin != Origin::LinearZero {
            // The axis starts below the smallest value, so that its bar has a positive length.
            let min_exponent = (min_positive / 1.5).log10().floor() as i32;
            let max_exponent = max_value.log10().ceil() as i32;
            let ticks = (min_exponent..=max_exponent)
                .map(|exponent| format!("1e{exponent}").parse().unwrap_or(1.0))
                .collect();
            return Self::new_logarithmic(label, min_exponent.into()..max_exponent.into(), ticks);
        }
        let starts_at_zero = origin != Origin::Automatic;
        let min_value =
            if starts_at_zero { 0.0 } else { values.iter().copied().fold(max_value, f64::min) };
        let span = if max_value > min_value * (1.0 + 1e-6) {
            max_value - min_value
        } else {
            max_value.max(10.0) / 10.0
        };
        let start = if starts_at_zero { 0.0 } else { min_value - 0.04 * span };
        let range = start..min_value + 1.04 * span;
        let mut ticks = RangedCoordf64::from(range.clone()).key_points(8);
        if values.iter().all(|value| value.fract() == 0.0) {
            ticks.retain(|tick| (tick - tick.round()).abs() < 1e-9);
        }
        Self { label: label.to_owned(), is_logarithmic: false, range, ticks }
    }

    /// Creates an axis for parameter `values`, such as sizes. If there are few, each has a tick.
    pub fn from_parameter_values(label: &str, values: &[f64]) -> Self {
        let mut distinct_values = values.to_vec();
        distinct_values.sort_by(f64::total_cmp);
        distinct_values.dedup();
        // Values such as 1, 1.1, 1.2, 2, 10 would overlap on a linear axis.
        if let [first, second, .., last] = distinct_values[..]
            && first > 0.0
            && last >= 4.0 * first
            && last - first > 25.0 * (second - first)
        {
            let margin = 0.04 * (last / first).log10();
            let exponents = first.log10() - margin..last.log10() + margin;
            return Self::new_logarithmic(label, exponents, distinct_values);
        }
        let mut axis = Self::from_values(label, values, Origin::Automatic);
        if distinct_values.len() <= 16 && !axis.is_logarithmic {
            axis.ticks = distinct_values;
        }
        axis
    }

    /// Maps `value` to a coordinate from `start` to `end`. A logarithmic axis maps 0 to `start`.
    fn map_to_pixel(&self, value: f64, start: i32, end: i32) -> i32 {
        let position = if self.is_logarithmic { value.log10() } else { value };
        let clamped = position.clamp(self.range.start, self.range.end);
        RangedCoordf64::from(self.range.clone()).map(&clamped, (start, end))
    }

    /// Maps `value` to an x coordinate in `area`.
    pub fn map_to_x(&self, value: f64, area: PlotArea) -> i32 {
        self.map_to_pixel(value, area.left, area.right)
    }

    /// Maps `value` to a y coordinate in `area`.
    pub fn map_to_y(&self, value: f64, area: PlotArea) -> i32 {
        self.map_to_pixel(value, area.bottom, area.top)
    }

    /// Formats `tick`, with an SI suffix if the axis reaches a million.
    fn format_tick(&self, tick: f64) -> String {
        if tick >= 1e12 {
            return format!("{tick:.1e}");
        }
        if self.ticks.iter().any(|&other| other >= 1e6) {
            for (unit, suffix) in [(1e9, "G"), (1e6, "M"), (1e3, "k")] {
                if tick >= unit {
                    return format_significant(tick / unit, 6) + suffix;
                }
            }
        }
        if tick >= 1e3 && (tick - tick.round()).abs() < 1e-6 {
            return format_thousands(tick.round() as u64);
        }
        let is_zero = tick.abs() < 1e-12 && !self.is_logarithmic;
        format_significant(if is_zero { 0.0 } else { tick }, 8)
    }

    /// Returns the width of the widest tick label in pixels.
    pub fn measure_tick_width(&self) -> i32 {
        TICK_FONT.measure_max_width(self.ticks.iter().map(|&tick| self.format_tick(tick)))
    }

    /// Draws the axis below `area`, with vertical grid lines. A tick label that would overlap the previous one is
    /// omitted.
    pub fn draw_x_axis(&self, canvas: &Canvas, area: PlotArea) -> DrawResult {
        let PlotArea { left, right, top, bottom } = area;
        let mut min_label_x = i32::MIN;
        for &tick in &self.ticks {
            let label = self.format_tick(tick);
            let x = self.map_to_x(tick, area);
            let half_width = TICK_FONT.measure_width(&label) / 2;
            canvas.draw_line([(x, top), (x, bottom)], GRID_COLOUR, 1)?;
            if x - half_width >= min_label_x {
                canvas.draw_text(&label, TICK_FONT, (x, bottom + 18), HPos::Center)?;
                min_label_x = x + half_width + 8;
            }
        }
        canvas.draw_line([(left, bottom), (right, bottom)], TEXT_COLOUR, 1)?;
        canvas.draw_text(&self.label, LABEL_FONT, (left.midpoint(right), bottom + 52), HPos::Center)
    }

    /// Draws the axis to the left of `area`, with horizontal grid lines. A tick label that would overlap the previous
    /// one is omitted.
    pub fn draw_y_axis(&self, canvas: &Canvas, area: PlotArea) -> DrawResult {
        let PlotArea { left, right, top, bottom } = area;
        let mut max_label_y = i32::MAX;
        for &tick in &self.ticks {
            let y = self.map_to_y(tick, area);
            let colour = if y == bottom { TEXT_COLOUR } else { GRID_COLOUR };
            canvas.draw_line([(left, y), (right, y)], colour, 1)?;
            if y <= max_label_y {
                canvas.draw_text(&self.format_tick(tick), TICK_FONT, (left - 8, y), HPos::Right)?;
                max_label_y = y - TICK_FONT.size;
            }
        }
        canvas.draw_line([(left, top), (left, bottom)], TEXT_COLOUR, 1)?;
        let label_x = left - self.measure_tick_width() - 28;
        canvas.draw_vertical_text(&self.label, LABEL_FONT, (label_x, top.midpoint(bottom)))
    }
}
