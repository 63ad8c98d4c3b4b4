//! Reads a problem that is defined in Python, by exploring its states.

use std::path::Path;
use std::sync::Arc;

use crate::error::Result;
use crate::executor;
use crate::input::format::InputFormat;
use crate::input::{Map, Options, build_explored_map};
use crate::text::format_count;

/// A start state, a goal test and a successor function in Python. [`read_python_problem`] reads it by its path.
pub static FORMAT: InputFormat = InputFormat {
    name: "python",
    title: "problem in Python",
    is_detection_reliable: false,
    read_maps: |source, _| Err(source.make_error("a Python problem must be in a `.py` file")),
};

/// Explores the problem `name` in the Python `file`, and returns the explored graph as a map.
pub fn read_python_problem(file: &Path, name: Option<&str>, options: &Options) -> Result<Map> {
    let exploration = executor::explore_problem(
        file,
        name,
        options.start.as_deref(),
        &options.goals,
        &options.python,
    )?;
    let state_count = exploration.names.len();
    let mut notes = Vec::from_iter(executor::describe_missing_isolation().map(str::to_owned));
    if exploration.expanded_count < state_count {
        let limit = if exploration.timed_out {
            "the time limit (`--max-seconds`)"
        } else {
            "the state limit (`--max-states`)"
        };
        notes.push(format!(
            "{limit} stopped the exploration after the {} nearest to the start",
            format_count(exploration.expanded_count, "state")
        ));
    }
    if exploration.goals.is_empty() {
        notes.push("no goal was reached, so overestimates cannot be detected".to_owned());
    }
    let file_name = file.file_name().unwrap_or_default().to_string_lossy();
    let map_name = name.map_or_else(|| file_name.to_string(), |name| format!("{file_name}:{name}"));
    let map = build_explored_map(
        map_name,
        exploration.names,
        exploration.edges,
        exploration.expanded_count,
        &exploration.goals,
    )?;
    Ok(Map { notes, pickles: Some(Arc::new(exploration.pickles)), ..map })
}
