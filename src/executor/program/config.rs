//! The build and run commands of a program, and its input and output formats.

use regex::Regex;

use crate::error::{Error, Result};
use crate::executor::capabilities::{Capabilities, InputFile};
use crate::record::Guarantee;
use crate::search::algorithm::{Algorithm, Strategy};
use crate::text::list_placeholders;

/// The value of `{map}` in a command.
pub(super) const MAP_FILE: &str = "map.txt";
/// The value of `{heuristic}` in a command.
pub(super) const HEURISTIC_FILE: &str = "h.txt";

/// The type of map that a search program reads.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum InputKind {
    /// A list of edges.
    Graph,
    /// The rows of a maze.
    Maze,
}

/// The settings of a task under the `program` interface.
#[derive(Clone)]
pub struct Program {
    /// The file that students must submit.
    pub file: String,
    /// The shell command that builds the program. It may be empty.
    pub build_command: String,
    /// The words of the run command, with their placeholders.
    pub command: Vec<String>,
    /// The type of map, or `None` if the assignment does not specify it, which means a graph.
    pub input: Option<InputKind>,
    /// Whether the map file lists the two directions of an edge separately.
    pub is_directed: bool,
    /// The template of the map file.
    pub map_template: String,
    /// The template of the heuristic file.
    pub table_template: String,
    /// The template of one line of `{edge_lines}`.
    pub edge_template: String,
    /// The template of one line of `{estimate_lines}`.
    pub estimate_template: String,
    /// Matches the cost in the output, if the program prints it.
    pub cost_pattern: Option<Regex>,
    /// Matches the path in the output, if the program prints it.
    pub path_pattern: Option<Regex>,
    /// Matches the expansion order in the output, if the program prints it.
    pub order_pattern: Option<Regex>,
    /// Matches the statement that there is no path, if the program prints it.
    pub no_path_pattern: Option<Regex>,
}

impl Program {
    /// Returns true if the command contains `placeholder`.
    pub fn has_placeholder(&self, placeholder: &str) -> bool {
        self.command.iter().any(|word| list_placeholders(word).any(|name| name == placeholder))
    }

    /// Returns the program's capabilities, or an error if its formats are insufficient to grade `algorithm`.
    pub fn get_search_capabilities(&self, algorithm: Algorithm) -> Result<Capabilities> {
        let spec = algorithm.get_spec();
        let is_maze = self.input == Some(InputKind::Maze);
        let lists_states =
            list_placeholders(&self.map_template).any(|name| name == "estimate_lines");
        if !is_maze
            && algorithm.is_informed()
            && !lists_states
            && !self.has_placeholder("heuristic")
        {
            return Err(Error::new("the program's input does not contain the heuristic")
                .with_help(
                    "put `{estimate_lines}` in the `map`, or `{heuristic}` in the command",
                ));
        }
        let has_unique_cost = spec.guarantee == Guarantee::Optimal
            || (is_maze && spec.guarantee == Guarantee::FewestSteps);
        if self.path_pattern.is_none() && (self.cost_pattern.is_none() || !has_unique_cost) {
            return Err(Error::new(format!("`{algorithm}` cannot be graded without its path"))
                .with_help("add a pattern for `path`"));
        }
        Ok(Capabilities {
            reports_order: self.order_pattern.is_some() && spec.strategy != Strategy::Bidirectional,
            reports_cost: true,
            runs_in_fresh_process: true,
            supports_multiple_goals: false,
            requires_layout_graphs: false,
            input_file: Some(InputFile {
                is_maze,
                is_undirected: !self.is_directed,
                lists_states,
                converts_maps: self.input == Some(InputKind::Graph),
            }),
        })
    }
}
