//! Draws grids, graphs and boards as SVG, with overlays for searches and heuristics.

mod boards;
mod colours;
mod edge_routing;
mod graph;
mod grid;
mod histogram;
mod layout;
mod legend;
mod overlay;
mod panel;
mod scene;
mod standalone;
mod svg;

pub use legend::Legend;
pub use panel::CaptionedPanel;
pub use scene::Scene;
pub use standalone::render_standalone_svg;
pub use svg::STYLESHEET;
