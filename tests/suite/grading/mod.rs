//! Tests of `hstar grade`, and their shared helpers.

mod aima;
mod answers;
mod assignments;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod bundles;
mod diagnosis;
mod downloads;
#[cfg(target_os = "linux")]
mod error_sources;
mod heuristics;
mod identity;
#[cfg(target_os = "linux")]
mod isolation;
mod leaks;
#[cfg(target_os = "linux")]
mod machine_load;
mod pacman;
mod pacman_editions;
#[cfg(target_os = "linux")]
mod programs;
mod rare_faults;
mod regrades;
mod scoring;
mod stored_results;
mod submission_discovery;
mod submission_files;
mod uploads;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use crate::harness::{CommandOutput, REPOSITORY_ROOT, TestWorkspace, assert_contains};

const ASTAR_TASK: &str = "[[tasks]]\nname = 'astar'\nsearch = 'search.py:astar_search'\nalgorithm = 'astar'\npoints = 10\n";
const HEURISTIC_TASK: &str = "[[tasks]]\nname = 'h'\nheuristic = 'search.py:h'\npoints = 4\n";
const ASTAR_STUB: &str =
    "def astar_search(start, goal_test, successors, heuristic):\n    raise NotImplementedError\n";

/// Returns the source of the reference solution to `task` that has `fault`, which may be `correct`.
fn read_solution(task: &str, fault: &str) -> String {
    std::fs::read_to_string(format!(
        "{REPOSITORY_ROOT}/reference/solutions/{task}/{fault}/search.py"
    ))
    .unwrap()
}

/// Returns `text` with `old`, which must occur in it, replaced by `new`.
#[track_caller]
fn replace_required(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no `{old}` in:\n{text}");
    text.replace(old, new)
}

/// Returns the correct A* with `statement` as the first line of its function.
#[cfg(target_os = "linux")]
fn insert_statement(statement: &str) -> String {
    let header = "def astar_search(start, goal_test, successors, heuristic):\n";
    let correct = read_solution("astar", "correct");
    replace_required(&correct, header, &format!("{header}    {statement}\n"))
}

/// Returns the contents of `path`, which is relative to `tests/regressions`.
fn read_regression_file(path: &str) -> String {
    std::fs::read_to_string(format!("{REPOSITORY_ROOT}/tests/regressions/{path}")).unwrap()
}

/// Returns a zip archive of `files`, which are pairs of a path and its contents.
fn build_zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Returns a workspace with the inputs of `tests/regressions/files`.
fn copy_regression_inputs() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("tests/regressions/files", "");
    workspace
}

/// Maps each student to the score and the names of the faults that cost points.
type Grades = BTreeMap<String, (String, Vec<String>)>;

impl TestWorkspace {
    fn write_submission(&self, student: &str, code: impl AsRef<[u8]>) -> &Self {
        self.write_file(&format!("class/{student}/search.py"), code)
    }

    /// Writes `assignment` to `assignment.toml` and grades the directory `class`, with `out` as the output directory.
    fn run_grade(&self, assignment: &str) -> CommandOutput {
        self.write_file("assignment.toml", assignment)
            .run_hstar("grade assignment.toml class --out out")
    }

    /// Copies the regression case `name` into a new workspace and grades it. Returns the workspace and the output.
    fn grade_regression_case(name: &str) -> (Self, CommandOutput) {
        let workspace = Self::new();
        workspace.copy_directory(&format!("tests/regressions/grading/{name}"), "");
        let output = workspace.run_hstar("grade assignment.toml class --out out");
        (workspace, output)
    }

    /// Asserts that `student` has no score, and a review reason that contains `reason`.
    #[track_caller]
    fn assert_withheld(&self, student: &str, reason: &str) {
        assert_eq!(
            self.read_grades()[student],
            (String::new(), Vec::new()),
            "{}",
            self.read_feedback(student)
        );
        assert_contains(&self.read_review_reason(student), &[reason]);
    }

    /// Calls `assert_withheld` for each `(student, reason)` in `expected`.
    #[track_caller]
    fn assert_all_withheld(&self, expected: &[(&str, &str)]) {
        for (student, reason) in expected {
            self.assert_withheld(student, reason);
        }
    }

    fn read_grades(&self) -> Grades {
        let findings = self.read_csv("out/findings.csv");
        let list_faults = |student: &String| {
            findings
                .iter()
                .filter(|row| row["student"] == *student)
                .map(|row| row["fault"].clone())
                .collect()
        };
        let rows = self.read_csv("out/grades.csv");
        let grades: Grades = rows
            .iter()
            .map(|row| {
                (row["student"].clone(), (row["score"].clone(), list_faults(&row["student"])))
            })
            .collect();
        assert_eq!(grades.len(), rows.len(), "a student has two rows");
        grades
    }

    /// Asserts that the grades are exactly `expected`: pairs of a student and `"SCORE FAULT..."`.
    #[track_caller]
    fn assert_grades(&self, expected: &[(&str, &str)]) {
        let format_grade = |(student, (score, faults)): (String, (String, Vec<String>))| {
            (student, [vec![score], faults].concat().join(" "))
        };
        let expected: BTreeMap<String, String> = expected
            .iter()
            .map(|&(student, grade)| (student.to_owned(), grade.to_owned()))
            .collect();
        assert_eq!(
            self.read_grades().into_iter().map(format_grade).collect::<BTreeMap<_, _>>(),
            expected
        );
    }

    fn read_feedback(&self, student: &str) -> String {
        self.read_file(&format!("out/feedback/{student}.txt"))
    }

    fn read_review_reason(&self, student: &str) -> String {
        let rows = self.read_csv("out/grades.csv");
        rows.iter().find(|row| row["student"] == student).unwrap()["review"].clone()
    }
}
