//! Converts a TA's copy of the project to an assignment with its layouts and support files.
//!
//! Editions differ. A question becomes a task only if its test files (`question`), its stored
//! solutions (`stored_costs`) and its starter code (`edition`) all fit hstar's model.

mod edition;
mod question;
mod stored_costs;
mod task_writer;
mod test_file;
mod unsupported;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use edition::{Edition, REQUIRED_FILES};
use indexmap::IndexSet;
use question::Question;
use stored_costs::check_stored_cost;
use task_writer::{LayoutFiles, TaskText, write_task};
use test_file::{Properties, TestCase};
use unsupported::Unsupported;

use super::submission::files::walk_files;
use crate::batch::write_new_files;
use crate::error::{Error, Result};
use crate::executor::states::format_python_string;
use crate::grade::Assignment;
use crate::text::escape_controls;

const ASSIGNMENT_FILE: &str = "assignment.toml";
const COMMON_KEYS: &str = "interface = \"pacman\"\ntitle = \"Pacman: search\"\n";
const PYTHON_KEYS: &str = "support = [\"course/*.py\"]\npython = { max_seconds = 60 }\n";

/// The output of `hstar init` for a course.
pub struct ImportedCourse {
    /// Each file's path in the new directory, and its content. The first is the assignment.
    pub files: Vec<(String, Vec<u8>)>,
    /// Warnings for the TA.
    pub notes: Vec<String>,
}

/// A question's directory under `test_cases`.
struct QuestionFiles {
    name: String,
    config_path: PathBuf,
    config: Properties,
    cases: Vec<TestCase>,
}

/// Why a question has no task.
enum ImportError {
    Unsupported(Unsupported),
    /// The check itself could not run.
    Fatal(Error),
}

impl From<Unsupported> for ImportError {
    fn from(reason: Unsupported) -> Self {
        Self::Unsupported(reason)
    }
}

impl From<Error> for ImportError {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

/// Returns `directory`, or else the first of its subdirectories that holds the project.
fn find_project(directory: &Path) -> Result<PathBuf> {
    let has_project = |directory: &PathBuf| {
        REQUIRED_FILES.iter().all(|name| directory.join(name).is_file())
            && directory.join("test_cases").is_dir()
    };
    let subdirectories = walk_files(directory)
        .flatten()
        .filter(|path| path.ends_with("searchAgents.py") || path.ends_with("search_agents.py"))
        .filter_map(|path| Some(path.parent()?.to_owned()));
    std::iter::once(directory.to_owned()).chain(subdirectories).find(has_project).ok_or_else(|| {
        Error::new(format!("`{}` is not a copy of the Pacman search project", directory.display()))
            .with_help(format!("it must have test_cases/ and {}", REQUIRED_FILES.join(", ")))
    })
}

/// Reads the questions in the `test_cases` directory `root`, in the order of its `CONFIG`.
fn read_questions(root: &Path) -> Result<Vec<QuestionFiles>> {
    let names: IndexSet<String> = match Properties::read(&root.join("CONFIG"))?.get("order") {
        Some(order) => order.split_whitespace().map(str::to_owned).collect(),
        None => walk_files(root)
            .flatten()
            .filter(|path| path.ends_with("CONFIG") && path.parent() != Some(root))
            .filter_map(|path| Some(path.parent()?.file_name()?.to_string_lossy().into_owned()))
            .collect(),
    };
    let read_question = |name: String| {
        let directory = root.join(&name);
        let config_path = directory.join("CONFIG");
        let config = Properties::read(&config_path)?;
        let cases = TestCase::read_all(&directory)?;
        Ok(QuestionFiles { name, config_path, config, cases })
    };
    names.into_iter().map(read_question).collect()
}

/// Removes the tests of a search that has its own question from the questions about other searches.
fn remove_repeated_searches(questions: &mut [QuestionFiles]) {
    let list_functions = |question: &QuestionFiles| -> IndexSet<String> {
        let functions = question.cases.iter().filter_map(|case| case.test.get("algorithm"));
        functions.map(str::to_owned).collect()
    };
    let standalone_functions: IndexSet<String> =
        questions.iter().map(list_functions).filter(|names| names.len() == 1).flatten().collect();
    for question in questions {
        if !list_functions(question).is_subset(&standalone_functions) {
            question.cases.retain(|case| {
                case.test.get("algorithm").is_none_or(|name| !standalone_functions.contains(name))
            });
        }
    }
}

/// Returns `Err` if `hstar grade` would reject the TOML `task` with these `layouts`.
fn check_task_loads(task: &str, layouts: &LayoutFiles) -> std::result::Result<(), ImportError> {
    let directory = crate::executor::create_private_directory()
        .map_err(|error| Error::from_io("create", Path::new("a temporary directory"), &error))?;
    let assignment = (ASSIGNMENT_FILE.to_owned(), format!("{COMMON_KEYS}{task}").into_bytes());
    write_new_files(
        directory.path(),
        &layouts.list_files().chain([assignment]).collect::<Vec<_>>(),
    )?;
    match Assignment::read(&directory.path().join(ASSIGNMENT_FILE), &[]) {
        Ok(_) => Ok(()),
        Err(error) => Err(format!("its task would be invalid: {}", error.cause()).into()),
    }
}

/// Returns the task of the question in `files`, and adds its layouts to `layouts` on success.
fn import_question(
    files: &QuestionFiles,
    course_directory: &Path,
    edition: &Edition,
    layouts: &mut LayoutFiles,
) -> std::result::Result<TaskText, ImportError> {
    let QuestionFiles { name, config_path, config, cases } = files;
    let question = Question::classify(cases)?;
    let points: f64 = config
        .get("max_points")
        .and_then(|points| points.parse().ok())
        .ok_or_else(|| format!("`{}` has no number as `max_points`", config_path.display()))?;
    let mut has_matching_costs = true;
    for case in cases {
        has_matching_costs &= check_stored_cost(&question, case)?;
    }
    if let Some(reason) =
        edition.find_question_incompatibility(&question, cases, has_matching_costs)?
    {
        return Err(reason.into());
    }
    let mut new_layouts = layouts.clone();
    let task = write_task(&question, cases, points, course_directory, &mut new_layouts)?;
    let keys = format!(
        "\n[[tasks]]\nname = {}\npoints = {points}\n{}",
        format_python_string(name),
        task.keys
    );
    check_task_loads(&keys, &new_layouts)?;
    *layouts = new_layouts;
    Ok(TaskText { keys, ..task })
}

fn make_unsupported_error(course_directory: &Path, reason: &str) -> Error {
    Error::new(format!("hstar cannot grade the edition in `{}`: {reason}", course_directory.display())).with_help(
        "use the course's own autograder, or write an assignment with `interface = \"plain\"` and an `adapter`",
    )
}

/// Reads the project in `directory` or in one of its subdirectories. Returns `Err` if hstar can
/// grade none of its questions.
pub fn import_course(directory: &Path) -> Result<ImportedCourse> {
    let course_directory = find_project(directory)?;
    let mut questions = read_questions(&course_directory.join("test_cases"))?;
    remove_repeated_searches(&mut questions);
    let cases = questions.iter().flat_map(|question| &question.cases);
    let graded_functions: Vec<&str> = cases
        .filter_map(|case| match case.get_class() {
            "HeuristicTest" | "HeuristicGrade" => case.test.get("heuristic"),
            _ => case.test.get("algorithm"),
        })
        .collect();
    let edition = Edition::read(&course_directory, &graded_functions)?;
    if let Some(reason) = edition.find_incompatibility()? {
        return Err(make_unsupported_error(&course_directory, &reason));
    }
    let mut text = format!("{COMMON_KEYS}{PYTHON_KEYS}");
    let mut layouts = LayoutFiles::default();
    let mut notes = Vec::new();
    let mut reasons = Vec::new();
    for question in &questions {
        let name = &question.name;
        match import_question(question, &course_directory, &edition, &mut layouts) {
            Ok(task) => {
                text.push_str(&task.keys);
                notes.extend(task.extra_credit_limit.map(|limit| {
                    format!(
                        "the threshold of {limit} is for extra credit, which hstar does not give"
                    )
                }));
            }
            Err(ImportError::Unsupported(reason)) => {
                let reason = escape_controls(&reason).replace('\n', " ");
                let _ = writeln!(text, "\n# {} is left out: {reason}.", escape_controls(name));
                notes.push(format!(
                    "`{name}` is not a question that hstar knows, and was left out: {reason}. Grade it with the course's own autograder"
                ));
                reasons.push(format!("\n`{name}`: {reason}"));
            }
            Err(ImportError::Fatal(error)) => return Err(error),
        }
    }
    if reasons.len() == questions.len() {
        let reason = format!("`test_cases` has no question that it supports{}", reasons.concat());
        return Err(make_unsupported_error(&course_directory, &reason));
    }
    let mut files = vec![(ASSIGNMENT_FILE.to_owned(), text.into_bytes())];
    let support_files = edition.list_support_files();
    files.extend(support_files.map(|(name, bytes)| (format!("course/{name}"), bytes.clone())));
    files.extend(layouts.list_files());
    Ok(ImportedCourse { files, notes })
}
