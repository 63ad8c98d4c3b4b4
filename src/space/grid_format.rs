//! Parsing, formatting and drawing of grid cells.

use std::fmt::Write;
use std::ops::Range;

use super::{CornerCutting, Grid, Space, StateFormat, TerrainKind};
use crate::error::{Error, Result};
use crate::record::{CoordinateSystem, Geometry, GridGeometry, Label};
use crate::text::{format_cost, format_count};

/// The maximum rows and columns of a drawing. A terminal would wrap longer lines.
const MAX_WINDOW_SIZE: [usize; 2] = [64, 120];

impl Grid {
    /// Returns the cell at `[a, b]` in the map's coordinate system. The cell may be a wall.
    pub fn find_cell(&self, [a, b]: [i64; 2]) -> Result<u32> {
        let row_count = self.row_count as i64;
        let column_count = self.column_count as i64;
        let (row, column, max_coordinates) = match self.coordinates {
            CoordinateSystem::RowColumn => (a, b, [row_count - 1, column_count - 1]),
            CoordinateSystem::FromTop | CoordinateSystem::FromBottom => {
                (b, a, [column_count - 1, row_count - 1])
            }
        };
        if (0..row_count).contains(&row) && (0..column_count).contains(&column) {
            return Ok(self.get_cell(row as usize, column as usize));
        }
        Err(Error::new(format!("({a}, {b}) is outside the map")).with_help(format!(
            "cells are {}, from (0, 0) to ({}, {})",
            self.coordinates, max_coordinates[0], max_coordinates[1]
        )))
    }

    /// Returns the coordinates of `cell` in the map's coordinate system: the inverse of [`Self::find_cell`].
    pub(super) fn get_coordinates(&self, cell: u32) -> [i32; 2] {
        let [row, column] = self.get_position(cell);
        if self.coordinates == CoordinateSystem::RowColumn { [row, column] } else { [column, row] }
    }

    /// Returns the row and column of `cell`, counted from the top left in every coordinate system.
    pub fn get_screen_position(&self, cell: u32) -> [i32; 2] {
        let [row, column] = self.get_position(cell);
        [
            if self.coordinates == CoordinateSystem::FromBottom {
                self.row_count as i32 - 1 - row
            } else {
                row
            },
            column,
        ]
    }

    /// Returns the cells of each row, from the top.
    pub fn list_cells_by_row(&self) -> impl Iterator<Item = Vec<u32>> {
        let to_stored_row =
            |row: usize| self.get_screen_position(self.get_cell(row, 0))[0] as usize;
        (0..self.row_count).map(move |row| {
            (0..self.column_count).map(|column| self.get_cell(to_stored_row(row), column)).collect()
        })
    }

    /// Returns the cost of a straight move into `cell`, or `None` for a wall.
    pub fn get_cell_cost(&self, cell: u32) -> Option<f64> {
        self.contains(cell).then(|| self.get_terrain(cell).cost)
    }

    /// Returns the rows from the top, with `#` for walls, `.` for cells of cost 1, and the legend's symbol otherwise.
    pub fn render_rows(&self) -> Vec<String> {
        let get_symbol = |cell| {
            self.get_cell_cost(cell)
                .map_or('#', |cost| if cost == 1.0 { '.' } else { self.get_terrain(cell).symbol })
        };
        self.list_cells_by_row().map(|row| row.into_iter().map(get_symbol).collect()).collect()
    }

    /// Returns the rows (`axis` 0) or columns (`axis` 1) to draw: all if they fit, or else those around `markers`.
    /// If not all markers fit, the window is centered on the first marker that is a letter.
    fn compute_window(&self, markers: &[(u32, char)], axis: usize) -> Range<usize> {
        const MARGIN: usize = 6;
        let length = [self.row_count, self.column_count][axis];
        let max_length = MAX_WINDOW_SIZE[axis];
        if length <= max_length {
            return 0..length;
        }
        let list_positions =
            || markers.iter().map(|&(cell, _)| self.get_position(cell)[axis] as usize);
        let first = list_positions().min().unwrap_or(0).saturating_sub(MARGIN);
        let end = (list_positions().max().unwrap_or(0) + MARGIN + 1).min(length);
        if end - first <= max_length {
            return first..end;
        }
        let first_letter =
            list_positions().zip(markers).find(|(_, (_, symbol))| symbol.is_alphabetic());
        let first = first_letter
            .map_or(0, |(position, _)| position)
            .saturating_sub(max_length / 2)
            .clamp(first, end - max_length);
        first..first + max_length
    }
}

impl StateFormat for Grid {
    fn get_label(&self, cell: u32) -> Label {
        Label::Cell(self.get_coordinates(cell))
    }

    fn parse_state(&self, text: &str) -> Result<u32> {
        let parts = text.split([',', ';', ' ', '(', ')', '[', ']']).filter(|part| !part.is_empty());
        let numbers: Option<Vec<i64>> = parts.map(|part| part.parse().ok()).collect();
        let Some(&[a, b]) = numbers.as_deref() else {
            return Err(Error::new(format!("`{text}` is not a cell"))
                .with_help(format!("write two integers such as `3,0`: {}", self.coordinates)));
        };
        let cell = self.find_cell([a, b])?;
        if !self.contains(cell) {
            return Err(Error::new(format!("({a}, {b}) is a wall")).with_help(format!(
                "choose a free cell; cells are {}, counted from 0",
                self.coordinates
            )));
        }
        Ok(cell)
    }

    fn describe_space(&self) -> String {
        let moves = self.moves();
        let mut text = format!(
            "{} by {}, ",
            format_count(self.row_count, "row"),
            format_count(self.column_count, "column")
        );
        if moves.has_diagonals {
            let corner_rule = match moves.corner_cutting {
                CornerCutting::Never => "no corner cutting",
                CornerCutting::OneSide => "corners cut where one side is free",
                CornerCutting::Always => "corners cut",
            };
            let _ = write!(
                text,
                "8 moves (a diagonal costs {}, {corner_rule})",
                format_cost(moves.diagonal_cost)
            );
        } else {
            text.push_str("4 moves");
        }
        for terrain in self
            .legend
            .iter()
            .filter(|terrain| terrain.kind != TerrainKind::Wall && terrain.cost != 1.0)
        {
            let _ = write!(text, ", `{}` costs {}", terrain.symbol, format_cost(terrain.cost));
        }
        format!("{text}; cells are {}", self.coordinates)
    }

    fn draw_ascii(&self, markers: &[(u32, char)]) -> Option<String> {
        let rows = self.compute_window(markers, 0);
        let columns = self.compute_window(markers, 1);
        let symbol_by_cell: hashbrown::HashMap<u32, char> = markers.iter().copied().collect();
        let mut drawing = String::new();
        let is_flipped = self.coordinates == CoordinateSystem::FromBottom;
        for row in
            rows.clone().map(|row| if is_flipped { rows.start + rows.end - 1 - row } else { row })
        {
            let cells = columns.clone().map(|column| self.get_cell(row, column));
            drawing.extend(cells.map(|cell| {
                symbol_by_cell.get(&cell).copied().unwrap_or(self.get_terrain(cell).symbol)
            }));
            drawing.push('\n');
        }
        if rows.len() < self.row_count || columns.len() < self.column_count {
            let first = self.get_label(self.get_cell(rows.start, columns.start));
            let last = self.get_label(self.get_cell(rows.end - 1, columns.end - 1));
            let _ = writeln!(drawing, "(part of the map, from {first} to {last})");
        }
        Some(drawing)
    }

    fn build_geometry(&self, markers: &[(u32, char)]) -> Geometry {
        let [rows, columns] = if markers.is_empty() {
            [0..self.row_count, 0..self.column_count]
        } else {
            [0, 1].map(|axis| self.compute_window(markers, axis))
        };
        let is_flipped = self.coordinates == CoordinateSystem::FromBottom;
        let rows =
            if is_flipped { self.row_count - rows.end..self.row_count - rows.start } else { rows };
        Geometry::Grid(GridGeometry::new(
            [rows, columns],
            self.row_count,
            self.coordinates,
            |row, column| {
                self.get_cell_cost(
                    self.get_cell(if is_flipped { self.row_count - 1 - row } else { row }, column),
                )
            },
        ))
    }

    fn hash_contents(&self, hasher: &mut blake3::Hasher) {
        hasher
            .update(
                format!("{:?}", (self.column_count, self.moves(), self.coordinates, &self.legend))
                    .as_bytes(),
            )
            .update(&self.cells);
    }

    fn hash_costs(&self, hasher: &mut blake3::Hasher) {
        let moves = self.moves();
        hasher.update(&(self.column_count as u64).to_le_bytes());
        if moves.has_diagonals {
            hasher
                .update(&moves.diagonal_cost.to_le_bytes())
                .update(moves.corner_cutting.to_string().as_bytes());
        }
        // Terrains are numbered in order of first occurrence, so their symbols do not affect the hash.
        let mut distinct_terrains = indexmap::IndexSet::new();
        let mut terrain_ids = [None; 256];
        let mut get_terrain_id = |&cell: &u8| {
            *terrain_ids[usize::from(cell)].get_or_insert_with(|| {
                let terrain = self.legend[usize::from(cell)];
                distinct_terrains.insert_full((terrain.kind as u8, terrain.cost.to_bits())).0 as u8
            })
        };
        hasher.update(&self.cells.iter().map(&mut get_terrain_id).collect::<Vec<u8>>());
        for (kind, cost) in distinct_terrains {
            hasher.update(&[kind]).update(&cost.to_le_bytes());
        }
    }
}
