//! Parses a roster: an LMS export, a table with or without a known header, or a plain list.

use std::cmp::Reverse;

use hashbrown::HashSet;

use crate::error::{Error, Result};
use crate::grade::submission::delimited::{MAX_HEADER_ROWS, Record, SEPARATORS, read_records};
use crate::grade::submission::headings::{Columns, Field};
use crate::grade::submission::lms_format::LmsFormat;
use crate::grade::submission::names::{build_name_key, normalize_identifier, split_words};
use crate::grade::submission::roster_entry::{RosterEntry, list_other_cells};
use crate::input::Source;
use crate::record::StudentIdentity;

/// The normalized labels of the rows in a gradebook export that do not belong to a student.
const SUMMARY_ROWS: &str =
    "pointspossible studenttest teststudent total average mean sum 合计 平均";

/// Returns true if `cell` has a digit or an `@`, and is therefore not a name.
fn is_identifier(cell: &str) -> bool {
    cell.contains(|character: char| character.is_numeric() || character == '@')
}

/// Iterates over the records of `source` that are not comments.
fn read_rows(source: &Source, separator: u8) -> impl Iterator<Item = Record> {
    read_records(source, separator).filter(|row| {
        let line = &source.text[row.span.clone()];
        !line.starts_with("# ") && !line.starts_with("//")
    })
}

/// Returns the index of the header among `rows`, and its number of headings that identify a student.
fn find_header(rows: &[Record]) -> Option<(usize, usize)> {
    let count_headings = |header: &Record| {
        // A value that is repeated in its column, such as the role `Student`, is not a heading.
        let is_repeated = |column| {
            rows.iter().any(|row| {
                row.cells != header.cells && row.get_cell(column) == header.get_cell(column)
            })
        };
        let columns = Columns::from_header(&header.cells);
        (0..header.cells.len())
            .filter(|&column| {
                columns.get_field(column).is_some_and(Field::is_student_identifier)
                    && !is_repeated(column)
            })
            .count()
    };
    let counts = rows.iter().map(count_headings).enumerate().filter(|(_, count)| *count > 0);
    // A title, such as `Students`, has fewer cells than the header below it.
    counts.max_by_key(|&(index, count)| {
        (count, rows[index].iter_nonempty_cells().count(), Reverse(index))
    })
}

/// Returns the separator of `source` that yields the most headings, or else splits the most rows, and the
/// index of the header row.
fn detect_layout(source: &Source) -> (u8, Option<usize>) {
    let layouts = SEPARATORS.into_iter().map(|separator| {
        let rows: Vec<Record> = read_rows(source, separator).take(MAX_HEADER_ROWS).collect();
        let split_count = rows.iter().filter(|row| row.cells.len() > 1).count();
        (separator, find_header(&rows), split_count)
    });
    let best = layouts.min_by_key(|&(_, header, split_count)| {
        Reverse((header.map(|(_, count)| count), split_count))
    });
    best.map_or((b',', None), |(separator, header, _)| (separator, header.map(|(index, _)| index)))
}

/// Parses `row`, whose fields are given by `columns`.
fn parse_with_header(columns: &Columns, row: &Record) -> RosterEntry {
    let list_cells = |columns: Vec<usize>| -> Vec<String> {
        let cells = columns.into_iter().map(|column| row.get_cell(column));
        cells.filter(|cell| cell.contains(char::is_alphanumeric)).map(str::to_owned).collect()
    };
    let get_cell =
        |field| columns.find_column(field).map_or("", |column| row.get_cell(column)).to_owned();
    let name = list_cells(columns.list_name_columns()).join(" ");
    let identifiers = list_cells(
        [Field::Id, Field::Login, Field::Email].map(|field| columns.list_columns(field)).concat(),
    );
    let unknown_columns =
        (0..row.cells.len()).filter(|&column| columns.get_field(column).is_none());
    let id = get_cell(Field::Id).trim_start_matches('#').to_owned();
    let display_name = match identifiers.first() {
        Some(identifier) if name.is_empty() && id.is_empty() => identifier.clone(),
        _ => name.clone(),
    };
    let mut other_cells = list_other_cells(unknown_columns.map(|column| row.get_cell(column)));
    // A name column may contain logins.
    other_cells.push(name.clone());
    RosterEntry {
        identity: StudentIdentity {
            name: display_name,
            id,
            email: get_cell(Field::Email),
            section: get_cell(Field::Section),
            is_late: None,
        },
        names: [vec![name], list_cells(columns.list_columns(Field::Name))].concat(),
        identifiers,
        other_cells,
        groups: list_cells(columns.list_columns(Field::Group)),
        ..RosterEntry::default()
    }
}

/// Parses `row` without known columns. Any cell may be an identifier, and any one or two cells a name.
fn parse_without_header(row: &Record) -> RosterEntry {
    let cells: Vec<&str> = row.iter_nonempty_cells().collect();
    let texts: Vec<&str> = cells.iter().copied().filter(|cell| !is_identifier(cell)).collect();
    let mut names: Vec<String> = texts.windows(2).map(|pair| pair.join(", ")).collect();
    names.extend(
        texts
            .iter()
            .filter(|cell| texts.len() == 1 || split_words(cell).len() > 1)
            .map(|cell| (*cell).to_owned()),
    );
    let mut other_cells = list_other_cells(cells.iter().copied());
    let identity = if let [line] = cells[..] {
        // As in `20231234 Ann Lee`.
        let (identifiers, words): (Vec<&str>, Vec<&str>) =
            line.split_whitespace().partition(|word| is_identifier(word));
        other_cells.extend(list_other_cells(identifiers.into_iter()));
        other_cells.push(line.to_owned());
        names.extend([line.to_owned(), words.join(" ")]);
        StudentIdentity { name: line.to_owned(), ..StudentIdentity::default() }
    } else {
        StudentIdentity {
            name: cells[..cells.len().min(3)].join(", "),
            ..StudentIdentity::default()
        }
    };
    RosterEntry { identity, names, other_cells, ..RosterEntry::default() }
}

/// Returns the entries of the roster in `source` without duplicates, and whether its header was recognized.
pub fn parse_entries(
    source: &Source,
    lms_formats: &[&dyn LmsFormat],
) -> Result<(Vec<RosterEntry>, bool)> {
    if let Some(entries) = lms_formats.iter().find_map(|format| format.read_roster(source)) {
        return Ok((remove_duplicates(entries), true));
    }
    let (separator, header_index) = detect_layout(source);
    let mut rows = read_rows(source, separator);
    let header = header_index.and_then(|index| rows.nth(index));
    let columns = header
        .as_ref()
        .filter(|header| header.iter_nonempty_cells().count() > 1)
        .map(|header| Columns::from_header(&header.cells));
    let mut entries = Vec::new();
    for row in rows.filter(|row| header.as_ref().is_none_or(|header| header.cells != row.cells)) {
        let entry = columns
            .as_ref()
            .map_or_else(|| parse_without_header(&row), |columns| parse_with_header(columns, &row));
        if entry.identity.name.contains('\n') {
            return Err(Error::new(
                "a quote in this line is not closed, so its cell includes other rows",
            )
            .with_location(source.locate_span(row.span))
            .with_help("close the quote, or remove it"));
        }
        let is_summary =
            |cell: &str| SUMMARY_ROWS.split(' ').any(|name| name == split_words(cell).concat());
        let is_empty = entry.identity.name.is_empty() && entry.identity.id.is_empty();
        if !is_empty
            && !is_summary(&entry.identity.name)
            && !row.iter_nonempty_cells().next().is_some_and(is_summary)
        {
            entries.push(RosterEntry { line: row.get_line(source).to_owned(), ..entry });
        }
    }
    if entries.is_empty() {
        return Err(source
            .make_error("the roster lists no students")
            .with_help("it needs a row for each student, with a name, an id or a login"));
    }
    Ok((remove_duplicates(entries), header.is_some()))
}

/// Returns `entries` with one entry per student. A student in two sections is listed twice.
fn remove_duplicates(mut entries: Vec<RosterEntry>) -> Vec<RosterEntry> {
    let mut seen = HashSet::new();
    entries.retain(|entry| {
        let has_identifier = !entry.identifiers.is_empty() || !entry.identity.id.is_empty();
        let cells = if has_identifier { &entry.identifiers } else { &entry.other_cells };
        let cells: Vec<String> = cells
            .iter()
            .chain([&entry.identity.id])
            .map(|cell| normalize_identifier(cell))
            .collect();
        seen.insert((build_name_key(&entry.identity.name), cells))
    });
    entries
}
