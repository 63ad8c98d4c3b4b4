//! Converts a search problem or a batch of states to the files, the command and the standard input of one run.

use std::path::Path;

use super::build_directory::{BuildDirectory, ProgramOutput};
use super::config::{HEURISTIC_FILE, MAP_FILE, Program};
use crate::execution::ExecutionError;
use crate::executor::budget::TimeBudget;
use crate::executor::search::SearchRequest;
use crate::executor::states::{self, BoardFormat};
use crate::space::{AnySpace, Grid, PackedState, Space};
use crate::text::{format_number, render_template};

/// The largest heuristic value in an input file. It replaces infinity, which not every language can parse.
const MAX_HEURISTIC_VALUE: f64 = 1e9;

/// The input of one run.
pub struct Invocation {
    /// The name and the contents of each input file.
    files: Vec<(&'static str, String)>,
    command: Vec<String>,
    stdin: Option<String>,
    /// Whether `stdin` is also written to [`MAP_FILE`], for a program that has this file name hard-coded.
    copies_stdin: bool,
}

impl Invocation {
    /// Writes the files to `directory`, and runs the command there. See [`BuildDirectory::run`].
    pub(super) fn run(
        &self,
        directory: &BuildDirectory,
        max_output_bytes: u64,
        budget: &mut TimeBudget,
    ) -> Result<ProgramOutput, ExecutionError> {
        let stdin = self.stdin.as_deref().unwrap_or_default().as_bytes();
        if self.copies_stdin {
            directory.write_file(Path::new(MAP_FILE), stdin)?;
        }
        for (name, text) in &self.files {
            directory.write_file(Path::new(name), text.as_bytes())?;
        }
        directory.run(&self.command, stdin, max_output_bytes, budget)
    }

    /// Returns a shell script that reproduces the run.
    pub fn to_shell_script(&self) -> String {
        let format_heredoc =
            |text: &str| format!(" <<'END'\n{}\nEND\n", text.trim_end_matches('\n'));
        let file_commands =
            self.files.iter().map(|(name, text)| format!("cat > {name}{}", format_heredoc(text)));
        let command = shlex::try_join(self.command.iter().map(String::as_str)).unwrap_or_default();
        file_commands
            .chain([command, self.stdin.as_deref().map_or_default(format_heredoc)])
            .collect()
    }
}

impl Program {
    /// Returns the run that solves the problem in `request`.
    pub fn build_search_invocation(&self, request: &SearchRequest) -> Invocation {
        let (adjacency, heuristic_values) = request.directions[0];
        let format_name =
            |state: u32| request.values.format_name(state).replace(['(', ')', ' '], "");
        let edge_lines: Vec<String> = (0..)
            .zip(adjacency)
            .flat_map(|(from, successors)| {
                successors.iter().map(move |&(to, cost)| (from, to, cost))
            })
            .filter(|(from, to, _)| self.is_directed || from < to)
            .map(|(from, to, cost)| {
                let values = [
                    ("from", format_name(from)),
                    ("to", format_name(to)),
                    ("cost", cost.to_string()),
                ];
                render_template(&self.edge_template, &values)
            })
            .collect();
        let estimate_lines: Vec<String> = (0..)
            .zip(heuristic_values)
            .map(|(state, h)| {
                let values =
                    [("state", format_name(state)), ("h", h.min(MAX_HEURISTIC_VALUE).to_string())];
                render_template(&self.estimate_template, &values)
            })
            .collect();
        let values = [
            ("states", adjacency.len().to_string()),
            ("edges", edge_lines.len().to_string()),
            ("start", format_name(request.start)),
            ("goal", format_name(request.goals[0])),
            ("weight", format_number(request.weight)),
            ("edge_lines", edge_lines.join("\n")),
            ("estimate_lines", estimate_lines.join("\n")),
        ];
        let map = match request.grid {
            Some(rows) => format_maze(request, rows),
            None if edge_lines.is_empty() => {
                render_template(&self.map_template, &values).replace("\n\n", "\n")
            }
            None => render_template(&self.map_template, &values),
        };
        let mut files = Vec::new();
        let mut stdin = None;
        if self.has_placeholder("map") {
            files.push((MAP_FILE, map));
        } else {
            stdin = Some(map);
        }
        if self.has_placeholder("heuristic") {
            files.push((HEURISTIC_FILE, render_template(&self.table_template, &values)));
        }
        Invocation {
            files,
            command: self.render_command(&values),
            copies_stdin: stdin.is_some(),
            stdin,
        }
    }

    /// Returns the run that estimates the cost to `goal` from each of `states` in `space`.
    pub fn build_heuristic_invocation(
        &self,
        space: &AnySpace,
        goal: PackedState,
        states: &[PackedState],
    ) -> Invocation {
        let mut files = Vec::new();
        if self.has_placeholder("map") {
            files.push((MAP_FILE, format_map_file(space)));
        }
        Invocation {
            files,
            command: self.render_command(&[("goal", format_state(space, goal, ","))]),
            stdin: Some(
                states.iter().map(|&state| format_state(space, state, " ") + "\n").collect(),
            ),
            copies_stdin: false,
        }
    }

    /// Returns the words of the command, with the file names and `values` in place of its placeholders.
    fn render_command(&self, values: &[(&str, String)]) -> Vec<String> {
        let files = [("map", MAP_FILE.to_owned()), ("heuristic", HEURISTIC_FILE.to_owned())];
        let values = [&files[..], values].concat();
        self.command.iter().map(|word| render_template(word, &values)).collect()
    }
}

/// Returns `rows` as the contents of a file, with `S` at the start of `request` and `G` at its goal.
fn format_maze(request: &SearchRequest, rows: &[String]) -> String {
    let start = request.values.get_cell(request.start);
    let goal = request.values.get_cell(request.goals[0]);
    let mut text = String::new();
    for (row, symbols) in (0..).zip(rows) {
        text.extend((0..).zip(symbols.chars()).map(|(column, symbol)| match [row, column] {
            cell if cell == goal => 'G',
            cell if cell == start => 'S',
            _ => symbol,
        }));
        text.push('\n');
    }
    text
}

/// Returns the name of `state`, or its coordinates joined by `separator`.
fn format_state(space: &AnySpace, state: PackedState, separator: &str) -> String {
    if let AnySpace::Graph(graph) = space {
        return graph.get_name(state as u32).to_owned();
    }
    let literal = states::format_literal(space, state, BoardFormat::Tuple);
    literal
        .split(|character: char| !character.is_ascii_digit())
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(separator)
}

/// Returns the contents of the map file: the rows of a maze, or the edges of a graph.
fn format_map_file(space: &AnySpace) -> String {
    let AnySpace::Graph(graph) = space else {
        return states::get_grid(space).map_or_default(Grid::render_rows).join("\n") + "\n";
    };
    let edges = (0..graph.count_states()).flat_map(|from| {
        space.list_successors(from).into_iter().map(move |(to, cost)| (from, to, cost))
    });
    let lines: Vec<String> = edges
        .map(|(from, to, cost)| {
            format!("{} {} {cost}\n", format_state(space, from, ""), format_state(space, to, ""))
        })
        .collect();
    lines.concat()
}
