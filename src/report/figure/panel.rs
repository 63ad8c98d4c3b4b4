//! The SVG content of one figure, with its legend and its optional caption.

use maud::{Html, html};

use super::legend::Legend;

/// A drawing with its legend.
pub struct Panel {
    /// The width and the height in pixels.
    pub size: [f64; 2],
    pub(super) body: Html,
    /// The entries for the elements in `body`.
    pub legend: Legend,
}

impl Panel {
    /// Returns the panel as an `svg` element whose accessible name is `description`.
    pub fn render_svg(&self, description: &str) -> Html {
        let [width, height] = self.size.map(f64::ceil);
        html! {
            svg.figure width=(width) height=(height) viewBox={"0 0 " (width) " " (height)}
                role="img" aria-label=(description) { (self.body) }
        }
    }
}

/// A panel with its title and its caption.
pub struct CaptionedPanel {
    pub title: String,
    pub caption: String,
    pub panel: Panel,
}
