//! Grouped horizontal bar charts. Each bar has a label and a value caption, so the chart needs no legend and is
//! readable without colour.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, Origin, PlotArea};
use super::canvas::{
    BOTTOM_MARGIN, Canvas, DrawResult, HEIGHT, MARGIN, PLOT_TOP, Pixel, SeriesStyle, WIDTH,
    get_series_colour,
};
use super::font::Font;

const MIN_ROW_HEIGHT: i32 = 20;
/// The maximum number of rows on a slide.
const MAX_ROWS_PER_SLIDE: f64 = ((HEIGHT - PLOT_TOP - BOTTOM_MARGIN) / MIN_ROW_HEIGHT) as f64;
/// The space between two groups, in rows.
const GROUP_SPACING: f64 = 0.5;

pub struct Bar {
    /// The text before the bar.
    pub label: String,
    pub style: SeriesStyle,
    pub value: f64,
    /// The text after the bar.
    pub caption: String,
    /// Whether a search limit was reached. If so, the bar is drawn hollow.
    pub is_lower_bound: bool,
}

impl Bar {
    /// Draws the bar as the rectangle between `corners`.
    fn draw_rectangle(&self, canvas: &Canvas, corners: [Pixel; 2]) -> DrawResult {
        let colour = get_series_colour(self.style);
        let opacity = if self.is_lower_bound { 0.2 } else { 1.0 };
        canvas.area.draw(&Rectangle::new(corners, colour.mix(opacity).filled()))?;
        if self.is_lower_bound {
            canvas.area.draw(&Rectangle::new(corners, colour.stroke_width(2)))?;
        }
        Ok(())
    }
}

/// The bars of one map, or of one set of maps.
pub struct BarGroup {
    /// The name, which is empty if the chart has no other group.
    pub name: String,
    pub bars: Vec<Bar>,
}

pub struct BarChart {
    pub axis_label: &'static str,
    pub groups: Vec<BarGroup>,
}

impl BarChart {
    fn iter_bars(&self) -> impl Iterator<Item = &Bar> {
        self.groups.iter().flat_map(|group| &group.bars)
    }

    /// Returns the number of bars, plus the space between the groups in rows.
    fn count_rows(&self) -> f64 {
        self.iter_bars().count() as f64 + GROUP_SPACING * self.groups.len().saturating_sub(1) as f64
    }

    /// Returns true if the chart would still fit on a slide with `group` added.
    pub fn has_capacity_for(&self, group: &BarGroup) -> bool {
        self.count_rows() + GROUP_SPACING + group.bars.len() as f64 <= MAX_ROWS_PER_SLIDE
    }

    /// Returns the height of a slide, or a larger height if the rows do not fit on one.
    pub fn compute_height(&self) -> i32 {
        let rows_height = (self.count_rows() * f64::from(MIN_ROW_HEIGHT)).ceil() as i32;
        HEIGHT.max(PLOT_TOP + BOTTOM_MARGIN + rows_height)
    }

    /// Returns `min_area` extended to the right as far as the captions in `font` still fit on the canvas.
    fn extend_plot_area(&self, min_area: PlotArea, axis: &Axis, font: Font) -> PlotArea {
        let has_space_for_captions = |&area: &PlotArea| {
            self.iter_bars().all(|bar| {
                axis.map_to_x(bar.value, area) + 8 + font.measure_width(&bar.caption)
                    <= WIDTH - MARGIN
            })
        };
        (min_area.right..=WIDTH - MARGIN - axis.measure_tick_width() / 2)
            .rev()
            .step_by(8)
            .map(|right| PlotArea { right, ..min_area })
            .find(has_space_for_captions)
            .unwrap_or(min_area)
    }

    /// Draws the axis, and from left to right the group names, the labels, the bars and the captions.
    pub fn draw_chart(&self, canvas: &Canvas) -> DrawResult {
        let bottom = self.compute_height() - BOTTOM_MARGIN;
        let row_height = (f64::from(bottom - PLOT_TOP) / self.count_rows()).min(96.0);
        let font = Font::new((row_height as i32).min(25));
        let name_font = font.to_bold();
        let full_label_width = font.measure_max_width(self.iter_bars().map(|bar| &bar.label));
        let max_name_width = (580 - full_label_width).max(260);
        let format_name =
            |group: &BarGroup| name_font.truncate_to_width(&group.name, max_name_width);
        let name_width = match name_font.measure_max_width(self.groups.iter().map(format_name)) {
            0 => 0,
            width => width + 16,
        };
        let format_label = |bar: &Bar| font.truncate_to_width(&bar.label, 600 - name_width);
        let label_width = font.measure_max_width(self.iter_bars().map(format_label));

        let values: Vec<f64> = self.iter_bars().map(|bar| bar.value).collect();
        let axis = Axis::from_values(self.axis_label, &values, Origin::Zero);
        let left = MARGIN + name_width + label_width + 12;
        let min_area = PlotArea { left, right: left + 100, top: PLOT_TOP, bottom };
        let area = self.extend_plot_area(min_area, &axis, font);
        axis.draw_x_axis(canvas, area)?;

        let half_height = (row_height * 0.38) as i32;
        let mut row_centre =
            f64::from(PLOT_TOP.midpoint(bottom)) - row_height * (self.count_rows() - 1.0) / 2.0;
        for group in &self.groups {
            if !group.name.is_empty() {
                let position = (MARGIN, row_centre as i32);
                canvas.draw_text(&format_name(group), name_font, position, HPos::Left)?;
            }
            for bar in &group.bars {
                let y = row_centre as i32;
                let right = axis.map_to_x(bar.value, area);
                let corners = [(left, y - half_height), (right.max(left + 1), y + half_height)];
                bar.draw_rectangle(canvas, corners)?;
                canvas.draw_text(&format_label(bar), font, (left - 10, y), HPos::Right)?;
                canvas.draw_text(&bar.caption, font, (right + 8, y), HPos::Left)?;
                row_centre += row_height;
            }
            row_centre += GROUP_SPACING * row_height;
        }
        Ok(())
    }
}
