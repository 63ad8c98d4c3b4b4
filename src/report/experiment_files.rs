//! Assembles the output files of an experiment, a search or a check.

use super::chart::{self, RenderedChart};
use super::output::{ImageFormat, PAGE_FILE_NAME, ReportFiles};
use super::{columns, figure, html, summary};
use crate::error::{Error, Result};
use crate::record::Experiment;
use crate::text::escape_controls;

/// Returns the name and the contents of each CSV file of `experiment`, and of `summary.txt`.
fn render_text_files(experiment: &Experiment) -> Vec<(String, Vec<u8>)> {
    let tables = [
        ("runs.csv", columns::build_runs_table(experiment)),
        ("checks.csv", columns::build_checks_table(&experiment.instances)),
        ("witnesses.csv", columns::build_witnesses_table(experiment)),
        ("dominance.csv", columns::build_dominance_table(&experiment.instances)),
        ("expectations.csv", columns::build_expectations_table(experiment)),
        ("summary.csv", columns::build_summary_table(experiment)),
    ];
    let summary = escape_controls(&summary::format_full_summary(experiment)).into_owned();
    tables
        .into_iter()
        .map(|(name, table)| (name, table.into_csv(true)))
        .chain([("summary.txt", summary)])
        .map(|(name, text)| (name.to_owned(), text.into_bytes()))
        .collect()
}

/// Returns the HTML page of `experiment` with `charts` and its scatter plots.
fn render_page_with_charts(experiment: &Experiment, charts: &[RenderedChart]) -> Result<String> {
    let scatter_plots = chart::render_charts(&chart::select_scatter_plots(experiment))?;
    Ok(html::render_experiment_page(experiment, charts, &scatter_plots))
}

/// Returns every output file of `experiment` except the timing files. The output is deterministic.
pub fn render_experiment_files(experiment: &Experiment) -> Result<ReportFiles> {
    let charts = chart::render_charts(&chart::select_node_charts(experiment))?;
    let render_page = || render_page_with_charts(experiment, &charts);
    let ((mut files, page), chart_files) = rayon::join(
        || rayon::join(|| render_text_files(experiment), render_page),
        || chart::build_chart_files(&charts),
    );
    let chart_files = chart_files?;
    files.push((PAGE_FILE_NAME.to_owned(), page?.into_bytes()));
    files.extend(chart_files.files);
    Ok(ReportFiles { files, notes: chart_files.notes })
}

/// Returns the HTML page of `experiment`, as in [`render_experiment_files`].
pub fn render_experiment_page(experiment: &Experiment) -> Result<String> {
    let charts = chart::render_charts(&chart::select_node_charts(experiment))?;
    render_page_with_charts(experiment, &charts)
}

/// Returns the first visualization of `experiment` as SVG, or an error if it cannot be drawn.
fn render_svg(experiment: &Experiment) -> Result<String> {
    experiment.visualizations.first().and_then(figure::render_standalone_svg).ok_or_else(|| {
        Error::new("there is nothing to draw: the graph has more than 50 states or 200 edges, or the heuristic's code failed")
            .with_help("use a file name that ends in `.html`; a page shows the results without a figure")
    })
}

/// Returns the image of a single search or check in `format`, and a note if a character could not be drawn.
pub fn render_image(
    experiment: &Experiment,
    format: ImageFormat,
) -> Result<(Vec<u8>, Option<String>)> {
    match format {
        ImageFormat::Html => {
            Ok((html::render_experiment_page(experiment, &[], &[]).into_bytes(), None))
        }
        ImageFormat::Svg => Ok((render_svg(experiment)?.into_bytes(), None)),
        ImageFormat::Png => chart::render_png(&render_svg(experiment)?),
    }
}

/// Returns the wall-clock time charts and table of `experiment`, which are not deterministic.
pub fn render_timing_files(experiment: &Experiment) -> Result<ReportFiles> {
    let charts = chart::render_charts(&chart::select_time_charts(experiment))?;
    let mut timing_files = chart::build_chart_files(&charts)?;
    let table = columns::build_times_table(experiment).into_tsv();
    timing_files.files.push(("times.tsv".to_owned(), table.into_bytes()));
    Ok(timing_files)
}
