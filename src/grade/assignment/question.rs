//! Parses a task that asks a written question.

use super::spec::TaskTable;
use super::task_parser::TaskParser;
use crate::check::select_default_heuristic;
use crate::error::{Error, Result};
use crate::grade::graders::answers::{Question, QuestionConfig, QuestionKind};
use crate::grade::task_map::TaskMap;
use crate::heuristic::{BuiltinHeuristic, Heuristic};
use crate::input::Map;
use crate::input::spec::NameOrTable;
use crate::search::SearchConfig;
use crate::space::AnySpace;

/// Returns the map of the task `table`, or `Err` unless it has exactly one map with one instance.
fn load_single_map(parser: &mut TaskParser, table: &TaskTable) -> Result<TaskMap> {
    let mut maps = parser.load_required_maps(table, |_, task_map, _| Ok(task_map))?;
    maps.pop().filter(|task_map| maps.is_empty() && task_map.map.instances.len() == 1).ok_or_else(
        || {
            Error::new("a question is about one problem, and this task has several")
                .with_help("list one map, and choose one of its `instances`")
        },
    )
}

/// Returns the heuristic of a question of `kind` about `search` on `map`: zero if the answer does not
/// depend on one, or else the `configured` one, or else a default if that is unambiguous.
fn select_heuristic(
    configured: Option<Heuristic>,
    kind: QuestionKind,
    search: Option<SearchConfig>,
    map: &Map,
) -> Result<Heuristic> {
    let is_informed = search.is_some_and(|search| search.algorithm.is_informed());
    match (configured, &map.tables[..]) {
        _ if kind.get_property().is_none() && !is_informed => Ok(BuiltinHeuristic::Zero.into()),
        (Some(heuristic), _) => Ok(heuristic),
        (None, [table]) => Ok(table.clone()),
        _ if kind.is_about_solution() && search.is_some_and(|search| search.reopens_nodes()) => {
            Ok(select_default_heuristic(map))
        }
        _ => {
            let names = map.format_available_heuristics();
            Err(Error::new("this question depends on the heuristic")
                .with_help(format!("add `heuristic`, such as one of {names}")))
        }
    }
}

/// Parses the question `table`, and computes its answer key.
pub fn parse_question(parser: &mut TaskParser, table: &TaskTable) -> Result<Question> {
    let kind = parser.parse_choice("question", table.ask.as_ref())?.unwrap_or(QuestionKind::Cost);
    let task_map = load_single_map(parser, table)?;
    let map = &task_map.map;
    let search = parser.parse_search_config(table)?;
    if search.is_none() && kind.get_property().is_none() && !kind.is_about_solution() {
        return Err(Error::new(format!("`{kind}` depends on the algorithm"))
            .with_help("add, for example, `algorithm = \"astar\"`"));
    }
    if matches!((&*map.space, kind), (AnySpace::Tour(_), QuestionKind::Path | QuestionKind::Order))
    {
        return Err(Error::new("the states of a tour have no standard notation")
            .with_help("ask for its `cost`"));
    }
    let configured_heuristic = parser.source.parse_optional(table.heuristic.as_ref(), |name| {
        parser.load_heuristic(&NameOrTable::Name(name.clone()), map)
    })?;
    let config = QuestionConfig {
        kind,
        search,
        heuristic: select_heuristic(configured_heuristic, kind, search, map)?,
        tie_break: parser.parse_choice("tie-break", table.tie_break.as_ref())?,
        counts_goal: table.count_goal.as_ref().is_some_and(|value| *value.get_ref()),
        tolerance: table.tolerance.as_ref().map(|tolerance| tolerance.get_ref().abs()),
        task_map,
    };
    Question::new(config, table.column.as_ref().map(|column| column.get_ref().clone()))
}
