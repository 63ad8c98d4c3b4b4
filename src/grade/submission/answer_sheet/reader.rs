//! Merges the rows of an answer sheet into one submission per student.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::columns::{AnswerSheetLayout, find_answer_columns, find_long_columns, find_task};
use super::identity::{Identity, IdentityColumns};
use crate::error::{Error, Result};
use crate::grade::submission::files::{has_extension, walk_files};
use crate::grade::submission::names::{build_name_key, normalize_student_name};
use crate::grade::submission::student::{ReviewFlag, Student, SubmissionSource};
use crate::grade::submission::submission_set::SubmissionSet;
use crate::input::{DelimitedTable, Row, Source};
use crate::record::{MessageId, message};
use crate::text::{format_list, normalize_name};

/// The first cell of a last row that summarizes the sheet.
const SUMMARY_LABELS: [&str; 7] = ["total", "totals", "average", "mean", "sum", "合计", "平均"];

/// Returns `path`, or the only sheet in that directory.
fn find_sheet(path: &Path) -> Result<PathBuf> {
    if has_extension(path, "xlsx") || has_extension(path, "ods") {
        return Err(Error::new(format!("`{}` is a workbook", path.display()))
            .with_help("save its sheet as CSV (UTF-8), and give that file"));
    }
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let sheets = walk_files(path)
        .flatten()
        .filter(|file| has_extension(file, "csv") || has_extension(file, "tsv"));
    let sheet_path: std::result::Result<[PathBuf; 1], _> = sheets.collect::<Vec<_>>().try_into();
    sheet_path.map(|[sheet_path]| sheet_path).map_err(|_| {
        Error::new(format!("`{}` does not contain exactly one answer sheet", path.display()))
            .with_help("give the CSV file that has a row for each student")
    })
}

/// Returns `Err` if the cells of `row` cannot be matched with the headings in `header`.
fn check_cell_count(sheet: &DelimitedTable, header: &Row, row: &Row) -> Result<()> {
    if row.cells.len() > header.cells.len() {
        return Err(sheet
            .make_error(
                row,
                format!(
                    "this line has {} cells, and the header has {}",
                    row.cells.len(),
                    header.cells.len()
                ),
            )
            .with_help("put an answer that contains the separator in \"quotes\""));
    }
    if row.cells.iter().any(|cell| {
        cell.lines()
            .skip(1)
            .any(|line| line.matches([',', ';', '\t']).count() + 2 >= header.cells.len())
    }) {
        return Err(sheet
            .make_error(row, "a quote in this line is not closed, so its cell includes other rows")
            .with_help("close the quote, or remove it"));
    }
    Ok(())
}

/// The merged rows of one student.
struct Respondent {
    /// The first spelling of the value that identifies the student.
    name: String,
    identity: Identity,
    answers: Vec<String>,
    review_flags: Vec<ReviewFlag>,
}

impl Respondent {
    fn add_review_flag(&mut self, review_flag: ReviewFlag) {
        if !self.review_flags.contains(&review_flag) {
            self.review_flags.push(review_flag);
        }
    }

    /// Records `answer` to the task at `task_index`, from a row that spells the student as `name`.
    fn set_answer(&mut self, task_index: usize, answer: &str, name: &str) {
        if !["", answer].contains(&self.answers[task_index].as_str()) {
            self.add_review_flag(if name == self.name {
                ReviewFlag::Warn(message!(MessageId::FlagSeveralRows))
            } else {
                ReviewFlag::Withhold(message!(MessageId::FlagSeveralStudents))
            });
        }
        answer.clone_into(&mut self.answers[task_index]);
    }
}

/// Converts `respondents` to students. If a name is another respondent's alias, both may be one student.
fn build_students(respondents: Vec<Respondent>) -> Vec<Student> {
    let mut owner_counts: HashMap<String, usize> = HashMap::new();
    let name_keys: IndexSet<String> =
        respondents.iter().map(|respondent| build_name_key(&respondent.name)).collect();
    let list_keys = |respondent: &Respondent| -> IndexSet<String> {
        let keys = respondent.identity.iter().map(|value| build_name_key(value));
        keys.filter(|key| name_keys.contains(key)).collect()
    };
    for key in respondents.iter().flat_map(list_keys) {
        *owner_counts.entry(key).or_default() += 1;
    }
    let build_student = |mut respondent: Respondent| {
        if list_keys(&respondent).iter().any(|key| owner_counts[key] > 1) {
            respondent.add_review_flag(ReviewFlag::WithholdUnattempted(message!(
                MessageId::FlagSimilarName
            )));
        }
        let Respondent { name, mut identity, answers, review_flags } = respondent;
        identity.retain(|value| !value.is_empty());
        let student = Student::from_name(name, SubmissionSource::Answers(answers));
        Student { aliases: identity, review_flags, ..student }
    };
    respondents.into_iter().map(build_student).collect()
}

/// Returns the header, the student rows, and the columns that identify students.
fn read_table<'a>(
    layout: &AnswerSheetLayout,
    source: &'a Source,
) -> Result<(Row, DelimitedTable<'a>, IdentityColumns)> {
    let tasks = &layout.tasks;
    let is_answer = |heading: &str| find_task(tasks, heading).is_some();
    let find_identity_columns =
        |row: &Row| IdentityColumns::from_header(row, layout.student_column, is_answer);
    let count_known_headings = |row: &Row| {
        let answer_count = match find_long_columns(tasks, row) {
            Some(_) => tasks.len(),
            None => row.cells.iter().filter(|cell| is_answer(cell)).count(),
        };
        answer_count + 2 * usize::from(!find_identity_columns(row).is_empty())
    };
    let (header, mut sheet) = DelimitedTable::parse_with_header(source, count_known_headings)
        .ok_or_else(|| {
            let names = format_list(tasks.iter().map(|task| task.name)).replace(", ", ",");
            source
                .make_error("this sheet has no header row")
                .with_help(format!("start the sheet with the line `student,{names}`"))
        })?;
    let identity_columns = find_identity_columns(&header);
    if identity_columns.is_empty() {
        return Err(sheet.make_error(&header, "no column identifies the students").with_help(
            "rename that column to `student`, or give its heading as `student_column` in the assignment",
        ));
    }
    sheet.rows.pop_if(|row| {
        let first_cell = row.cells.iter().find(|cell| !cell.is_empty()).cloned();
        let mut labels = identity_columns.read_identity(row).into_iter().chain(first_cell);
        labels.any(|label| SUMMARY_LABELS.contains(&normalize_name(&label).as_str()))
    });
    Ok((header, sheet, identity_columns))
}

/// Returns the students in the sheet at `path`, which has the columns of `layout`.
pub fn read_answer_sheet(path: &Path, layout: &AnswerSheetLayout) -> Result<SubmissionSet> {
    let source = Source::from_file(&find_sheet(path)?, layout.encoding)?;
    let tasks = &layout.tasks;
    let (header, sheet, mut identity_columns) = read_table(layout, &source)?;
    let long_columns = find_long_columns(tasks, &header);
    let answer_columns = match long_columns {
        Some(_) => Vec::new(),
        None => find_answer_columns(tasks, &header, &identity_columns, &sheet)?,
    };
    identity_columns.drop_uninformative_columns(&header, &sheet.rows);
    let mut respondents = IndexMap::<String, Respondent>::new();
    let mut unknown_tasks = IndexSet::new();
    for (row_number, row) in (1..).zip(&sheet.rows) {
        check_cell_count(&sheet, &header, row)?;
        let identity = identity_columns.read_identity(row);
        let value = identity.iter().find(|value| !value.is_empty());
        let name = match value {
            Some(address) if address.contains('@') => address.to_lowercase(),
            Some(name) => name.clone(),
            None => format!("(row {row_number})"),
        };
        let respondent =
            respondents.entry(normalize_student_name(&name)).or_insert_with(|| Respondent {
                name: name.clone(),
                identity: identity.clone(),
                answers: vec![String::new(); tasks.len()],
                review_flags: value
                    .is_none()
                    .then(|| ReviewFlag::Warn(message!(MessageId::FlagNameless)))
                    .into_iter()
                    .collect(),
            });
        if identity_columns.are_different(&respondent.identity, &identity) {
            respondent
                .add_review_flag(ReviewFlag::Withhold(message!(MessageId::FlagSeveralStudents)));
        }
        let long_answer = long_columns.and_then(|(task_column, answer_column)| {
            let task_index = find_task(tasks, row.get_cell(task_column));
            if task_index.is_none() {
                unknown_tasks.insert(row.get_cell(task_column));
            }
            Some((answer_column, task_index?))
        });
        // A resubmitted form may omit the answers that have not changed.
        for (column, task_index) in answer_columns.iter().copied().chain(long_answer) {
            if !row.get_cell(column).is_empty() {
                respondent.set_answer(task_index, row.get_cell(column), &name);
            }
        }
    }
    if respondents.is_empty() {
        return Err(source
            .make_error("the sheet has no answers below its header")
            .with_help("check that this is the correct file"));
    }
    let is_unanswered = |&index: &usize| {
        respondents.values().all(|respondent| respondent.answers[index].is_empty())
    };
    if let Some(index) = (0..tasks.len()).find(is_unanswered).filter(|_| !unknown_tasks.is_empty())
    {
        return Err(source
            .make_error(format!(
                "no row answers `{}`, and some rows answer unknown questions: {}",
                tasks[index].name,
                format_list(&unknown_tasks)
            ))
            .with_help("set the task's `column` to the name of the question in the sheet"));
    }
    let note = (!unknown_tasks.is_empty()).then(|| {
        format!(
            "the sheet also has answers to questions that are not in the assignment: {}",
            format_list(&unknown_tasks)
        )
    });
    Ok(SubmissionSet {
        students: build_students(respondents.into_values().collect()),
        notes: Vec::from_iter(note),
        ..SubmissionSet::default()
    })
}
