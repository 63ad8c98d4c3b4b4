//! Parses a `[[tasks]]` table: determines the kind of task, and constructs its grader and scoring rules.

use super::entry_point::parse_entry_point;
use super::heuristic::parse_heuristic_grader;
use super::pacman::{parse_closest_dot_grader, parse_problem_grader};
use super::question::parse_question;
use super::search::parse_search_grader;
use super::spec::{FaultTable, FaultTables, TaskTable};
use super::successors::parse_successor_grader;
use super::task_parser::TaskParser;
use crate::error::{Error, Result};
use crate::grade::grader::Grader;
use crate::grade::interface::Interface;
use crate::grade::scoring::ScoringRules;
use crate::grade::task::{Task, TaskKind};
use crate::input::{Source, parse_choice};
use crate::record::{Fault, round_points};
use crate::text::format_list;

const MAX_POINTS: f64 = 1e6;
/// The keys that every kind of task accepts.
const MAP_KEYS: [&str; 3] = ["maps", "hidden_maps", "hidden"];

/// Returns the kinds of task of `interface`: the key that selects each kind, and its optional keys
/// other than [`MAP_KEYS`].
fn list_task_kinds(interface: Interface) -> &'static [(&'static str, &'static str)] {
    match interface {
        Interface::Plain => &[
            (
                "search",
                "algorithm weight assume solvable states costs allow max_cost max_states arguments adapter",
            ),
            ("successors", "board_format adapter"),
            ("heuristic", "require thresholds board_format adapter"),
        ],
        Interface::Aima => &[
            ("search", "algorithm weight assume solvable states costs allow max_cost max_states"),
            ("problem", "board_format"),
            ("heuristic", "require thresholds board_format"),
        ],
        Interface::Pacman => &[
            ("search", "algorithm assume solvable states costs allow max_cost max_states"),
            ("heuristic", "problem targets require thresholds"),
            ("problem", "targets"),
            ("closest_dot", ""),
        ],
        Interface::Program => &[
            (
                "search",
                "algorithm weight assume solvable states costs allow max_cost max_states program",
            ),
            ("heuristic", "require thresholds program"),
        ],
        Interface::Answers => {
            &[("ask", "algorithm weight heuristic tie_break count_goal tolerance column")]
        }
    }
}

fn format_keys<'a>(keys: impl Iterator<Item = &'a str>) -> String {
    format_list(keys.map(|key| format!("`{key}`")))
}

/// Returns the key that selects the kind of the task `table`, or `Err` if it has a key that this
/// kind would ignore.
fn find_kind_key(parser: &TaskParser, table: &TaskTable) -> Result<&'static str> {
    let interface = parser.interface;
    let present_keys = table.list_present_keys();
    let kinds = list_task_kinds(interface);
    let Some(&(kind, optional_keys)) =
        kinds.iter().find(|(kind, _)| present_keys.iter().any(|(key, _)| key == kind))
    else {
        let kind_keys = format_keys(kinds.iter().map(|(kind, _)| *kind));
        let quantifier = if kinds.len() > 1 { "one of " } else { "" };
        return Err(Error::new(format!(
            "this task does not say what to grade under the `{interface}` interface"
        ))
        .with_help(format!("add {quantifier}{kind_keys}, or choose another `interface`")));
    };
    let allowed_keys: Vec<&str> = optional_keys.split_whitespace().chain(MAP_KEYS).collect();
    match present_keys.into_iter().find(|(key, _)| *key != kind && !allowed_keys.contains(key)) {
        Some((key, span)) => Err(Error::new(format!(
            "`{key}` does not apply to a task that has `{kind}` under the `{interface}` interface"
        ))
        .with_help(format!("such a task can have {}", format_keys(allowed_keys.into_iter())))
        .with_location(parser.source.locate_span(span))),
        None => Ok(kind),
    }
}

/// Parses the entry point and the grader of the task `table`, whose kind is `kind_key`.
fn parse_kind(parser: &mut TaskParser, table: &TaskTable, kind_key: &str) -> Result<TaskKind> {
    let entry_point_values =
        [&table.search, &table.successors, &table.heuristic, &table.problem, &table.closest_dot];
    let Some(value) = entry_point_values.into_iter().flatten().next().filter(|_| kind_key != "ask")
    else {
        return Ok(TaskKind::Question(Box::new(parse_question(parser, table)?)));
    };
    let entry_point = parse_entry_point(parser, kind_key, value, table)?;
    let grader: Box<dyn Grader> = match (kind_key, parser.interface) {
        ("search", _) => Box::new(parse_search_grader(parser, table, &entry_point)?),
        ("closest_dot", _) => Box::new(parse_closest_dot_grader(parser, table)?),
        (_, Interface::Pacman) => Box::new(parse_problem_grader(parser, table)?),
        ("heuristic", _) => Box::new(parse_heuristic_grader(parser, table)?),
        _ => Box::new(parse_successor_grader(parser, table)?),
    };
    Ok(TaskKind::Code(Box::new(entry_point), grader))
}

/// Returns the penalty that `table` specifies for `fault` in a task of `max_points`, if it has one.
fn parse_penalty(table: &FaultTable, fault: Fault, max_points: f64) -> Result<Option<f64>> {
    match (table.percent, table.points) {
        (Some(percent), None) if (0.0..=100.0).contains(&percent) => {
            Ok(Some(round_points(max_points * percent / 100.0)))
        }
        (None, Some(points)) if points >= 0.0 => Ok(Some(points.min(max_points))),
        (None, None) => Ok(None),
        _ => Err(Error::new(format!("`{fault}` needs one valid penalty"))
            .with_help("give either `percent`, from 0 to 100, or `points`, 0 or more")),
    }
}

/// Applies the overrides in `tables` to `scoring`. If `is_task_specific`, returns `Err` for a
/// penalty on a fault that the task does not have.
fn apply_overrides(
    scoring: &mut ScoringRules,
    source: &Source,
    tables: &FaultTables,
    is_task_specific: bool,
) -> Result<()> {
    for (name, table) in tables {
        source.parse_spanned(table, |table| {
            let fault: Fault = parse_choice("fault", name)?;
            if let Some(penalty) = parse_penalty(table, fault, scoring.points)?
                && !scoring.set_penalty(fault, penalty)
                && is_task_specific
            {
                let faults = format_list(scoring.list_faults());
                return Err(Error::new(format!("this task has no penalty for `{fault}`"))
                    .with_help(format!("`hstar rubric` lists its faults: {faults}")));
            }
            if let Some(text) = &table.text {
                scoring.set_explanation(fault, text.clone());
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Parses the task `table`. Its `faults` take precedence over the assignment's `common_faults`.
pub fn parse_task(
    parser: &mut TaskParser,
    table: &TaskTable,
    common_faults: &FaultTables,
) -> Result<Task> {
    let source = parser.source;
    let kind_key = find_kind_key(parser, table)?;
    let points = source.parse_spanned(&table.points, |&points| {
        (0.0..=MAX_POINTS).contains(&points).then_some(points).ok_or_else(|| {
            Error::new("points cannot be negative, or above a million")
                .with_help("write the task's maximum score, such as `points = 10`")
        })
    })?;
    let kind = parse_kind(parser, table, kind_key)?;
    let mut scoring = match &kind {
        TaskKind::Code(_, grader) => ScoringRules::for_code(points, grader.build_criteria(points)),
        TaskKind::Question(_) => ScoringRules::for_answer(points),
    };
    apply_overrides(&mut scoring, source, common_faults, false)?;
    apply_overrides(&mut scoring, source, &table.faults, true)?;
    Ok(Task { name: table.name.get_ref().trim().to_owned(), kind, scoring })
}
