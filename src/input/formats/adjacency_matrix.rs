//! Reads a graph from an adjacency matrix with row and column labels.

use crate::error::Result;
use crate::input::delimited::normalize_heading;
use crate::input::format::InputFormat;
use crate::input::graph_builder::GraphBuilder;
use crate::input::{DelimitedTable, Map, Options, Row, Source, headings};
use crate::space::StateNames;

/// A square table of costs, with state names in the first row and the first column.
pub static FORMAT: InputFormat = InputFormat {
    name: "adjacency-matrix",
    title: "adjacency matrix",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_matrix(source, options)?]),
};

/// A matrix whose column labels are the same as its row labels.
struct LabelledMatrix<'a> {
    /// The rows below the header.
    table: DelimitedTable<'a>,
    /// The name of each column.
    labels: Vec<String>,
    /// True if the corner cell, such as `to\from`, states that each row is the target of its edges.
    is_transposed: bool,
}

fn is_transposed_corner(corner: &str) -> bool {
    corner.split_once(['\\', '/']).is_some_and(|(rows, columns)| {
        headings::TO.contains(&normalize_heading(rows).as_str())
            && headings::FROM.contains(&normalize_heading(columns).as_str())
    })
}

/// Returns `table` as a labelled matrix, or `None` if none of its first rows lists the row labels.
fn find_labelled_matrix(mut table: DelimitedTable<'_>) -> Option<LabelledMatrix<'_>> {
    let collect_non_empty = |cells: &[String]| {
        cells.iter().filter(|cell| !cell.is_empty()).cloned().collect::<Vec<_>>()
    };
    let (header_index, labels) = (0..table.rows.len().min(10)).find_map(|header_index| {
        let column_labels = collect_non_empty(&table.rows[header_index].cells);
        let row_labels: Vec<String> = table.rows[header_index + 1..]
            .iter()
            .flat_map(|row| collect_non_empty(&row.cells).into_iter().take(1))
            .collect();
        // The corner cell may contain a word. A sample contains only the first rows of a large matrix.
        let is_row_label =
            |label: &String| row_labels.iter().any(|name| StateNames::eq_ignore_case(name, label));
        let matches_row_labels = |labels: &&[String]| {
            (row_labels.len() == labels.len() && labels.iter().all(is_row_label))
                || (row_labels.len() > 40
                    && labels.len() >= row_labels.len()
                    && labels
                        .iter()
                        .zip(&row_labels)
                        .all(|(a, b)| StateNames::eq_ignore_case(a, b)))
        };
        let after_corner =
            column_labels.get(usize::from(column_labels.first()?.parse::<f64>().is_err())..)?;
        let labels = [after_corner, &column_labels].into_iter().find(matches_row_labels)?;
        let get_row_spelling = |label: &String| {
            row_labels
                .iter()
                .find(|name| *name == label)
                .or(row_labels.iter().find(|name| StateNames::eq_ignore_case(name, label)))
                .unwrap_or(label)
                .clone()
        };
        (labels.len() > 1)
            .then(|| (header_index, labels.iter().map(get_row_spelling).collect::<Vec<_>>()))
    })?;
    let is_transposed =
        table.rows[header_index].cells.iter().any(|cell| is_transposed_corner(cell));
    table.rows.drain(..=header_index);
    table.drop_margin();
    // A table with state names in its second column is an edge list, even if the labels match.
    let is_name = |cell: &String| labels.contains(cell) && cell.parse::<f64>().is_err();
    (!table.rows.iter().any(|row| row.cells.get(1).is_some_and(is_name)))
        .then_some(LabelledMatrix { table, labels, is_transposed })
}

/// Returns true if `source` looks like an adjacency matrix, with or without labels.
pub fn is_matrix(source: &Source) -> bool {
    let table = DelimitedTable::parse_sample(source, 3);
    let is_unlabelled_row = |(index, row): (usize, &Row)| {
        row.cells.len() == table.rows.len() && row.cells[index] == "0"
    };
    if table.rows.len() > 2 && table.rows.iter().enumerate().all(is_unlabelled_row) {
        return true;
    }
    // Three columns of numbers are much more often an edge list.
    let has_numeric_triples = table.rows.iter().all(|row| {
        row.cells.len() <= 3 && row.cells.iter().all(|cell| cell.parse::<f64>().is_ok())
    });
    !has_numeric_triples
        && find_labelled_matrix(table).is_some_and(|matrix| {
            matrix.labels.iter().all(|label| label.chars().any(char::is_alphanumeric))
        })
}

fn read_matrix(source: &Source, options: &Options) -> Result<Map> {
    let Some(LabelledMatrix { mut table, labels, is_transposed }) =
        find_labelled_matrix(DelimitedTable::new(source, 3))
            .filter(|matrix| matrix.table.rows.len() == matrix.labels.len())
    else {
        return Err(source
            .make_error("the row labels of the matrix do not match its column labels")
            .with_help(
                "list the same states in the first row and the first column; if the \
                 file is not a matrix, set its format with `--dialect`",
            ));
    };
    table.infer_number_format(|_| 1);
    let mut entries = Vec::new();
    for row in &table.rows {
        if row.cells.len() > labels.len() + 1
            || (table.is_space_separated && row.cells.len() <= labels.len())
        {
            return Err(table
                .make_error(
                    row,
                    format!(
                        "this row has {} entries for {} states",
                        row.cells.len() - 1,
                        labels.len()
                    ),
                )
                .with_help("write one entry for each state"));
        }
        for (column, to) in (1..).zip(&labels) {
            let is_blank = row
                .cells
                .get(column)
                .is_none_or(|cell| ["", "-", "x", "X"].contains(&cell.as_str()));
            let cost = if is_blank {
                None
            } else {
                Some(table.parse_number(row, column)?)
                    .filter(|&cost| cost != -1.0 && cost != f64::INFINITY)
            };
            if row.cells[0] != *to || cost.is_some_and(|cost| cost != 0.0) {
                entries.push((row, to, cost));
            }
        }
    }
    let is_zero_an_edge = entries.iter().any(|(_, _, cost)| cost.is_none());
    let mut builder = GraphBuilder::default();
    for label in &labels {
        builder.add_state(label);
    }
    for &(row, to, cost) in &entries {
        if let Some(cost) = cost.filter(|&cost| cost != 0.0 || is_zero_an_edge) {
            let (from, to) = if is_transposed { (to, &row.cells[0]) } else { (&row.cells[0], to) };
            builder
                .add_named_edge(from, to, cost)
                .map_err(|error| table.locate_error(row, error))?;
        }
    }
    if entries.iter().any(|&(_, _, cost)| cost == Some(0.0)) {
        let note = if is_zero_an_edge {
            "0 is read as an edge with cost 0, because the matrix \
             uses another value for \"no edge\""
        } else {
            "0 is read as \"no edge\""
        };
        builder.notes.push(note.to_owned());
    }
    builder.build_map(source, options)
}
