//! Parses the lines that DIMACS graph files and coordinate files share.

use super::{Source, fast_parser};
use crate::error::{Error, Result};

/// Parses the three numbers after the first letter of `line`. `syntax` is the expected line, for the error.
pub fn parse_numbers(source: &Source, line: &str, syntax: &str) -> Result<[f64; 3]> {
    let mut fields = line.split_ascii_whitespace().skip(1).map(|field| field.parse().ok());
    match (fields.next().flatten(), fields.next().flatten(), fields.next().flatten(), fields.next())
    {
        (Some(a), Some(b), Some(c), None) => Ok([a, b, c]),
        _ => Err(source
            .make_error_at(line, "this line does not contain exactly three numbers")
            .with_help(format!("write `{syntax}`"))),
    }
}

/// Converts the 1-based node `number` to a state index. Returns an error if it is not in `1..=state_count`.
pub fn parse_state(number: f64, state_count: usize) -> Result<u32> {
    if number.fract() == 0.0 && (1.0..=state_count as f64).contains(&number) {
        return Ok(number as u32 - 1);
    }
    Err(Error::new(format!("there is no node {number}")).with_help(format!(
        "the `p sp` line, which comes before the arcs, declares nodes 1 to {state_count}"
    )))
}

/// Calls `visit` with each non-empty line of `source`. If the line is `prefix` followed by three unsigned integers,
/// `visit` also receives the integers.
#[inline(always)]
pub fn for_each_line<'a>(
    source: &'a Source,
    prefix: &str,
    mut visit: impl FnMut(&'a str, Option<[u64; 3]>) -> Result<()>,
) -> Result<()> {
    let mut text = source.text.as_str();
    while !text.is_empty() {
        let row = text.strip_prefix(prefix).and_then(|rest| fast_parser::parse_row(rest, b' '));
        if let Some((integers, rest)) =
            row.and_then(|([a, b, c], rest)| Some(([a.integer?, b.integer?, c.integer?], rest)))
        {
            visit(&text[..text.len() - rest.len()], Some(integers))?;
            text = rest;
        } else {
            let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
            let line = line.trim();
            if !line.is_empty() {
                visit(line, None)?;
            }
            text = rest;
        }
    }
    Ok(())
}
