//! Scatter plots that compare two searches, with one point for each instance.

use std::cmp::Ordering;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, LABEL_FONT, Origin, PlotArea, Point};
use super::canvas::{
    BOTTOM_MARGIN, Canvas, DrawResult, HEIGHT, MARGIN, PLOT_TOP, WIDTH, get_series_colour,
};
use super::font::{Font, TEXT_COLOUR};
use crate::text::format_thousands;

/// At most one point is drawn in each square with this side length in pixels.
const DEDUPLICATION_CELL_SIZE: i32 = 5;
const COUNT_FONT: Font = Font::new(34).to_bold();
const DESCRIPTION_FONT: Font = Font::new(23).to_muted();

pub struct ScatterPlot {
    /// The names of the searches on the x axis and on the y axis.
    pub labels: [String; 2],
    pub points: Vec<Point>,
}

impl ScatterPlot {
    /// Draws the numbers of points below, on and above the diagonal to the right of `area`.
    fn draw_counts(&self, canvas: &Canvas, area: PlotArea) -> DrawResult {
        let categories = [
            (Some(Ordering::Less), "below the line: fewer nodes"),
            (Some(Ordering::Equal), "on the line: equal"),
            (Some(Ordering::Greater), "above the line: more nodes"),
            (None, "hollow: limit reached"),
        ];
        let classify_point =
            |point: &Point| (!point.is_lower_bound).then(|| point.y.total_cmp(&point.x));
        let x = area.right + 50;
        let mut y = area.top + 30;
        for (category, description) in categories {
            let count =
                self.points.iter().filter(|point| classify_point(point) == category).count();
            if count > 0 {
                let description =
                    DESCRIPTION_FONT.truncate_to_width(description, WIDTH - MARGIN - x);
                canvas.draw_text(
                    &format_thousands(count as u64),
                    COUNT_FONT,
                    (x, y),
                    HPos::Left,
                )?;
                canvas.draw_text(&description, DESCRIPTION_FONT, (x, y + 32), HPos::Left)?;
                y += 90;
            }
        }
        Ok(())
    }

    /// Draws both axes with the same range, the diagonal, the points and their counts.
    pub fn draw_chart(&self, canvas: &Canvas) -> DrawResult {
        let values: Vec<f64> = self.points.iter().flat_map(|point| [point.x, point.y]).collect();
        let [x_axis, y_axis] = self.labels.each_ref().map(|label| {
            Axis::from_values(&LABEL_FONT.truncate_to_width(label, 360), &values, Origin::Zero)
        });
        let left = MARGIN + y_axis.measure_tick_width() + 40;
        let area = PlotArea {
            left,
            right: left + 640,
            top: PLOT_TOP + 10,
            bottom: HEIGHT - BOTTOM_MARGIN,
        };
        x_axis.draw_x_axis(canvas, area)?;
        y_axis.draw_y_axis(canvas, area)?;
        canvas.draw_line([(area.left, area.bottom), (area.right, area.top)], TEXT_COLOUR, 1)?;
        let mut occupied_cells = hashbrown::HashSet::new();
        for point in &self.points {
            let x = x_axis.map_to_x(point.x, area);
            let y = y_axis.map_to_y(point.y, area);
            let cell = [x, y].map(|coordinate| coordinate / DEDUPLICATION_CELL_SIZE);
            if occupied_cells.insert((cell, point.is_lower_bound)) {
                let style = if point.is_lower_bound {
                    get_series_colour(Some(3)).stroke_width(2)
                } else {
                    get_series_colour(Some(0)).mix(0.6).filled()
                };
                canvas.area.draw(&Circle::new((x, y), 4, style))?;
            }
        }
        self.draw_counts(canvas, area)
    }
}
