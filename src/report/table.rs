//! Tables of typed values that are written as CSV or converted to JSON objects.

use serde_json::{Map, Value};

use crate::record::{Label, Verdict, join_labels};
use crate::text::{escape_controls, format_number};

/// The maximum number of states in a CSV field. A Python problem can have more goals than fit in a spreadsheet cell.
const MAX_LISTED_STATES: usize = 100;

/// One value in a table.
#[derive(Debug, Clone)]
pub enum Cell {
    Empty,
    Text(String),
    Count(u128),
    Number(f64),
    State(Label),
    States(Vec<Label>),
}

macro_rules! impl_cell_from {
    ($($type:ty: |$value:ident| $cell:expr,)*) => {$(
        impl From<$type> for Cell {
            fn from($value: $type) -> Self {
                $cell
            }
        }
    )*};
}
impl_cell_from! {
    String: |text| Self::Text(text),
    &String: |text| Self::Text(text.clone()),
    u128: |count| Self::Count(count),
    u64: |count| Self::Count(count.into()),
    usize: |count| Self::Count(count as u128),
    f64: |number| Self::Number(number),
    bool: |value| Verdict::from(Some(value)).into(),
    Verdict: |verdict| Self::Text(verdict.to_string()),
    &Label: |label| Self::State(label.clone()),
    &Vec<Label>: |labels| Self::States(labels.clone()),
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl Cell {
    /// Formats the cell for a CSV file, so that a spreadsheet shows it as data.
    fn into_csv_field(self) -> String {
        let text = match self {
            Self::Empty => return String::new(),
            Self::Count(count) => return count.to_string(),
            Self::Number(value) => return format_number(value),
            Self::Text(text) => text,
            Self::State(label) => label.to_string(),
            Self::States(labels) if labels.len() > MAX_LISTED_STATES => {
                format!("{}; ...", join_labels(&labels[..MAX_LISTED_STATES], "; "))
            }
            Self::States(labels) => join_labels(&labels, "; "),
        };
        // A spreadsheet would evaluate such text as a formula, and hstar's CSV parser would skip `#` as a comment.
        let needs_escape = text.trim_start().starts_with(['=', '+', '-', '@', '#'])
            && text.parse::<f64>().is_err();
        format!("{}{}", if needs_escape { "'" } else { "" }, escape_controls(&text))
    }

    fn into_json(self) -> Value {
        match self {
            Self::Empty => Value::Null,
            Self::Text(text) => text.into(),
            Self::Count(count) => {
                u64::try_from(count).map_or(Value::from(count as f64), Value::from)
            }
            // JSON has no infinity or NaN, and null means unknown, so these values are written as strings.
            Self::Number(value) => format_number(value)
                .parse()
                .map_or_else(|_| format_number(value).into(), Value::Number),
            Self::State(label) => serde_json::json!(label),
            Self::States(labels) => serde_json::json!(labels),
        }
    }
}

/// A table with named columns, whose rows are generated lazily.
pub struct Table<'a> {
    header: Vec<&'a str>,
    rows: Box<dyn Iterator<Item = Vec<Cell>> + 'a>,
}

/// Builds a [`Table`] with a row for each item from `"column": value` pairs.
macro_rules! table {
    ($items:expr, |$item:pat_param| { $($name:literal: $value:expr,)* }) => {
        $crate::report::Table::new(vec![$($name),*], $items.into_iter().map(move |$item| vec![$($value.into()),*]))
    };
}
pub(super) use table;

impl<'a> Table<'a> {
    /// Creates a table with the column names in `header`, and one cell for each of them in each of `rows`.
    pub fn new(header: Vec<&'a str>, rows: impl Iterator<Item = Vec<Cell>> + 'a) -> Self {
        Self { header, rows: Box::new(rows) }
    }

    /// Returns the table without the columns in `names`.
    pub(super) fn without_columns(self, names: &[&str]) -> Self {
        let keep_mask: Vec<bool> = self.header.iter().map(|name| !names.contains(name)).collect();
        let header = self.header.into_iter().filter(|name| !names.contains(name)).collect();
        Self::new(
            header,
            self.rows.map(move |row| {
                row.into_iter()
                    .zip(&keep_mask)
                    .filter_map(|(cell, should_keep)| should_keep.then_some(cell))
                    .collect()
            }),
        )
    }

    /// Formats the table as CSV, with a header row if `with_header` is true.
    pub fn into_csv(self, with_header: bool) -> String {
        self.into_delimited(b',', with_header)
    }

    /// Formats the table as tab-separated values with a header row.
    pub(super) fn into_tsv(self) -> String {
        self.into_delimited(b'\t', true)
    }

    fn into_delimited(self, delimiter: u8, with_header: bool) -> String {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .buffer_capacity(512)
            .from_writer(Vec::new());
        let header = with_header.then(|| {
            self.header
                .iter()
                .map(|&name| Cell::Text(name.to_owned()).into_csv_field())
                .collect::<Vec<_>>()
        });
        for row in header
            .into_iter()
            .chain(self.rows.map(|row| row.into_iter().map(Cell::into_csv_field).collect()))
        {
            writer.write_record(row).expect("all rows have the same length");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    /// Converts each row to a JSON object.
    pub(super) fn into_json_objects(self) -> impl Iterator<Item = Map<String, Value>> + 'a {
        self.rows.map(move |row| {
            self.header
                .iter()
                .map(ToString::to_string)
                .zip(row.into_iter().map(Cell::into_json))
                .collect()
        })
    }
}
