//! Line charts over a parameter such as size or weight, in one or more panels.
//! Each line has a distinct marker shape, so the chart is readable without colour.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, Origin, PlotArea, Point};
use super::canvas::{
    BOTTOM_MARGIN, COLOUR_COUNT, Canvas, DrawResult, HEIGHT, MARGIN, PLOT_TOP, Pixel, SeriesStyle,
    WIDTH, get_series_colour,
};
use super::font::Font;

const LEGEND_FONT: Font = Font::new(23);
const LEGEND_ROW_HEIGHT: i32 = 30;
const LEGEND_SAMPLE_WIDTH: i32 = 40;

/// The data series of one search.
#[derive(Clone)]
pub struct Line {
    pub label: String,
    pub style: SeriesStyle,
    /// Its points in each panel.
    pub points: Vec<Vec<Point>>,
}

#[derive(Clone)]
pub struct LineChart {
    pub x_label: &'static str,
    /// Whether the x values are parameter values, such as sizes, that each need a tick.
    pub is_x_parameter: bool,
    /// The label and the origin of each panel's y axis.
    pub y_axes: Vec<(&'static str, Origin)>,
    pub lines: Vec<Line>,
}

/// Returns the vertices of the marker for `style` relative to its centre, or `None` for a circle.
fn get_marker_vertices(style: SeriesStyle) -> Option<&'static [Pixel]> {
    Some(match style.map(|index| index % COLOUR_COUNT) {
        None => &[(-5, -5), (5, -5), (5, 5), (-5, 5)],
        Some(0) => return None,
        Some(1) => &[(0, -8), (8, 6), (-8, 6)],
        Some(2) => &[(0, -8), (8, 0), (0, 8), (-8, 0)],
        Some(3) => &[(0, 8), (8, -6), (-8, -6)],
        Some(4) => &[(0, -9), (3, -3), (9, 0), (3, 3), (0, 9), (-3, 3), (-9, 0), (-3, -3)],
        Some(5) => &[(-8, 0), (6, -8), (6, 8)],
        Some(_) => &[(8, 0), (-6, -8), (-6, 8)],
    })
}

/// Draws the marker for `style` at the given pixel, enlarged by two thirds for each of `overlap_count` markers that
/// will cover it.
fn draw_marker(
    canvas: &Canvas,
    (x, y): Pixel,
    style: SeriesStyle,
    is_hollow: bool,
    overlap_count: i32,
) -> DrawResult {
    let scale_length = |length: i32| length * (3 + 2 * overlap_count) / 3;
    let colour = get_series_colour(style);
    let fill = if is_hollow { WHITE } else { colour }.filled();
    let Some(vertices) = get_marker_vertices(style) else {
        canvas.area.draw(&Circle::new((x, y), scale_length(6), fill))?;
        return canvas.area.draw(&Circle::new((x, y), scale_length(6), colour.stroke_width(2)));
    };
    let outline: Vec<Pixel> = vertices
        .iter()
        .chain(&vertices[..2])
        .map(|&(dx, dy)| (x + scale_length(dx), y + scale_length(dy)))
        .collect();
    canvas.area.draw(&Polygon::new(outline.clone(), fill))?;
    canvas.draw_line(outline, colour, 2)
}

impl LineChart {
    /// Draws the legend below the heading, and returns the y coordinate of the area below it.
    fn draw_legend(&self, canvas: &Canvas) -> DrawResult<i32> {
        const MAX_LABEL_WIDTH: i32 = (WIDTH - 2 * MARGIN) / 2 - LEGEND_SAMPLE_WIDTH - 40;
        let mut x = MARGIN;
        let mut y = PLOT_TOP + 8;
        for line in &self.lines {
            let label = LEGEND_FONT.truncate_to_width(&line.label, MAX_LABEL_WIDTH);
            let width = LEGEND_SAMPLE_WIDTH + 8 + LEGEND_FONT.measure_width(&label);
            if x + width > WIDTH - MARGIN {
                x = MARGIN;
                y += LEGEND_ROW_HEIGHT;
            }
            let sample_end = x + LEGEND_SAMPLE_WIDTH;
            canvas.draw_line([(x, y), (sample_end, y)], get_series_colour(line.style), 3)?;
            draw_marker(canvas, (x.midpoint(sample_end), y), line.style, false, 0)?;
            canvas.draw_text(&label, LEGEND_FONT, (sample_end + 8, y), HPos::Left)?;
            x += width + 24;
        }
        Ok(y + LEGEND_ROW_HEIGHT + 4)
    }

    /// Draws the axes and the lines of the panel at `panel_index`, from the y coordinate `top`.
    fn draw_panel(&self, canvas: &Canvas, panel_index: usize, top: i32) -> DrawResult {
        let points = self.lines.iter().flat_map(|line| &line.points[panel_index]);
        let x_values: Vec<f64> = points.clone().map(|point| point.x).collect();
        let y_values: Vec<f64> = points.map(|point| point.y).collect();
        let x_axis = if self.is_x_parameter {
            Axis::from_parameter_values(self.x_label, &x_values)
        } else {
            Axis::from_values(self.x_label, &x_values, Origin::Automatic)
        };
        let (y_label, origin) = self.y_axes[panel_index];
        let y_axis = Axis::from_values(y_label, &y_values, origin);
        let panel_width = (WIDTH - MARGIN) / self.y_axes.len() as i32;
        let panel_left = MARGIN + panel_index as i32 * panel_width;
        let area = PlotArea {
            left: panel_left + y_axis.measure_tick_width() + 40,
            right: panel_left + panel_width - MARGIN - 8,
            top,
            bottom: HEIGHT - BOTTOM_MARGIN,
        };
        x_axis.draw_x_axis(canvas, area)?;
        y_axis.draw_y_axis(canvas, area)?;
        let map_to_pixel =
            |point: &Point| (x_axis.map_to_x(point.x, area), y_axis.map_to_y(point.y, area));
        let paths: Vec<Vec<Pixel>> = self
            .lines
            .iter()
            .map(|line| line.points[panel_index].iter().map(map_to_pixel).collect())
            .collect();
        for (index, (line, path)) in self.lines.iter().zip(&paths).enumerate() {
            // A line that later lines would cover is drawn wider, so that it remains visible.
            let overlap_count =
                paths[index + 1..].iter().filter(|later| *later == path).count().min(3);
            let width = 3 + 5 * overlap_count as u32;
            canvas.draw_line(path.clone(), get_series_colour(line.style), width)?;
            for (point, &pixel) in line.points[panel_index].iter().zip(path) {
                draw_marker(canvas, pixel, line.style, point.is_lower_bound, overlap_count as i32)?;
            }
        }
        Ok(())
    }

    /// Draws the legend and the panels side by side.
    pub fn draw_chart(&self, canvas: &Canvas) -> DrawResult {
        let top = self.draw_legend(canvas)?;
        (0..self.y_axes.len()).try_for_each(|index| self.draw_panel(canvas, index, top))
    }
}
