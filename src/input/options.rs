//! The settings for reading a map, from the command line or a spec.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use indexmap::IndexMap;

use super::instance_selection::InstanceSelection;
use crate::error::{Error, Result, SourceLocation};
use crate::space::{AnySpace, CornerCutting, Grid, MoveRules, Terrain};
use crate::text::format_number;

/// The valid non-zero costs of a terrain or a diagonal move.
const GRID_COST_RANGE: RangeInclusive<f64> = 1e-12..=1e12;

/// The cost of entering a cell with a given symbol.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TerrainCost {
    /// The cell cannot be entered.
    Wall,
    /// The cost per unit of the move's length.
    Cost(f64),
}

impl FromStr for TerrainCost {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().parse() {
            Ok(cost) => Ok(Self::Cost(cost)),
            Err(_) if text.trim().eq_ignore_ascii_case("wall") => Ok(Self::Wall),
            Err(_) => Err(Error::new(format!("`{text}` is not a cost"))
                .with_help("write a number, or `wall`")),
        }
    }
}

/// Settings for reading a map. An unset value comes from the file or from its format.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The start state, in the notation of the map.
    pub start: Option<String>,
    /// The goal states, in the notation of the map.
    pub goals: Vec<String>,
    /// True if the map may have no start state, as in a heuristic check.
    pub is_start_optional: bool,
    /// The number of moves from a grid cell: 4 or 8.
    pub move_count: Option<u8>,
    /// The length of a diagonal move.
    pub diagonal_cost: Option<f64>,
    /// The rule for diagonal moves next to walls.
    pub corner_cutting: Option<CornerCutting>,
    /// The cost of each symbol of a maze.
    pub terrain: IndexMap<char, TerrainCost>,
    /// Whether a graph is directed.
    pub is_directed: Option<bool>,
    /// The file with the x and y coordinates of a graph's states.
    pub positions_path: Option<PathBuf>,
    /// The instances of the file to keep.
    pub instances: Option<InstanceSelection>,
    /// The name of the file format, which overrides detection.
    pub format_name: Option<String>,
    /// The text encoding.
    pub encoding: Option<String>,
    /// The symbol of the cells that a tour must visit.
    pub target_symbol: Option<char>,
    /// The settings for running Python.
    pub python: crate::executor::ExecutorSettings,
    /// The location of each setting in the spec, by key.
    pub locations: IndexMap<&'static str, SourceLocation>,
}

impl Options {
    /// Returns a function that adds the location of the setting `key` to an error.
    pub(super) fn locate_error(&self, key: &str) -> impl Fn(Error) -> Error {
        move |error| match self.locations.get(key) {
            Some(location) => error.with_location(location.clone()),
            None => error,
        }
    }

    /// Sets the `cost` of `symbol`. Returns an error if `symbol` is not one character or `cost` is out of range.
    pub fn set_terrain(&mut self, symbol: &str, cost: TerrainCost) -> Result<()> {
        let Ok(symbol) = symbol.parse() else {
            return Err(Error::new(format!("`{symbol}` is not a valid terrain symbol"))
                .with_help("use exactly one character for each terrain"));
        };
        if let TerrainCost::Cost(cost) = cost
            && cost != 0.0
            && !GRID_COST_RANGE.contains(&cost)
        {
            let cost = format_number(cost);
            return Err(Error::new(format!(
                "the cost {cost} of `{symbol}` is negative or out of range"
            ))
            .with_help("use 0, or a cost from 1e-12 to 1e12; for a wall, write `wall`"));
        }
        self.terrain.insert(symbol, cost);
        if self.terrain.len() > Grid::MAX_TERRAINS - 16 {
            return Err(Error::new(format!(
                "a map may have at most {} terrain types",
                Grid::MAX_TERRAINS - 16
            )));
        }
        Ok(())
    }

    /// Returns the configured terrain of `symbol`, if there is one.
    pub(super) fn get_terrain(&self, symbol: char) -> Option<Terrain> {
        self.terrain.get(&symbol).map(|&cost| match cost {
            TerrainCost::Wall => Terrain::new_wall(symbol),
            TerrainCost::Cost(cost) => Terrain::new_land(symbol, cost),
        })
    }

    /// Returns the configured grid moves, with unset values from `default`.
    pub(super) fn resolve_moves(&self, default: MoveRules) -> Result<MoveRules> {
        let has_diagonals = match self.move_count {
            None => default.has_diagonals,
            Some(move_count @ (4 | 8)) => move_count == 8,
            Some(move_count) => {
                return Err(self.locate_error("moves")(
                    Error::new(format!("a grid cannot have {move_count} moves"))
                        .with_help("use 4 or 8"),
                ));
            }
        };
        if self.move_count.is_none()
            && !has_diagonals
            && (self.diagonal_cost.is_some() || self.corner_cutting.is_some())
        {
            return Err(self.locate_error("diagonal_cost")(
                Error::new(
                    "`diagonal_cost` and `corner_cutting` require eight moves, \
                     but this map has four",
                )
                .with_help("add `--moves 8`, or `moves = 8` in the spec"),
            ));
        }
        let diagonal_cost = self.diagonal_cost.unwrap_or(default.diagonal_cost);
        if !GRID_COST_RANGE.contains(&diagonal_cost) {
            return Err(self.locate_error("diagonal_cost")(
                Error::new(format!("a diagonal move cannot cost {}", format_number(diagonal_cost)))
                    .with_help(
                        "use a positive cost such as 1 or 1.4, \
                         or omit it to use the square root of 2",
                    ),
            ));
        }
        Ok(MoveRules {
            has_diagonals,
            diagonal_cost,
            corner_cutting: self.corner_cutting.unwrap_or(default.corner_cutting),
        })
    }

    /// Returns an error if a setting has no effect on the kind of `space`.
    pub(super) fn check_applicability(&self, space: &AnySpace) -> Result<()> {
        let is_grid = matches!(space, AnySpace::Grid(_) | AnySpace::Tour(_));
        let is_graph = matches!(space, AnySpace::Graph(_));
        let settings = [
            ("moves", self.move_count.is_some() && !is_grid, "grids"),
            ("diagonal_cost", self.diagonal_cost.is_some() && !is_grid, "grids"),
            ("corner_cutting", self.corner_cutting.is_some() && !is_grid, "grids"),
            ("terrain", !self.terrain.is_empty() && !is_grid, "grids"),
            (
                "targets",
                self.target_symbol.is_some() && !matches!(space, AnySpace::Tour(_)),
                "mazes",
            ),
            ("directed", self.is_directed.is_some() && !is_graph, "graphs"),
            ("positions", self.positions_path.is_some() && !is_graph, "graphs"),
        ];
        match settings.into_iter().find(|(_, is_inapplicable, _)| *is_inapplicable) {
            Some((key, _, supported_kinds)) => Err(self.locate_error(key)(
                Error::new(format!(
                    "`{key}` applies only to {supported_kinds}, not to this problem: {}",
                    space.describe_space()
                ))
                .with_help("remove the setting"),
            )),
            None => Ok(()),
        }
    }
}
