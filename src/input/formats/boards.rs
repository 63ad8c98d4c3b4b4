//! Reads sliding-tile boards, from the command line or from a file.
//!
//! A file has one line for each board, optionally after other columns. Alternatively it has a single board with one
//! line for each row, optionally below its size, as in Princeton's assignment.

use crate::error::{Error, Result};
use crate::input::format::InputFormat;
use crate::input::{Instance, Map, Options, Source};
use crate::space::{AnySpace, Tiles};
use crate::text::format_count;

/// A file of sliding-tile boards.
pub static FORMAT: InputFormat = InputFormat {
    name: "boards",
    title: "sliding tiles",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_board_file(source, options)?]),
};

/// A board, and the length of its solution if the file states one.
type BoardEntry = (Tiles, Option<f64>);

fn split_cells(line: &str) -> Vec<&str> {
    line.split(|c: char| c.is_whitespace() || ",;[]()\"".contains(c))
        .filter(|cell| !cell.is_empty())
        .collect()
}

/// Returns the lines of `source` below any title, header and comments.
fn iter_data_lines(source: &Source) -> impl Iterator<Item = &str> + Clone {
    let has_words = |line: &&str| line.trim_start_matches("tiles:").contains(char::is_alphabetic);
    source
        .iter_lines()
        .filter(|line| !line.starts_with('#') && !split_cells(line).is_empty())
        .skip_while(has_words)
}

/// Returns the board at the end of `line`, and the cells before it.
fn parse_line(line: &str) -> Result<(Tiles, Vec<&str>)> {
    let mut cells = split_cells(line);
    let board_cell_count = match cells.len() {
        25.. => 25,
        16.. => 16,
        9.. => 9,
        _ if cells.last().is_some_and(|last| last.trim_start_matches("tiles:").len() == 9) => 1,
        cell_count => cell_count,
    };
    let board = cells.split_off(cells.len() - board_cell_count);
    Ok((Tiles::parse(&board.join(" "))?, cells))
}

/// Parses `source` as a single board with one line for each row. Returns `None` if it does not have that shape.
fn parse_multiline_board(source: &Source) -> Option<Result<Tiles>> {
    let mut rows: Vec<Vec<&str>> =
        iter_data_lines(source).take(Tiles::MAX_SIDE + 2).map(split_cells).collect();
    if rows.first().is_some_and(|first| *first == [(rows.len() - 1).to_string()]) {
        rows.remove(0);
    }
    (rows.len() > 1 && rows.iter().all(|row| row.len() == rows.len()))
        .then(|| Tiles::parse(&rows.concat().join(" ")))
}

/// Returns true if `source` looks like a file of boards.
pub fn is_board_file(source: &Source) -> bool {
    let has_board_lines = || {
        iter_data_lines(source)
            .take(5)
            .any(|line| parse_line(line).is_ok_and(|(board, _)| board.get_side_length() > 2))
    };
    // Below a header, three rows of three numbers are edges.
    let has_edge_header = source
        .iter_lines()
        .any(|line| split_cells(line).len() == 3 && line.to_lowercase().contains("from"));
    let has_size_line =
        iter_data_lines(source).next().is_some_and(|first| split_cells(first).len() == 1);
    parse_multiline_board(source)
        .map_or_else(has_board_lines, |board| (board.is_ok() && !has_edge_header) || has_size_line)
}

fn read_board_file(source: &Source, options: &Options) -> Result<Map> {
    if let Some(board) = parse_multiline_board(source) {
        return build_map(
            source.get_file_name(),
            &[(board.map_err(|error| error.with_location(source.locate_file()))?, None)],
            options,
        );
    }
    let optimal_column = source.iter_lines().take(10).find_map(|line| {
        split_cells(line).iter().position(|cell| cell.eq_ignore_ascii_case("optimal"))
    });
    let mut entries: Vec<BoardEntry> = Vec::new();
    for line in iter_data_lines(source) {
        let (board, leading_cells) =
            parse_line(line).map_err(|error| error.with_location(source.locate_slice(line)))?;
        if entries
            .first()
            .is_some_and(|(first, _)| first.get_side_length() != board.get_side_length())
        {
            return Err(source
                .make_error_at(
                    line,
                    format!(
                        "this board has {} rows, but the first board has {}",
                        board.get_side_length(),
                        entries[0].0.get_side_length()
                    ),
                )
                .with_help("use one file for each board size"));
        }
        entries.push((
            board,
            optimal_column.and_then(|column| leading_cells.get(column)?.parse().ok()),
        ));
    }
    if entries.is_empty() {
        return Err(source
            .make_error("the file contains no board")
            .with_help("write a line of numbers for each board"));
    }
    build_map(source.get_file_name(), &entries, options)
}

/// Returns the map of `board`, which is the text after `tiles:`.
pub fn read_board(board: &str, options: &Options) -> Result<Map> {
    let board = Tiles::parse(board)?;
    build_map(format!("tiles:{board}"), &[(board, None)], options)
}

/// Returns the goals in `options`, or by default the board with the blank last.
pub fn resolve_goals(space: &AnySpace, side: usize, options: &Options) -> Result<Vec<Tiles>> {
    if options.goals.is_empty() {
        return Ok(vec![Tiles::with_blank_last(side)]);
    }
    let parse_goal = |text: &String| {
        space
            .parse_state(text)
            .and_then(|_| Tiles::parse(text))
            .map_err(options.locate_error("goal"))
    };
    options.goals.iter().map(parse_goal).collect()
}

/// Returns a map with one instance for each of `entries`, and a note if some cannot reach a goal.
fn build_map(name: String, entries: &[BoardEntry], options: &Options) -> Result<Map> {
    if options.start.is_some() {
        return Err(options.locate_error("start")(
            Error::new(
                "a sliding-tile problem does not accept `start`, \
                 because the board is the start state",
            )
            .with_help("remove `start`, and write the board as `tiles:724506831`"),
        ));
    }
    let side = entries[0].0.get_side_length();
    let space = AnySpace::new_sliding_puzzle(side);
    let goals = resolve_goals(&space, side, options)?;
    let mut packed_goals: Vec<_> = goals.iter().map(Tiles::to_packed).collect();
    packed_goals.sort_unstable();
    packed_goals.dedup();
    let build_instance = |(number, (board, published_cost)): (usize, &BoardEntry)| Instance {
        number,
        start: Some(board.to_packed()),
        goals: packed_goals.clone(),
        published_cost: *published_cost,
    };
    let mut map = Map::new(name, space, (1..).zip(entries).map(build_instance).collect());
    let unsolvable_count = entries
        .iter()
        .filter(|(board, _)| {
            goals.iter().all(|goal| goal.has_odd_parity() != board.has_odd_parity())
        })
        .count();
    if unsolvable_count > 0 {
        let subject = if entries.len() == 1 {
            "the board".to_owned()
        } else {
            format_count(unsolvable_count, "board")
        };
        let other_goal =
            [("first", Tiles::with_blank_first(side)), ("last", Tiles::with_blank_last(side))]
                .into_iter()
                .find(|(_, other_goal)| other_goal.has_odd_parity() != goals[0].has_odd_parity());
        let hint = other_goal.map_or_default(|(blank_position, other_goal)| {
            format!(
                ", but can reach the goal with the blank {blank_position}: \
                 use `--goal {other_goal}`, or `goal = \"{other_goal}\"` in a spec"
            )
        });
        map.notes.push(format!("{subject} cannot reach the goal {}{hint}", goals[0]));
    }
    Ok(map)
}
