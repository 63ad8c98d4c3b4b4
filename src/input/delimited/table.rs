//! Detects the separator of a delimited table, and splits it into rows.

use super::number::NumberFormat;
use super::punctuation;
use super::row::Row;
use crate::error::{Error, Result};
use crate::input::Source;

/// The number of lines that are used to detect the separator and to find the header.
pub(super) const SAMPLE_ROW_COUNT: usize = 60;

/// The rows of a delimited text file.
pub struct DelimitedTable<'a> {
    pub(super) source: &'a Source,
    /// True if the separator is a space, so that a name may have been split into several cells.
    pub(in crate::input) is_space_separated: bool,
    /// The non-empty rows, without comments.
    pub rows: Vec<Row>,
    /// Notes for the user on how the table was read.
    pub notes: Vec<String>,
    /// True if the cells are separated by mixed punctuation, as in `A -> B: 5`.
    pub(in crate::input) is_punctuated: bool,
    /// After [`Self::arrange_columns`], the row above the data that has the shape of a header but unknown headings.
    pub(in crate::input) unknown_header: Option<Row>,
    /// The last comment above the first row.
    pub(super) leading_comment: Option<Row>,
    number_format: NumberFormat,
}

/// Returns the rows of `text`, split at `separator`. Empty lines and horizontal rules are skipped.
fn split_rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    reader.into_records().map_while(std::result::Result::ok).filter_map(move |record| {
        let record_start = record.position().map_or(0, |position| position.byte() as usize);
        let line = text[record_start..].trim_start();
        let start = text.len() - line.len();
        let strip_quotes = |cell: &str| {
            cell.strip_prefix('"')
                .and_then(|cell| cell.strip_suffix('"'))
                .unwrap_or(cell)
                .to_owned()
        };
        let mut cells: Vec<String> = if separator == b' ' {
            record
                .iter()
                .flat_map(|cell| cell.split('\t'))
                .filter(|cell| !["", "->", "=", ":"].contains(cell))
                .map(strip_quotes)
                .collect()
        } else {
            record.iter().map(str::trim).map(strip_quotes).collect()
        };
        while cells.last().is_some_and(String::is_empty) {
            cells.pop();
        }
        let is_horizontal_rule = cells.iter().all(|cell| cell.chars().all(|c| "-=:+".contains(c)));
        (!is_horizontal_rule && !line.starts_with("sep="))
            .then(|| Row { span: start..start + line.find('\n').unwrap_or(line.len()), cells })
    })
}

/// Returns the rows of `text`, each split by [`punctuation::split_cells`].
fn split_punctuated(text: &str, column_count: usize) -> impl Iterator<Item = Row> {
    text.lines().map(str::trim).filter_map(move |line| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let row = Row {
            span: start..start + line.len(),
            cells: punctuation::split_cells(line, column_count),
        };
        line.contains(char::is_alphanumeric).then_some(row)
    })
}

impl<'a> DelimitedTable<'a> {
    fn from_rows(source: &'a Source, rows: Vec<Row>, separator: u8) -> Self {
        Self {
            source,
            is_space_separated: separator == b' ',
            rows,
            notes: Vec::new(),
            is_punctuated: false,
            unknown_header: None,
            leading_comment: None,
            number_format: NumberFormat::new(separator),
        }
    }

    /// Parses `source` with the separator for which the most lines have `column_count` cells, including a number.
    pub fn new(source: &'a Source, column_count: usize) -> Self {
        Self::parse_rows(source, column_count, usize::MAX)
    }

    /// Parses the first [`SAMPLE_ROW_COUNT`] rows of `source`, which are enough to detect its format.
    pub fn parse_sample(source: &'a Source, column_count: usize) -> Self {
        Self::parse_rows(source, column_count, SAMPLE_ROW_COUNT)
    }

    fn parse_rows(source: &'a Source, column_count: usize, max_row_count: usize) -> Self {
        let score_separator = |&separator: &u8| {
            let rows: Vec<Row> =
                split_rows(&source.text, separator).take(SAMPLE_ROW_COUNT).collect();
            let data_row_count = rows.iter().filter(|row| row.is_data(column_count)).count();
            let is_mostly_split =
                rows.iter().filter(|row| row.cells.len() > 1).count() * 2 > rows.len();
            (data_row_count, is_mostly_split)
        };
        let (best_score, best_separator) = b",|;\t"
            .iter()
            .map(|separator| (score_separator(separator), *separator))
            .max_by_key(|&(score, _)| score)
            .unwrap_or_default();
        // Names and titles also contain spaces, so a space must score much higher than any other separator.
        let separator = if best_score == (0, false) || score_separator(&b' ').0 > 2 * best_score.0 {
            b' '
        } else {
            best_separator
        };
        let sample = Self::collect_rows(
            source,
            split_rows(&source.text, separator).take(SAMPLE_ROW_COUNT),
            separator,
        );
        let is_punctuated_row = |row: &&Row| {
            punctuation::is_punctuated(
                sample.get_line(row),
                &row.cells,
                sample.is_space_separated,
                column_count,
            )
        };
        let is_punctuated =
            sample.rows.iter().filter(is_punctuated_row).count() * 2 >= sample.rows.len().max(1);
        // A single separator is faster, and sufficient for lines such as `A -> B 5`.
        let is_split_correctly =
            |row: &Row| row.cells == punctuation::split_cells(sample.get_line(row), column_count);
        let table = if is_punctuated && !sample.rows.iter().all(is_split_correctly) {
            Self::collect_rows(
                source,
                split_punctuated(&source.text, column_count).take(max_row_count),
                b' ',
            )
        } else {
            Self::collect_rows(
                source,
                split_rows(&source.text, separator).take(max_row_count),
                separator,
            )
        };
        Self { is_punctuated, ..table }
    }

    /// Collects `rows` up to `END OF INPUT`, without comments and without the colon after a label.
    fn collect_rows(source: &'a Source, rows: impl Iterator<Item = Row>, separator: u8) -> Self {
        let is_end = |row: &Row| row.cells.join(" ").trim().eq_ignore_ascii_case("end of input");
        let mut rows: Vec<Row> = rows.take_while(|row| !is_end(row)).collect();
        // `#1` is a name and not a comment, in a file that has such names in its second column.
        let has_hash_prefixed_names = rows.iter().any(|row| {
            row.cells.get(1).is_some_and(|cell| cell.starts_with('#') && cell.len() > 1)
        });
        let is_comment = |row: &Row| {
            let line = &source.text[row.span.clone()];
            line.starts_with("//")
                || line.starts_with("# ")
                || (line.starts_with('#') && !has_hash_prefixed_names)
        };
        let leading_comment = rows.iter().take_while(|row| is_comment(row)).last().cloned();
        rows.retain(|row| !is_comment(row));
        for row in &mut rows {
            if let Some(comment_index) =
                row.cells.iter().position(|cell| cell == "#").filter(|_| separator == b' ')
            {
                row.cells.truncate(comment_index);
            }
            if separator == b' ' || row.cells.len() > 1 {
                for cell in
                    row.cells.iter_mut().filter(|cell| cell.len() > 1 && cell.ends_with(':'))
                {
                    cell.pop();
                }
            }
        }
        rows.retain(|row| !row.cells.is_empty());
        Self { leading_comment, ..Self::from_rows(source, rows, separator) }
    }

    /// Returns the header of `source` and the rows below it, for a table of free text. The header is the row for which
    /// `count_known_columns` is highest, and it determines the separator. Returns `None` if that count is always 0.
    pub fn parse_with_header(
        source: &'a Source,
        count_known_columns: impl Fn(&Row) -> usize,
    ) -> Option<(Row, Self)> {
        let candidates = b" |\t;,".iter().flat_map(|&separator| {
            split_rows(&source.text, separator)
                .take(SAMPLE_ROW_COUNT)
                .enumerate()
                .map(move |(index, row)| (separator, index, row))
        });
        let candidates = candidates
            .filter(|(_, _, row)| row.iter_non_empty().count() > 1 && count_known_columns(row) > 0);
        // Spaces split a title or a long heading into words, some of which name a column.
        let (separator, index, header) = candidates.max_by_key(|(separator, index, row)| {
            (*separator != b' ', count_known_columns(row), std::cmp::Reverse(*index))
        })?;
        let rows = split_rows(&source.text, separator)
            .skip(index + 1)
            .filter(|row| row.cells != header.cells)
            .collect();
        Some((header, Self::from_rows(source, rows, separator)))
    }

    /// Returns a table of `rows` that do not correspond to lines of `source`, such as the entries of a dict.
    pub(in crate::input) fn from_cells(
        source: &'a Source,
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        let rows = rows.map(|cells| Row { span: 0..0, cells }).collect();
        Self {
            number_format: NumberFormat::with_decimal_point(),
            ..Self::from_rows(source, rows, b',')
        }
    }

    /// Returns the line that `row` was read from.
    pub(in crate::input) fn get_line(&self, row: &Row) -> &'a str {
        self.source.text[row.span.clone()].trim_end()
    }

    /// Returns the first row whose connector, such as `<->`, states that its edge is bidirectional.
    pub(in crate::input) fn find_bidirectional_row(&self) -> Option<&Row> {
        let mut rows = self.rows.iter().filter(|_| self.is_punctuated);
        let has_arrows = rows.clone().any(|row| punctuation::has_arrow(self.get_line(row)));
        rows.find(|row| punctuation::is_bidirectional(self.get_line(row), has_arrows))
    }

    /// Infers the decimal mark from the cells of each row, starting at the index `get_first_value_column(row)`.
    pub(in crate::input) fn infer_number_format(
        &mut self,
        get_first_value_column: impl Fn(&Row) -> usize,
    ) {
        for row in &self.rows {
            for cell in row.cells.iter().skip(get_first_value_column(row)) {
                self.number_format.observe_cell(cell);
            }
        }
    }

    /// Returns an error with `cause`, located at `row`.
    pub fn make_error(&self, row: &Row, cause: impl Into<String>) -> Error {
        self.locate_error(row, Error::new(cause))
    }

    /// Returns `error` with the location of `row`.
    pub fn locate_error(&self, row: &Row, error: Error) -> Error {
        error.with_location(self.source.locate_span(row.span.clone()))
    }

    /// Parses the cell at `column` of `row` as a number, in the notation of this table.
    pub fn parse_number(&self, row: &Row, column: usize) -> Result<f64> {
        self.number_format
            .parse_cell(row.get_cell(column))
            .map_err(|error| self.locate_error(row, error))
    }

    /// Removes the empty columns to the left of a table.
    pub(in crate::input) fn drop_margin(&mut self) {
        let margin_width = self
            .rows
            .iter()
            .map(|row| row.cells.iter().take_while(|cell| cell.is_empty()).count())
            .min()
            .unwrap_or(0);
        for row in &mut self.rows {
            row.cells.drain(..margin_width);
        }
    }

    /// Returns true if most rows have at least `column_count` cells, including a number.
    pub(in crate::input) fn is_tabular(&self, column_count: usize) -> bool {
        self.rows.iter().filter(|row| row.is_data(column_count)).count() * 2
            >= self.rows.len().max(1)
    }
}
