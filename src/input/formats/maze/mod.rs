//! Reads text mazes: the course format, CS50 mazes, Pacman layouts, and matrices of zeros and ones.

mod detection;
mod grid;
mod row;
mod separator;
mod split;

pub use detection::{
    has_only_custom_terrain, is_binary_matrix, is_course_maze, is_cs50_maze, is_pacman_layout,
};
pub use grid::build_grid;
pub use row::MazeRow;
use split::check_outer_lines;
pub use split::{MazeSyntax, read_rows};

use crate::error::Result;
use crate::input::format::InputFormat;
use crate::input::{Map, Options, Source, TerrainCost, build_tour_map};
use crate::space::{
    AnySpace, CoordinateSystem, Grid, MoveRules, PackedState, StateFormat, Terrain,
};

/// `.` is free, `#` is a wall, `S` is the start and `G` is a goal.
pub static COURSE_FORMAT: InputFormat = InputFormat {
    name: "maze",
    title: "course maze",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_maze(source, MazeSyntax::Course, options)?]),
};

/// A space is free, `A` is the start, `B` is the goal, and every other symbol is a wall.
pub static CS50_FORMAT: InputFormat = InputFormat {
    name: "cs50",
    title: "CS50 maze",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_maze(source, MazeSyntax::Cs50, options)?]),
};

/// A `.lay` file of Berkeley's Pacman project.
pub static PACMAN_FORMAT: InputFormat = InputFormat {
    name: "pacman",
    title: "Pacman layout",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_maze(source, MazeSyntax::Pacman, options)?]),
};

/// A maze of zeros and ones.
pub static MATRIX_FORMAT: InputFormat = InputFormat {
    name: "matrix",
    title: "0/1 matrix",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_maze(source, MazeSyntax::BinaryMatrix, options)?]),
};

/// Returns each cell of `grid` that has `symbol` in `rows`, with that symbol's slice of the source text.
fn find_marked_cells<'a>(
    grid: &Grid,
    rows: &[MazeRow<'a>],
    symbol: char,
) -> Vec<(PackedState, &'a str)> {
    let find_in_row = |(row_index, row): (usize, &MazeRow<'a>)| {
        let columns = row.symbols.chars().enumerate().filter(|&(_, other)| other == symbol);
        columns
            .zip(row.text.matches(symbol))
            .map(|((column, _), slice)| (grid.get_cell(row_index, column).into(), slice))
            .collect::<Vec<_>>()
    };
    rows.iter()
        .enumerate()
        .filter(|(_, row)| row.symbols.contains(symbol))
        .flat_map(find_in_row)
        .collect()
}

fn read_maze(source: &Source, syntax: MazeSyntax, options: &Options) -> Result<Map> {
    let rows = read_rows(source, syntax, options)?;
    if matches!(syntax, MazeSyntax::Course | MazeSyntax::Cs50) {
        check_outer_lines(source, &rows)?;
    }
    build_map(source, rows, syntax, options)
}

/// Returns the map that `rows` of `source` define in `syntax`.
pub fn build_map(
    source: &Source,
    mut rows: Vec<MazeRow>,
    syntax: MazeSyntax,
    options: &Options,
) -> Result<Map> {
    if syntax == MazeSyntax::Pacman {
        rows.reverse();
    }
    let has_symbol = |symbol: char| rows.iter().any(|row| row.symbols.contains(symbol));
    let select_case = |uppercase: char| {
        let lowercase = uppercase.to_ascii_lowercase();
        // If the maze has an uppercase `S`, a `g` is more likely grass without a configured cost than a goal.
        if has_symbol('S') || has_symbol(uppercase) || options.terrain.contains_key(&lowercase) {
            uppercase
        } else {
            lowercase
        }
    };
    let (start_symbol, goal_symbol) = match syntax {
        MazeSyntax::Cs50 => ('A', 'B'),
        MazeSyntax::Pacman => ('P', '.'),
        _ => (select_case('S'), select_case('G')),
    };
    let is_tour = syntax == MazeSyntax::Course
        && has_symbol('T')
        && !has_symbol(goal_symbol)
        && options.goals.is_empty()
        && !options.terrain.contains_key(&'T');
    let target_symbol = options.target_symbol.or(is_tour.then_some('T'));
    let floor_symbol = match syntax {
        MazeSyntax::BinaryMatrix => resolve_free_digit(source, options)?,
        MazeSyntax::Course if has_symbol('.') || !has_symbol(' ') => '.',
        _ => ' ',
    };
    let floor = options.get_terrain(floor_symbol).unwrap_or(Terrain::new_land(floor_symbol, 1.0));
    let get_default_terrain = |symbol: char| match (syntax, symbol) {
        _ if Some(symbol) == target_symbol => Some(floor),
        (MazeSyntax::Course, ' ') | (MazeSyntax::Pacman, '.' | 'o' | 'G' | '1'..='4') => {
            Some(Terrain { symbol, ..floor })
        }
        _ if [start_symbol, goal_symbol, floor.symbol].contains(&symbol) => Some(floor),
        (MazeSyntax::Course, '#' | '█')
        | (MazeSyntax::Pacman, '%')
        | (MazeSyntax::Cs50 | MazeSyntax::BinaryMatrix, _) => Some(Terrain::new_wall(symbol)),
        _ => None,
    };
    let coordinates = if syntax == MazeSyntax::Pacman {
        CoordinateSystem::FromBottom
    } else {
        CoordinateSystem::RowColumn
    };
    let grid = build_grid(
        source,
        &rows,
        options,
        MoveRules::FOUR_CONNECTED,
        coordinates,
        get_default_terrain,
    )?;
    let starts = find_marked_cells(&grid, &rows, start_symbol);
    if let ([(first, _), (_, slice), ..], None) = (starts.as_slice(), &options.start) {
        let first = grid.get_label(*first as u32);
        return Err(source
            .make_error_at(
                slice,
                format!("the maze has two starts: this `{start_symbol}`, and one at {first}"),
            )
            .with_help("keep one of them, or choose the start with `--start`"));
    }
    let start = starts.first().map(|&(cell, _)| cell);
    if let Some(target_symbol) = target_symbol {
        let targets = find_marked_cells(&grid, &rows, target_symbol)
            .into_iter()
            .map(|(cell, _)| cell as u32)
            .collect();
        return build_tour(source, grid, start, targets, options);
    }
    let mut goals: Vec<PackedState> =
        find_marked_cells(&grid, &rows, goal_symbol).into_iter().map(|(cell, _)| cell).collect();
    let mut notes = Vec::new();
    if syntax == MazeSyntax::Pacman {
        let default_goals: Vec<PackedState> =
            grid.parse_state("1,1").into_iter().map(PackedState::from).collect();
        if goals != default_goals && options.goals.is_empty() {
            notes.push(
                "the goal is (1, 1), as in Pacman's position problem, regardless of the food"
                    .to_owned(),
            );
        }
        goals = default_goals;
    }
    Ok(Map {
        notes,
        ..Map::from_single_instance(source, AnySpace::Grid(grid), start, goals, options)?
    })
}

/// Returns the map of the tour of `targets` on `grid`. The start in `options` overrides `marked_start`.
fn build_tour(
    source: &Source,
    grid: Grid,
    marked_start: Option<PackedState>,
    targets: Vec<u32>,
    options: &Options,
) -> Result<Map> {
    let start = match (&options.start, marked_start) {
        (Some(start), _) => grid.parse_state(start).map_err(options.locate_error("start"))?,
        (None, Some(start)) => start as u32,
        (None, None) => {
            return Err(source
                .make_error("the tour has no start")
                .with_help("mark the start with `S`, or use `--start`"));
        }
    };
    if !options.goals.is_empty() {
        return Err(source
            .make_error("a tour does not accept a goal, because it ends at its last target")
            .with_help("remove the goal"));
    }
    build_tour_map(source.get_file_name(), 1, grid, start, targets)
        .map_err(|error| error.with_location(source.locate_file()))
}

/// Returns the digit of the free cells of a binary matrix, or an error if `options` do not determine it.
fn resolve_free_digit(source: &Source, options: &Options) -> Result<char> {
    use TerrainCost::{Cost, Wall};
    match (options.terrain.get(&'0'), options.terrain.get(&'1')) {
        (Some(Wall), _) | (_, Some(Cost(_))) => Ok('1'),
        (_, Some(Wall)) | (Some(Cost(_)), _) => Ok('0'),
        (None, None) => Err(source
            .make_error("in a matrix of zeros and ones, either digit could be the wall")
            .with_help(
                "specify the wall with `--terrain 1=wall` or `--terrain 0=wall`; in a spec, \
                 `terrain = { 1 = \"wall\" }`. For a list of edges, use `--dialect edge-list`",
            )),
    }
}
