//! Reads a CSV file with its cells verbatim, for files that are exported again or may have no header.

use std::ops::Range;

use crate::input::Source;

/// The supported separators in order of preference. A comma is last, because it is most often part of a cell.
pub const SEPARATORS: [u8; 4] = *b"\t;|,";
/// The maximum number of records that are searched for a header.
pub const MAX_HEADER_ROWS: usize = 60;

/// One row of a CSV file.
#[derive(Clone)]
pub struct Record {
    /// The cells, with their surrounding whitespace.
    pub cells: Vec<String>,
    /// The byte range of the record's first line in the source text.
    pub span: Range<usize>,
}

impl Record {
    /// Returns the trimmed cell at `column`, which is empty beyond the end of the row.
    pub fn get_cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    /// Returns the trimmed first line of the record in `source`, from which it was read.
    pub fn get_line<'a>(&self, source: &'a Source) -> &'a str {
        source.text[self.span.clone()].trim()
    }

    /// Iterates over the trimmed cells that are not empty.
    pub fn iter_nonempty_cells(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }
}

/// Iterates over the records of `source`, without rows that have no letter or digit, and without Excel's `sep=` line.
pub fn read_records(source: &Source, separator: u8) -> impl Iterator<Item = Record> {
    let text = source.text.as_str();
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    reader.into_records().map_while(Result::ok).filter_map(move |record| {
        let offset = record.position().map_or(0, |position| position.byte() as usize);
        let rest = text.get(offset..).unwrap_or_default().trim_start_matches('\n');
        let start = text.len() - rest.len();
        let has_content = record.iter().any(|cell| cell.contains(char::is_alphanumeric));
        (has_content && !rest.starts_with("sep=")).then(|| Record {
            cells: record.iter().map(str::to_owned).collect(),
            span: start..start + rest.find('\n').unwrap_or(rest.len()),
        })
    })
}

/// Parses the number in `cell`, with a decimal point or comma. The last separator is the decimal separator.
pub fn parse_points(cell: &str) -> Option<f64> {
    let (integer_part, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, "0"));
    // `1,000` has no decimals: gradebooks write at most two.
    let is_grouped = fraction.len() == 3 && cell.contains(',') && !cell.contains('.');
    let integer_part = integer_part.replace(['.', ',', ' ', '\u{a0}', '\u{202f}'], "");
    let number = format!("{integer_part}{}{fraction}", if is_grouped { "" } else { "." });
    number.parse().ok().filter(|points: &f64| points.is_finite() && !cell.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_are_parsed_in_any_locale() {
        for cell in ["1000", "1000.00", "1000,00", "1,000.00", "1.000,00", "1 000,00", "1,000"] {
            assert_eq!(parse_points(cell), Some(1000.0), "{cell}");
        }
        for cell in ["", "EX", "A-", "inf", "(read only)"] {
            assert_eq!(parse_points(cell), None, "{cell}");
        }
    }
}
