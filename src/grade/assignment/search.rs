//! Parses the TOML table of a search task into its contract and its test cases.

use strum::IntoEnumIterator;

use super::spec::TaskTable;
use super::task_parser::TaskParser;
use crate::error::{Error, Result};
use crate::executor::SearchArgument;
use crate::grade::diagnosis::{CostKind, SearchContract, StateType, TaskSuite};
use crate::grade::entry_point::EntryPoint;
use crate::grade::graders::search::SearchGrader;
use crate::grade::interface::Interface;
use crate::grade::property::Property;
use crate::input::parse_choice;
use crate::search::SearchConfig;
use crate::search::algorithm::Strategy;

/// Below these values of `max_cost` and `max_states`, too few test cases remain to find the common faults.
const MIN_MAX_COST: f64 = 10.0;
const MIN_MAX_STATES: usize = 20;

/// Returns the value of `limit`, or `Err` if it is below `minimum`.
fn parse_limit<T: Copy + PartialOrd + std::fmt::Display>(
    parser: &TaskParser,
    limit: Option<&toml::Spanned<T>>,
    minimum: T,
) -> Result<Option<T>> {
    parser.source.parse_optional(limit, |&limit| {
        (limit >= minimum).then_some(limit).ok_or_else(|| {
            Error::new(format!("a limit of {limit} leaves too few test cases"))
                .with_help(format!("write {minimum} or more"))
        })
    })
}

/// Returns the algorithm of the task `table`, or `Err` if it cannot be graded under the interface.
fn parse_algorithm(parser: &TaskParser, table: &TaskTable) -> Result<SearchConfig> {
    let config = parser.parse_search_config(table)?.filter(|_| table.algorithm.is_some());
    let config = config.ok_or_else(|| {
        Error::new("this task does not say which algorithm it is")
            .with_help("add, for example, `algorithm = \"astar\"`")
    })?;
    let algorithm = config.algorithm;
    let spec = algorithm.get_spec();
    if spec.requirement.is_none() {
        return Err(Error::new(format!("`{algorithm}` is a variant for experiments"))
            .with_help("use `astar`; with `assume = \"consistent\"` it need not reopen"));
    }
    let interface = parser.interface;
    if (interface.is_framework() && spec.strategy == Strategy::Bidirectional)
        || (interface == Interface::Pacman && spec.is_weighted())
    {
        return Err(Error::new(format!(
            "the `{interface}` interface has no signature for `{algorithm}`"
        ))
        .with_help("use the `plain` interface, with an `adapter`"));
    }
    Ok(config)
}

/// Returns the sorted `states` of the task `table`, or the default of the interface.
fn parse_state_types(parser: &TaskParser, table: &TaskTable) -> Result<Vec<StateType>> {
    use StateType::{Integers, Objects, Strings, Tuples};
    let configured = parser.source.parse_optional(table.states.as_ref(), |names| {
        names.0.iter().map(|name| parse_choice("type of state", name)).collect()
    })?;
    let mut state_types: Vec<StateType> = configured.unwrap_or_else(|| match parser.interface {
        Interface::Pacman => vec![Strings, Tuples, Objects],
        // An AIMA node compares its states.
        Interface::Aima => vec![Strings, Tuples, Integers],
        Interface::Program => vec![Strings],
        Interface::Plain | Interface::Answers => StateType::iter().collect(),
    });
    if parser.interface == Interface::Program && !matches!(state_types[..], [Strings | Integers]) {
        return Err(Error::new("a program's states are either names or numbers")
            .with_help("write `states = \"strings\"` or `states = \"integers\"`"));
    }
    state_types.sort_unstable();
    state_types.dedup();
    Ok(state_types)
}

/// Parses the argument `names` of a search, which needs a heuristic if it `is_informed`. Returns `Err`
/// if they do not define a problem.
fn parse_arguments(names: &[String], is_informed: bool) -> Result<Vec<SearchArgument>> {
    use SearchArgument::{Goal, GoalTest, Grid, Heuristic, Start, Successors};
    let arguments =
        names.iter().map(|name| parse_choice("argument", name)).collect::<Result<Vec<_>>>()?;
    let has_argument = |argument| arguments.contains(&argument);
    let is_sufficient = has_argument(Start)
        && (has_argument(Goal) || has_argument(GoalTest))
        && has_argument(Successors) != has_argument(Grid)
        && (!is_informed || has_argument(Heuristic) || has_argument(Grid));
    if !is_sufficient {
        return Err(Error::new("no search could work with these arguments").with_help(
            "it needs `start`; `goal` or `goal_test`; and either `grid`, or `successors` with any \
             `heuristic` that it uses",
        ));
    }
    Ok(arguments)
}

/// Parses the requirements and the preconditions of the search at `entry_point`.
fn parse_contract(
    parser: &TaskParser,
    table: &TaskTable,
    entry_point: &EntryPoint,
) -> Result<SearchContract> {
    let source = parser.source;
    let interface = parser.interface;
    let config = parse_algorithm(parser, table)?;
    let spec = config.algorithm.get_spec();
    let guarantees_consistency = match parser.parse_choice("assumption", table.assume.as_ref())? {
        Some(Property::Consistent) => true,
        Some(Property::Admissible) => false,
        // The searches of both frameworks never reopen a state.
        None => {
            interface.is_framework()
                || spec.strategy == Strategy::Bidirectional
                || spec.is_weighted()
        }
    };
    let capabilities = entry_point.get_search_capabilities(config.algorithm)?;
    let state_types = parse_state_types(parser, table)?;
    let mut arguments = source.parse_optional(table.arguments.as_ref(), |names| {
        parse_arguments(names, spec.is_informed)
    })?;
    if capabilities.input_file.is_some_and(|file| file.is_maze) {
        arguments.get_or_insert(vec![
            SearchArgument::Grid,
            SearchArgument::Start,
            SearchArgument::Goal,
        ]);
    }
    let takes_grid =
        arguments.as_ref().is_some_and(|arguments| arguments.contains(&SearchArgument::Grid));
    let default_cost_kind = match interface {
        Interface::Pacman | Interface::Aima => CostKind::Positive,
        Interface::Program if !takes_grid => CostKind::Whole,
        _ => CostKind::Any,
    };
    let cost_kind = parser.parse_choice("kind of costs", table.costs.as_ref())?;
    let allowed_features = source.parse_optional(table.allow.as_ref(), |names| {
        names.0.iter().map(|name| parse_choice("graph feature", name)).collect()
    })?;
    let is_solvable = table.solvable.as_ref().map(|solvable| *solvable.get_ref());
    Ok(SearchContract {
        config,
        guarantees_consistency,
        guarantees_path: is_solvable.unwrap_or(interface == Interface::Pacman),
        state_types: if takes_grid { vec![StateType::Tuples] } else { state_types },
        cost_kind: cost_kind.unwrap_or(default_cost_kind),
        allowed_features: allowed_features.unwrap_or_default(),
        max_cost: parse_limit(parser, table.max_cost.as_ref(), MIN_MAX_COST)?
            .unwrap_or(f64::INFINITY),
        max_states: parse_limit(parser, table.max_states.as_ref(), MIN_MAX_STATES)?
            .unwrap_or(usize::MAX),
        capabilities,
        arguments,
    })
}

/// Parses the task `table`, which grades the search at `entry_point`.
pub fn parse_search_grader(
    parser: &mut TaskParser,
    table: &TaskTable,
    entry_point: &EntryPoint,
) -> Result<SearchGrader> {
    let mut suite = TaskSuite::new(parse_contract(parser, table, entry_point)?);
    let spaces = parser.load_maps(table, |parser, task_map, map_table| {
        let map = &task_map.map;
        let names = map_table.and_then(|table| table.heuristics.as_deref()).unwrap_or_default();
        let load_heuristic =
            |name| parser.source.parse_spanned(name, |name| parser.load_heuristic(name, map));
        let heuristics = names.iter().map(load_heuristic).collect::<Result<Vec<_>>>()?;
        suite.add_map(&task_map, &heuristics)?;
        Ok(map.space.clone())
    })?;
    SearchGrader::new(suite, &spaces)
}
