//! An edition's Python files, and the checks that run on them in the sandbox.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use regex::Regex;
use serde_json::{Value, json};

use super::question::{CLOSEST_DOT_METHOD, Question};
use super::stored_costs::split_rows;
use super::test_file::TestCase;
use super::unsupported::Unsupported;
use crate::error::{Error, Result};
use crate::executor::{ExecutorSettings, FunctionPath, PythonSubmission};
use crate::grade::submission::files::{has_extension, walk_files};

type Files = IndexMap<PathBuf, Vec<u8>>;

/// The modules that hstar needs to build a game state.
pub const REQUIRED_FILES: [&str; 4] = ["pacman.py", "game.py", "layout.py", "util.py"];
/// The files that students submit, and the course's grader with its answers.
const PRIVATE_MODULES: [&str; 7] = [
    "search",
    "searchAgents",
    "autograder",
    "grading",
    "testParser",
    "projectParams",
    "submission_autograder",
];
/// A module that defines one of these at its top level is a copy of a solution.
const SOLUTION_NAMES: &str = "depthFirstSearch|breadthFirstSearch|uniformCostSearch|aStarSearch|\
    CornersProblem|cornersHeuristic|foodHeuristic|ClosestDotSearchAgent";

const CHECK_MODULES: [(&str, &str); 4] = [
    ("edition_checks.py", include_str!("edition_checks.py")),
    ("edition_rules.py", include_str!("edition_rules.py")),
    ("edition_source.py", include_str!("edition_source.py")),
    ("pacman_search.py", include_str!("../adapters/pacman_search.py")),
];
/// The sandbox directory with a copy of each Python file of the edition. Only support files can be imported.
const SOURCE_DIRECTORY: &str = "edition";
const SCRIPT_FILE: &str = "run_edition_check.py";
/// Precedes the reason in the traceback of a failed check.
const REASON_PREFIX: &str = "UnsupportedError: ";
const CHECK_TIMEOUT: Duration = Duration::from_secs(60);

/// Loads [`SCRIPT_FILE`] from `files` in the sandbox. Returns the traceback of the first statement
/// that failed, in that script or in a module that it imports, or `Err` if Python cannot run.
fn run_script(files: Files) -> Result<Option<String>> {
    let function_path = FunctionPath { file: SCRIPT_FILE.to_owned(), name: "finish".to_owned() };
    let settings = ExecutorSettings { call_timeout: CHECK_TIMEOUT, ..ExecutorSettings::default() };
    let mut script = PythonSubmission::new(files, &function_path, None, &settings);
    let cause = match script.load() {
        Ok(()) => {
            return Ok(script.import_failures.first().map(|failure| failure.error.message.clone()));
        }
        Err(error) => error.message,
    };
    Err(Error::new(format!("cannot run the course's Python to check it: {cause}"))
        .with_help("run this command where `python3` is installed and `hstar grade` works"))
}

/// Returns the reason that a check gave, or else the exception and the location in `traceback`.
fn extract_reason(traceback: &str) -> Unsupported {
    if let Some((_, reason)) = traceback.rsplit_once(REASON_PREFIX) {
        return reason.trim().to_owned();
    }
    let location = traceback.lines().rev().find_map(|line| line.trim().strip_prefix("File "));
    format!(
        "the course's code fails at {}: {}",
        location.unwrap_or("import").replace('"', "`").replace(&format!("{SOURCE_DIRECTORY}/"), ""),
        traceback.lines().last().unwrap_or_default().trim()
    )
}

/// The Python files at the top level of a course's directory.
pub struct Edition {
    /// Each file's content, by its name.
    sources: IndexMap<String, Vec<u8>>,
    /// The names of the support files.
    support_names: Vec<String>,
    /// The names of the subdirectories that hold Python, which are not support files.
    package_names: Vec<String>,
}

impl Edition {
    /// Reads the edition in `directory`. `graded_functions` are the names that its tests call.
    pub fn read(directory: &Path, graded_functions: &[&str]) -> Result<Self> {
        let mut sources = IndexMap::new();
        let mut package_names = Vec::new();
        for path in walk_files(directory).flatten().filter(|path| has_extension(path, "py")) {
            let relative_path = path.strip_prefix(directory).unwrap_or(&path);
            let name =
                relative_path.iter().next().unwrap_or_default().to_string_lossy().into_owned();
            if path.parent() == Some(directory) {
                let bytes =
                    std::fs::read(&path).map_err(|error| Error::from_io("read", &path, &error))?;
                sources.insert(name, bytes);
            } else {
                package_names.push(name);
            }
        }
        package_names.dedup();
        let names: Vec<_> = graded_functions.iter().map(|name| regex::escape(name)).collect();
        let names = [names, vec![SOLUTION_NAMES.to_owned()]].concat().join("|");
        let solution_pattern =
            Regex::new(&format!(r"(?m)^(def|class) +({names})\b")).map_err(|error| {
                Error::new(format!("cannot search for the graded functions: {error}"))
            })?;
        let is_support = |(name, bytes): &(&String, &Vec<u8>)| {
            let module = &name[..name.len() - ".py".len()];
            let is_private = PRIVATE_MODULES.contains(&module)
                || module.to_lowercase().ends_with("testclasses")
                || solution_pattern.is_match(&String::from_utf8_lossy(bytes));
            REQUIRED_FILES.contains(&name.as_str()) || !is_private
        };
        let support_names =
            sources.iter().filter(is_support).map(|(name, _)| name.clone()).collect();
        Ok(Self { sources, support_names, package_names })
    }

    /// Returns each support file's name and content.
    pub fn list_support_files(&self) -> impl Iterator<Item = (&str, &Vec<u8>)> {
        self.support_names.iter().map(|name| (name.as_str(), &self.sources[name]))
    }

    /// Calls `function` of `edition_checks.py` with the keyword `arguments`. Returns the reason for
    /// its failure, or `None` if it passed.
    fn run_check(&self, function: &str, arguments: &Value) -> Result<Option<Unsupported>> {
        let script = format!(
            "import json\nimport edition_checks\n\nfinish = lambda: None\n\
             edition_checks.{function}(**json.load(open(\"arguments.json\", encoding=\"utf-8\")))\n"
        );
        let mut files: Files =
            self.list_support_files().map(|(name, bytes)| (name.into(), bytes.clone())).collect();
        let sources = self.sources.iter();
        files.extend(
            sources.map(|(name, bytes)| (Path::new(SOURCE_DIRECTORY).join(name), bytes.clone())),
        );
        let arguments = arguments.to_string();
        let generated_files =
            [(SCRIPT_FILE, script.as_str()), ("arguments.json", arguments.as_str())];
        files.extend(
            CHECK_MODULES
                .iter()
                .chain(&generated_files)
                .map(|&(name, text)| (name.into(), text.into())),
        );
        Ok(run_script(files)?.as_deref().map(extract_reason))
    }

    /// Returns the reason why no question of this edition can be graded, or `None` if it is supported.
    pub fn find_incompatibility(&self) -> Result<Option<Unsupported>> {
        self.run_check("check_edition", &json!({ "package_names": self.package_names }))
    }

    /// Returns why the starter code of `question`, whose tests are `cases`, does not fit hstar's
    /// task, or `None` if it does. `has_matching_costs` is true if each case stores the cost that hstar computes.
    pub fn find_question_incompatibility(
        &self,
        question: &Question,
        cases: &[TestCase],
        has_matching_costs: bool,
    ) -> Result<Option<Unsupported>> {
        let heuristic = match question {
            Question::Search { function, algorithm } => {
                let heuristics: Vec<_> =
                    cases.iter().filter_map(|case| case.test.get("heuristic")).collect();
                let arguments = json!({
                    "name": function,
                    "is_informed": matches!(*algorithm, "astar" | "greedy"),
                    "test_heuristics": heuristics,
                    "has_graph_test": cases.iter().any(|case| case.get_class() == "GraphSearchTest"),
                });
                return self.run_check("check_search", &arguments);
            }
            Question::Heuristic { function, .. } => Some(function),
            Question::CornersProblem | Question::ClosestDot => None,
        };
        let layouts: Vec<_> =
            cases.iter().filter_map(|case| case.test.get("layout")).map(split_rows).collect();
        let Some(class) = question.get_problem_class() else {
            let arguments = json!({ "name": CLOSEST_DOT_METHOD, "layouts": layouts, "has_matching_costs": has_matching_costs });
            return self.run_check("check_closest_dot", &arguments);
        };
        let arguments = json!({
            "class_name": class, "heuristic": heuristic, "layouts": layouts, "has_matching_costs": has_matching_costs,
        });
        self.run_check("check_tour", &arguments)
    }
}

#[cfg(test)]
mod tests {
    use super::extract_reason;

    #[test]
    fn reason_names_the_check_or_the_failing_line() {
        assert_eq!(
            extract_reason("  File \"a.py\"\nm.UnsupportedError: `x` is absent"),
            "`x` is absent"
        );
        assert_eq!(
            extract_reason(
                "  File \"a.py\", line 1\n  File \"util.py\", line 3\n    f()\nNameError: f"
            ),
            "the course's code fails at `util.py`, line 3: NameError: f"
        );
    }
}
