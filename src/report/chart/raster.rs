//! Rasterizes SVG to PNG.

use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, Source};
use resvg::usvg::{FontdbResolver, Group, Node, Options, Resolvers, Tree};

use crate::error::{Error, Result};
use crate::report::output::GENERATOR_MARKER;

/// The scale factor, which makes a slide 1920 pixels wide.
const SCALE: f32 = 1.5;

/// Loads the built-in font, and also the system's fonts if `include_system_fonts` is true.
fn load_fonts(include_system_fonts: bool) -> Database {
    let mut fonts = Database::new();
    for bytes in [dejavu::sans::regular(), dejavu::sans::bold()] {
        fonts.load_font_source(Source::Binary(Arc::new(bytes)));
    }
    if include_system_fonts {
        fonts.load_system_fonts();
    }
    fonts.set_sans_serif_family("DejaVu Sans");
    fonts
}

static BUILT_IN_FONTS: LazyLock<FontdbResolver> =
    LazyLock::new(|| FontdbResolver::new(|| load_fonts(false)));
static SYSTEM_FONTS: LazyLock<FontdbResolver> =
    LazyLock::new(|| FontdbResolver::new(|| load_fonts(true)));

/// Returns the text of the first glyph in `group` that no font contains.
fn find_missing_glyph(group: &Group) -> Option<String> {
    group.children().iter().find_map(|node| match node {
        Node::Group(group) => find_missing_glyph(group),
        Node::Text(text) => text
            .layouted()
            .iter()
            .flat_map(|span| &span.positioned_glyphs)
            .find(|glyph| glyph.id.0 == 0)
            .map(|glyph| glyph.text.clone()),
        _ => None,
    })
}

/// Returns `svg` as PNG, and a note if a glyph is missing. System fonts are used only if the built-in font lacks
/// a glyph, so that all other charts are identical on every machine.
pub fn render_png(svg: &str) -> Result<(Vec<u8>, Option<String>)> {
    let make_error = |error: &dyn std::fmt::Display| {
        Error::new(format!("cannot render a chart as PNG: {error}"))
    };
    let parse_svg = |font: &FontdbResolver| {
        Tree::from_str(svg, &Options::default(), &Resolvers { font, ..Resolvers::default() })
            .map_err(|error| make_error(&error))
    };
    let mut tree = parse_svg(&BUILT_IN_FONTS)?;
    if find_missing_glyph(tree.root()).is_some() {
        tree = parse_svg(&SYSTEM_FONTS)?;
    }
    let width = (tree.size().width() * SCALE) as u32;
    let height = (tree.size().height() * SCALE) as u32;
    let mut pixmap =
        Pixmap::new(width, height).ok_or_else(|| make_error(&"the image is too large"))?;
    pixmap.fill(resvg::tiny_skia::Color::WHITE);
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixmap.as_mut());
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder
        .add_text_chunk("Software".to_owned(), GENERATOR_MARKER.to_owned())
        .and_then(|()| encoder.write_header())
        .and_then(|mut writer| writer.write_image_data(pixmap.data()))
        .map_err(|error| make_error(&error))?;
    let note = find_missing_glyph(tree.root()).map(|glyph| {
        format!("no installed font has `{glyph}`, so a PNG shows a box for it; use the SVG, or install a font such as Noto")
    });
    Ok((bytes, note))
}
