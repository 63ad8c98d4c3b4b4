//! Reads the TA's manual grade overrides. hstar never writes their file.

use hashbrown::HashMap;

use crate::error::Result;
use crate::grade::assignment::Assignment;
use crate::grade::submission::names::{build_name_key, normalize_student_name};
use crate::grade::submission::{Student, SubmissionSet};
use crate::input::{DelimitedTable, Row, Source};
use crate::record::StudentResult;
use crate::text::{find_closest_name, format_cost, suggest_name};

/// The accepted headings of each column.
const COLUMN_HEADINGS: [&[&str]; 4] = [
    &["student", "name", "id"],
    &["task", "question"],
    &["points", "score", "mark"],
    &["reason", "comment", "note"],
];

/// The overridden points and the reason, by student name and task index.
#[derive(Default)]
pub struct Regrades {
    overrides: HashMap<(String, usize), (f64, String)>,
    /// Messages for the TA.
    pub notes: Vec<String>,
}

/// Returns the index of `name` among `names`, exactly or else uniquely in another letter case.
fn find_task(name: &str, names: &[&str]) -> Option<usize> {
    let mut similar = (0..names.len())
        .filter(|&index| normalize_student_name(names[index]) == normalize_student_name(name));
    names
        .iter()
        .position(|other| *other == name)
        .or_else(|| similar.next().filter(|_| similar.next().is_none()))
}

/// Parses `cell` as points from 0 to `max_points`. A sign is rejected, because it suggests a difference.
fn parse_regrade_points(cell: &str, max_points: f64) -> Option<f64> {
    let points = cell.replace(',', ".").parse().ok()?;
    ((0.0..=max_points).contains(&points) && !cell.starts_with(['+', '-'])).then_some(points)
}

/// Maps each spelling that a regrade may use to a student index, or to `None` if several students share it.
struct StudentLookup(HashMap<(usize, String), Option<usize>>);

impl StudentLookup {
    /// The name normalizations, from the strictest to the most lenient.
    const NORMALIZERS: [fn(&str) -> String; 3] =
        [str::to_owned, normalize_student_name, build_name_key];

    fn new(submission_set: &SubmissionSet) -> Self {
        let mut index = HashMap::new();
        for (student_index, Student { name, identity, aliases, .. }) in
            submission_set.students.iter().enumerate()
        {
            let spellings = [name, &identity.id, &identity.name].into_iter().chain(aliases);
            let lenient_keys = spellings.flat_map(|spelling| {
                [1, 2].map(|level| (level, Self::NORMALIZERS[level](spelling)))
            });
            for key in lenient_keys.chain([(0, name.clone())]).filter(|(_, key)| !key.is_empty()) {
                index
                    .entry(key)
                    .or_insert(Some(student_index))
                    .take_if(|other| *other != student_index);
            }
        }
        Self(index)
    }

    /// Returns the index of the student called `name`, by the strictest normalization that matches.
    fn find_student(&self, name: &str) -> Option<usize> {
        // `grades.csv` puts a quote before a name that a spreadsheet would evaluate.
        let names = [name, name.strip_prefix('\'').unwrap_or(name)];
        let mut keys = (0..)
            .zip(Self::NORMALIZERS)
            .flat_map(|(level, normalize)| names.map(|name| (level, normalize(name))));
        *keys.find_map(|key| self.0.get(&key))?
    }
}

impl Regrades {
    /// Reads the regrades file of `assignment`, if it exists, and resolves its names in `submission_set`.
    pub fn from_assignment(
        assignment: &Assignment,
        submission_set: &SubmissionSet,
    ) -> Result<Self> {
        let mut regrades = Self::default();
        if !assignment.regrades_path.exists() {
            return Ok(regrades);
        }
        let source = Source::from_file(&assignment.regrades_path, assignment.encoding.as_deref())?;
        let find_columns = |row: &Row| {
            COLUMN_HEADINGS.map(|names| {
                names.iter().find_map(|name| {
                    row.cells.iter().position(|cell| cell.eq_ignore_ascii_case(name))
                })
            })
        };
        let table = DelimitedTable::parse_with_header(&source, |row| {
            find_columns(row).iter().flatten().count()
        });
        let Some((
            [Some(student_column), Some(task_column), Some(points_column), reason_column],
            header,
            table,
        )) = table.map(|(header, table)| (find_columns(&header), header, table))
        else {
            return Err(source
                .make_error("the regrades file has no header row")
                .with_help("start the file with the line `student,task,points,reason`"));
        };
        let tasks = &assignment.rubric.tasks;
        let task_names: Vec<&str> = tasks.iter().map(|task| task.name.as_str()).collect();
        let student_lookup = StudentLookup::new(submission_set);
        for row in &table.rows {
            let name = row.get_cell(student_column);
            // A commented-out row must not match through name normalization, which drops the `#`.
            let is_comment = row.get_cell(0).starts_with('#');
            let matched_index = student_lookup
                .find_student(name)
                .filter(|&index| !is_comment || submission_set.students[index].name == name);
            if matched_index.is_none() && is_comment {
                continue;
            }
            let task_index =
                find_task(row.get_cell(task_column), &task_names).ok_or_else(|| {
                    table
                        .make_error(
                            row,
                            format!("the assignment has no task `{}`", row.get_cell(task_column)),
                        )
                        .with_help(suggest_name(
                            row.get_cell(task_column),
                            task_names.iter().copied(),
                        ))
                })?;
            let cell = row.get_cell(points_column);
            let max_points = tasks[task_index].points;
            let new_points = parse_regrade_points(cell, max_points).ok_or_else(|| {
                table
                    .make_error(
                        row,
                        format!("`{cell}` is not a grade from 0 to {}", format_cost(max_points)),
                    )
                    .with_help("write the new points for this task, not the difference")
            })?;
            let reason = match reason_column {
                Some(reason_column) if reason_column + 1 == header.cells.len() => {
                    row.cells.get(reason_column..).unwrap_or_default().join(", ")
                }
                _ if row.cells.len() > header.cells.len() => {
                    return Err(table
                        .make_error(row, "this line has more cells than the header")
                        .with_help("put a reason that contains the separator in \"quotes\""));
                }
                _ => reason_column.map_or("", |column| row.get_cell(column)).to_owned(),
            };
            let Some(matched_index) = matched_index else {
                let hint = find_closest_name(
                    name,
                    submission_set.students.iter().map(|student| student.name.as_str()),
                )
                .map_or(String::new(), |similar_name| format!("; did you mean `{similar_name}`?"));
                if !submission_set.is_single_submission {
                    regrades.notes.push(format!(
                        "`{}` names `{name}`, who is not in this class{hint}",
                        source.get_file_name()
                    ));
                }
                continue;
            };
            if regrades
                .overrides
                .insert(
                    (submission_set.students[matched_index].name.clone(), task_index),
                    (new_points, reason),
                )
                .is_some()
            {
                regrades.notes.push(format!(
                    "`{}` has several lines for `{name}` on `{}`, and the last one is used",
                    source.get_file_name(),
                    tasks[task_index].name
                ));
            }
        }
        Ok(regrades)
    }

    /// Sets the `regrade` of each task in `student_result`. The computed points are kept.
    pub fn apply_overrides(&self, student_result: &mut StudentResult) {
        for (task_index, task_result) in student_result.task_results.iter_mut().enumerate() {
            task_result.regrade =
                self.overrides.get(&(student_result.student.clone(), task_index)).cloned();
        }
    }
}
