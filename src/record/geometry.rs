//! The geometry of a map, stored so that figures can be drawn without the map file.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Label;

/// The coordinate convention of a grid's input format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
pub enum CoordinateSystem {
    /// The convention of course mazes.
    #[strum(to_string = "(row, col) from the top left")]
    RowColumn,
    /// The convention of the Moving AI benchmarks.
    #[strum(to_string = "(x, y) from the top left")]
    FromTop,
    /// The convention of Pacman, in which the move order also starts with north.
    #[strum(to_string = "(x, y) from the bottom left")]
    FromBottom,
}

/// The drawable form of a state space. Its elements are the grid blocks or graph nodes that a figure can colour.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Geometry {
    /// A grid, with an element for each block of cells.
    Grid(GridGeometry),
    /// A small graph, with an element for each state.
    Graph(GraphGeometry),
    /// Sliding-tile boards, which are drawn individually from their labels.
    Boards,
    /// A graph that is too large to draw.
    #[serde(rename = "Blank")]
    TooLarge,
}

impl Geometry {
    /// Returns the number of elements.
    pub fn count_elements(&self) -> usize {
        match self {
            Self::Grid(grid) => grid.terrain.len(),
            Self::Graph(graph) => graph.names.len(),
            Self::Boards | Self::TooLarge => 0,
        }
    }

    /// Returns the index of the element that shows `state`, or `None` if `state` is not drawn.
    #[inline]
    pub fn find_element_index(&self, state: &Label) -> Option<usize> {
        match self {
            Self::Grid(grid) => grid
                .locate_state(state)
                .map(|[row, column]| row / grid.block_size * grid.width + column / grid.block_size),
            Self::Graph(graph) => graph.find_state_index(state),
            Self::Boards | Self::TooLarge => None,
        }
    }
}

/// A rectangular region of a grid. A large region is downsampled into square blocks of cells.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GridGeometry {
    /// The ranges of rows and of columns in the region, counted from the top left.
    pub window: [Range<usize>; 2],
    #[serde(rename = "map_rows")]
    map_row_count: usize,
    coordinates: CoordinateSystem,
    /// The side length of a block in cells.
    #[serde(rename = "block")]
    pub block_size: usize,
    /// The number of blocks in a row.
    pub width: usize,
    /// For each block in row-major order: 0 for a wall, and otherwise 1 plus an index into `costs`.
    #[serde(rename = "ground", with = "serde_bytes")]
    pub terrain: Vec<u8>,
    /// The cost of entering each terrain type.
    pub costs: Vec<f64>,
}

/// Returns the cost of the last free cell in `rows` by `columns`, or `None` unless more than half of them are free.
fn compute_block_cost(
    rows: Range<usize>,
    columns: Range<usize>,
    get_cell_cost: impl Fn(usize, usize) -> Option<f64>,
) -> Option<f64> {
    let cell_count = rows.len() * columns.len();
    let mut free_cell_count = 0;
    let mut last_cost = None;
    for row in rows {
        for cost in columns.clone().filter_map(|column| get_cell_cost(row, column)) {
            free_cell_count += 1;
            last_cost = Some(cost);
        }
    }
    last_cost.filter(|_| 2 * free_cell_count > cell_count)
}

impl GridGeometry {
    /// Larger grids are downsampled, because blocks smaller than a pixel only increase the page size.
    const MAX_BLOCKS_PER_SIDE: usize = 512;

    /// Creates the geometry of `window`. `get_cell_cost` takes a row and a column, counted from the top left, and
    /// returns `None` for a wall. A block is a wall unless more than half of its cells are free.
    pub fn new(
        window: [Range<usize>; 2],
        map_row_count: usize,
        coordinates: CoordinateSystem,
        get_cell_cost: impl Fn(usize, usize) -> Option<f64>,
    ) -> Self {
        let [rows, columns] = window.clone();
        let block_size = rows.len().max(columns.len()).div_ceil(Self::MAX_BLOCKS_PER_SIDE).max(1);
        let mut terrain = Vec::new();
        let mut costs = Vec::new();
        for top in rows.clone().step_by(block_size) {
            for left in columns.clone().step_by(block_size) {
                let block_rows = top..rows.end.min(top + block_size);
                let block_columns = left..columns.end.min(left + block_size);
                let Some(cost) = compute_block_cost(block_rows, block_columns, &get_cell_cost)
                else {
                    terrain.push(0);
                    continue;
                };
                let cost_index =
                    costs.iter().position(|&known_cost| known_cost == cost).unwrap_or(costs.len());
                if cost_index == costs.len() {
                    costs.push(cost);
                }
                terrain.push((cost_index + 1).min(255) as u8);
            }
        }
        Self {
            width: columns.len().div_ceil(block_size),
            window,
            map_row_count,
            coordinates,
            block_size,
            terrain,
            costs,
        }
    }

    /// Creates the geometry of the ASCII maze `rows`. `get_cell_cost` takes a character and its row and column.
    pub fn from_rows(
        rows: &[String],
        coordinates: CoordinateSystem,
        get_cell_cost: impl Fn(char, [usize; 2]) -> Option<f64>,
    ) -> Self {
        let rows: Vec<Vec<char>> = rows.iter().map(|row| row.chars().collect()).collect();
        let column_count = rows.iter().map(Vec::len).max().unwrap_or(0);
        Self::new([0..rows.len(), 0..column_count], rows.len(), coordinates, |row, column| {
            get_cell_cost(*rows[row].get(column)?, [row, column])
        })
    }

    /// Converts `row`, counted from the top, to the map's coordinate system.
    pub fn convert_to_map_row(&self, row: usize) -> usize {
        if self.coordinates == CoordinateSystem::FromBottom {
            self.map_row_count - 1 - row
        } else {
            row
        }
    }

    /// Returns the row and the column of `state` relative to the window, or `None` if it is outside the window.
    #[inline]
    pub fn locate_state(&self, state: &Label) -> Option<[usize; 2]> {
        let (Label::Cell(cell) | Label::Tour { cell, .. }) = state else { return None };
        let [first, second] = cell.map(|number| number as usize);
        let (row, column) = match self.coordinates {
            CoordinateSystem::RowColumn => (first, second),
            CoordinateSystem::FromTop => (second, first),
            CoordinateSystem::FromBottom => {
                (self.map_row_count.checked_sub(second)?.checked_sub(1)?, first)
            }
        };
        let [rows, columns] = &self.window;
        (rows.contains(&row) && columns.contains(&column))
            .then(|| [row - rows.start, column - columns.start])
    }
}

/// A graph that is small enough to lay out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GraphGeometry {
    /// The name of each state.
    pub names: Vec<String>,
    /// Each directed edge: its source and target as indices into `names`, and its cost.
    pub edges: Vec<(usize, usize, f64)>,
    /// The x and y coordinates of each state, if the input file has them.
    pub positions: Option<Vec<[f64; 2]>>,
}

impl GraphGeometry {
    /// Returns true if a graph with `state_count` states and `edge_count` directed edges can be drawn legibly.
    pub fn is_drawable(state_count: usize, edge_count: usize) -> bool {
        (1..=50).contains(&state_count) && edge_count <= 200
    }

    /// Returns the index of `state` in `names`, or `None` if it is not in the graph.
    pub fn find_state_index(&self, state: &Label) -> Option<usize> {
        let Label::Name(name) = state else { return None };
        self.names.iter().position(|other| other == name)
    }
}
