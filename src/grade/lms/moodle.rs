//! Moodle: the download of submissions, and the grading worksheet as a roster and as the upload `moodle.csv`.

use std::path::Path;
use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use regex::Regex;

use super::file_names::{ParsedName, build_download};
use super::upload_filter::UploadFilter;
use crate::error::{Error, Result};
use crate::grade::submission::delimited::{
    MAX_HEADER_ROWS, Record, SEPARATORS, parse_points, read_records,
};
use crate::grade::submission::files::get_file_name;
use crate::grade::submission::headings::{Columns, Field};
use crate::grade::submission::lms_format::{
    Download, DownloadDirectory, LmsFormat, UploadRequest, Uploads,
};
use crate::grade::submission::names::{build_name_key, has_common_word, normalize_group};
use crate::grade::submission::roster_entry::{RosterEntry, list_other_cells};
use crate::input::Source;
use crate::record::{StudentIdentity, StudentResult};
use crate::text::{format_list, normalize_name};

const UPLOAD_FILE: &str = "moodle.csv";

pub struct Moodle;

impl LmsFormat for Moodle {
    fn get_name(&self) -> &'static str {
        "Moodle"
    }

    fn read_submissions(&self, directory: &DownloadDirectory) -> Result<Option<Download>> {
        let parsed_names = directory.children.iter().map(|path| parse_name(path));
        let download = build_download(directory.children, parsed_names);
        Ok(download.map(|download| Download { has_user_ids: true, ..download }))
    }

    fn read_roster(&self, source: &Source) -> Option<Vec<RosterEntry>> {
        let worksheet = Worksheet::parse(source).filter(Worksheet::has_moodle_identifiers)?;
        Some(worksheet.list_roster_entries(source))
    }

    fn validate_worksheet(&self, worksheet: &Source) -> Result<()> {
        Worksheet::parse_strictly(worksheet).map(drop)
    }

    fn write_grades(&self, request: &UploadRequest, uploads: &mut Uploads) {
        let Some(worksheet) = request.worksheet.and_then(Worksheet::parse) else { return };
        let mut filter = UploadFilter::new(request);
        let (bytes, note) =
            worksheet.fill_grades(request.results, request.has_user_ids, &mut filter);
        uploads.files.push((UPLOAD_FILE, bytes));
        uploads.notes.extend(filter.into_notes(UPLOAD_FILE, "worksheet").chain(note));
    }
}

/// Parses `Full Name_ID_assignsubmission_file`, a directory or the prefix of a file. A group may have no id.
fn parse_name(path: &Path) -> Option<ParsedName> {
    static NAME_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.*?)((?:(?:^|_)\d+)?)_assignsubmission_[a-z]+_?(.*)$")
            .expect("the pattern is valid")
    });
    let file_name = get_file_name(path);
    let (_, [name, id, file]) = NAME_PATTERN.captures(&file_name)?.extract();
    Some(ParsedName::new(name, id.trim_start_matches('_'), None, file))
}

/// A grading worksheet as it was downloaded. Its headings are in the site's language.
struct Worksheet {
    header: Record,
    rows: Vec<Record>,
    /// The column of `Participant 123`.
    id_column: usize,
    name_column: usize,
    /// The columns that could contain the group: name, e-mail address, status and so on.
    text_columns: Vec<usize>,
    grade_column: usize,
    max_grade_column: usize,
}

/// Returns the number in `Participant 123`, or an empty string.
fn get_participant_id(cell: &str) -> &str {
    &cell[cell.trim_end_matches(|character: char| character.is_ascii_digit()).len()..]
}

/// Returns the number in `cell` if it is positive.
fn parse_maximum(cell: &str) -> Option<f64> {
    parse_points(cell).filter(|points| *points > 0.0)
}

impl Worksheet {
    /// Parses the worksheet in `source`. Returns `Err` if it is not one, or if a row has too many cells.
    fn parse_strictly(source: &Source) -> Result<Self> {
        let worksheet = Self::parse(source).ok_or_else(|| {
            source.make_error("this is not a Moodle grading worksheet with points").with_help(
                "choose \"Download grading worksheet\" in the assignment, whose grade must be in points and not a scale; leave its columns and maximum grades as they are",
            )
        })?;
        let column_count = worksheet.header.cells.len();
        let is_malformed =
            |row: &&Record| row.cells.iter().skip(column_count).any(|cell| !cell.trim().is_empty());
        if let Some(row) = worksheet.rows.iter().find(is_malformed) {
            return Err(Error::new(format!(
                "this line has {} cells, and the header has {column_count}",
                row.cells.len()
            ))
            .with_location(source.locate_span(row.span.clone()))
            .with_help("put a comment that contains the separator in \"quotes\", or download the worksheet again"));
        }
        Ok(worksheet)
    }

    /// Returns `None` if `source` does not have the layout of a worksheet.
    /// Columns are found by their English headings, or else by their contents.
    fn parse(source: &Source) -> Option<Self> {
        SEPARATORS.into_iter().find_map(|separator| Self::parse_with_separator(source, separator))
    }

    /// Parses `source` with the cell `separator`, or returns `None` if that gives no worksheet.
    fn parse_with_separator(source: &Source, separator: u8) -> Option<Self> {
        let mut rows: Vec<Record> = read_records(source, separator).collect();
        let is_header = |row: &Record| {
            row.iter_nonempty_cells().count() > 3
                && row.iter_nonempty_cells().all(|cell| parse_points(cell).is_none())
        };
        let header_index = rows.iter().take(MAX_HEADER_ROWS).position(is_header)?;
        let header = rows.drain(..=header_index).next_back()?;
        let find_heading =
            |heading| header.cells.iter().position(|cell| normalize_name(cell) == heading);
        let id_column = find_heading("identifier")
            .or_else(|| header.cells.iter().position(|cell| !cell.trim().is_empty()))?;
        let row_count = rows.len();
        rows.retain(|row| !get_participant_id(row.get_cell(id_column)).is_empty());
        let first_row = rows.first().filter(|_| 2 * rows.len() >= row_count)?;
        let is_maximum = |&column: &usize| {
            let maximum = parse_maximum(first_row.get_cell(column));
            maximum.is_some()
                && rows.iter().all(|row| parse_maximum(row.get_cell(column)) == maximum)
        };
        // Moodle writes the maximum with decimals, and a column of text after it. Comments come last.
        let max_grade_column = find_heading("maximumgrade").or_else(|| {
            (id_column + 2..header.cells.len()).filter(is_maximum).max_by_key(|&column| {
                let next_cell = first_row.get_cell(column + 1);
                let precedes_text = !next_cell.is_empty() && parse_points(next_cell).is_none();
                (precedes_text, first_row.get_cell(column).contains(['.', ',']))
            })
        });
        let max_grade_column = max_grade_column.filter(is_maximum)?;
        let grade_column = find_heading("grade").or(max_grade_column.checked_sub(1))?;
        let contains_grades = rows
            .iter()
            .map(|row| row.get_cell(grade_column))
            .all(|cell| !cell.contains(char::is_alphabetic));
        let name_column = find_heading("fullname").unwrap_or(id_column + 1);
        let text_columns =
            find_heading("group").into_iter().chain(id_column + 1..grade_column).collect();
        (contains_grades || find_heading("grade").is_some()).then_some(Self {
            header,
            rows,
            id_column,
            name_column,
            text_columns,
            grade_column,
            max_grade_column,
        })
    }

    /// Returns true if each identifier is a word and a number, and the maximum has decimals, as in a download.
    fn has_moodle_identifiers(&self) -> bool {
        let get_prefix = |row: &Record| {
            row.get_cell(self.id_column)
                .trim_end_matches(|character: char| character.is_ascii_digit())
                .to_owned()
        };
        let prefixes: HashSet<String> = self.rows.iter().map(get_prefix).collect();
        // A Canvas gradebook has its ids in the second column.
        let has_other_ids = self
            .header
            .cells
            .iter()
            .skip(self.id_column + 1)
            .any(|cell| normalize_name(cell) == "id");
        prefixes.len() == 1
            && !has_other_ids
            && !prefixes.contains("")
            && (normalize_name(self.header.get_cell(self.max_grade_column)) == "maximumgrade"
                || self.rows[0].get_cell(self.max_grade_column).contains(['.', ',']))
    }

    /// Returns one roster entry for each row. `source` is the text of the worksheet.
    fn list_roster_entries(&self, source: &Source) -> Vec<RosterEntry> {
        let status_column = Columns::from_header(&self.header.cells).find_column(Field::Status);
        let parse_row = |row: &Record| {
            let identifier = row.get_cell(self.id_column);
            let name = row.get_cell(self.name_column);
            let id = get_participant_id(identifier).to_owned();
            let status = status_column.map_or("", |column| row.get_cell(column));
            let cells = self.text_columns.iter().map(|&column| row.get_cell(column));
            // An anonymous worksheet has no column of names.
            let name = if name == status { identifier } else { name };
            RosterEntry {
                identity: StudentIdentity {
                    name: name.to_owned(),
                    id,
                    ..StudentIdentity::default()
                },
                names: vec![name.to_owned()],
                other_cells: list_other_cells(cells.clone().chain([identifier])),
                groups: cells.map(str::to_owned).collect(),
                status: status.split(" - ").next().unwrap_or_default().to_owned(),
                line: row.get_line(source).to_owned(),
                ..RosterEntry::default()
            }
        };
        self.rows.iter().map(parse_row).collect()
    }

    /// Returns the index of the group column, if `results` are named after groups.
    /// A group's id may equal a participant's, so groups are matched by name.
    fn find_group_column(&self, results: &[StudentResult]) -> Option<usize> {
        let list_names = |column| -> HashSet<String> {
            let names = self.rows.iter().map(|row| normalize_group(row.get_cell(column)));
            names.filter(|name| !name.is_empty()).collect()
        };
        let student_names = list_names(self.name_column);
        let names = results.iter().map(|result| normalize_group(&result.identity.name));
        let group_names: HashSet<String> =
            names.filter(|name| !student_names.contains(name)).collect();
        self.text_columns
            .iter()
            .copied()
            .find(|&column| !list_names(column).is_disjoint(&group_names))
    }

    /// Returns true if `result`, whose id equals that of `row`, belongs to that participant.
    /// The id of a group, or one from a roster or another LMS, can be equal by coincidence.
    fn is_same_student(&self, row: &Record, result: &StudentResult, has_moodle_id: bool) -> bool {
        let name = &result.identity.name;
        let row_name = row.get_cell(self.name_column);
        if !has_moodle_id {
            return build_name_key(name) == build_name_key(row_name);
        }
        // An anonymous download is named `Participant_123`.
        name.is_empty()
            || has_common_word(name, row_name)
            || has_common_word(name, row.get_cell(self.id_column))
    }

    /// Returns the worksheet with `results` in its empty grade cells, and a note on the students without a row.
    /// The row of a withheld grade is removed, and every other cell is unchanged.
    fn fill_grades(
        &self,
        results: &[StudentResult],
        is_moodle_download: bool,
        filter: &mut UploadFilter,
    ) -> (Vec<u8>, Option<String>) {
        let group_column = self.find_group_column(results);
        let mut results_by_group = HashMap::new();
        let mut results_by_id = HashMap::<&str, Vec<&StudentResult>>::new();
        for result in results {
            results_by_group.entry(normalize_group(&result.identity.name)).or_insert(result);
            results_by_id.entry(&result.identity.id).or_default().push(result);
        }
        results_by_group.remove("");
        let mut writer = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
        let mut write_row = |row: &Record, new_grade: Option<String>| {
            let get_cell = |column| match &new_grade {
                Some(cell) if column == self.grade_column => cell,
                _ => row.cells.get(column).map_or("", String::as_str),
            };
            writer
                .write_record((0..self.header.cells.len()).map(get_cell))
                .expect("rows have equal lengths, and the writer is in memory");
        };
        write_row(&self.header, None);
        let mut matched_students = HashSet::new();
        for row in &self.rows {
            let group_result = group_column
                .and_then(|column| results_by_group.get(&normalize_group(row.get_cell(column))));
            let mut results_with_id = results_by_id
                .get(get_participant_id(row.get_cell(self.id_column)))
                .into_iter()
                .flatten();
            let result = group_result.or_else(|| {
                results_with_id.find(|result| {
                    let has_moodle_id =
                        is_moodle_download && group_column.is_none() && !filter.is_absent(result);
                    self.is_same_student(row, result, has_moodle_id)
                })
            });
            let Some(result) = result else {
                write_row(row, None);
                continue;
            };
            matched_students.insert(&result.student);
            if result.get_score().is_some() {
                let maximum = row.get_cell(self.max_grade_column);
                let score = filter.select_score(
                    result,
                    parse_maximum(maximum),
                    Some(row.get_cell(self.grade_column)),
                );
                let has_decimal_comma = maximum.rfind(',') > maximum.rfind('.');
                let cell = score.map(|score| format!("{score:.2}"));
                write_row(
                    row,
                    cell.map(|cell| if has_decimal_comma { cell.replace('.', ",") } else { cell }),
                );
            }
        }
        let unmatched_students: Vec<&String> = results
            .iter()
            .map(|result| &result.student)
            .filter(|name| !matched_students.contains(name))
            .collect();
        let note = (!unmatched_students.is_empty()).then(|| {
            format!(
                "the worksheet has no row with the id and the name of {}",
                format_list(unmatched_students)
            )
        });
        (writer.into_inner().unwrap_or_default(), note)
    }
}
