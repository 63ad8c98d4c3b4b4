//! Splits the text of a maze into rows of symbols, without titles, separators and margins.

use super::grid::check_size;
use super::row::MazeRow;
use super::separator;
use crate::error::{Error, Result};
use crate::input::{Options, Source, TerrainCost};

/// The characters that may separate the cells of a row.
pub const SEPARATORS: [char; 9] = [' ', '\t', ',', '，', ';', '[', ']', '"', '\''];

/// A convention for the symbols of a text maze.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MazeSyntax {
    Course,
    Cs50,
    Pacman,
    BinaryMatrix,
}

/// Returns true if `line` consists mostly of words, or states the size of the maze.
pub fn is_title(line: &str) -> bool {
    let distinct_letter_counts = line
        .split(|c: char| !c.is_alphabetic())
        .map(|word| word.chars().collect::<hashbrown::HashSet<_>>().len());
    let maze_symbol_count = line.chars().filter(|c| ".#%█".contains(*c)).count();
    let has_dimensions = line
        .split([' ', 'x', ','])
        .filter(|part| part.parse::<u32>().is_ok_and(|size| size > 1))
        .count()
        == 2;
    maze_symbol_count * 4 <= line.chars().count()
        && (has_dimensions
            || distinct_letter_counts.max().is_some_and(|letter_count| letter_count > 2))
}

/// Returns the rows of a maze in a spreadsheet export, with a space for each empty cell, or `None` for other text.
fn split_spreadsheet_rows<'a>(source: &'a Source) -> Option<Vec<MazeRow<'a>>> {
    let last_line = source.text.lines().rfind(|line| !line.trim().is_empty())?;
    let separator =
        [',', '，', ';', '\t'].into_iter().find(|&separator| last_line.contains(separator))?;
    let parse_symbol = |cell: &str| match cell.trim_matches([' ', '"']) {
        "" => Some(' '),
        cell => cell.parse::<char>().ok(),
    };
    let parse_row = |text: &'a str| {
        let symbols: Option<String> = text.split(separator).map(parse_symbol).collect();
        Some(MazeRow { text, symbols: symbols?.into() })
    };
    let is_row = |line: &&str| {
        !line.starts_with("sep=") && (line.contains(separator) || !line.trim().is_empty())
    };
    let lines = source.text.lines().filter(is_row);
    lines.skip_while(|line| parse_row(line).is_none() && is_title(line)).map(parse_row).collect()
}

fn make_empty_row_error(source: &Source, line: &str) -> Error {
    source
        .make_error_at(line, "cannot determine whether this empty row is part of the map")
        .with_help("delete it, or put a `.` in each free cell of the map")
}

/// Returns `rows` without the empty rows outside the maze's wall. Returns an error if an empty row is adjacent to an
/// open border, because it could then be part of a path.
fn remove_margin<'a>(source: &Source, mut rows: Vec<MazeRow<'a>>) -> Result<Vec<MazeRow<'a>>> {
    for _ in ["bottom", "top"] {
        while let Some(margin) = rows.pop_if(|row| row.symbols.trim().is_empty()) {
            let is_open = |row: &MazeRow| {
                !row.symbols.trim().is_empty() && row.symbols.chars().any(|symbol| symbol != '#')
            };
            if rows.last().is_some_and(is_open) {
                return Err(make_empty_row_error(source, margin.text));
            }
        }
        rows.reverse();
    }
    Ok(rows)
}

/// Returns the lines of the maze in `source`, without titles. A nested list on one line is split into its rows.
fn select_lines<'a>(source: &'a Source, options: &Options) -> Vec<&'a str> {
    let is_known_symbol = |c: char| ".#%█SGT ".contains(c) || options.terrain.contains_key(&c);
    let measure_width = |line: &str| line.trim().chars().count();
    let last_width = source.iter_lines().last().map_or(0, measure_width);
    let is_heading = |line: &&str| {
        is_title(line) && !line.chars().all(is_known_symbol) && measure_width(line) != last_width
    };
    let grid_lines =
        source.text.lines().filter(|line| !line.trim().is_empty() && !is_heading(line));
    // A row of free cells may consist of spaces, and is then as wide as the map.
    let full_width = grid_lines.map(|line| line.trim_end().chars().count()).max().unwrap_or(0);
    let is_blank = |line: &&str| line.trim().is_empty() && line.len() < full_width;
    let is_preamble = |line: &&str| is_blank(line) || is_heading(line) || line.starts_with("sep=");
    let mut lines: Vec<&str> = source.text.lines().skip_while(is_preamble).collect();
    while lines.pop_if(|line| is_blank(line)).is_some() {}
    match *lines {
        [only_line] if only_line.trim_start().starts_with("[[") => {
            only_line.split_inclusive("],").collect()
        }
        _ => lines,
    }
}

/// Returns the rows of the maze in `source`. The caller reports rows of different lengths.
pub fn read_rows<'a>(
    source: &'a Source,
    syntax: MazeSyntax,
    options: &Options,
) -> Result<Vec<MazeRow<'a>>> {
    let lines = select_lines(source, options);
    let is_floor = |c: char| {
        c == '.' || (c != ' ' && matches!(options.terrain.get(&c), Some(TerrainCost::Cost(_))))
    };
    let has_floor = lines.iter().any(|line| line.contains(is_floor));
    if let Some(spreadsheet_rows) = split_spreadsheet_rows(source) {
        if !has_floor && matches!(syntax, MazeSyntax::Course | MazeSyntax::Cs50) {
            return remove_margin(source, spreadsheet_rows);
        }
        // A column that is empty in every row is a margin.
        let indexed_symbols =
            spreadsheet_rows.iter().flat_map(|row| row.symbols.chars().enumerate());
        let used_columns: hashbrown::HashSet<usize> = indexed_symbols
            .filter(|&(_, symbol)| symbol != ' ')
            .map(|(column, _)| column)
            .collect();
        let has_empty_cell = |row: &&MazeRow| {
            // Spaces between the separators are cells, and an empty row has none.
            (!row.is_blank() || row.text.trim_end().contains(' '))
                && row
                    .symbols
                    .chars()
                    .enumerate()
                    .any(|(column, symbol)| symbol == ' ' && used_columns.contains(&column))
        };
        if let Some(row) =
            spreadsheet_rows.iter().find(has_empty_cell).filter(|_| !source.text.contains('['))
        {
            return Err(source
                .make_error_at(row.text, "this row has an empty cell")
                .with_help("use the same symbol as in the other free cells"));
        }
    }
    let is_separated =
        lines.iter().all(|line| line.split(SEPARATORS).all(|cell| cell.chars().count() <= 1));
    let has_floor = has_floor || syntax == MazeSyntax::BinaryMatrix;
    let separated_rows = match separator::split_quoted(&lines) {
        None => separator::split_separated(source, &lines, has_floor, options)?,
        quoted => quoted,
    };
    let has_space_cells = options.terrain.contains_key(&' ')
        || matches!(syntax, MazeSyntax::Cs50 | MazeSyntax::Pacman);
    let mut rows = match separated_rows {
        Some(rows) => rows,
        None if syntax == MazeSyntax::BinaryMatrix
            || (is_separated && has_floor && !has_space_cells) =>
        {
            let strip_separators =
                |text: &'a str| MazeRow { text, symbols: text.replace(SEPARATORS, "").into() };
            lines.into_iter().map(strip_separators).collect()
        }
        None => lines.into_iter().map(|text| MazeRow { text, symbols: text.into() }).collect(),
    };
    if matches!(syntax, MazeSyntax::Pacman | MazeSyntax::BinaryMatrix) {
        rows.retain(|row| !row.is_blank());
        rows.iter_mut().for_each(MazeRow::trim);
        Ok(rows)
    } else if has_space_cells || !has_floor || has_spaces_among_cells(&rows) {
        pad_rows(source, rows)
    } else {
        trim_rows(source, rows)
    }
}

fn is_wall(symbol: char) -> bool {
    !symbol.is_alphanumeric() && !" .".contains(symbol)
}

/// Returns true if spaces are cells of `rows` and not only a margin: they occur between symbols, or they make rows
/// of different lengths equal.
fn has_spaces_among_cells(rows: &[MazeRow]) -> bool {
    let iter_non_blank = || rows.iter().filter(|row| !row.is_blank());
    let has_variation = |measure: fn(&str) -> usize| {
        let values = iter_non_blank().map(|row| measure(&row.symbols));
        values.clone().min() != values.max()
    };
    iter_non_blank().any(|row| row.symbols.trim().contains(' '))
        || (has_variation(|row| row.len() - row.trim_start().len())
            && !has_variation(|row| row.chars().count()))
}

/// Restores the trailing spaces that an editor removed from `rows`, in a maze where a space is a free cell.
/// An empty line between rows is dropped if the maze has side walls, and is otherwise an error.
fn pad_rows<'a>(source: &Source, mut rows: Vec<MazeRow<'a>>) -> Result<Vec<MazeRow<'a>>> {
    let has_side_walls = |row: &MazeRow| {
        let symbols = row.symbols.trim_end();
        symbols.starts_with(is_wall) && symbols.ends_with(is_wall)
    };
    if let Some(empty_row) = rows.iter().find(|row| row.symbols.is_empty())
        && !rows.iter().filter(|row| !row.is_blank()).all(has_side_walls)
    {
        return Err(make_empty_row_error(source, empty_row.text));
    }
    rows.retain(|row| !row.symbols.is_empty());
    let column_count = rows.iter().map(MazeRow::get_width).max().unwrap_or(0);
    check_size(source, rows.len(), column_count)?;
    for row in &mut rows {
        let missing_count = column_count - row.get_width();
        row.symbols.to_mut().extend(std::iter::repeat_n(' ', missing_count));
    }
    Ok(rows)
}

/// Returns an error if an empty first or last line of `source` may be a row of spaces that an editor removed, and
/// that row would connect free cells which a wall separates in the adjacent one of `rows`.
pub fn check_outer_lines(source: &Source, rows: &[MazeRow]) -> Result<()> {
    let has_symbol = |symbol| rows.iter().any(|row| row.symbols.contains(symbol));
    let Some((first, last)) = rows.first().zip(rows.last()) else { return Ok(()) };
    let lines = source.text.lines();
    let is_untitled = source.iter_lines().next() == Some(first.text.trim());
    for (line, row) in [(lines.clone().next().filter(|_| is_untitled), first), (lines.last(), last)]
    {
        let has_inner_wall = row.symbols.trim_matches(is_wall).contains(is_wall);
        if let Some(line) = line.filter(|line| line.trim().is_empty())
            && has_inner_wall
            && has_symbol(' ')
            && !has_symbol('.')
        {
            return Err(make_empty_row_error(source, line));
        }
    }
    Ok(())
}

/// Removes the margin of `rows`, in a maze where free cells have a symbol. A line of spaces that is as long as the
/// other lines is a row of free cells, unless it is outside the maze's wall.
fn trim_rows<'a>(source: &Source, mut rows: Vec<MazeRow<'a>>) -> Result<Vec<MazeRow<'a>>> {
    let has_symbols = |row: &MazeRow| !row.is_blank();
    let Some(first) = rows.iter().position(has_symbols) else { return Ok(Vec::new()) };
    let last = rows.iter().rposition(has_symbols).unwrap_or(first);
    let first_row = &rows[first];
    let is_closed = |index: usize| rows[index].symbols.trim().chars().all(is_wall);
    let line_widths = [first_row.get_width(), first_row.symbols.trim_end().chars().count()];
    let column_count = first_row.symbols.trim().chars().count();
    let is_top_closed = is_closed(first);
    let is_bottom_closed = is_closed(last);
    for (index, row) in rows.iter_mut().enumerate() {
        let is_outside = (index < first && is_top_closed) || (index > last && is_bottom_closed);
        if !row.is_blank() || is_outside || row.get_width() < line_widths[1] {
            row.trim();
        } else if line_widths.contains(&row.get_width()) {
            row.symbols = " ".repeat(column_count).into();
        } else {
            return Err(make_empty_row_error(source, row.text));
        }
    }
    rows.retain(|row| !row.symbols.is_empty());
    Ok(rows)
}
