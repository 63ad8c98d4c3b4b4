//! Reads edge lists: `from,to,cost` rows with or without a header, or `A B 5` lines.

use hashbrown::HashSet;

use crate::error::Result;
use crate::input::delimited::is_numeric;
use crate::input::format::InputFormat;
use crate::input::graph_builder::GraphBuilder;
use crate::input::{
    ColumnLayout, DelimitedTable, Map, Options, Row, Source, fast_parser, headings,
};
use crate::space::{Edge, StateNames};

/// A table with one row for each edge.
pub static FORMAT: InputFormat = InputFormat {
    name: "edge-list",
    title: "edge list",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_edge_list(source, options)?]),
};

const LAYOUT: ColumnLayout =
    ColumnLayout { columns: &[headings::FROM, headings::TO, headings::COST], name_column_count: 2 };

/// Returns true if `source` looks like an edge list.
pub fn is_edge_list(source: &Source) -> bool {
    let table = DelimitedTable::parse_sample(source, 3);
    let is_word =
        |cell: &String| cell.chars().any(char::is_alphanumeric) && !cell.contains(['#', '.', '%']);
    let pair_rows = table
        .rows
        .iter()
        .filter(|row| (2..=3).contains(&row.cells.len()) && row.cells[..2].iter().all(is_word));
    // A maze with separators between its cells contains numbers only if it has terrain, and has more columns.
    let has_maze_symbols =
        table.rows.iter().flat_map(|row| &row.cells).any(|cell| cell == "." || cell == "#")
            || table.rows.iter().all(|row| {
                row.cells.len() > 3 && row.cells.iter().all(|cell| cell.chars().count() == 1)
            });
    table.find_header(&LAYOUT).is_some()
        || (!has_maze_symbols
            && (table.is_tabular(3)
                || (table.is_punctuated && pair_rows.clone().count() > 0)
                || pair_rows.count() * 2 > source.iter_lines().take(60).count()))
}

/// Returns true if `options` set the directedness and `source` has no wall or floor symbol. Without this rule, any
/// such text with an `A` and a `B` would be detected as a CS50 maze.
pub fn is_implied_by_options(source: &Source, options: &Options) -> bool {
    options.is_directed.is_some() && !source.text.contains(['#', '█', '%', '.'])
}

/// Reads `source` with the fast parser. Returns `None` if it needs the general parser.
fn read_with_fast_parser(source: &Source) -> Option<GraphBuilder> {
    let mut builder = GraphBuilder::default();
    builder.edges.reserve(source.text.len() / 16);
    fast_parser::parse_table(
        source,
        &LAYOUT,
        #[inline(always)]
        |[from, to, cost]| {
            let cost = cost.to_number().filter(|_| from.is_name() && to.is_name())?;
            let from = builder.names.insert_parsed(from.text, from.integer);
            let to = builder.names.insert_parsed(to.text, to.integer);
            builder.add_edge(Edge { from, to, cost }).ok()
        },
    )?;
    Some(builder)
}

fn read_edge_list(source: &Source, options: &Options) -> Result<Map> {
    if let Some(builder) = read_with_fast_parser(source) {
        return builder.build_map(source, options);
    }
    let table = DelimitedTable::new(source, 3);
    let has_header = table.find_header(&LAYOUT).is_some();
    let table = table.arrange_columns(&LAYOUT)?;
    let is_weighted = table.rows.iter().any(|row| row.cells.len() > 2);
    let mut builder = GraphBuilder::default();
    for row in &table.rows {
        let (from, to, cost) = match row.cells.as_slice() {
            [from, to] if !is_weighted => (from, to, 1.0),
            [from, to] | [from, to, _] => (from, to, table.parse_number(row, 2)?),
            [_] => {
                return Err(table
                    .make_error(row, "this line is not an edge, because it has only one cell")
                    .with_help("write `from,to,cost`, or begin a comment with `#`"));
            }
            cells => {
                let cause =
                    format!("this line has {} cells, but an edge has at most 3", cells.len());
                let help = if table.is_space_separated {
                    "put a name that contains a space in \"quotes\", or \
                     separate the cells with commas or tabs"
                } else {
                    "write decimals with a point; with more columns, add a \
                     header that names `from`, `to` and `cost`"
                };
                return Err(table.make_error(row, cause).with_help(help));
            }
        };
        builder.add_named_edge(from, to, cost).map_err(|error| table.locate_error(row, error))?;
    }
    builder.notes.clone_from(&table.notes);
    let mut unknown_header = table.unknown_header.as_ref();
    if is_weighted {
        check_for_successor_lists(&table, &builder.names)?;
    } else {
        check_for_attached_costs(&table)?;
        builder.notes.push("the file has no costs, so every edge costs 1".to_owned());
        if let Some(first) = find_isolated_first_row(&table).filter(|_| !has_header) {
            unknown_header = Some(first);
            builder.notes.push(format!(
                "`{}` is read as an edge; if it is a header, write `from,to`",
                first.cells.join(",")
            ));
        }
    }
    if options.is_directed == Some(true) {
        if let Some(header) = unknown_header.filter(|_| !builder.is_symmetric()) {
            return Err(table.make_header_error(header, &LAYOUT, "the direction of the edges"));
        }
        if let Some(row) = table.find_bidirectional_row() {
            return Err(table
                .make_error(
                    row,
                    format!(
                        "`{}` is a bidirectional edge, but the graph is directed",
                        table.get_line(row)
                    ),
                )
                .with_help(
                    "write one line with `->` for each direction, or read the graph as undirected",
                ));
        }
    }
    builder.build_map(source, options)
}

/// Returns the first row of `table` if it may be an unknown header: it consists of words that no other row has.
fn find_isolated_first_row<'a>(table: &'a DelimitedTable) -> Option<&'a Row> {
    let (first, rest) = table.rows.split_first()?;
    let is_heading = |cell: &String| cell.chars().count() > 1 && !is_numeric(cell);
    let is_isolated =
        rest.iter().flat_map(|row| &row.cells).all(|cell| !first.cells.contains(cell));
    (!rest.is_empty() && !table.is_punctuated && first.cells.iter().all(is_heading) && is_isolated)
        .then_some(first)
}

/// Returns an error if every line is like `1: 2 3`, whose last number may be a cost or a second successor.
fn check_for_successor_lists(table: &DelimitedTable, names: &StateNames) -> Result<()> {
    let mut sources = HashSet::new();
    let is_successor_list = |row: &Row| {
        let label = table.get_line(row).split_once([':', '>']).map(|(label, _)| label);
        label.is_some_and(|label| label.trim_end_matches([' ', '-', '=']) == row.get_cell(0))
            && table.get_line(row).matches([':', '>', '(', '=']).count() == 1
            && names.find_state(row.get_cell(2)).is_some()
    };
    if !table.rows.iter().all(|row| is_successor_list(row) && sources.insert(row.get_cell(0))) {
        return Ok(());
    }
    table.rows.first().map_or(Ok(()), |row| {
        Err(table
            .make_error(
                row,
                format!(
                    "`{}` could be a cost or a second successor of `{}`",
                    row.get_cell(2),
                    row.get_cell(0)
                ),
            )
            .with_help("write a line `from,to,cost` or `from,to` for each edge"))
    })
}

/// Returns an error if every line of an unweighted list ends in a number that is probably its cost: the
/// target is a name with a number attached (`A B/5`), or the source is two names (`A/B 5`).
fn check_for_attached_costs(table: &DelimitedTable) -> Result<()> {
    let is_separator = |c: char| !c.is_alphanumeric();
    let get_stem = |row: &Row| {
        let target = row.get_cell(1).trim_end_matches(is_separator);
        let stem = target.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        (stem != target && stem.ends_with(is_separator))
            .then(|| stem.trim_matches(is_separator).to_owned())
    };
    let stems: Option<Vec<String>> = table.rows.iter().map(get_stem).collect();
    let has_joined_names = table
        .rows
        .iter()
        .all(|row| is_numeric(row.get_cell(1)) && row.get_cell(0).contains(is_separator));
    if stems.is_none() && !has_joined_names {
        return Ok(());
    }
    let sources: HashSet<&str> = table.rows.iter().map(|row| row.get_cell(0)).collect();
    let has_attached_costs = stems.iter().flatten().any(|stem| sources.contains(stem.as_str()));
    let is_disconnected = table.rows.iter().all(|row| !sources.contains(row.get_cell(1)));
    match table.rows.first() {
        Some(row) if is_disconnected && (has_attached_costs || has_joined_names) => Err(table
            .make_error(
                row,
                format!("cannot separate two names and a cost in `{}`", table.get_line(row)),
            )
            .with_help("write each edge as `from,to,cost`")),
        _ => Ok(()),
    }
}
