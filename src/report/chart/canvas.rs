//! The drawing surface of a chart: its dimensions, its palette and its drawing operations.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::font::Font;

/// The width of a 16:9 slide in pixels.
pub const WIDTH: i32 = 1280;
/// The height of a 16:9 slide in pixels.
pub const HEIGHT: i32 = 720;
/// The left and the right margin.
pub const MARGIN: i32 = 36;
/// The y coordinate of the area below the heading.
pub const PLOT_TOP: i32 = 112;
/// The height reserved for the x axis.
pub const BOTTOM_MARGIN: i32 = 84;

const BASELINE_COLOUR: RGBColor = RGBColor(150, 150, 150);
/// The colour-blind-safe palette of Okabe and Ito, without its pale yellow.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(20, 20, 20),
];
pub const COLOUR_COUNT: usize = PALETTE.len();

/// The index of a search in its experiment, which selects the same colour and marker in every chart.
/// `None` is the baseline.
pub type SeriesStyle = Option<usize>;

pub fn get_series_colour(style: SeriesStyle) -> RGBColor {
    style.map_or(BASELINE_COLOUR, |index| PALETTE[index % COLOUR_COUNT])
}

pub type DrawResult<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// An x and a y coordinate, from the top left.
pub type Pixel = (i32, i32);

/// An SVG document that is being drawn.
pub struct Canvas<'a> {
    pub area: DrawingArea<SVGBackend<'a>, Shift>,
}

impl Canvas<'_> {
    /// Returns the SVG of what `draw_content` draws on a white canvas that is `height` pixels high.
    pub fn render_svg(
        height: i32,
        draw_content: impl FnOnce(&Canvas) -> DrawResult,
    ) -> DrawResult<String> {
        let mut svg = String::new();
        let backend = SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32));
        let canvas = Canvas { area: backend.into_drawing_area() };
        canvas.area.fill(&WHITE)?;
        draw_content(&canvas)?;
        canvas.area.present()?;
        drop(canvas);
        Ok(svg)
    }

    /// Draws `text`, centred vertically on `position` and aligned horizontally by `alignment`.
    pub fn draw_text(
        &self,
        text: &str,
        font: Font,
        position: Pixel,
        alignment: HPos,
    ) -> DrawResult {
        let style = font.to_text_style().pos(Pos::new(alignment, VPos::Center));
        self.area.draw_text(text, &style, position)
    }

    /// Draws `text` rotated to read upward, centred on `position`.
    pub fn draw_vertical_text(&self, text: &str, font: Font, position: Pixel) -> DrawResult {
        let style = font.to_text_style().transform(FontTransform::Rotate270);
        self.area.draw_text(text, &style.pos(Pos::new(HPos::Center, VPos::Center)), position)
    }

    /// Draws a line through `points` that is `width` pixels wide.
    pub fn draw_line(
        &self,
        points: impl Into<Vec<Pixel>>,
        colour: RGBColor,
        width: u32,
    ) -> DrawResult {
        self.area.draw(&PathElement::new(points, colour.stroke_width(width)))
    }

    /// Draws `title` and `subtitle`. A long text is scaled down to at least 60%, and then truncated.
    pub fn draw_heading(&self, title: &str, subtitle: &str) -> DrawResult {
        const MAX_WIDTH: i32 = WIDTH - 2 * MARGIN;
        let lines =
            [(title, Font::new(36).to_bold(), 42), (subtitle, Font::new(23).to_muted(), 80)];
        for (text, mut font, y) in lines {
            let min_size = font.size * 3 / 5;
            while font.size > min_size && font.measure_width(text) > MAX_WIDTH {
                font = font.with_size(font.size - 1);
            }
            self.draw_text(
                &font.truncate_to_width(text, MAX_WIDTH),
                font,
                (MARGIN, y),
                HPos::Left,
            )?;
        }
        Ok(())
    }
}
