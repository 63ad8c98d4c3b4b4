//! Splits mazes that a program printed with a separator between the cells: `' '.join(row)`, or a list.

use super::row::MazeRow;
use crate::error::Result;
use crate::input::{Options, Source};

/// The characters of a separator. A maze with commas, semicolons or tabs is read as a spreadsheet instead.
const SEPARATOR_CHARACTERS: &str = " |:_-+";
/// The largest distance between two cells, as in `# | #`.
const MAX_STRIDE: usize = 4;

/// Returns the cells of a `line` such as `['#', ' ', 'S'],`, or `None` if it has another form.
fn parse_quoted_cells(line: &str) -> Option<String> {
    let mut cells = String::new();
    for (index, part) in line.split(['\'', '"']).enumerate() {
        if index % 2 == 1 {
            cells.push(part.parse().ok()?);
        } else if !part.chars().all(|c| " ,[]()".contains(c)) {
            return None;
        }
    }
    Some(cells)
}

/// Returns the rows of a maze whose `lines` are lists of quoted characters, or `None` if they are not.
pub fn split_quoted<'a>(lines: &[&'a str]) -> Option<Vec<MazeRow<'a>>> {
    let parse_row =
        |&text: &&'a str| Some(MazeRow { text, symbols: parse_quoted_cells(text)?.into() });
    let mut rows: Vec<MazeRow> = lines.iter().map(parse_row).collect::<Option<_>>()?;
    rows.retain(|row| !row.symbols.is_empty());
    (!rows.is_empty()).then_some(rows)
}

/// Tests whether the columns of `lines` other than `offset + n * stride` repeat one separator. Returns `None` if they
/// do not, and otherwise whether the separator consists of spaces.
fn match_separator(
    lines: &[&str],
    stride: usize,
    offset: usize,
    options: &Options,
) -> Option<bool> {
    let mut separator = [None; MAX_STRIDE];
    let mut has_inner_separator = false;
    for line in lines.iter().filter(|line| !line.trim().is_empty()) {
        let mut cell_count = 0;
        for (column, c) in line.trim_end().chars().enumerate() {
            if column % stride == offset {
                cell_count += usize::from(c != ' ');
            } else if *separator[column % stride].get_or_insert(c) != c
                || !SEPARATOR_CHARACTERS.contains(c)
                || options.terrain.contains_key(&c)
            {
                return None;
            }
        }
        has_inner_separator |= cell_count > 1;
    }
    let visible_count = separator.iter().flatten().filter(|&&c| c != ' ').count();
    let columns = lines.iter().filter_map(|line| line.chars().position(|c| c != ' '));
    let has_several_columns = has_inner_separator || columns.clone().min() != columns.max();
    (has_several_columns && visible_count <= 1).then_some(visible_count == 0)
}

/// Returns true if the border of `rows` contains no space.
fn has_closed_border(rows: &[MazeRow]) -> bool {
    let non_blank_rows: Vec<&str> =
        rows.iter().map(|row| row.symbols.trim()).filter(|row| !row.is_empty()).collect();
    let [first, _, .., last] = non_blank_rows[..] else { return false };
    !first.contains(' ')
        && !last.contains(' ')
        && non_blank_rows.iter().all(|row| row.chars().count() == first.chars().count())
}

/// Returns the rows of a maze with a separator between its cells, or `None` if each character is a cell.
/// Returns an error if spaces may be either separators or free cells. `has_floor` is true if free cells have a symbol.
pub fn split_separated<'a>(
    source: &Source,
    lines: &[&'a str],
    has_floor: bool,
    options: &Options,
) -> Result<Option<Vec<MazeRow<'a>>>> {
    let mut layouts =
        (2..=MAX_STRIDE).rev().flat_map(|stride| (0..stride).map(move |offset| (stride, offset)));
    let Some((stride, offset, is_spaces)) = layouts.find_map(|(stride, offset)| {
        Some((stride, offset, match_separator(lines, stride, offset, options)?))
    }) else {
        return Ok(None);
    };
    let split_row = |&text: &&'a str| MazeRow {
        text,
        symbols: text.chars().skip(offset).step_by(stride).collect::<String>().into(),
    };
    let rows: Vec<MazeRow> = lines.iter().map(split_row).collect();
    if has_floor || has_closed_border(&rows) || (!is_spaces && rows.len() > 1) {
        return Ok(Some(rows));
    }
    match lines.iter().find(|line| !line.trim().is_empty()) {
        Some(line) if rows.len() > 1 => Err(source
            .make_error_at(
                line,
                "the spaces between these symbols could be separators or free cells",
            )
            .with_help(
                "put a `.` in each free cell; or, if every space is a cell, add `--terrain ' =1'`",
            )),
        _ => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_text(text: &str) -> Result<Option<Vec<String>>> {
        let source = Source { path: "m".into(), text: text.to_owned() };
        let rows = split_separated(
            &source,
            &source.text.lines().collect::<Vec<_>>(),
            false,
            &Options::default(),
        )?;
        Ok(rows.map(|rows| rows.into_iter().map(|row| row.symbols.into_owned()).collect()))
    }

    #[test]
    fn separator_is_removed_only_if_it_cannot_be_a_cell() {
        let maze = ["#####", "#S G#", "#####"];
        for separator in [" ", "  ", "|", " | ", "-"] {
            let join_row =
                |row: &str| row.chars().map(String::from).collect::<Vec<_>>().join(separator);
            assert_eq!(
                split_text(&maze.map(join_row).join("\n")).unwrap().unwrap(),
                maze,
                "{separator:?}"
            );
        }
        assert_eq!(split_text(&maze.join("\n")).unwrap(), None);
        assert!(split_text("S # G\n     ").is_err());
    }
}
