//! Renders chart specifications as SVG and PNG files.

use rayon::prelude::*;

use super::bars::BarChart;
use super::canvas::{Canvas, HEIGHT};
use super::lines::LineChart;
use super::raster::render_png;
use super::scatter::ScatterPlot;
use crate::error::{Error, Result};
use crate::report::output::ReportFiles;

/// The specification of one chart.
pub struct Chart {
    pub file_stem: String,
    pub title: String,
    pub subtitle: String,
    pub body: ChartBody,
}

/// The type and the data of a chart.
pub enum ChartBody {
    Bars(BarChart),
    Lines(LineChart),
    Scatter(ScatterPlot),
}

/// A chart rendered as SVG.
pub struct RenderedChart {
    pub file_stem: String,
    pub subtitle: String,
    pub svg: String,
}

fn render_chart(Chart { file_stem, title, subtitle, body }: &Chart) -> Result<RenderedChart> {
    let height = match body {
        ChartBody::Bars(chart) => chart.compute_height(),
        ChartBody::Lines(_) | ChartBody::Scatter(_) => HEIGHT,
    };
    let svg = Canvas::render_svg(height, |canvas| {
        canvas.draw_heading(title, subtitle)?;
        match body {
            ChartBody::Bars(chart) => chart.draw_chart(canvas),
            ChartBody::Lines(chart) => chart.draw_chart(canvas),
            ChartBody::Scatter(chart) => chart.draw_chart(canvas),
        }
    })
    .map_err(|error| Error::new(format!("cannot draw the chart `{file_stem}`: {error}")))?;
    Ok(RenderedChart { file_stem: file_stem.clone(), subtitle: subtitle.clone(), svg })
}

/// Renders `charts` as SVG in parallel.
pub fn render_charts(charts: &[Chart]) -> Result<Vec<RenderedChart>> {
    charts.par_iter().map(render_chart).collect()
}

/// Returns an SVG file and a PNG file for each of `charts`, and the first note about a missing glyph.
pub fn build_chart_files(charts: &[RenderedChart]) -> Result<ReportFiles> {
    let images: Vec<_> =
        charts.par_iter().map(|chart| render_png(&chart.svg)).collect::<Result<_>>()?;
    let mut output = ReportFiles::default();
    for (chart, (png, note)) in charts.iter().zip(images) {
        output.files.push((format!("{}.svg", chart.file_stem), chart.svg.clone().into_bytes()));
        output.files.push((format!("{}.png", chart.file_stem), png));
        output.notes.extend(note);
    }
    output.notes.truncate(1);
    Ok(output)
}
