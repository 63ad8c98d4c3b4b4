//! Renders the visualized instances of an experiment within a page size budget.

use maud::{Html, html};
use rayon::prelude::*;

use super::components::{count_bytes, render_legend, render_list};
use super::replay::render_replay;
use super::table::render_text_table;
use crate::record::{
    Experiment, Geometry, Heatmap, HeatmapData, Language, RecordedSearch, SelectionReason,
    Visualization, Witness, WitnessKind,
};
use crate::report::figure::{CaptionedPanel, Legend, Scene};
use crate::report::format::{format_goals, format_outcome, format_path};
use crate::report::text_table::{Column, TextTable};
use crate::report::witness::{describe_coverage, describe_witness};
use crate::text::{format_count, format_thousands};

/// The maximum total size of the figures.
const MAX_FIGURE_BYTES: usize = 4_000_000;
/// The maximum total size of the replays.
const MAX_REPLAY_BYTES: usize = 2_000_000;

/// Renders `panels` in a responsive grid, followed by their combined legend.
fn render_panels(panels: &[CaptionedPanel]) -> Html {
    let max_width = panels.iter().map(|captioned| captioned.panel.size[0]).fold(0.0, f64::max);
    let legend: Legend =
        panels.iter().flat_map(|captioned| captioned.panel.legend.clone()).collect();
    // The text in a panel is illegible below `min_width`.
    let min_scale = if panels.len() > 2 { 0.55 } else { 0.8 };
    let min_width = (max_width * min_scale).max(max_width.clamp(210.0, 340.0)).round();
    html! {
        div.panels.wide[max_width > 900.0] style={"--min-panel-width:" (min_width) "px"} {
            @for CaptionedPanel { title, caption, panel } in panels {
                figure {
                    figcaption { b { (title) } (caption) }
                    (panel.render_svg(&format!("{title}: {caption}")))
                }
            }
        }
        (render_legend(&legend, Language::English))
    }
}

/// Renders the results of `searches` as a table, for an instance without a drawable map.
fn render_search_table(searches: &[RecordedSearch], with_paths: bool) -> Html {
    let mut columns =
        vec![Column::Text("search"), Column::Number("expanded"), Column::Text("outcome")];
    if with_paths {
        columns.push(Column::Text("path"));
    }
    let rows = searches.iter().map(|RecordedSearch { run, .. }| {
        let expanded = format_thousands(run.counts.expanded);
        let mut row = vec![run.settings.format_label(), expanded, format_outcome(run)];
        if with_paths {
            row.push(format_path(run.path.as_deref().unwrap_or_default(), 12));
        }
        row
    });
    render_text_table(TextTable::new(columns, rows), true)
}

/// Describes the violations and the coverage of `heatmap` as text, which is also available in print.
fn describe_violations(heatmap: &Heatmap) -> Vec<String> {
    let check = &heatmap.check;
    let describe_group = |group: &[Witness]| {
        let (count, noun) = match group[0].kind {
            WitnessKind::InconsistentEdge => (check.inconsistent_edge_count, "inconsistent edge"),
            WitnessKind::Overestimate => (check.overestimate_count, "overestimate"),
            _ => (check.invalid_value_count, "invalid value"),
        };
        let is_truncated = group[0].edge.is_some()
            && matches!(heatmap.data, HeatmapData::Spatial { .. })
            && count > group.len() as u64;
        let truncation_note = if is_truncated {
            format!(", of which the first {} are drawn", group.len())
        } else {
            String::new()
        };
        format!(
            "`{}` has {}{truncation_note}. Nearest to the goal, {}.\n",
            check.heuristic,
            format_count(count, noun),
            describe_witness(&group[0])
        )
    };
    let groups = check.witnesses.chunk_by(|first, second| first.kind == second.kind);
    let mut lines: Vec<String> = groups.map(describe_group).collect();
    if !check.is_exhaustive {
        lines.push(format!(
            "`{}`: the verdicts and the figure cover only {}.",
            check.heuristic,
            describe_coverage(check)
        ));
    }
    lines
}

/// Returns the sentence that explains `reason`, with a leading space, or an empty string if every instance is drawn.
fn describe_selection(reason: SelectionReason) -> &'static str {
    match reason {
        SelectionReason::All => "",
        SelectionReason::MostViolations => " This instance has the most heuristic violations.",
        SelectionReason::HighestCostRatio => {
            " This instance has the highest ratio of a path's cost to the optimal cost."
        }
        SelectionReason::MostExpansions => " This instance has the most expansions.",
        SelectionReason::MedianExpansions => {
            " This instance has the median number of expansions on its map."
        }
    }
}

/// Renders the heading, the description and the search panels of `visualization`.
fn render_search_section(visualization: &Visualization, scene: &Scene) -> Html {
    let Visualization { descriptor, geometry, searches, omitted_search_count, .. } = visualization;
    html! {
        h3 { (descriptor.map) ", instance " (descriptor.instance) }
        p.muted {
            @if let Some(start) = &descriptor.start { "From " (start) " to " } @else { "Toward " }
            (format_goals(&descriptor.goals)) "." (describe_selection(visualization.selection_reason))
            @match geometry {
                Geometry::Grid(grid) if grid.block_size > 1 => {
                    " Each pixel block represents " (grid.block_size) " by " (grid.block_size) " cells."
                },
                Geometry::TooLarge => " The graph is too large to draw.",
                _ => {},
            }
            @if *omitted_search_count > 0 {
                " These are the first " (searches.len()) " of its " (searches.len() + omitted_search_count) " searches."
            }
        }
        @if geometry.count_elements() == 0 && !searches.is_empty() {
            (render_search_table(searches, *geometry == Geometry::TooLarge))
        }
        svg.definitions width="0" height="0" aria-hidden="true" { (scene.render_definitions()) }
        (render_panels(&scene.draw_searches(searches)))
    }
}

/// Renders the heatmaps of `visualization`, and describes their violations.
fn render_heatmap_section(visualization: &Visualization, scene: &Scene) -> Html {
    let panels: Vec<CaptionedPanel> =
        visualization.heatmaps.iter().flat_map(|heatmap| scene.draw_heatmap(heatmap)).collect();
    html! {
        @if !panels.is_empty() {
            h4 { "h compared with h*" }
            p.muted {
                @if matches!(visualization.geometry, Geometry::Graph(_)) { "Each state shows h / h*. " }
                span.screen-only {
                    "Move the pointer over a state or an arrow to see its values. "
                    "A large map shows the nearby state on which h is highest relative to h*."
                }
            }
            (render_panels(&panels))
            (render_list(visualization.heatmaps.iter().flat_map(describe_violations)))
        }
    }
}

/// The static figures of one instance, and the data from which its replay is rendered.
struct RenderedInstance<'a> {
    visualization: &'a Visualization,
    scene: Scene<'a>,
    search_section: Html,
    heatmap_section: Html,
}

/// Renders the static figures of the visualizations of `experiment` that fit in [`MAX_FIGURE_BYTES`].
fn render_instances(experiment: &Experiment) -> Vec<RenderedInstance<'_>> {
    let mut instances: Vec<RenderedInstance> = experiment
        .visualizations
        .par_iter()
        .enumerate()
        .filter(|(_, visualization)| {
            !visualization.searches.is_empty() || !visualization.heatmaps.is_empty()
        })
        .map(|(index, visualization)| {
            let scene = Scene::from_visualization(visualization, format!("map{index}"));
            let search_section = render_search_section(visualization, &scene);
            let heatmap_section = render_heatmap_section(visualization, &scene);
            RenderedInstance { visualization, scene, search_section, heatmap_section }
        })
        .collect();
    let mut remaining_bytes = MAX_FIGURE_BYTES;
    instances.retain(|instance| {
        let size = count_bytes(&instance.search_section) + count_bytes(&instance.heatmap_section);
        let is_within_budget = size <= remaining_bytes;
        if is_within_budget {
            remaining_bytes -= size;
        }
        is_within_budget
    });
    instances
}

/// Renders the figures and the replay of each visualized instance of `experiment`.
pub fn render_visualizations(experiment: &Experiment) -> Html {
    let instances = render_instances(experiment);
    let replays: Vec<Html> = instances
        .par_iter()
        .enumerate()
        .map(|(index, RenderedInstance { visualization, scene, .. })| {
            // The first instance has the highest priority, and gets three times the budget of each other one.
            let weight = if index == 0 { 3 } else { 1 };
            let max_bytes = MAX_REPLAY_BYTES / (instances.len() + 2) * weight;
            render_replay(scene, &visualization.geometry, &visualization.searches, max_bytes)
        })
        .collect();
    let total_count = experiment.instances.len();
    html! {
        @if (1..total_count).contains(&instances.len()) {
            p {
                "Of the " (format_count(total_count, "instance")) ", " (instances.len())
                @if instances.len() == 1 { " is" } @else { " are" }
                " drawn: first the worst cases, and then a typical instance of each map, up to the page size limit."
            }
        }
        @for (instance, replay) in instances.iter().zip(replays) {
            article.lazy { (instance.search_section) (replay) (instance.heatmap_section) }
        }
    }
}
