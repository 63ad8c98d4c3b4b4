//! Draws a visualization as a standalone SVG file.

use maud::{Html, html};

use super::legend::Legend;
use super::panel::CaptionedPanel;
use super::scene::Scene;
use super::svg::{STYLESHEET, format_point, measure_text_width};
use crate::record::{Language, Visualization};
use crate::report::output::GENERATOR_MARKER;
use crate::text::{escape_controls, truncate_text};

const MARGIN: f64 = 16.0;
/// The height of a panel's title and caption.
const HEADING_HEIGHT: f64 = 48.0;
/// The maximum width of a row of panels.
const MAX_ROW_WIDTH: f64 = 1700.0;
/// The maximum number of characters in a panel's title.
const MAX_TITLE_LENGTH: usize = 60;

/// Returns the width that a panel needs with its title and its caption.
fn measure_panel_width(CaptionedPanel { title, caption, panel }: &CaptionedPanel) -> f64 {
    let title_width = measure_text_width(&truncate_text(title, MAX_TITLE_LENGTH), 16.0);
    let caption_width = measure_text_width(caption, 14.0);
    panel.size[0].max(title_width.max(caption_width) + 10.0)
}

/// Draws `legend` from the y coordinate `top`, wrapped at `max_width`. Also returns the y of its last row.
fn draw_legend(legend: &Legend, top: f64, max_width: f64) -> (Html, f64) {
    let mut x = MARGIN;
    let mut y = top;
    let mut groups = Vec::new();
    for entry in legend {
        let description = entry.format_description(Language::English);
        let width = 50.0 + measure_text_width(&description, 14.0);
        if x + width > max_width {
            x = MARGIN;
            y += 26.0;
        }
        groups.push(html! {
            g transform={"translate(" (format_point([x, y])) ")"} {
                (entry.draw_sample())
                text.left x="34" y="15" { (description) }
            }
        });
        x += width;
    }
    (html! { @for group in groups { (group) } }, y)
}

/// Returns the SVG of `visualization` with [`GENERATOR_MARKER`] in its first line, or `None` if it has no panel.
pub fn render_standalone_svg(visualization: &Visualization) -> Option<String> {
    let scene = Scene::from_visualization(visualization, "map".to_owned());
    let mut panels = scene.draw_searches(&visualization.searches);
    panels.extend(visualization.heatmaps.iter().flat_map(|heatmap| scene.draw_heatmap(heatmap)));
    let column_width = panels.iter().map(measure_panel_width).reduce(f64::max)? + MARGIN;
    let row_height =
        panels.iter().map(|captioned| captioned.panel.size[1]).fold(0.0, f64::max) + HEADING_HEIGHT;
    let row_count = panels.len().div_ceil(((MAX_ROW_WIDTH / column_width) as usize).max(1));
    let column_count = panels.len().div_ceil(row_count);
    let width = (column_count as f64 * column_width + MARGIN).max(360.0).ceil();
    let legend: Legend =
        panels.iter().flat_map(|captioned| captioned.panel.legend.clone()).collect();
    let legend_top = MARGIN + row_count as f64 * row_height + 6.0;
    let (legend_markup, last_row_y) = draw_legend(&legend, legend_top, width);
    let height = (last_row_y + 20.0 + MARGIN).ceil();
    let svg = html! {
        svg.figure data-generator=(GENERATOR_MARKER) xmlns="http://www.w3.org/2000/svg"
            width=(width) height=(height) viewBox={"0 0 " (width) " " (height)} {
            style { (Html::from_already_escaped_const(STYLESHEET)) }
            (scene.render_definitions())
            rect width=(width) height=(height) fill="#fff" {}
            @for (index, CaptionedPanel { title, caption, panel }) in panels.iter().enumerate() {
                @let x = MARGIN + (index % column_count) as f64 * column_width;
                @let y = MARGIN + (index / column_count) as f64 * row_height;
                g transform={"translate(" (format_point([x, y])) ")"} {
                    text.left.bold style="font-size:16px" x="10" y="16" { (truncate_text(title, MAX_TITLE_LENGTH)) }
                    text.left x="10" y="37" { (caption) }
                    g transform={"translate(0 " (HEADING_HEIGHT - 4.0) ")"} { (panel.body) }
                }
            }
            (legend_markup)
        }
    };
    Some(escape_controls(&svg.into_string()).into_owned())
}
