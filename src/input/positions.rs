//! Reads the x and y coordinates of the states of a graph.

use super::dimacs_lines::{for_each_line, parse_numbers, parse_state};
use super::headings::{STATE, X, Y};
use super::spelling::make_missing_states_error;
use super::{ColumnLayout, DelimitedTable, Source, fast_parser};
use crate::error::{Error, Result};
use crate::space::StateNames;

const LAYOUT: ColumnLayout = ColumnLayout { columns: &[STATE, X, Y], name_column_count: 1 };

/// Returns `position`, or an error if a coordinate is too large or not finite.
pub fn validate_position(position: [f64; 2]) -> Result<[f64; 2]> {
    if position.iter().all(|coordinate| coordinate.abs() <= 1e100) {
        return Ok(position);
    }
    Err(Error::new("a position must be two numbers from -1e100 to 1e100")
        .with_help("write x and y, as in `[91, 492]`"))
}

/// Reads the positions of `names` with the fast parser. Returns `None` if `source` needs the general parser, or
/// does not list each state exactly once.
fn read_positions_with_fast_parser(source: &Source, names: &StateNames) -> Option<Vec<[f64; 2]>> {
    let mut positions = vec![[f64::NAN; 2]; names.len()];
    fast_parser::parse_table(
        source,
        &LAYOUT,
        #[inline(always)]
        |[name, x, y]| {
            let position = validate_position([x.to_number()?, y.to_number()?]).ok()?;
            let Some(state) = names.find_parsed(name.text, name.integer) else { return Some(()) };
            std::mem::replace(&mut positions[state as usize], position)[0].is_nan().then_some(())
        },
    )?;
    positions.iter().all(|position| !position[0].is_nan()).then_some(positions)
}

/// Returns the position of each of `names` from `source`, which has `state,x,y` rows or is a DIMACS `.co` file.
pub fn read_positions(source: &Source, names: &StateNames) -> Result<Vec<[f64; 2]>> {
    let is_dimacs = |line: &str| line.starts_with("p aux sp co");
    if source.iter_lines().take(1000).any(is_dimacs) {
        return read_dimacs_positions(source, names.len());
    }
    if let Some(positions) = read_positions_with_fast_parser(source, names) {
        return Ok(positions);
    }
    let table = DelimitedTable::new(source, 3).arrange_columns(&LAYOUT)?;
    let mut positions_by_state = vec![None; names.len()];
    let mut unmatched_names = Vec::new();
    for row in &table.rows {
        let x_column = if table.is_space_separated { row.cells.len().max(3) - 2 } else { 1 };
        let position = validate_position([
            table.parse_number(row, x_column)?,
            table.parse_number(row, x_column + 1)?,
        ])
        .map_err(|error| table.locate_error(row, error))?;
        let name = row.cells[..x_column].join(" ");
        let state = names.find_state(&name);
        let previous = state.and_then(|state| positions_by_state[state as usize].replace(position));
        if row.cells.len() > x_column + 2 || previous.is_some_and(|previous| previous != position) {
            return Err(table
                .make_error(row, format!("`{name}` has more than one position"))
                .with_help("write one line `state,x,y` for each state"));
        }
        if state.is_none() {
            unmatched_names.push(name);
        }
    }
    let missing_names = names.iter().zip(&positions_by_state).filter(|(_, entry)| entry.is_none());
    let missing_names: Vec<String> = missing_names.map(|(name, _)| name.to_owned()).collect();
    if !missing_names.is_empty() {
        let unmatched_names = unmatched_names.iter().map(String::as_str);
        return Err(make_missing_states_error(
            "the positions file",
            &missing_names,
            unmatched_names,
        )
        .with_location(source.locate_file()));
    }
    Ok(positions_by_state.into_iter().flatten().collect())
}

/// Returns the position of each of `state_count` states from the `.co` file `source`.
fn read_dimacs_positions(source: &Source, state_count: usize) -> Result<Vec<[f64; 2]>> {
    let mut positions = vec![[f64::NAN; 2]; state_count];
    for_each_line(
        source,
        "v ",
        #[inline(always)]
        |line, integers| {
            if let Some([node, x, y]) =
                integers.filter(|[node, ..]| node.wrapping_sub(1) < state_count as u64)
            {
                positions[node as usize - 1] = [x as i64 as f64, y as i64 as f64];
            } else if line.starts_with(['v', 'V']) {
                let [node, x, y] = parse_numbers(source, line, "v NODE X Y")?;
                let locate_error = |error: Error| error.with_location(source.locate_slice(line));
                positions[parse_state(node, state_count).map_err(locate_error)? as usize] =
                    validate_position([x, y]).map_err(locate_error)?;
            }
            Ok(())
        },
    )?;
    match positions.iter().position(|position| position[0].is_nan()) {
        Some(state) => {
            Err(make_missing_states_error("the positions file", &[(state + 1).to_string()], [])
                .with_location(source.locate_file()))
        }
        None => Ok(positions),
    }
}
