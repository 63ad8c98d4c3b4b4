//! Converts rows of symbols to a grid.

use super::row::MazeRow;
use crate::error::{Error, Result};
use crate::input::{Options, Source};
use crate::space::{CoordinateSystem, Grid, MoveRules, Terrain};
use crate::text::{format_count, format_thousands};

/// Converts `rows` to a grid. `get_default_terrain` returns the terrain of a symbol that `options` do not define.
pub fn build_grid(
    source: &Source,
    rows: &[MazeRow],
    options: &Options,
    moves: MoveRules,
    coordinates: CoordinateSystem,
    get_default_terrain: impl Fn(char) -> Option<Terrain>,
) -> Result<Grid> {
    let row_widths: Vec<usize> = rows.iter().map(|row| row.symbols.chars().count()).collect();
    let mut sorted_widths = row_widths.clone();
    sorted_widths.sort_unstable();
    let column_count = sorted_widths.get(sorted_widths.len() / 2).copied().unwrap_or(0);
    check_size(source, rows.len(), column_count)?;
    if let Some((row, width)) =
        rows.iter().zip(row_widths).find(|&(_, width)| width != column_count)
    {
        return Err(source
            .make_error_at(
                row.text,
                format!(
                    "this row has {}, but other rows have {column_count}",
                    format_count(width, "cell")
                ),
            )
            .with_help("make all rows of the map the same length"));
    }
    let mut legend = Vec::new();
    let mut symbols = Vec::new();
    let mut ascii_indices = [None; 128];
    let mut cells = Vec::with_capacity(rows.len() * column_count);
    for row in rows {
        for symbol in row.symbols.chars() {
            let known_index = ascii_indices
                .get(symbol as usize)
                .copied()
                .unwrap_or_else(|| symbols.iter().position(|&other| other == symbol));
            let terrain_index = if let Some(terrain_index) = known_index {
                terrain_index
            } else {
                let terrain = options
                    .get_terrain(symbol)
                    .or_else(|| get_default_terrain(symbol))
                    .filter(|_| legend.len() < Grid::MAX_TERRAINS);
                legend.push(
                    terrain.ok_or_else(|| make_unknown_symbol_error(source, row.text, symbol))?,
                );
                symbols.push(symbol);
                if let Some(slot) = ascii_indices.get_mut(symbol as usize) {
                    *slot = Some(legend.len() - 1);
                }
                legend.len() - 1
            };
            cells.push(terrain_index as u8);
        }
    }
    Ok(Grid::new(column_count, &cells, legend, options.resolve_moves(moves)?, coordinates))
}

fn make_unknown_symbol_error(source: &Source, line: &str, symbol: char) -> Error {
    let slice = line.matches(symbol).next().unwrap_or(line);
    source.make_error_at(slice, format!("unknown symbol `{symbol}` in the map")).with_help(format!(
        "give it a cost with `--terrain '{symbol}=2'` or make it a wall with \
         `--terrain '{symbol}=wall'`; in a spec, `terrain = {{ \"{symbol}\" = 2 }}`. \
         The start symbol is `S`, and the goal symbol is `G`"
    ))
}

/// Returns an error if a grid with `row_count` rows and `column_count` columns is empty or too large.
pub fn check_size(source: &Source, row_count: usize, column_count: usize) -> Result<()> {
    if row_count == 0 || column_count == 0 {
        return Err(source
            .make_error("the file contains no map rows")
            .with_help("write one line for each row of the map"));
    }
    if (row_count + 2).saturating_mul(column_count + 2) > Grid::MAX_CELLS {
        return Err(source
            .make_error(format!(
                "the map is too large: it has {row_count} rows of {column_count} cells"
            ))
            .with_help(format!(
                "the limit is {} cells",
                format_thousands(Grid::MAX_CELLS as u64)
            )));
    }
    Ok(())
}
