//! The rubric's description of a program, and the shell commands that reproduce its failures.

use crate::executor::{InputKind, Program, SearchRequest};
use crate::record::{Evidence, Label, Message, MessageId, message};
use crate::space::{AnySpace, PackedState};

const MAX_SEARCH_REPRO_BYTES: usize = 6000;
const MAX_HEURISTIC_REPRO_BYTES: usize = 12_000;

/// Returns the message that specifies how `program` is built and run.
pub fn describe_commands(program: &Program) -> Message {
    let id = if program.build_command.is_empty() {
        MessageId::ContractRuns
    } else {
        MessageId::ContractBuilds
    };
    message!(
        id,
        file = program.file,
        build = program.build_command,
        command = program.command.join(" ")
    )
}

/// Returns the messages that describe the input and output formats of the search `program`.
pub fn describe_search_formats(program: &Program) -> Vec<Message> {
    let join_lines = |text: &str| text.trim_end().replace('\n', " / ");
    let mut messages = vec![match program.input {
        Some(InputKind::Maze) => message!(MessageId::ContractProgramMaze),
        Some(InputKind::Graph) | None => message!(
            MessageId::ContractProgramGraph,
            map = join_lines(&program.map_template),
            edge = program.edge_template,
            estimate = program.estimate_template
        ),
    }];
    if !program.has_placeholder("map") {
        messages.push(message!(MessageId::ContractProgramInput));
    }
    if program.has_placeholder("heuristic") {
        messages.push(message!(
            MessageId::ContractProgramTable,
            table = join_lines(&program.table_template)
        ));
    }
    for (id, pattern) in [
        (MessageId::ContractPrintsCost, &program.cost_pattern),
        (MessageId::ContractPrintsPath, &program.path_pattern),
        (MessageId::ContractPrintsOrder, &program.order_pattern),
        (MessageId::ContractPrintsNone, &program.no_path_pattern),
    ] {
        if let Some(pattern) = pattern {
            messages.push(message!(id, pattern = pattern));
        }
    }
    messages
}

/// Returns the shell commands that run `program` on `request`, or nothing if they are too long.
pub fn build_search_repro(program: &Program, request: &SearchRequest) -> Vec<Evidence> {
    quote_script(program.build_search_invocation(request).to_shell_script(), MAX_SEARCH_REPRO_BYTES)
}

/// Returns the shell commands that run `program` on the states of `calls` with `goal`, or nothing if they are too long.
pub fn build_heuristic_repro(
    program: &Program,
    space: &AnySpace,
    goal: PackedState,
    calls: &[(&Label, String)],
) -> Vec<Evidence> {
    let states: Vec<PackedState> =
        calls.iter().filter_map(|(label, _)| space.parse_state(&label.to_string()).ok()).collect();
    quote_script(
        program.build_heuristic_invocation(space, goal, &states).to_shell_script(),
        MAX_HEURISTIC_REPRO_BYTES,
    )
}

/// Returns `script` as evidence, or nothing if it is longer than `max_bytes`.
fn quote_script(script: String, max_bytes: usize) -> Vec<Evidence> {
    if script.len() > max_bytes {
        return Vec::new();
    }
    vec![message!(MessageId::ReproShell).into(), Evidence::Verbatim(script)]
}
