//! Reads a grid and its settings from one TOML file. Counterexamples are saved in this format.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::maze::{self, MazeSyntax, read_rows};
use crate::error::Result;
use crate::input::format::InputFormat;
use crate::input::{Map, Options, Source, TerrainCost, parse_choice};

/// A course maze with its settings, in TOML.
pub static FORMAT: InputFormat = InputFormat {
    name: "grid",
    title: "grid file",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_grid_file(source, options)?]),
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GridFile {
    grid: Spanned<String>,
    start: Option<[u32; 2]>,
    #[serde(default)]
    goals: Vec<[u32; 2]>,
    moves: Option<u8>,
    diagonal_cost: Option<f64>,
    corner_cutting: Option<String>,
    #[serde(default)]
    terrain: IndexMap<String, f64>,
}

/// Returns true if `source` has the TOML key `grid` and is not a CSV file.
pub fn is_grid_file(source: &Source) -> bool {
    !source.has_extension("csv")
        && source.iter_lines().any(|line| {
            line.strip_prefix("grid").is_some_and(|rest| rest.trim_start().starts_with('='))
        })
}

/// Returns the map in `source`. `overrides` take precedence over the settings in the file.
fn read_grid_file(source: &Source, overrides: &Options) -> Result<Map> {
    let file: GridFile = source.parse_toml()?;
    let format_cell = |[row, column]: [u32; 2]| format!("{row},{column}");
    let mut options = overrides.clone();
    options.start = options.start.or(file.start.map(format_cell));
    options.goals = if overrides.goals.is_empty() {
        file.goals.into_iter().map(format_cell).collect()
    } else {
        options.goals
    };
    options.move_count = options.move_count.or(file.moves);
    options.diagonal_cost = options.diagonal_cost.or(file.diagonal_cost);
    let mut apply_file_settings = || {
        options.corner_cutting = options.corner_cutting.or(file
            .corner_cutting
            .as_deref()
            .map(|rule| parse_choice("corner-cutting rule", rule))
            .transpose()?);
        file.terrain
            .iter()
            .try_for_each(|(symbol, &cost)| options.set_terrain(symbol, TerrainCost::Cost(cost)))
    };
    apply_file_settings().map_err(|error| error.with_location(source.locate_file()))?;
    options.terrain.extend(overrides.terrain.clone());
    // The leading empty lines keep the line numbers in errors correct.
    let leading_line_count = source.text[..file.grid.span().start].matches('\n').count() + 1;
    let grid_source = Source {
        path: source.path.clone(),
        text: "\n".repeat(leading_line_count) + file.grid.get_ref(),
    };
    let rows = read_rows(&grid_source, MazeSyntax::Course, &options)?;
    maze::build_map(&grid_source, rows, MazeSyntax::Course, &options)
}
