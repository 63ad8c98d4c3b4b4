//! Canvas: the download of submissions, the gradebook export, and the gradebook import `canvas.csv`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use regex::Regex;

use super::file_names::{ParsedName, build_download};
use super::upload_filter::UploadFilter;
use crate::error::Result;
use crate::grade::submission::delimited::{
    MAX_HEADER_ROWS, Record, SEPARATORS, parse_points, read_records,
};
use crate::grade::submission::files::{
    get_file_name, has_any_extension, has_archive_extension, is_source,
};
use crate::grade::submission::lms_format::{
    Download, DownloadDirectory, LmsFormat, UploadRequest, Uploads,
};
use crate::grade::submission::names::{is_number, normalize_identifier};
use crate::input::Source;
use crate::record::{Rubric, StudentIdentity};
use crate::report::Table;
use crate::report::grading::format_excel_csv;
use crate::text::{format_cost, format_list, normalize_name};

const UPLOAD_FILE: &str = "canvas.csv";

pub struct Canvas;

impl LmsFormat for Canvas {
    fn get_name(&self) -> &'static str {
        "Canvas"
    }

    fn read_submissions(&self, directory: &DownloadDirectory) -> Result<Option<Download>> {
        let anonymous_names =
            directory.children.iter().map(|path| parse_anonymous_name(path)).collect();
        if let Some(download) =
            build_download(directory.children, restore_file_names(anonymous_names, directory))
        {
            let note = format!(
                "the download is anonymous, and Canvas imports grades only by user id, so there is no {UPLOAD_FILE}"
            );
            return Ok(Some(Download { notes: vec![note], ..download }));
        }
        let parsed_names = parse_names(directory);
        if !is_canvas_download(directory, &parsed_names) {
            return Ok(None);
        }
        let download =
            build_download(directory.children, restore_file_names(parsed_names, directory));
        Ok(download.map(|download| Download { has_user_ids: true, ..download }))
    }

    fn has_group_grades(&self) -> bool {
        true
    }

    fn write_grades(&self, request: &UploadRequest, uploads: &mut Uploads) {
        if !request.has_user_ids {
            return;
        }
        let title = &request.rubric.title;
        let gradebook = request
            .roster
            .map_or(Gradebook::Unavailable, |source| Gradebook::from_source(source, title));
        uploads.notes.extend(gradebook.format_note(request.rubric));
        let column = match &gradebook {
            Gradebook::Ambiguous(_) => return,
            Gradebook::Found(column) => Some(column),
            Gradebook::Unavailable | Gradebook::NoColumn(_) => None,
        };
        let max_points = column.and_then(|column| column.points);
        let mut filter = UploadFilter::new(request);
        let mut rows = Vec::new();
        let mut unlisted_students = Vec::new();
        for result in request.results.iter().filter(|result| result.get_score().is_some()) {
            let existing_cell = column.map(|column| column.get_cell(&result.identity.id));
            if result.identity.id.is_empty() || existing_cell == Some(None) {
                unlisted_students.push(&result.student);
            } else if let Some(score) =
                filter.select_score(result, max_points, existing_cell.flatten())
            {
                rows.push((&result.identity, score));
            }
        }
        uploads.notes.extend(filter.into_notes(UPLOAD_FILE, "gradebook"));
        if !unlisted_students.is_empty() {
            uploads.notes.push(format!("{UPLOAD_FILE} has no row for these students, whose user id is not in the gradebook: {}", format_list(unlisted_students)));
        }
        let heading = column.map_or(title, |column| &column.heading);
        uploads.files.push((UPLOAD_FILE, format_gradebook(heading, &rows).into_bytes()));
    }
}

/// Formats `scores` as a gradebook import whose assignment column is `heading`.
fn format_gradebook(heading: &str, scores: &[(&StudentIdentity, f64)]) -> String {
    let build_row = |&(identity, score): &(&StudentIdentity, f64)| {
        vec![
            (&identity.name).into(),
            (&identity.id).into(),
            (&identity.section).into(),
            score.into(),
        ]
    };
    format_excel_csv(Table::new(
        vec!["Student", "ID", "Section", heading],
        scores.iter().map(build_row),
    ))
}

/// Returns every parse of `name` as `student[_LATE]_USERID_ATTACHMENTID_file`, with its attachment id.
/// There can be several, because the student's name and the file name may contain numbers.
fn list_parses(name: &str) -> Vec<(ParsedName, u64)> {
    let parts: Vec<&str> = name.split('_').collect();
    let parse_at = |id_index: usize| {
        let is_late = id_index > 1 && parts[id_index - 1].eq_ignore_ascii_case("late");
        let (file, attachment_id) = match parts[id_index + 1..] {
            _ if !is_number(parts[id_index]) => return None,
            // A text entry or a link.
            [file @ ("text.html" | "link.html")] => (file.to_owned(), 0),
            [attachment, _, ..] if is_number(attachment) => {
                (parts[id_index + 2..].join("_"), attachment.parse().ok()?)
            }
            _ => return None,
        };
        let student_name = parts[..id_index - usize::from(is_late)].join("_");
        Some((ParsedName::new(&student_name, parts[id_index], Some(is_late), &file), attachment_id))
    };
    (1..parts.len()).filter_map(parse_at).collect()
}

/// Returns `name` without the suffix that Canvas appends to a repeated file name: `-1` to `-7`, and then a UUID.
fn remove_copy_suffix(name: &Path) -> PathBuf {
    static COPY_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:-\d{1,2}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})+((?:\.\w+)*)$")
            .expect("the pattern is valid")
    });
    COPY_SUFFIX.replace(&name.to_string_lossy(), "$1").into_owned().into()
}

/// Returns the most likely parse of each entry of `directory`, or `None` for an entry without one.
fn parse_names(directory: &DownloadDirectory) -> Vec<Option<ParsedName>> {
    let parses: Vec<_> = directory
        .children
        .iter()
        .map(|path| if path.is_file() { list_parses(&get_file_name(path)) } else { Vec::new() })
        .collect();
    // The attachment ids of one course are close together, which disambiguates `li_2_3143_207797_search.py`.
    let mut unambiguous_ids: Vec<u64> = parses
        .iter()
        .filter_map(|parses| if let [(_, id)] = parses[..] { Some(id) } else { None })
        .filter(|&id| id > 0)
        .collect();
    unambiguous_ids.sort_unstable();
    let median_id = unambiguous_ids.get(unambiguous_ids.len() / 2).copied().unwrap_or(u64::MAX);
    let get_rank = |(parsed_name, id): &(ParsedName, u64)| {
        (
            parsed_name.identity.is_late != Some(true),
            !directory.is_required(&parsed_name.file),
            id.abs_diff(median_id),
        )
    };
    parses.into_iter().map(|parses| Some(parses.into_iter().min_by_key(get_rank)?.0)).collect()
}

/// Returns true if `parsed_names`, the parses of the entries of `directory`, did not match by coincidence.
fn is_canvas_download(directory: &DownloadDirectory, parsed_names: &[Option<ParsedName>]) -> bool {
    let iter_names = || parsed_names.iter().flatten().map(|parsed_name| parsed_name.file.as_path());
    // One student's directory may contain many files such as `maze_10_10_open.txt`.
    let has_solution = iter_names().any(|name| {
        is_source(name)
            || has_archive_extension(name)
            || has_any_extension(name, "ipynb pdf docx")
            || directory.is_required(name)
    });
    // Files such as `hw_2027_1_ada.py` parse as one id, but belong to different students.
    let ids: HashSet<&String> =
        parsed_names.iter().flatten().map(|parsed_name| &parsed_name.identity.id).collect();
    let has_distinct_ids = ids.len() > 1
        || parsed_names.len() == 1
        || iter_names().any(|name| directory.is_required(name));
    // The TA may keep the starter code next to the download.
    let required_count = iter_names().filter(|name| directory.is_required(name)).count();
    has_solution
        && has_distinct_ids
        && (required_count > 1
            || !directory.children.iter().any(|path| directory.is_required(path)))
}

/// Parses `[LATE_]anon_ID_ATTACHMENTID_file`, from an anonymously graded Canvas assignment.
fn parse_anonymous_name(path: &Path) -> Option<ParsedName> {
    static NAME_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^((?:LATE_)?)anon_([[:alnum:]]{5})_(?:\d+_)?(.+)$")
            .expect("the pattern is valid")
    });
    let name = get_file_name(path);
    let (_, [late, id, file]) = NAME_PATTERN.captures(&name)?.extract();
    Some(ParsedName::new("anon", id, Some(!late.is_empty()), file))
}

/// Returns `parsed_names` with their original file names, so that imports resolve.
/// A required file keeps its numbered name, as do two files of one student whose original names are equal.
fn restore_file_names(
    mut parsed_names: Vec<Option<ParsedName>>,
    directory: &DownloadDirectory,
) -> Vec<Option<ParsedName>> {
    let get_key = |parsed_name: &ParsedName| {
        (parsed_name.identity.id.clone(), remove_copy_suffix(&parsed_name.file))
    };
    let mut counts = HashMap::<_, usize>::new();
    for parsed_name in parsed_names.iter().flatten() {
        *counts.entry(get_key(parsed_name)).or_default() += 1;
    }
    for parsed_name in parsed_names.iter_mut().flatten() {
        if counts[&get_key(parsed_name)] == 1 && !directory.is_required(&parsed_name.file) {
            parsed_name.file = remove_copy_suffix(&parsed_name.file);
        }
    }
    parsed_names
}

/// The grades that Canvas already has for the assignment.
struct GradebookColumn {
    /// The heading under which Canvas imports grades into this assignment.
    heading: String,
    /// The assignment's maximum in Canvas, if the export has a positive one.
    points: Option<f64>,
    /// Each student's cell, by normalized user id.
    cells: HashMap<String, String>,
}

/// The result of looking for an assignment in a roster.
enum Gradebook {
    /// There is no roster, or it is not a gradebook with assignments.
    Unavailable,
    /// No column has the assignment's title. Holds the formatted list of the existing titles.
    NoColumn(String),
    /// Several columns have the title. Holds their headings.
    Ambiguous(String),
    Found(GradebookColumn),
}

/// Returns the title in an assignment's heading, `Title (ID)`.
fn parse_title(heading: &str) -> Option<&str> {
    let (title, id) = heading.strip_suffix([')', '）'])?.rsplit_once(['(', '（'])?;
    is_number(id).then_some(title.trim_end())
}

impl Gradebook {
    /// Finds the assignment called `title` in `source`. `title` may also be a whole heading.
    fn from_source(source: &Source, title: &str) -> Self {
        let find_id_column =
            |row: &Record| row.cells.iter().position(|cell| normalize_name(cell) == "id");
        let table = SEPARATORS.into_iter().find_map(|separator| {
            let mut records = read_records(source, separator);
            let (id_column, header) = records
                .by_ref()
                .take(MAX_HEADER_ROWS)
                .find_map(|row| Some((find_id_column(&row)?, row)))?;
            Some((id_column, header, records.collect::<Vec<_>>()))
        });
        let Some((id_column, header, rows)) = table else { return Self::Unavailable };
        let get_title =
            |column| parse_title(header.get_cell(column)).unwrap_or(header.get_cell(column));
        let find_columns = |is_match: &dyn Fn(usize) -> bool| {
            let columns: Vec<usize> =
                (0..header.cells.len()).filter(|&column| is_match(column)).collect();
            (!columns.is_empty()).then_some(columns)
        };
        let columns = find_columns(&|column| {
            [header.get_cell(column), get_title(column)].contains(&title.trim())
        })
        .or_else(|| {
            find_columns(&|column| {
                !normalize_name(title).is_empty()
                    && normalize_name(get_title(column)) == normalize_name(title)
            })
        });
        let column = match columns.as_deref() {
            Some(&[column]) => column,
            Some(columns) => {
                return Self::Ambiguous(format_list(
                    columns.iter().map(|&column| header.get_cell(column)),
                ));
            }
            None => {
                let titles = format_list(header.iter_nonempty_cells().filter_map(parse_title));
                return if titles.is_empty() { Self::Unavailable } else { Self::NoColumn(titles) };
            }
        };
        // The row `Points Possible` has no user id.
        let points = rows
            .iter()
            .filter(|row| row.get_cell(id_column).is_empty())
            .find_map(|row| parse_points(row.get_cell(column)));
        let mut cells = HashMap::<String, String>::new();
        for row in &rows {
            let cell = cells.entry(normalize_identifier(row.get_cell(id_column))).or_default();
            if cell.is_empty() {
                row.get_cell(column).clone_into(cell);
            }
        }
        // Canvas reads a number in parentheses as the assignment's id, and otherwise needs the exact title.
        let is_title_sufficient = get_title(column) == title && parse_title(title).is_none();
        let heading = if is_title_sufficient { title } else { header.get_cell(column) }.to_owned();
        Self::Found(GradebookColumn {
            heading,
            points: points.filter(|points| *points > 0.0),
            cells,
        })
    }

    /// Returns a note on how the upload file for `rubric` relates to the gradebook, unless they agree.
    fn format_note(&self, rubric: &Rubric) -> Option<String> {
        let title = &rubric.title;
        let points = format_cost(rubric.get_max_points());
        match self {
            Self::Ambiguous(headings) => Some(format!(
                "there is no {UPLOAD_FILE}, because the gradebook has several assignments `{title}`; set `title` to one of: {headings}"
            )),
            Self::Unavailable => Some(format!(
                "{UPLOAD_FILE} is out of {points} points and replaces existing grades; to scale it and keep them, give the gradebook export as `--roster`"
            )),
            Self::NoColumn(titles) => Some(format!(
                "the gradebook has no assignment `{title}`; to import {UPLOAD_FILE} into an existing assignment, set `title` to one of: {titles}"
            )),
            Self::Found(GradebookColumn { points: None, .. }) => Some(format!(
                "the gradebook has no `Points Possible` for `{title}`, so {UPLOAD_FILE} is out of {points} points"
            )),
            Self::Found(GradebookColumn { points: Some(max_points), .. }) => {
                let is_scaled = (max_points - rubric.get_max_points()).abs() > 0.005;
                let max_points = format_cost(*max_points);
                is_scaled.then(|| format!("`{title}` has {max_points} points in the gradebook and {points} here, so {UPLOAD_FILE} is scaled"))
            }
        }
    }
}

impl GradebookColumn {
    /// Returns the cell of the student with the Canvas user id `id`, or `None` if there is no such row.
    fn get_cell(&self, id: &str) -> Option<&str> {
        self.cells.get(&normalize_identifier(id)).map(String::as_str)
    }
}
