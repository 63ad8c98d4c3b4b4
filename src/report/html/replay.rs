//! The step-by-step replay of a search: its figure, its frontier after each step, and its trace table.

use maud::{Html, html};
use serde_json::{Value, json};

use super::components::{count_bytes, render_legend, render_selector};
use super::table::render_text_table;
use crate::record::{Geometry, Language, RecordedSearch, Run, SearchSettings, Trace, TraceStep};
use crate::report::figure::Scene;
use crate::report::format::format_outcome;
use crate::report::trace_table::{build_trace_table, format_successors};
use crate::text::{escape_controls, format_cost, format_count, format_thousands, truncate_text};

const MAX_LISTED_ENTRIES: usize = RecordedSearch::MAX_FRONTIER_ENTRIES;

/// Truncates `text` to `max_length` characters, and escapes its control characters.
fn sanitize_text(text: &str, max_length: usize) -> String {
    escape_controls(&truncate_text(text, max_length)).into_owned()
}

/// Describes `step` of `run`, which has the 1-based number `step_number`.
fn describe_step(run: &Run, step: &TraceStep, step_number: u64) -> String {
    let phase = match (step.bound, step.direction) {
        (Some(bound), _) => format!(" (bound {})", format_cost(bound)),
        (None, Some(direction)) => format!(" ({direction})"),
        (None, None) => String::new(),
    };
    let [g, h] = step.g_h.map(format_cost);
    let h_clause = if run.settings.is_informed { format!(" and h = {h}") } else { String::new() };
    let result = match format_successors(step, &run.settings).as_str() {
        _ if step.is_goal => format!("It is a goal: {}.", format_outcome(run)),
        "" => "It has no new successor.".to_owned(),
        successors => format!("Successors: {successors}."),
    };
    let step_number = format_thousands(step_number);
    format!("Step {step_number}{phase} pops {} with g = {g}{h_clause}. {result}", step.state)
}

/// Describes the termination of `run` after a last step that does not pop a goal.
fn describe_termination(run: &Run) -> String {
    let outcome = format_outcome(run);
    if run.cost.is_some() {
        format!(" The two searches have met, and no cheaper path exists: {outcome}.")
    } else {
        format!(" The search ends after {}: {outcome}.", format_count(run.counts.expanded, "step"))
    }
}

/// Returns the caption of the frontier table after `step`.
fn format_frontier_caption(step: &TraceStep) -> String {
    let frontier = step
        .direction
        .map_or("The frontier".to_owned(), |direction| format!("The {direction} frontier"));
    match step.frontier_size {
        _ if step.is_goal => "The search has ended".to_owned(),
        0 => format!("{frontier} is empty"),
        1..=MAX_LISTED_ENTRIES => format!("{frontier}, in pop order"),
        size => {
            let size = format_thousands(size as u64);
            format!("{frontier}: the next {MAX_LISTED_ENTRIES} of {size}")
        }
    }
}

/// Returns the state, g, h and f of the first frontier entries after `step`.
fn build_frontier_rows(step: &TraceStep, settings: &SearchSettings) -> Vec<[String; 4]> {
    let format_cost_if_used =
        |is_used, value| if is_used { format_cost(value) } else { "-".to_owned() };
    let entries = step.frontier.iter().zip(&step.frontier_g_h).take(MAX_LISTED_ENTRIES);
    entries
        .map(|((state, f), &[g, h])| {
            [
                sanitize_text(&state.to_string(), 48),
                format_cost(g),
                format_cost_if_used(settings.is_informed, h),
                format_cost_if_used(settings.has_priorities(), *f),
            ]
        })
        .collect()
}

/// Returns the data that the script shows for the step of `trace` at `index`.
fn build_frame(search: &RecordedSearch, trace: &Trace, index: usize) -> Value {
    let run = &search.run;
    let step = &trace.steps[index];
    let step_number =
        if step.is_goal { run.counts.expanded + 1 } else { (index as u64 + 1) * search.stride };
    let mut description = sanitize_text(&describe_step(run, step, step_number), 500);
    if index + 1 == trace.steps.len() && !trace.is_truncated && !step.is_goal {
        description += &describe_termination(run);
    }
    json!({
        "description": description,
        "caption": format_frontier_caption(step),
        "frontier": build_frontier_rows(step, &run.settings),
    })
}

/// Renders the frames, the figure and the tables of `search`, whose `trace` must not be empty.
fn render_player(
    scene: &Scene,
    geometry: &Geometry,
    search: &RecordedSearch,
    trace: &Trace,
) -> Html {
    let frames: Value =
        (0..trace.steps.len()).map(|index| build_frame(search, trace, index)).collect();
    // HTML does not escape the contents of a script element, so an unescaped `<` could close it.
    let frames_json = frames.to_string().replace('<', "\\u003c");
    let has_trace_table =
        matches!(geometry, Geometry::Graph(_) | Geometry::TooLarge) && search.stride == 1;
    html! {
        script type="application/json" { (Html::from_already_escaped(frames_json)) }
        p.step-description aria-live="polite" {}
        div.replay-layout {
            @if let Some(panel) = scene.draw_replay(search, trace) {
                figure.wide[panel.size[0] > 900.0] {
                    (panel.render_svg("The search after this step"))
                    (render_legend(&panel.legend, Language::English))
                }
            }
            div.frontier { table {
                caption {}
                thead { tr { @for title in ["state", "g", "h", "f"] { th { (title) } } } }
                tbody {}
            } }
        }
        @if has_trace_table {
            div.trace-table { (render_text_table(build_trace_table(trace, &search.run.settings), false)) }
        }
        @if trace.steps[0].direction.is_some() {
            p.muted {
                "The figure shows both directions, and the table shows the direction of this step. "
                "The backward search estimates the cost to the start. Its h is 0 if the heuristic cannot estimate that."
            }
        }
        @if search.stride > 1 {
            p.muted { "Each frame advances the search by " (format_thousands(search.stride)) " steps." }
        }
        @if trace.is_truncated {
            @let total_steps = format_thousands(search.run.counts.expanded);
            p.muted { "These are the first " (trace.steps.len()) " steps of " (total_steps) "." }
        }
    }
}

/// Renders a player for as many of `searches` as fit in `max_bytes`. The baseline is omitted first.
pub fn render_replay(
    scene: &Scene,
    geometry: &Geometry,
    searches: &[RecordedSearch],
    max_bytes: usize,
) -> Html {
    let mut traced_searches: Vec<_> = searches
        .iter()
        .filter_map(|search| Some((search, search.run.trace.as_deref()?)))
        .filter(|(_, trace)| !trace.steps.is_empty())
        .collect();
    traced_searches.sort_by_key(|(search, _)| search.run.settings.is_baseline);
    let mut players = Vec::new();
    let mut total_bytes = 0;
    for (search, trace) in &traced_searches {
        let player = render_player(scene, geometry, search, trace);
        total_bytes += count_bytes(&player);
        if total_bytes > max_bytes {
            break;
        }
        players.push((search.run.settings.format_label(), player));
    }
    let controls = html! {
        button type="button" data-action="back" { "Back" }
        button type="button" data-action="play" { "Play" }
        button type="button" data-action="next" { "Next" }
        input type="range" min="0" value="0" aria-label="Step";
        output {}
    };
    html! {
        @if !players.is_empty() {
            h4.screen-only {
                "Replay "
                span.muted style="font-weight:normal" {
                    "(click it to use the keyboard: ← and → step, Space plays, Home and End go to the first and last step)"
                }
            }
            noscript { p { "The replay needs JavaScript." } }
            div.replay tabindex="0" role="group" aria-label="Replay" {
                (render_selector("The search to replay", &players, &controls))
            }
        }
        @if players.len() < traced_searches.len() {
            p.muted.screen-only {
                "To limit the page size, only " (players.len()) " of these " (traced_searches.len()) " searches can be replayed. "
                "Use " code { "hstar solve --picture" } " to replay another."
            }
        }
    }
}
