//! A fast parser for machine-written lines of three simple cells.
//!
//! It handles only that syntax. Any other input, and any error, is left to the general parser, which gives the same
//! result on simple lines.

use super::delimited::NumberFormat;
use super::{ColumnLayout, DelimitedTable, Source};

/// A cell that consists of ASCII letters, digits, `_`, `.` and `-`.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    /// The value of the cell, if it consists of digits.
    pub integer: Option<u64>,
}

impl Cell<'_> {
    /// Returns the value of the cell, or `None` if it is not a finite number.
    #[inline(always)]
    pub fn to_number(self) -> Option<f64> {
        self.integer
            .map(|integer| integer as i64 as f64)
            .or_else(|| self.text.parse().ok().filter(|number: &f64| number.is_finite()))
    }

    #[inline(always)]
    pub fn is_name(self) -> bool {
        self.integer.is_some() || self.text.starts_with(|c: char| c.is_ascii_alphanumeric())
    }
}

/// Parses the leading decimal digits of `bytes`. Returns their value and their count.
#[inline(always)]
fn parse_leading_digits(bytes: [u8; 8]) -> (u64, usize) {
    const ONES: u64 = u64::MAX / 255;
    let values = u64::from_le_bytes(bytes) ^ (ONES * 0x30);
    let length = ((values | values.wrapping_add(ONES * 0x76)) & (ONES * 0x80)).trailing_zeros() / 8;
    // Combines adjacent digits into groups of two, then four, then eight.
    let mut value = values.unbounded_shl(64 - 8 * length);
    for (factor, width, mask) in
        [(10, 8, 0x00ff_00ff_00ff_00ff), (100, 16, 0xffff_0000_ffff), (10_000, 32, 0xffff_ffff)]
    {
        value = (value.wrapping_mul(factor << width | 1) >> width) & mask;
    }
    (value, length as usize)
}

/// The slow path of [`parse_cell`], for a cell that is not an integer of at most seven digits.
#[inline(never)]
fn parse_general_cell(text: &str, terminator: u8) -> Option<(Cell<'_>, &str)> {
    let length = text
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte))
        .count();
    let (cell_text, rest) = text.split_at(length);
    let rest = if rest.is_empty() && terminator == b'\n' {
        rest
    } else {
        rest.strip_prefix(char::from(terminator))?
    };
    (length > 0).then(|| {
        (
            Cell {
                text: cell_text,
                integer: cell_text.parse().ok().filter(|&integer: &u64| integer < 1 << 53),
            },
            rest,
        )
    })
}

/// Parses the cell at the start of `text`, which must end with `terminator`. Returns it and the remaining text.
#[inline(always)]
fn parse_cell(text: &str, terminator: u8) -> Option<(Cell<'_>, &str)> {
    if let Some(&prefix) = text.as_bytes().first_chunk()
        && let (value, length @ 1..8) = parse_leading_digits(prefix)
        && text.as_bytes()[length] == terminator
    {
        return Some((
            Cell { text: text.get(..length)?, integer: Some(value) },
            text.get(length + 1..)?,
        ));
    }
    parse_general_cell(text, terminator)
}

/// Parses the first line of `text` as three cells with `separator` between them. Returns them and the remaining text.
#[inline(always)]
pub fn parse_row(text: &str, separator: u8) -> Option<([Cell<'_>; 3], &str)> {
    let (first, text) = parse_cell(text, separator)?;
    let (second, text) = parse_cell(text, separator)?;
    let (third, text) = parse_cell(text, b'\n')?;
    Some(([first, second, third], text))
}

/// Calls `visit` with each row of `source`, which must have no header or one in the order of `layout`. Returns `None`
/// if a line is not simple, if a number such as `1.200` is ambiguous, or if `visit` returns `None`.
#[inline(always)]
pub fn parse_table<'a>(
    source: &'a Source,
    layout: &ColumnLayout,
    mut visit: impl FnMut([Cell<'a>; 3]) -> Option<()>,
) -> Option<()> {
    let (separator, after_first_line) = b",\t "
        .iter()
        .find_map(|&separator| Some((separator, parse_row(&source.text, separator)?.1)))?;
    let mut text = match DelimitedTable::parse_sample(source, 3).find_header(layout) {
        None => &source.text,
        Some((0, indices)) if indices == [Some(0), Some(1), Some(2)] => after_first_line,
        Some(_) => return None,
    };
    let mut format = NumberFormat::new(separator);
    while let Some((cells, rest)) = parse_row(text, separator) {
        if !format.has_decimal_point() {
            for cell in &cells[layout.name_column_count..] {
                match cell.integer {
                    Some(value) => format.observe_integer(value),
                    None => format.observe_cell(cell.text),
                }
            }
        }
        visit(cells)?;
        text = rest;
    }
    (text.trim().is_empty() && !format.has_ambiguous_point()).then_some(())
}
