//! Reads a heuristic from a table with one row for each state.

use super::delimited::normalize_heading;
use super::headings::{COLUMN, HEURISTIC, ROW, STATE, X, Y};
use super::spelling::make_missing_states_error;
use super::{ColumnLayout, DelimitedTable, Row, Source, dict_literal};
use crate::error::{Error, Result};
use crate::heuristic::HeuristicTable;
use crate::record::Label;
use crate::space::{AnySpace, PackedState, State, StateFormat, StateIndex, with_space};
use crate::text::{format_count, format_number, format_thousands};

const LAYOUT: ColumnLayout = ColumnLayout { columns: &[STATE, HEURISTIC], name_column_count: 1 };

/// Returns the indices of the two coordinates of a cell in `header`, in the order of the grid's notation. Returns
/// `None` if `space` is not a grid or `header` has no coordinates, and an error if it has those of another notation.
fn find_coordinate_columns(
    table: &DelimitedTable,
    header: &Row,
    space: &AnySpace,
) -> Result<Option<[usize; 2]>> {
    let AnySpace::Grid(grid) = space else { return Ok(None) };
    let find_column = |names: &[&str]| {
        header.cells.iter().position(|cell| names.contains(&normalize_heading(cell).as_str()))
    };
    let find_pair =
        |[first, second]: [&[&str]; 2]| Some([find_column(first)?, find_column(second)?]);
    let is_row_first = grid.get_label(grid.get_cell(0, 1)) == Label::Cell([0, 1]);
    let [expected_headings, other_headings] =
        if is_row_first { [[ROW, COLUMN], [X, Y]] } else { [[X, Y], [ROW, COLUMN]] };
    match (find_pair(expected_headings), find_pair(other_headings)) {
        (None, Some(_)) => Err(table
            .make_error(
                header,
                format!(
                    "the header `{}` uses different coordinates from the map: {}",
                    table.get_line(header),
                    space.describe_space()
                ),
            )
            .with_help(format!(
                "rename the two columns to `{}` and `{}`",
                expected_headings[0][0], expected_headings[1][0]
            ))),
        (columns, _) => Ok(columns),
    }
}

/// Reads a table with one column of values. Each returned row has the parts of a state, followed by its value.
fn read_single_column<'a>(source: &'a Source, space: &AnySpace) -> Result<DelimitedTable<'a>> {
    let mut table = DelimitedTable::new(source, 2);
    let titles = table
        .rows
        .iter()
        .take_while(|row| !row.cells.iter().any(|cell| cell.parse::<f64>().is_ok()));
    if let Some(header) = titles
        .last()
        .filter(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() == 3)
        .cloned()
        && let Some([first, second]) = find_coordinate_columns(&table, &header, space)?
        && let Some(value_column) = (0..header.cells.len())
            .find(|&index| index != first && index != second && !header.cells[index].is_empty())
    {
        table
            .rows
            .drain(..table.rows.iter().position(|row| row.cells == header.cells).unwrap_or(0));
        return select_columns(table, &header, &[first, second, value_column]);
    }
    table.arrange_columns(&LAYOUT)
}

/// Removes `header` from `table`, and keeps the cells at `indices` of each row. The last index is the value.
fn select_columns<'a>(
    mut table: DelimitedTable<'a>,
    header: &Row,
    indices: &[usize],
) -> Result<DelimitedTable<'a>> {
    table.rows.retain(|row| row.cells != header.cells);
    if let Some(row) = table.rows.iter().find(|row| row.cells.len() > header.cells.len()) {
        return Err(table
            .make_error(
                row,
                format!(
                    "this line has {} cells, but the header has {}",
                    row.cells.len(),
                    header.cells.len()
                ),
            )
            .with_help("put a name that contains the separator in \"quotes\""));
    }
    for row in &mut table.rows {
        row.cells = indices.iter().map(|&index| row.get_cell(index).to_owned()).collect();
    }
    table.infer_number_format(|_| indices.len() - 1);
    Ok(table)
}

/// Reads a table with several columns of values. Each returned row has a state, followed by its value in `column`.
fn read_named_column<'a>(
    source: &'a Source,
    column: &str,
    space: &AnySpace,
) -> Result<DelimitedTable<'a>> {
    let mut table = DelimitedTable::new(source, 2);
    let column_location = table
        .rows
        .iter()
        .enumerate()
        .find_map(|(row_index, row)| Some((row_index, row.find_column(&[column])?)));
    let (row_index, value_column) = column_location.ok_or_else(|| {
        source
            .make_error(format!("the table has no column `{column}`"))
            .with_help("use a column name from the header of the table")
    })?;
    let header = table.rows[row_index].clone();
    table.rows.drain(..=row_index);
    let mut indices =
        match (header.find_column(STATE), find_coordinate_columns(&table, &header, space)?) {
            (_, Some(coordinates)) => coordinates.to_vec(),
            (Some(state), None) => vec![state],
            (None, None) if header.find_column(&["col", "column", "y"]) == Some(1) => vec![0, 1],
            (None, None) => vec![0],
        };
    indices.push(value_column);
    select_columns(table, &header, &indices)
}

/// Reads the heuristic values for `space` from `state,h` rows, or from `column`. Returns them and the names that match
/// no state, or `None` if no name matches. Returns an error if a state has no value.
pub fn read_values(
    source: &Source,
    column: Option<&str>,
    space: &AnySpace,
    goal: PackedState,
) -> Result<Option<(HeuristicTable, Vec<String>)>> {
    let table = if let Some(column) = column {
        read_named_column(source, column, space)?
    } else if dict_literal::is_dict(source) {
        let dict = dict_literal::parse_dict(
            source,
            "write one dict with each state once, as in {\"A\": 7}",
        )?;
        DelimitedTable::from_cells(
            source,
            dict.into_iter().map(|(state, h)| {
                vec![state, h.as_str().map_or_else(|| h.to_string(), str::to_owned)]
            }),
        )
    } else {
        read_single_column(source, space)?
    };
    let mut values = HeuristicTable::new();
    let mut unmatched_names = Vec::new();
    for row in &table.rows {
        // A name may contain spaces, and a cell or a board may contain the separator.
        let value_column = row.cells.len().max(2) - 1;
        let name = row.cells[..value_column].join(" ");
        let h = table.parse_number(row, value_column)?;
        let state = match space {
            AnySpace::Graph(_) if value_column > 1 && !table.is_space_separated => {
                let cause = format!(
                    "this line has {} cells, but a heuristic table has 2",
                    value_column + 1
                );
                let help = format!(
                    "write `state,h` with a decimal point; with a column for each heuristic, \
                     select one by its heading, as in `{}:h1`",
                    source.get_file_name()
                );
                return Err(table.make_error(row, cause).with_help(help));
            }
            AnySpace::Graph(graph) => {
                let get_call_argument = || name.strip_prefix("h(")?.strip_suffix(')');
                graph
                    .find_state(&name)
                    .or_else(|| graph.find_state(get_call_argument()?))
                    .map(PackedState::from)
            }
            _ => space.parse_state(&name).ok(),
        };
        match state.map(|state| values.insert(state, h)) {
            Some(Some(previous)) if previous.to_bits() != h.to_bits() => {
                return Err(table
                    .make_error(
                        row,
                        format!(
                            "`{name}` has two values, {} and {}",
                            format_number(previous),
                            format_number(h)
                        ),
                    )
                    .with_help("keep one of the two lines"));
            }
            Some(_) => {}
            None => unmatched_names.push(name),
        }
    }
    if table.rows.is_empty() {
        return Err(source
            .make_error("the table has no rows")
            .with_help("write a line `state,h` for each state"));
    }
    if values.is_empty() {
        return Ok(None);
    }
    with_space!(space, |space| check_coverage(space, &values, goal, &unmatched_names))
        .map_err(|error| error.with_location(source.locate_file()))?;
    Ok(Some((values, unmatched_names)))
}

/// Returns an error if `values` omits a state of `space`. For boards, only states that can reach `goal` are required.
fn check_coverage<S: StateFormat>(
    space: &S,
    values: &HeuristicTable,
    goal: PackedState,
    unmatched_names: &[String],
) -> Result<()> {
    let index = space.create_index();
    let states = (0..index.len() as u32)
        .map(|id| index.get_state(id))
        .filter(|&state| space.contains(state));
    let missing_names: Vec<String> = states
        .filter(|&state| !values.contains_key(&state.into()))
        .map(|state| space.get_label(state).to_string())
        .collect();
    if !missing_names.is_empty() {
        return Err(make_missing_states_error(
            "the table",
            &missing_names,
            unmatched_names.iter().map(String::as_str),
        ));
    }
    let solvable_count = values
        .keys()
        .filter(|&&state| space.may_reach(State::from_packed(state), State::from_packed(goal)))
        .count();
    if !S::Index::IS_DENSE && (solvable_count as u128) < space.count_states() {
        let state_count =
            u64::try_from(space.count_states()).map_or("far more".to_owned(), format_thousands);
        return Err(Error::new(format!(
            "the table has {} that can reach the goal, but the puzzle has {state_count}",
            format_count(solvable_count, "board")
        ))
        .with_help("add a value for every board, or write the heuristic as a formula"));
    }
    Ok(())
}
