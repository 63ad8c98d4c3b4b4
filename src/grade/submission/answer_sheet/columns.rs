//! Matches the columns of an answer sheet with the tasks.

use super::identity::IdentityColumns;
use crate::error::Result;
use crate::input::{DelimitedTable, Row};
use crate::text::normalize_name;

const TASK_HEADINGS: [&str; 3] = ["task", "question", "题目"];
const ANSWER_HEADINGS: [&str; 3] = ["answer", "response", "答案"];

/// What the assignment specifies about its answer sheet.
pub struct AnswerSheetLayout<'a> {
    pub tasks: Vec<TaskColumn<'a>>,
    /// The heading of the column that identifies students, if it is configured.
    pub student_column: Option<&'a str>,
    pub encoding: Option<&'a str>,
}

/// The names under which an answer sheet may list one task.
pub struct TaskColumn<'a> {
    /// The name of the task.
    pub name: &'a str,
    /// The heading of its column, if that differs from the name.
    pub heading: Option<&'a str>,
}

/// Returns the expected heading of `task`, in lowercase.
fn get_heading(task: &TaskColumn) -> String {
    task.heading.unwrap_or(task.name).trim().to_lowercase()
}

/// Returns the index of the task that `heading` names, such as `Q1` or `q1: What does the path cost?`.
pub fn find_task(tasks: &[TaskColumn], heading: &str) -> Option<usize> {
    let heading = heading.to_lowercase();
    let is_prefix = |name: &String| {
        heading.strip_prefix(name.as_str()).is_some_and(|rest| {
            !rest.trim_start_matches(['.', '-', '_']).starts_with(char::is_alphanumeric)
        })
    };
    let find_exact = || {
        tasks.iter().position(|task| normalize_name(&get_heading(task)) == normalize_name(&heading))
    };
    tasks
        .iter()
        .map(get_heading)
        .enumerate()
        .filter(|(_, name)| is_prefix(name))
        .max_by_key(|(_, name)| name.len())
        .map(|(index, _)| index)
        .or_else(find_exact)
}

/// Returns the index of each answer column in `header`, with the index of its task.
pub fn find_answer_columns(
    tasks: &[TaskColumn],
    header: &Row,
    identity_columns: &IdentityColumns,
    sheet: &DelimitedTable,
) -> Result<Vec<(usize, usize)>> {
    let headings =
        header.cells.iter().enumerate().filter(|(column, _)| !identity_columns.contains(*column));
    let columns: Vec<(usize, usize)> = headings
        .filter_map(|(column, heading)| Some((column, find_task(tasks, heading)?)))
        .collect();
    let find_column = |(index, task): (usize, &TaskColumn)| {
        let matching: Vec<usize> = columns
            .iter()
            .filter(|(_, other)| *other == index)
            .map(|(column, _)| *column)
            .collect();
        let exact: Vec<usize> = matching
            .iter()
            .copied()
            .filter(|&column| header.get_cell(column).to_lowercase() == get_heading(task))
            .collect();
        match (&matching[..], &exact[..]) {
            (&[column], _) | (_, &[column]) => Ok((column, index)),
            _ => Err(sheet
                .make_error(
                    header,
                    format!(
                        "{} column contains the answers to `{}`",
                        if matching.is_empty() { "no" } else { "more than one" },
                        task.name
                    ),
                )
                .with_help(format!(
                    "rename that column to `{}`, or give its heading as the task's `column`",
                    task.name
                ))),
        }
    };
    tasks.iter().enumerate().map(find_column).collect()
}

/// Returns the indexes of the question and answer columns, if `header` belongs to a sheet in long format.
pub fn find_long_columns(tasks: &[TaskColumn], header: &Row) -> Option<(usize, usize)> {
    let columns = header.find_column(&TASK_HEADINGS).zip(header.find_column(&ANSWER_HEADINGS));
    columns.filter(|_| header.cells.iter().all(|cell| find_task(tasks, cell).is_none()))
}
