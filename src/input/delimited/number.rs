//! Parses numbers with a decimal point or a decimal comma, and with or without thousands separators.

use std::borrow::Cow;

use crate::error::{Error, Result};

const DECIMAL_MARKS: [char; 2] = ['.', ','];
/// The index of the point in [`DECIMAL_MARKS`].
const POINT: usize = 0;
/// Thousands separators that are never a decimal mark.
const GROUP_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const SIGNS: [char; 2] = ['-', '+'];
/// `1.414` in a table with `10` is a decimal. In a table with an integer this many times larger, it may be 1414.
const AMBIGUITY_RATIO: f64 = 20.0;

/// Returns `cell` with full-width digits and punctuation, the minus sign and `∞` converted to ASCII.
fn convert_to_ascii(cell: &str) -> Cow<'_, str> {
    if cell.is_ascii() {
        return cell.into();
    }
    let convert_char = |c| match c {
        '＋'..='９' => char::from((u32::from(c) - 0xfee0) as u8),
        '−' => '-',
        _ => c,
    };
    cell.chars().map(convert_char).collect::<String>().replace('∞', "inf").into()
}

/// Returns true if `cell` is a number in any supported notation.
pub fn is_numeric(cell: &str) -> bool {
    let is_separator = |c: char| DECIMAL_MARKS.contains(&c) || GROUP_SEPARATORS.contains(&c);
    cell.parse::<f64>().is_ok()
        || convert_to_ascii(cell).replace(is_separator, "").parse::<f64>().is_ok()
}

/// Returns true if `text` consists of digits in groups of three, as in `1,234` or `12.345.678`.
fn is_grouped(text: &str, is_separator: impl Fn(char) -> bool + Copy) -> bool {
    let mut groups = text.trim_start_matches(SIGNS).split(is_separator);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.contains(is_separator)
        && groups.next().is_some_and(|first| {
            (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0')
        })
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// The role of the last point or comma in a number. Each variant contains an index into [`DECIMAL_MARKS`].
enum LastMark {
    Decimal(usize),
    Thousands(usize),
    /// One mark before exactly three digits, as in `1.200`.
    Ambiguous(usize),
}

fn classify_last_mark(cell: &str) -> Option<LastMark> {
    let (before, after) = cell.rsplit_once(DECIMAL_MARKS)?;
    let mark_index = usize::from(cell.as_bytes()[before.len()] == b',');
    Some(if before.contains(DECIMAL_MARKS[mark_index]) {
        LastMark::Thousands(mark_index)
    } else if after.len() == 3 && is_grouped(cell, |c| c == DECIMAL_MARKS[mark_index]) {
        LastMark::Ambiguous(mark_index)
    } else {
        LastMark::Decimal(mark_index)
    })
}

/// The number notation of one table, as inferred from its cells.
#[derive(Default)]
pub struct NumberFormat {
    /// For each of [`DECIMAL_MARKS`], whether some number uses it as the decimal mark.
    is_decimal: [bool; 2],
    /// For each of [`DECIMAL_MARKS`], whether some number uses it as the thousands separator.
    is_thousands: [bool; 2],
    /// Spreadsheets separate cells with semicolons in locales where the point separates thousands.
    has_semicolons: bool,
    max_integer: Option<u64>,
    /// The smallest value of an ambiguous number such as `1.200`, if its point is a decimal point.
    min_ambiguous: Option<f64>,
    /// Whether an ambiguous number ends in 0, which a decimal does only with a fixed number of decimal places.
    has_trailing_zero: bool,
}

impl NumberFormat {
    /// Returns the initial format of a table whose cells are separated by `separator`.
    pub fn new(separator: u8) -> Self {
        Self { has_semicolons: separator == b';', ..Self::default() }
    }

    /// Returns the format of JSON and Python literals.
    pub fn with_decimal_point() -> Self {
        Self { is_decimal: [true, false], ..Self::default() }
    }

    /// Returns true if an observed number proves that the point is the decimal mark.
    pub fn has_decimal_point(&self) -> bool {
        self.is_decimal[POINT]
    }

    #[inline(always)]
    pub fn observe_integer(&mut self, value: u64) {
        self.max_integer = self.max_integer.max(Some(value));
    }

    /// Updates the format with `cell`, which belongs to a numeric column.
    pub fn observe_cell(&mut self, cell: &str) {
        let cell = &*convert_to_ascii(cell);
        let unsigned = cell.trim_start_matches(SIGNS);
        match classify_last_mark(cell) {
            None => unsigned.parse().into_iter().for_each(|value| self.observe_integer(value)),
            Some(LastMark::Ambiguous(POINT)) => {
                let value: f64 = unsigned.parse().unwrap_or_default();
                self.min_ambiguous = Some(self.min_ambiguous.map_or(value, |min| min.min(value)));
                self.has_trailing_zero |= cell.ends_with('0');
            }
            Some(LastMark::Decimal(mark_index)) if is_numeric(cell) => {
                self.is_decimal[mark_index] = true;
                self.is_thousands[1 - mark_index] |= cell.contains(DECIMAL_MARKS[1 - mark_index]);
            }
            Some(LastMark::Thousands(mark_index))
                if is_grouped(cell, |c| c == DECIMAL_MARKS[mark_index]) =>
            {
                self.is_thousands[mark_index] = true;
            }
            Some(_) => {}
        }
    }

    /// Returns true if the point in an observed number such as `1.200` may be a thousands separator.
    pub fn has_ambiguous_point(&self) -> bool {
        self.min_ambiguous.is_some_and(|min| {
            let is_out_of_scale =
                |max: u64| self.has_trailing_zero || max as f64 >= AMBIGUITY_RATIO * min;
            !self.has_decimal_point()
                && (self.has_semicolons || self.max_integer.is_some_and(is_out_of_scale))
        })
    }

    /// Returns whether `DECIMAL_MARKS[mark_index]` before exactly three digits is a decimal mark, or `None` if that is
    /// unknown.
    fn resolve_mark(&self, mark_index: usize) -> Option<bool> {
        match (self.is_decimal[mark_index], self.is_thousands[mark_index]) {
            (false, true) => Some(false),
            _ if self.is_thousands[mark_index] || self.is_decimal[1 - mark_index] => None,
            (true, _) => Some(true),
            (false, _) => (mark_index == POINT && !self.has_ambiguous_point()).then_some(true),
        }
    }

    /// Parses `cell`. Returns an error if it is not a number, or if it is ambiguous.
    pub fn parse_cell(&self, cell: &str) -> Result<f64> {
        let cell = &*convert_to_ascii(cell);
        let has_decimals = match classify_last_mark(cell) {
            None | Some(LastMark::Thousands(_)) => false,
            Some(LastMark::Decimal(_)) => true,
            Some(LastMark::Ambiguous(mark_index)) => {
                self.resolve_mark(mark_index).ok_or_else(|| {
                    Error::new(format!(
                    "`{cell}` is ambiguous: it could have a decimal mark or a thousands separator"
                ))
                .with_help(format!(
                    "write `{}`, or `{cell}0` for the decimal",
                    cell.replace(DECIMAL_MARKS, "")
                ))
                })?
            }
        };
        let (integer, decimals) = match cell.rsplit_once(DECIMAL_MARKS).filter(|_| has_decimals) {
            Some((integer, decimals)) => (integer, [".", decimals]),
            None => (cell, ["", ""]),
        };
        let is_separator = |c: char| DECIMAL_MARKS.contains(&c) || GROUP_SEPARATORS.contains(&c);
        let mut text = if is_grouped(integer, is_separator) {
            integer.replace(is_separator, "")
        } else if integer.contains(DECIMAL_MARKS) {
            return Err(make_parse_error(cell));
        } else {
            integer.to_owned()
        };
        text.extend(decimals);
        text.parse().map_err(|_| make_parse_error(cell))
    }
}

fn make_parse_error(cell: &str) -> Error {
    let cause = if cell.is_empty() {
        "a number is missing from this line".to_owned()
    } else {
        format!("`{cell}` is not a number")
    };
    Error::new(cause).with_help("write a plain number such as `75` or `1.5`, with no unit")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Parses the first of `cells` in the format that is inferred from all of them.
    fn parse_first_cell(separator: u8, cells: &[&str]) -> Option<f64> {
        let mut format = NumberFormat::new(separator);
        for cell in cells {
            format.observe_cell(cell);
        }
        format.parse_cell(cells[0]).ok()
    }

    #[test]
    fn other_cells_disambiguate_mark_before_three_digits() {
        let cases: &[(&[&str], Option<f64>)] = &[
            (&["1.414", "1", "10"], Some(1.414)),
            (&["1.200", "2.500"], Some(1.2)),
            (&["1.200", "350", "0.5"], Some(1.2)),
            (&["1,200", "2,5"], Some(1.2)),
            (&["1.200", "1.350,5"], Some(1200.0)),
            (&["-1,200", "1,000,000"], Some(-1200.0)),
            (&["1.200", "3"], None),
            (&["-1.234", "350"], None),
            (&["1.200", "2,5"], None),
            (&["1,200", "350"], None),
        ];
        for (cells, expected) in cases {
            assert_eq!(parse_first_cell(b'\t', cells), *expected, "{cells:?}");
        }
        assert_eq!(parse_first_cell(b';', &["1.200", "2.500"]), None);
    }

    #[test]
    fn unambiguous_numbers_need_no_context() {
        for cell in [
            "1200.5",
            "1200,5",
            "1.200,5",
            "1,200.5",
            "1 200,5",
            "1'200.5",
            "1,2005E3",
            "１２００．５",
        ] {
            assert_eq!(parse_first_cell(b';', &[cell]), Some(1200.5), "{cell}");
        }
        for cell in ["1.2.3", "1,23,456", "12 5", "5 km", ""] {
            assert_eq!(parse_first_cell(b';', &[cell]), None, "{cell}");
        }
    }
}
