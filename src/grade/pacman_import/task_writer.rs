//! Writes a question as a task of an assignment, with its layouts and thresholds.

use std::fmt::Write;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::question::{CLOSEST_DOT_METHOD, CORNERS_PROBLEM, FOOD_PROBLEM, Question};
use super::stored_costs::{find_special_symbol, is_position_search, split_rows};
use super::test_file::TestCase;
use super::unsupported::Unsupported;
use crate::executor::states::format_python_string;
use crate::grade::graders::pacman::layout::Layout;
use crate::input::Source;
use crate::text::{UniqueNames, sanitize_file_name};

/// Layouts that the handout uses as examples, and that the course's tests omit.
const HANDOUT_LAYOUTS: [(&str, [&str; 2]); 2] = [
    (CORNERS_PROBLEM, ["tinyCorners", "mediumCorners"]),
    (FOOD_PROBLEM, ["testSearch", "tinySearch"]),
];

/// The layout files of an assignment: each one's name, by its text.
#[derive(Clone, Default)]
pub struct LayoutFiles(IndexMap<String, String>);

impl LayoutFiles {
    /// Adds the layout `text` unless it is present, and returns its path.
    fn add_layout(&mut self, name: &str, text: &str) -> String {
        let text = split_rows(text).join("\n") + "\n";
        let mut names = UniqueNames::default();
        for name in self.0.values() {
            names.reserve_name(name, "-");
        }
        let name = self
            .0
            .entry(text)
            .or_insert_with(|| names.reserve_name(&sanitize_file_name(name), "-"));
        format_layout_path(name)
    }

    /// Returns each file's path and content.
    pub fn list_files(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.0.iter().map(|(text, name)| (format_layout_path(name), text.clone().into_bytes()))
    }
}

fn format_layout_path(name: &str) -> String {
    format!("layouts/{name}.lay")
}

/// A task's TOML, without its name and points.
pub struct TaskText {
    pub keys: String,
    /// The first threshold that is omitted, because it would exceed the question's points.
    pub extra_credit_limit: Option<u64>,
}

fn format_entry_point_keys(question: &Question) -> String {
    match question {
        Question::Search { function, algorithm } => {
            let search = format_python_string(&format!("search.py:{function}"));
            format!("search = {search}\nalgorithm = \"{algorithm}\"\n")
        }
        Question::CornersProblem => format!("problem = \"searchAgents.py:{CORNERS_PROBLEM}\"\n"),
        Question::Heuristic { function, .. } => format!(
            "heuristic = {}\nproblem = {}\nfaults.inconsistent.percent = 100\n",
            format_python_string(&format!("searchAgents.py:{function}")),
            format_python_string(question.get_problem_class().unwrap_or_default())
        ),
        Question::ClosestDot => format!("closest_dot = \"searchAgents.py:{CLOSEST_DOT_METHOD}\"\n"),
    }
}

fn parse_number<T: std::str::FromStr>(case: &TestCase, word: &str) -> Result<T, Unsupported> {
    let path = case.path.display();
    word.parse().map_err(|_| format!("`{path}` or its solution has `{word}` instead of a number"))
}

/// Returns the thresholds of `case`: each one's limit on expansions, and its points.
fn read_thresholds(case: &TestCase) -> Result<Vec<(u64, f64)>, Unsupported> {
    let get_value = |key| case.test.get(key).or_else(|| case.solution.get(key));
    let limits = get_value("gradingThresholds").or_else(|| get_value("thresholds"));
    let point_values = get_value("thresholdPoints").unwrap_or_default().split_whitespace();
    let point_values =
        point_values.chain(std::iter::repeat(get_value("multiplier").unwrap_or("1")));
    let parse_pair =
        |(limit, points)| Ok((parse_number(case, limit)?, parse_number(case, points)?));
    limits.unwrap_or_default().split_whitespace().zip(point_values).map(parse_pair).collect()
}

/// Writes `question`, which is worth `points` and has the tests `cases`, and adds its layouts to
/// `layouts`. `course_directory` holds the handout's `layouts/`.
pub fn write_task(
    question: &Question,
    cases: &[TestCase],
    points: f64,
    course_directory: &Path,
    layouts: &mut LayoutFiles,
) -> Result<TaskText, Unsupported> {
    let mut maps = IndexSet::new();
    let mut thresholds = Vec::new();
    let handout_names = HANDOUT_LAYOUTS
        .iter()
        .filter(|(class, _)| question.get_problem_class() == Some(class))
        .flat_map(|(_, names)| names);
    for name in handout_names {
        // These are optional, so one that hstar cannot model is skipped.
        if let Ok(source) =
            Source::from_file(&course_directory.join(format_layout_path(name)), None)
            && find_special_symbol(&source.text).is_none()
            && question
                .get_targets()
                .is_some_and(|targets| Layout::parse(&source, false, targets).is_ok())
        {
            maps.insert(layouts.add_layout(name, &source.text));
        }
    }
    let mut remaining_points = None;
    let mut extra_credit_limit = None;
    for case in cases {
        let is_modeled = !matches!(question, Question::Search { .. }) || is_position_search(case);
        let Some(text) = case.test.get("layout").filter(|_| is_modeled) else { continue };
        let stem = case.path.file_stem().unwrap_or_default().to_string_lossy();
        let name = case.test.get("layoutName").filter(|name| !name.contains(' '));
        let map = layouts.add_layout(name.unwrap_or(&stem), text);
        for (limit, threshold_points) in read_thresholds(case)? {
            let base_points =
                parse_number::<f64>(case, case.test.get("basePoints").unwrap_or("0"))?;
            let remaining = remaining_points.get_or_insert(points - base_points);
            *remaining -= threshold_points;
            if *remaining < 0.0 {
                extra_credit_limit.get_or_insert(limit);
            } else {
                let map = format_python_string(&map);
                thresholds.push(format!(
                    "{{ expanded = {limit}, points = {threshold_points}, map = {map} }}"
                ));
            }
        }
        maps.insert(map);
    }
    let mut keys = format_entry_point_keys(question);
    if let Some(limit) = extra_credit_limit {
        let _ = writeln!(keys, "# The course gives extra credit at {limit} expansions.");
    }
    let maps = maps.iter().map(|map| format_python_string(map)).collect();
    for (key, items) in [("maps", maps), ("thresholds", thresholds)] {
        if !items.is_empty() {
            let _ = writeln!(keys, "{key} = [\n    {},\n]", items.join(",\n    "));
        }
    }
    Ok(TaskText { keys, extra_credit_limit })
}
