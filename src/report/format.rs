//! Formats the values that several reports share: paths, goals, instances and search outcomes.

use crate::record::{InstanceRecord, Label, Run, Status};
use crate::text::{format_cost, format_count, format_elided, format_list, format_number};

/// Draws a map as text with a marker character on each of the given states. Returns `None` if there is no map.
pub type MapRenderer<'a> = &'a dyn Fn(&[(&Label, char)]) -> Option<String>;

/// Returns the short cost formatter, or the full-precision one if `first` and `second` would otherwise look equal.
pub fn select_cost_formatter(first: f64, second: f64) -> fn(f64) -> String {
    if format_cost(first) == format_cost(second) { format_number } else { format_cost }
}

/// Formats `path`, and elides its middle if it has more than `max_state_count` states.
pub fn format_path(path: &[Label], max_state_count: usize) -> String {
    format_elided(path, max_state_count, " -> ", |state| match state {
        // The cells of the path determine the remaining targets, so those are omitted.
        Label::Tour { cell, .. } => Label::Cell(*cell).to_string(),
        _ => state.to_string(),
    })
}

/// Describes `goals`, for example as `the goal K`.
pub fn format_goals(goals: &[Label]) -> String {
    match goals {
        [Label::Tour { .. }, ..] => "the goal (all targets visited)".to_owned(),
        [goal] => format!("the goal {goal}"),
        _ => format!("the nearest of the goals {}", format_list(goals)),
    }
}

/// Formats the map and the name of `record`, for example `maze, instance 3`.
pub fn format_instance(record: &InstanceRecord) -> String {
    format!("{}, instance {}", record.descriptor.map, record.descriptor.instance)
}

/// Formats the cost and the length of the path of `run`, or the reason why it has none.
pub fn format_outcome(run: &Run) -> String {
    match (run.status, run.cost) {
        (Status::Solved, Some(cost)) => {
            let length = format_count(run.path_length.unwrap_or(0), "step");
            format!("cost {} in {length}", format_number(cost))
        }
        (Status::NoPath, _) => "no path".to_owned(),
        (status, _) => format!("stopped: {status}"),
    }
}

/// Joins the non-empty `parts` with `separator`.
pub fn join_nonempty(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}
