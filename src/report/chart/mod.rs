//! Charts for slides. Plotters draws each chart as SVG, which is then rasterized to PNG.

mod axis;
mod bars;
mod canvas;
mod font;
mod lines;
mod raster;
mod render;
mod scatter;
mod selection;

pub use font::measure_unit_text_width;
pub use raster::render_png;
pub use render::{RenderedChart, build_chart_files, render_charts};
pub use selection::{select_node_charts, select_scatter_plots, select_time_charts};
