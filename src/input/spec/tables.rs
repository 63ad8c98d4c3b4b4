//! The tables that configure maps, heuristics and Python.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::schema::{Suggested, SuggestedFormat, SuggestedOr, add_aliases};
use super::values::{Entry, NameOrTable, OneOrMany, OptionalSpanned};
use crate::error::{Error, Result};
use crate::executor::{self, BoardFormat};
use crate::heuristic::BuiltinHeuristic;
use crate::input::generate::GeneratorKind;
use crate::input::{HeuristicRequest, Map, Options, Source, parse_choice};

#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
#[schemars(transform = add_aliases("file", &["path"]))]
pub struct MapTable {
    /// A file or a glob pattern, relative to this file.
    #[serde(alias = "path")]
    #[schemars(with = "Option<String>")]
    pub file: OptionalSpanned<String>,
    /// A sliding-tile board, row by row with 0 for the blank.
    #[schemars(with = "Option<serde_json::Value>")]
    pub board: OptionalSpanned<Value>,
    /// The kind of map to generate.
    #[schemars(with = "Option<Suggested<GeneratorKind>>")]
    pub generate: OptionalSpanned<String>,
    /// The name of the map in results.
    pub name: Option<String>,
    /// The heuristics for this map. They replace the top-level `heuristics`.
    #[schemars(with = "Option<Vec<SuggestedOr<BuiltinHeuristic, HeuristicTable>>>")]
    pub heuristics: Option<Vec<Entry<HeuristicTable>>>,
    /// The start state: a name, a board, or a cell such as [3, 0].
    #[schemars(with = "Option<serde_json::Value>")]
    pub start: OptionalSpanned<Value>,
    /// The goal state: a name, a board, or a cell such as [3, 0].
    #[schemars(with = "Option<serde_json::Value>")]
    pub goal: OptionalSpanned<Value>,
    /// A list of goal states.
    #[schemars(with = "Option<Vec<serde_json::Value>>")]
    pub goals: OptionalSpanned<Vec<Value>>,
    /// The number of moves from a grid cell: 4 or 8.
    #[schemars(with = "Option<u8>")]
    pub moves: OptionalSpanned<u8>,
    /// The cost of a diagonal move. The default is the square root of 2.
    #[schemars(with = "Option<f64>")]
    pub diagonal_cost: OptionalSpanned<f64>,
    /// Whether a diagonal move may pass the corner of a wall: "never", "one-side" or "always".
    #[schemars(with = "Option<serde_json::Value>")]
    pub corner_cutting: OptionalSpanned<Value>,
    /// For each symbol, the cost of entering its cells, or "wall".
    #[schemars(with = "Option<std::collections::BTreeMap<String, serde_json::Value>>")]
    pub terrain: OptionalSpanned<IndexMap<String, Spanned<Value>>>,
    /// Whether the graph is directed.
    #[schemars(with = "Option<bool>")]
    pub directed: OptionalSpanned<bool>,
    /// A file of state,x,y rows.
    #[schemars(with = "Option<String>")]
    pub positions: OptionalSpanned<String>,
    /// The instances to use, numbered from 1: [2, 5] or "1-100".
    #[schemars(with = "Option<serde_json::Value>")]
    pub instances: OptionalSpanned<Value>,
    /// The format of the file, if hstar detects it incorrectly.
    #[schemars(with = "Option<SuggestedFormat>")]
    pub dialect: OptionalSpanned<String>,
    /// The text encoding of a file that is not UTF-8.
    pub encoding: Option<String>,
    /// The side lengths of the generated grids.
    #[schemars(with = "Option<OneOrMany<u32>>")]
    pub sizes: OptionalSpanned<OneOrMany<u32>>,
    /// The lengths of the shortest solutions of generated boards.
    #[schemars(with = "Option<OneOrMany<u32>>")]
    pub depths: OptionalSpanned<OneOrMany<u32>>,
    /// The number of instances for each size or depth.
    #[schemars(with = "Option<usize>")]
    pub count: OptionalSpanned<usize>,
    /// The random seed. The same seed gives the same maps.
    #[schemars(with = "Option<u64>")]
    pub seed: OptionalSpanned<u64>,
    /// The fraction of cells that are walls.
    #[schemars(with = "Option<f64>")]
    pub density: OptionalSpanned<f64>,
    /// The fraction of a maze's inner walls that are removed.
    #[schemars(with = "Option<f64>")]
    pub loops: OptionalSpanned<f64>,
    /// The side length of the generated boards: 3 for the 8-puzzle.
    #[schemars(with = "Option<usize>")]
    pub side: OptionalSpanned<usize>,
    /// Makes the problem a tour. In a file, the symbol of the cells to visit. On a generated grid, their number.
    #[schemars(with = "Option<serde_json::Value>")]
    pub targets: OptionalSpanned<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = add_aliases("heuristic", &["formula", "table", "file", "function"]))]
pub struct HeuristicTable {
    /// The name of the heuristic in results.
    pub name: Option<String>,
    /// A built-in heuristic, a formula, a table or file.py:function.
    #[serde(alias = "formula", alias = "table", alias = "file", alias = "function")]
    #[schemars(with = "Option<Suggested<BuiltinHeuristic>>")]
    pub heuristic: OptionalSpanned<String>,
    /// The format in which a Python function receives a board.
    #[schemars(with = "Option<Suggested<BoardFormat>>")]
    pub board_format: OptionalSpanned<String>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
pub struct PythonTable {
    /// The Python interpreter, or the directory of a virtual environment.
    pub interpreter: Option<String>,
    /// The time limit of one call, in seconds.
    #[schemars(with = "Option<f64>")]
    pub call_seconds: OptionalSpanned<f64>,
    /// The time limit of all calls of one check, search or task, in seconds.
    #[schemars(with = "Option<f64>")]
    pub max_seconds: OptionalSpanned<f64>,
    /// The memory limit of one process, in MB.
    pub memory_mb: Option<u64>,
    /// Additional files and directories that the code may read.
    #[serde(default)]
    pub allow_read: Vec<String>,
}

impl PythonTable {
    /// Returns `defaults` with the values that this table of `source` sets.
    pub fn resolve_settings(
        &self,
        source: &Source,
        defaults: executor::ExecutorSettings,
    ) -> Result<executor::ExecutorSettings> {
        // A name without a directory is searched for on the PATH. Any other value is a path.
        let resolve_interpreter = |name: &String| {
            if name.contains(['/', '\\']) || source.get_directory().join(name).is_dir() {
                source.get_directory().join(name)
            } else {
                name.into()
            }
        };
        let parse_duration = |value: &OptionalSpanned<f64>| {
            source.parse_optional(value.as_ref(), |&seconds| executor::parse_timeout(seconds))
        };
        Ok(executor::ExecutorSettings {
            interpreter: self.interpreter.as_ref().map(resolve_interpreter),
            call_timeout: parse_duration(&self.call_seconds)?.unwrap_or(defaults.call_timeout),
            total_timeout: parse_duration(&self.max_seconds)?.unwrap_or(defaults.total_timeout),
            memory_mb: self.memory_mb.unwrap_or(defaults.memory_mb),
            readable_paths: self
                .allow_read
                .iter()
                .map(|path| source.get_directory().join(path))
                .collect(),
            ..defaults
        })
    }
}

impl NameOrTable<HeuristicTable> {
    /// Parses the heuristic that this entry of `source` names. It may be a table of one of `maps`.
    pub fn parse_request<'a>(
        &self,
        source: &Source,
        maps: &(impl Iterator<Item = &'a Map> + Clone),
        defaults: &Options,
    ) -> Result<HeuristicRequest> {
        let mut options = defaults.clone();
        if let Self::Table(table) = self {
            options.python.board_format = source
                .parse_optional(table.board_format.as_ref(), |format| {
                    parse_choice("board format", format)
                })?
                .unwrap_or_default();
        }
        let parse_text = |text: &String| {
            HeuristicRequest::new(text, maps.clone(), source.get_directory(), &options)
        };
        match self {
            Self::Name(text) => parse_text(text),
            Self::Table(table) => match (&table.heuristic, &table.name) {
                (Some(text), Some(name)) => {
                    source.parse_spanned(text, |text| parse_text(text)?.with_name(name))
                }
                (Some(text), None) => source.parse_spanned(text, parse_text),
                (None, Some(name)) => parse_text(name),
                (None, None) => Err(Error::new("this table does not specify a heuristic")
                    .with_help("write `{ name = \"double\", formula = \"2*manhattan\" }`")),
            },
        }
    }
}
