//! The rows of a delimited table, and the expected layout of their columns.

use std::ops::Range;

use super::number::is_numeric;
use crate::text::normalize_name;

/// The columns that a reader expects.
pub struct ColumnLayout {
    /// For each column, the accepted headings. The first is the canonical one.
    pub columns: &'static [&'static [&'static str]],
    /// The number of leading columns that contain names. The other columns contain numbers.
    pub name_column_count: usize,
}

/// The cells of one line, without trailing empty cells.
#[derive(Clone)]
pub struct Row {
    /// The byte range of the line in the source text.
    pub(super) span: Range<usize>,
    /// The text of each cell, without surrounding whitespace.
    pub cells: Vec<String>,
}

impl Row {
    /// Returns the column of the first of `names` that this header has, ignoring letter case and spacing.
    pub fn find_column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| {
            self.cells.iter().position(|cell| normalize_name(cell) == normalize_name(name))
        })
    }

    /// Returns the cell at `column`, or an empty string if the row is shorter.
    pub fn get_cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub(super) fn iter_non_empty(&self) -> impl DoubleEndedIterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    pub(super) fn has_number(&self) -> bool {
        self.iter_non_empty().any(|cell| is_numeric(cell))
    }

    /// Returns true if the row has at least `column_count` non-empty cells, including a number.
    pub(super) fn is_data(&self, column_count: usize) -> bool {
        self.iter_non_empty().count() >= column_count && self.has_number()
    }
}
