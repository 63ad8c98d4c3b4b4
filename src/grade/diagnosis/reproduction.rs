//! Generates a short Python script that reproduces a failure without hstar.

use std::fmt::Write;

use super::contract::SearchContract;
use super::evidence::compute_expected_path;
use super::preconditions::StateType;
use super::test_case::TestCase;
use super::test_graph::CaseOrigin;
use crate::executor::SearchArgument;
use crate::executor::states::format_python_string;
use crate::grade::entry_point::EntryPoint;
use crate::text::format_number;

/// No script is generated for a graph with more edges than this.
const MAX_EDGE_COUNT: usize = 3000;

fn format_python_float(value: f64) -> String {
    if value.is_finite() { value.to_string() } else { "float(\"inf\")".to_owned() }
}

/// Returns the assignment of a dict of `entries` to the variable `name`, on one line if it fits.
fn format_dict(name: &str, entries: impl Iterator<Item = String>) -> String {
    let entries: Vec<String> = entries.collect();
    let line = format!("{name} = {{{}}}\n", entries.join(", "));
    if line.len() <= 100 {
        line
    } else {
        format!("{name} = {{\n    {},\n}}\n", entries.join(",\n    "))
    }
}

/// Returns the assignment of the nonzero `values` of a heuristic to the variable `name`.
fn format_heuristic(name: &str, case: &TestCase, values: &[f64]) -> String {
    let nonzero_values = case.iter_states().zip(values).filter(|(_, value)| **value != 0.0);
    format_dict(
        name,
        nonzero_values.map(|(state, &value)| {
            format!("{}: {}", case.values.format_literal(state), format_python_float(value))
        }),
    )
}

fn format_list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

/// Returns the statements that define the edges and the heuristics of `case` that `arguments` need.
fn format_problem(case: &TestCase, arguments: &[SearchArgument]) -> String {
    let has_argument = |argument| arguments.contains(&argument);
    let format_literal = |state| case.values.format_literal(state);
    let mut script = String::new();
    if let CaseOrigin::Family(family, n) = case.origin {
        let state_expression = match case.get_state_type() {
            StateType::Strings => "f\"n{i}\"",
            StateType::Tuples => "divmod(i, 10)",
            StateType::Integers => "i + 1",
            StateType::Objects => "State(f\"n{i}\")",
        };
        let _ = writeln!(
            script,
            "n, s = {n}, lambda i: {state_expression}\n{}",
            family.get_python_source()
        );
    } else if has_argument(SearchArgument::Successors) {
        let format_edges = |state: u32| {
            let edges = case.out_edges[state as usize].iter().map(|&(next, cost)| {
                format!("({}, {})", format_literal(next), format_python_float(cost))
            });
            format!("{}: {}", format_literal(state), format_list(edges))
        };
        script += &format_dict(
            "edges",
            case.iter_states()
                .filter(|&state| !case.out_edges[state as usize].is_empty())
                .map(format_edges),
        );
    }
    if has_argument(SearchArgument::Heuristic) && !matches!(case.origin, CaseOrigin::Family(..)) {
        script += &format_heuristic("h", case, &case.h);
    }
    if has_argument(SearchArgument::BackwardHeuristic) {
        script += &format_heuristic("back_h", case, &case.backward_h);
    }
    script
}

/// Returns a script that calls `entry_point` with `arguments` on each of `cases`, or `None` if a case is too large.
pub fn generate_script(
    entry_point: &EntryPoint,
    cases: &[&TestCase],
    arguments: &[SearchArgument],
    contract: &SearchContract,
) -> Option<String> {
    if cases.iter().any(|case| {
        case.iter_edges().count() > MAX_EDGE_COUNT && !matches!(case.origin, CaseOrigin::Family(..))
    }) {
        return None;
    }
    let mut script = entry_point.format_imports();
    if cases.iter().any(|case| case.get_state_type() == StateType::Objects) {
        script += "from dataclasses import make_dataclass\nState = make_dataclass(\"State\", [\"name\"], frozen=True)\n";
    }
    if arguments.contains(&SearchArgument::Successors) {
        script += "\ndef successors(state):\n    print(\"expanding\", state)\n    return list(edges.get(state, []))\n";
    }
    if arguments.contains(&SearchArgument::Predecessors) {
        script += "\ndef predecessors(state):\n    print(\"expanding backward\", state)\n    return [(a, cost) for a in edges for b, cost in edges[a] if b == state]\n";
    }
    for case in cases {
        let format_states = |states: &[u32]| {
            format_list(states.iter().map(|&state| case.values.format_literal(state)))
        };
        let format_argument = |argument: &SearchArgument| match argument {
            SearchArgument::Start => case.values.format_literal(case.start),
            SearchArgument::Goal => case.values.format_literal(case.goals[0]),
            SearchArgument::GoalTest => {
                format!("lambda state: state in {}", format_states(&case.goals))
            }
            SearchArgument::Heuristic => "lambda state: h.get(state, 0)".to_owned(),
            SearchArgument::BackwardHeuristic => "lambda state: back_h.get(state, 0)".to_owned(),
            SearchArgument::Weight => format_number(contract.config.weight()),
            SearchArgument::Grid => format_list(
                case.maze.iter().flat_map(|maze| &maze.rows).map(|row| format_python_string(row)),
            ),
            SearchArgument::Successors | SearchArgument::Predecessors => argument.to_python_name(),
        };
        let call =
            entry_point.format_call(&arguments.iter().map(format_argument).collect::<Vec<_>>());
        let _ = write!(script, "\n{}path = {call}\nprint(path)", format_problem(case, arguments));
        let _ = match compute_expected_path(case, contract) {
            path if path.is_empty() => writeln!(script, "  # None"),
            path if path.len() < 12 => writeln!(script, "  # {}", format_states(&path)),
            _ => writeln!(script),
        };
    }
    Some(script)
}
