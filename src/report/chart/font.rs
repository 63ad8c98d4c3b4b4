//! The built-in font of charts, and the measurement of text in it.

use std::sync::Once;

use plotters::prelude::*;
use plotters::style::register_font;
use unicode_width::UnicodeWidthChar;

use crate::text::escape_controls;

pub const TEXT_COLOUR: RGBColor = RGBColor(34, 34, 34);
const MUTED_COLOUR: RGBColor = RGBColor(90, 90, 90);

/// The size, weight and colour of text.
#[derive(Clone, Copy)]
pub struct Font {
    /// The line height in pixels.
    pub size: i32,
    is_bold: bool,
    colour: RGBColor,
}

/// Registers the built-in font with Plotters on the first call.
fn register_built_in_font() {
    static REGISTRATION: Once = Once::new();
    REGISTRATION.call_once(|| {
        for (style, bytes) in
            [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())]
        {
            assert!(
                register_font("sans-serif", style, bytes).is_ok(),
                "the built-in font is valid"
            );
        }
    });
}

impl Font {
    pub const fn new(size: i32) -> Self {
        Self { size, is_bold: false, colour: TEXT_COLOUR }
    }

    pub const fn with_size(self, size: i32) -> Self {
        Self { size, ..self }
    }

    pub const fn to_bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    /// Returns the font in the grey of secondary text.
    pub const fn to_muted(self) -> Self {
        Self { colour: MUTED_COLOUR, ..self }
    }

    pub fn to_text_style(self) -> TextStyle<'static> {
        register_built_in_font();
        let style = if self.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        FontDesc::new(FontFamily::SansSerif, self.size.into(), style).color(&self.colour)
    }

    /// Returns the width of `text` in the built-in font, which is wider than a viewer's likely fallback fonts.
    pub fn measure_width(self, text: &str) -> i32 {
        let width = self.to_text_style().font.box_size(text).map_or(0, |(width, _)| width as i32);
        // The built-in font has no Chinese glyphs, and its missing-glyph box is narrower than they are.
        let wide_count = text.chars().filter(|character| character.width() == Some(2)).count();
        width + wide_count as i32 * self.size / 3
    }

    /// Returns the largest width of `texts`, or 0 if there are none.
    pub fn measure_max_width(self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> i32 {
        texts.into_iter().map(|text| self.measure_width(text.as_ref())).max().unwrap_or(0)
    }

    /// Returns `text` on one line, with its middle elided as needed to fit in `max_width` pixels.
    pub fn truncate_to_width(self, text: &str, max_width: i32) -> String {
        let characters: Vec<char> = escape_controls(text).replace('\n', " ").chars().collect();
        let elide_middle = |kept_count: usize| {
            let mut elided: String = characters[..kept_count.div_ceil(2)].iter().collect();
            if kept_count < characters.len() {
                elided.push('…');
            }
            elided.extend(&characters[characters.len() - kept_count / 2..]);
            elided
        };
        (0..=characters.len().min(200))
            .rev()
            .map(elide_middle)
            .find(|text| self.measure_width(text) <= max_width)
            .unwrap_or_default()
    }
}

/// Returns the width of `text` in bold at a `font-size` of 1.
pub fn measure_unit_text_width(text: &str) -> f64 {
    // Plotters sizes a font by its line height, which is 1.164 times the `font-size`.
    f64::from(Font::new(116).to_bold().measure_width(text)) / 100.0
}
