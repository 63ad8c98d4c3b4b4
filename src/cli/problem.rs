//! The arguments that name a problem, which `solve` and `check` share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::terminal;
use crate::error::{Error, Result};
use crate::executor;
use crate::heuristic::Heuristic;
use crate::input::{self, HeuristicRequest, HeuristicResolution, Map, Options, parse_choice};
use crate::space::MAX_ENUMERATED_STATES;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    /// One object per line
    Json,
    Csv,
}

#[derive(Args)]
pub struct ProblemArguments {
    /// A graph, maze, scenario or board file, a problem in Python, or a board such as tiles:724506831
    #[arg(value_name = "PROBLEM")]
    name: String,
    /// The output format
    #[arg(long, value_enum, default_value_t = OutputFormat::Text, ignore_case = true)]
    pub format: OutputFormat,
    /// The start state: a name, or a cell such as 3,0
    #[arg(long, value_name = "S", help_heading = "Problem", allow_negative_numbers = true)]
    start: Option<String>,
    /// A goal state: a name, a cell or a board. Can be repeated
    #[arg(long, value_name = "G", help_heading = "Problem", allow_negative_numbers = true)]
    goal: Vec<String>,
    /// The number of move directions on a grid
    #[arg(long, value_name = "4|8", help_heading = "Problem")]
    moves: Option<u8>,
    /// The cost of a diagonal step [default: the square root of 2]
    #[arg(long, value_name = "C", help_heading = "Problem", allow_negative_numbers = true)]
    diagonal_cost: Option<f64>,
    /// When a diagonal move may cut the corner of a wall: never, one-side or always [default: never]
    #[arg(long, value_name = "RULE", help_heading = "Problem")]
    corner_cutting: Option<String>,
    /// The cost of entering a maze cell with this symbol, as in g=2 or X=wall. Can be repeated
    #[arg(long, value_name = "SYMBOL=COST", help_heading = "Problem", allow_hyphen_values = true)]
    terrain: Vec<String>,
    /// The edges of the graph are directed
    #[arg(long, conflicts_with = "undirected", help_heading = "Problem")]
    directed: bool,
    /// The edges of the graph are undirected
    #[arg(long, help_heading = "Problem")]
    undirected: bool,
    /// A file of state,x,y rows, for straight-line distances on a graph
    #[arg(long, value_name = "FILE", help_heading = "Problem")]
    positions: Option<PathBuf>,
    /// Use only these instances of the file, as in 2,5,10-20
    #[arg(long, value_name = "LIST", help_heading = "Problem")]
    instances: Option<String>,
    /// The file format, if it cannot be detected from the contents
    #[arg(long, value_name = "NAME", help_heading = "Problem")]
    dialect: Option<String>,
    /// The encoding of files that are not UTF-8, such as gbk
    #[arg(long, value_name = "NAME", help_heading = "Problem")]
    encoding: Option<String>,
    /// Visit every cell with this symbol [default: T, in a maze with no goal]
    #[arg(long, value_name = "SYMBOL", help_heading = "Problem")]
    targets: Option<char>,
    /// The maximum number of states to enumerate for a board, a tour or a problem in Python
    #[arg(long, value_name = "N", help_heading = "Problem", default_value_t = MAX_ENUMERATED_STATES)]
    pub max_states: u64,
    /// The interpreter, or a virtual environment [default: python3]
    #[arg(long, value_name = "PATH", help_heading = "Python")]
    python: Option<PathBuf>,
    /// The type in which a board is passed to a function: tuple, list, string or rows [default: tuple]
    #[arg(long, value_name = "FORM", help_heading = "Python")]
    board_format: Option<String>,
    /// The time limit of one call [default: 7]
    #[arg(long, value_name = "S", help_heading = "Python")]
    call_seconds: Option<f64>,
    /// The total time limit of all calls in one check or search [default: 120]
    #[arg(long, value_name = "S", help_heading = "Python")]
    max_seconds: Option<f64>,
    /// The memory limit of Python [default: 2048]
    #[arg(long, value_name = "MB", help_heading = "Python")]
    python_memory: Option<u64>,
    /// Allow the code to read this file or directory. Can be repeated
    #[arg(long, value_name = "PATH", help_heading = "Python")]
    allow_read: Vec<PathBuf>,
}

impl ProblemArguments {
    /// Converts the arguments to input options. With `is_start_optional`, a map needs no start state.
    fn build_options(&self, is_start_optional: bool) -> Result<Options> {
        let defaults = executor::ExecutorSettings::default();
        let python = executor::ExecutorSettings {
            interpreter: self.python.clone(),
            board_format: self
                .board_format
                .as_deref()
                .map_or(Ok(defaults.board_format), |format| parse_choice("board format", format))?,
            call_timeout: self
                .call_seconds
                .map_or(Ok(defaults.call_timeout), executor::parse_timeout)?,
            total_timeout: self
                .max_seconds
                .map_or(Ok(defaults.total_timeout), executor::parse_timeout)?,
            memory_mb: self.python_memory.unwrap_or(defaults.memory_mb),
            max_states: self.max_states,
            readable_paths: self.allow_read.clone(),
            ..defaults
        };
        let mut options = Options {
            start: self.start.clone(),
            goals: self.goal.clone(),
            is_start_optional,
            move_count: self.moves,
            diagonal_cost: self.diagonal_cost,
            corner_cutting: self
                .corner_cutting
                .as_deref()
                .map(|rule| parse_choice("corner-cutting rule", rule))
                .transpose()?,
            is_directed: (self.directed || self.undirected).then_some(self.directed),
            positions_path: self.positions.clone(),
            instances: self.instances.as_deref().map(str::parse).transpose()?,
            format_name: self.dialect.clone(),
            encoding: self.encoding.clone(),
            target_symbol: self.targets,
            python,
            ..Options::default()
        };
        for setting in &self.terrain {
            let (symbol, cost) = setting.rsplit_once('=').ok_or_else(|| {
                Error::new(format!("`--terrain {setting}` gives no cost"))
                    .with_help("write `--terrain g=2`")
            })?;
            options.set_terrain(symbol, cost.parse()?)?;
        }
        Ok(options)
    }

    /// Loads the maps of the problem. With `is_start_optional`, a map needs no start state.
    pub fn load_maps(&self, is_start_optional: bool) -> Result<Vec<Map>> {
        input::load_maps(&self.name, Path::new(""), &self.build_options(is_start_optional)?)
    }

    /// Parses the heuristic `text` and resolves it on `map`. Returns `Err` if it does not apply to `map`.
    pub fn resolve_heuristic(
        &self,
        text: &str,
        map: &mut Map,
    ) -> Result<(HeuristicRequest, Heuristic)> {
        let request = HeuristicRequest::new(
            text,
            [&*map].into_iter(),
            Path::new(""),
            &self.build_options(true)?,
        )?;
        match request.resolve_for_map(map)? {
            HeuristicResolution::Resolved(heuristic, note) => {
                map.notes.extend(note.filter(|note| !map.notes.contains(note)));
                Ok((request, heuristic))
            }
            HeuristicResolution::NotApplicable(reason) => Err(Error::new(format!(
                "the heuristic `{text}` does not apply to {}: {reason}",
                map.name
            ))
            .with_help(format!("choose from {}", map.format_available_heuristics()))),
        }
    }

    /// Prints the description and the notes of `map`. With JSON or CSV output, notes go to standard error.
    pub fn print_map_header(&self, map: &Map) -> Result<()> {
        let notes = map.notes.iter().map(|note| format!("note: {note}"));
        if self.format == OutputFormat::Text {
            let lines =
                [format!("{} ({})", map.name, map.format_summary())].into_iter().chain(notes);
            terminal::print_output(&lines.map(|line| line + "\n").collect::<String>())?;
        } else {
            notes.for_each(|note| terminal::print_diagnostic(&note));
        }
        Ok(())
    }
}
