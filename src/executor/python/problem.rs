//! Explores a user's Python problem once, into a graph.

use std::path::Path;

use serde::Deserialize;

use super::import_scanner::SourceFiles;
use super::process::{Driver, convert_load_error};
use crate::error::{Error, Result};
use crate::executor::budget::TimeBudget;
use crate::executor::settings::ExecutorSettings;
use crate::space::Edge;

/// The pickled states of a problem. Only sandboxed Python unpickles them.
pub struct Pickles {
    pub(super) files: SourceFiles,
    /// The pickles, indexed by state ID.
    pub(super) states: Vec<Vec<u8>>,
    /// The `goal` arguments of a heuristic. Empty if the problem has only a goal test.
    pub(super) goals: Vec<Vec<u8>>,
}

/// The explored part of a problem. The start is state 0, and the expanded states come first.
pub struct Exploration {
    /// The label of each state. Labels need not be unique.
    pub names: Vec<String>,
    /// The outgoing edges of all expanded states.
    pub edges: Vec<Edge>,
    /// The number of expanded states.
    pub expanded_count: usize,
    /// The expanded states that are goals.
    pub goals: Vec<u32>,
    /// Whether the time limit ended the exploration.
    pub timed_out: bool,
    /// The pickled states.
    pub pickles: Pickles,
}

#[derive(Deserialize)]
struct ExplorationReply {
    names: Vec<String>,
    pickles: Vec<String>,
    expanded: Vec<(usize, Vec<(usize, f64)>)>,
    goals: Vec<usize>,
    goal_pickles: Vec<String>,
    timed_out: bool,
}

fn decode_hex(hex: &str) -> Option<Vec<u8>> {
    (0..hex.len())
        .step_by(2)
        .map(|offset| u8::from_str_radix(hex.get(offset..offset + 2)?, 16).ok())
        .collect()
}

/// Explores the problem that `file` defines, or its object or class `name`. `start` and `goals` override the problem's.
pub fn explore_problem(
    file: &Path,
    name: Option<&str>,
    start: Option<&str>,
    goals: &[String],
    settings: &ExecutorSettings,
) -> Result<Exploration> {
    let files = SourceFiles::collect(file, &settings.secrets)?;
    let request = serde_json::json!({
        "method": "explore_problem", "file": files.main_file_name(), "name": name, "start": start, "goals": goals,
        "max_states": settings.max_states.max(1), "timeout": settings.total_timeout.as_secs_f64(),
    });
    // The driver enforces the time limit itself, and then needs extra time to send its reply.
    let budget = &mut TimeBudget::new(settings.total_timeout + 3 * settings.call_timeout);
    let reply = Driver::start(&[&files], settings)?
        .send_request(&request, &[], budget)
        .map_err(|error| convert_load_error(&file.display().to_string(), &error))?;
    let make_reply_error =
        || Error::new(format!("`{}` interfered with hstar's Python driver", file.display()));
    serde_json::from_slice(&reply)
        .ok()
        .and_then(|reply| renumber_states(&reply, files))
        .ok_or_else(make_reply_error)
}

/// Renumbers the states so that the expanded ones come first.
/// Returns `None` if `reply` is inconsistent, which the user's code can cause because it shares the driver's process.
fn renumber_states(reply: &ExplorationReply, files: SourceFiles) -> Option<Exploration> {
    let order: indexmap::IndexSet<usize> =
        reply.expanded.iter().map(|(state, _)| *state).chain(0..reply.names.len()).collect();
    let find_id = |state: &usize| order.get_index_of(state).map(|id| id as u32);
    let mut edges = Vec::new();
    for (from, successors) in &reply.expanded {
        for (to, cost) in successors {
            edges.push(Edge { from: find_id(from)?, to: find_id(to)?, cost: *cost });
        }
    }
    (!reply.expanded.is_empty() && reply.expanded.len() <= order.len()).then_some(Exploration {
        names: order.iter().map(|&state| reply.names.get(state).cloned()).collect::<Option<_>>()?,
        edges,
        expanded_count: reply.expanded.len(),
        goals: reply.goals.iter().map(find_id).collect::<Option<_>>()?,
        timed_out: reply.timed_out,
        pickles: Pickles {
            files,
            states: order
                .iter()
                .map(|&state| decode_hex(reply.pickles.get(state)?))
                .collect::<Option<_>>()?,
            goals: reply.goal_pickles.iter().map(|goal| decode_hex(goal)).collect::<Option<_>>()?,
        },
    })
}
