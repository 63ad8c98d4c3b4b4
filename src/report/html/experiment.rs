//! The page of an experiment, or of a single search or check.

use std::cmp::Reverse;

use maud::{Html, html};

use super::components::{render_inline_code, render_list, render_sections, render_selector};
use super::conclusion::format_conclusion;
use super::document::{Audience, render_document};
use super::table::{MAX_ROWS, render_text_table, render_truncated_table};
use super::visualization::render_visualizations;
use crate::record::{Experiment, Verdict};
use crate::report::chart::RenderedChart;
use crate::report::check_summary::{build_verdict_table, format_first_witnesses};
use crate::report::dominance::format_dominance_summary;
use crate::report::failures::{format_cost_failures, format_notes, format_totals};
use crate::report::search_table::build_search_table;
use crate::report::summary::{build_map_table, format_experiment_size};
use crate::report::text_table::{Column, TextTable};
use crate::text::{format_cost, format_count, format_thousands};

/// The maximum number of rows in the table at the top of the page.
const MAX_OVERVIEW_ROWS: usize = 14;
/// With more maps than this, the table of verdicts pools all maps.
const MAX_VERDICT_MAPS: usize = 12;
/// The maximum total size of the charts in each of the two chart sections.
const MAX_CHART_BYTES: usize = 900_000;

/// Renders `chart` with its download links, whose targets the script sets.
fn render_chart(chart: &RenderedChart) -> Html {
    html! {
        figure.chart {
            div.scroll role="img" aria-label=(chart.subtitle) { (Html::from_already_escaped(chart.svg.clone())) }
            figcaption { @for extension in ["svg", "png"] {
                a href="#" download={(chart.file_stem) "." (extension)} { "Download " (extension.to_uppercase()) }
            } }
        }
    }
}

/// Returns the longest prefix of `charts` that fits in [`MAX_CHART_BYTES`].
fn limit_chart_bytes(charts: &[RenderedChart]) -> &[RenderedChart] {
    let mut total_bytes = 0;
    for (index, chart) in charts.iter().enumerate() {
        total_bytes += chart.svg.len();
        if total_bytes > MAX_CHART_BYTES {
            return &charts[..index];
        }
    }
    charts
}

fn render_charts(charts: &[RenderedChart]) -> Html {
    let included_charts = limit_chart_bytes(charts);
    let omitted_count = charts.len() - included_charts.len();
    html! {
        @for chart in included_charts { (render_chart(chart)) }
        @if omitted_count > 0 { p.muted { "The output directory has " (format_count(omitted_count, "more chart")) "." } }
    }
}

fn render_scatter_plots(charts: &[RenderedChart]) -> Html {
    let options: Vec<_> = limit_chart_bytes(charts)
        .iter()
        .map(|chart| (chart.subtitle.clone(), render_chart(chart)))
        .collect();
    html! {
        @if !options.is_empty() { div.scatter-plots { (render_selector("The pair of searches", &options, &html! {})) } }
    }
}

/// Renders the expectations of `experiment`, the failed ones first.
fn render_expectations(experiment: &Experiment) -> Html {
    let mut expectations: Vec<_> = experiment.expectations.iter().collect();
    expectations.sort_by_key(|expectation| expectation.has_passed);
    let rows = expectations.iter().map(|expectation| {
        let result = match (expectation.has_passed, expectation.is_negated) {
            (true, false) => "passed",
            (true, true) => "passed (false, as expected)",
            (false, false) => "failed",
            (false, true) => "failed (expected to be false)",
        };
        vec![
            result.to_owned(),
            expectation.claim.clone().unwrap_or_default(),
            expectation.expected.clone(),
            expectation.actual.clone(),
            expectation.line.to_string(),
        ]
    });
    let columns = [
        Column::Verdict("result"),
        Column::Text("claim"),
        Column::Text("condition"),
        Column::Text("actual"),
        Column::Number("line"),
    ];
    let table = TextTable::new(columns, rows).without_empty_column("claim");
    html! { @if !expectations.is_empty() { (render_truncated_table(table, MAX_ROWS, "expectations.csv")) } }
}

/// Renders the witnesses and the dominance results of `experiment`, after its verdicts if `with_table` is true.
fn render_heuristics(experiment: &Experiment, with_table: bool) -> Html {
    let records = &experiment.instances;
    let should_pool = experiment.maps.len() > MAX_VERDICT_MAPS;
    html! {
        @if with_table { (render_truncated_table(build_verdict_table(records, should_pool), MAX_ROWS, "checks.csv")) }
        (render_list(format_first_witnesses(records, |witness| witness.message.is_none())))
        (render_list(format_dominance_summary(records).lines()))
    }
}

/// Renders a row for each run of `experiment`, or for the worst [`MAX_ROWS`] of them.
fn render_run_table(experiment: &Experiment) -> Html {
    let mut runs: Vec<_> = experiment.iter_runs().filter(|(_, run)| run.was_executed()).collect();
    let run_count = runs.len();
    if run_count > MAX_ROWS {
        runs.sort_by_key(|(_, run)| {
            (run.settings.is_baseline, run.is_optimal() == Some(true), Reverse(run.counts.expanded))
        });
    }
    let rows = runs.into_iter().take(MAX_ROWS).map(|(record, run)| {
        vec![
            record.descriptor.map.clone(),
            record.descriptor.instance.clone(),
            run.settings.format_label(),
            format_thousands(run.counts.expanded),
            format_thousands(run.counts.generated),
            format_thousands(run.counts.peak_frontier),
            run.cost.map_or_else(|| run.status.to_string(), format_cost),
            Verdict::from(run.is_optimal()).to_string(),
        ]
    });
    let columns = [
        Column::Text("map"),
        Column::Number("instance"),
        Column::Text("search"),
        Column::Number("expanded"),
        Column::Number("generated"),
        Column::Number("peak frontier"),
        Column::Number("cost"),
        Column::Verdict("optimal"),
    ];
    html! {
        @if run_count > MAX_ROWS {
            p {
                "Of " (format_thousands(run_count as u64)) " searches, these are the " (MAX_ROWS) " worst: "
                "first those that are not known to be optimal, then those with the most expansions, "
                "and last the baseline. For all searches, see runs.csv."
            }
        }
        (render_text_table(TextTable::new(columns, rows), true))
    }
}

/// Returns the HTML page of `experiment`, which embeds `charts` and `scatter_plots`.
pub fn render_experiment_page(
    experiment: &Experiment,
    charts: &[RenderedChart],
    scatter_plots: &[RenderedChart],
) -> String {
    let has_runs = experiment.iter_runs().next().is_some();
    let has_checks = experiment.instances.iter().any(|record| !record.checks.is_empty());
    let overview = if has_runs {
        build_search_table(experiment, true)
    } else {
        build_verdict_table(&experiment.instances, true)
    };
    let mut sections = vec![
        ("Expectations", render_expectations(experiment)),
        ("Heuristics", render_heuristics(experiment, has_runs && has_checks)),
        ("Charts", render_charts(charts)),
        ("Pairwise comparison", render_scatter_plots(scatter_plots)),
        ("Pictures", render_visualizations(experiment)),
    ];
    let searches_by_map = build_search_table(experiment, false);
    if has_runs && searches_by_map.rows.len() > overview.rows.len().min(MAX_OVERVIEW_ROWS) {
        let table = render_truncated_table(searches_by_map, MAX_ROWS, "summary.csv");
        sections.push(("Searches by map", html! { div.lazy { (table) } }));
    }
    if has_runs && experiment.instances.len() > experiment.maps.len() {
        let table = render_run_table(experiment);
        sections.push(("Searches by instance", html! { div.lazy { (table) } }));
    }
    let maps = render_truncated_table(build_map_table(experiment), MAX_ROWS, "summary.txt");
    sections.push(("Maps", maps));
    let overview = overview.without_constant_column("map").without_constant_column("b*");
    let body = html! {
        h1 { (experiment.title) }
        p.muted.full-width { (format_experiment_size(experiment)) ". " (format_totals(experiment)) }
        p.conclusion.failed[!experiment.has_passed()] { (render_inline_code(&format_conclusion(experiment))) }
        (render_truncated_table(overview, MAX_OVERVIEW_ROWS, "the table of searches below"))
        (render_list(format_cost_failures(experiment).lines()))
        (render_list(format_notes(experiment)))
        (render_sections(sections))
    };
    render_document(&experiment.title, Audience::Ta, &body)
}
