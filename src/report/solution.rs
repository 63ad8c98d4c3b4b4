//! Formats the output of `hstar solve`: the result of one search, and its path on the map.

use std::fmt::Write;

use super::format::{MapRenderer, format_goals, format_outcome, format_path};
use super::trace_table::format_trace;
use crate::record::{InstanceDescriptor, Label, Run, SearchCounts, SearchSettings, join_labels};
use crate::text::format_thousands;

/// Formats the name of a search, for example `astar with manhattan`.
pub fn format_search_name(settings: &SearchSettings) -> String {
    if settings.is_informed {
        format!("{} with {}", settings.variant, settings.heuristic)
    } else {
        settings.variant.clone()
    }
}

/// Formats `counts` on one line.
fn format_counts(counts: SearchCounts) -> String {
    format!(
        "expanded {}, generated {}, popped {}{}, peak frontier {}",
        format_thousands(counts.expanded),
        format_thousands(counts.generated),
        format_thousands(counts.popped),
        counts.reopened.map_or_default(|count| format!(", reopened {}", format_thousands(count))),
        format_thousands(counts.peak_frontier)
    )
}

/// Formats the result of `run`, preceded by its trace table if it has a trace.
pub fn format_solution(
    descriptor: &InstanceDescriptor,
    run: &Run,
    draw_map: MapRenderer,
) -> String {
    let mut text = format!(
        "{} from {} to {}\n\n",
        format_search_name(&run.settings),
        descriptor.start.as_ref().map_or_default(Label::to_string),
        format_goals(&descriptor.goals)
    );
    if let Some(trace) = &run.trace
        && !trace.steps.is_empty()
    {
        let _ = writeln!(text, "{}", format_trace(trace, &run.settings));
    }
    let _ = writeln!(text, "{}\n{}", format_outcome(run), format_counts(run.counts));
    let path = run.path.as_deref().unwrap_or_default();
    if !path.is_empty() {
        let is_on_grid = !matches!(descriptor.start, Some(Label::Name(_)));
        let _ = writeln!(text, "path: {}", format_path(path, if is_on_grid { 8 } else { 200 }));
    }
    let mut markers: Vec<(&Label, char)> = path.iter().map(|state| (state, '*')).collect();
    markers.extend(descriptor.start.iter().map(|start| (start, 'S')));
    markers.extend(descriptor.goals.iter().map(|goal| (goal, 'G')));
    if let Some(drawing) = draw_map(&markers) {
        let _ = write!(text, "\n{drawing}");
    }
    text
}

/// Formats the result of `run` on one line, for a map with many instances.
pub fn format_solution_line(descriptor: &InstanceDescriptor, run: &Run) -> String {
    format!(
        "{:>5}  {} to {}: {}, expanded {}\n",
        descriptor.instance,
        descriptor.start.as_ref().map_or_default(Label::to_string),
        join_labels(&descriptor.goals, " or "),
        format_outcome(run),
        format_thousands(run.counts.expanded)
    )
}
