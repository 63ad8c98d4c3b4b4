//! Parses a task that grades a heuristic, with its required property and its thresholds.

use toml::Spanned;

use super::spec::{TaskTable, ThresholdTable};
use super::task_parser::{TaskParser, is_file_reference};
use crate::error::{Error, Result};
use crate::grade::graders::heuristic::{
    HeuristicEvaluator, HeuristicGrader, Threshold, ThresholdMap, ThresholdReference,
    count_reference_expansions,
};
use crate::grade::property::Property;
use crate::grade::task_map::TaskMap;
use crate::input::spec::NameOrTable;
use crate::input::{Instance, Map};
use crate::record::round_points;
use crate::space::{AnySpace, with_space};
use crate::text::{format_cost, suggest_name};

/// The fraction of a task's points that is divided among its thresholds, if they have no `points`.
const DEFAULT_POINTS_FRACTION: f64 = 0.5;

/// Returns the map called `name` among `map_names`, which has each name and whether it is hidden.
fn find_threshold_map(name: &str, map_names: &[(&str, bool)]) -> Result<ThresholdMap> {
    let is_match = |map_name: &str| map_name == name || name.ends_with(&format!("/{map_name}"));
    let index = map_names.iter().position(|(map_name, _)| is_match(map_name)).ok_or_else(|| {
        Error::new(format!("this task has no map `{name}`"))
            .with_help(suggest_name(name, map_names.iter().map(|(map_name, _)| *map_name)))
    })?;
    let (map_name, is_hidden) = map_names[index];
    Ok(ThresholdMap { index, public_name: (!is_hidden).then(|| map_name.to_owned()) })
}

/// Returns the maximum number of states that A* expands on all `maps` with the reference heuristic `name`.
fn sum_reference_expansions(parser: &TaskParser, name: &str, maps: &[TaskMap]) -> Result<u64> {
    let name = if name.eq_ignore_ascii_case("baseline") { "zero" } else { name };
    let count_expansions = |TaskMap { map, .. }: &TaskMap| {
        let heuristic = parser.load_heuristic(&NameOrTable::Name(name.to_owned()), map)?;
        count_reference_expansions(map, &heuristic, name)
    };
    maps.iter().map(count_expansions).sum()
}

fn parse_threshold(
    parser: &TaskParser,
    table: &ThresholdTable,
    map_names: &[(&str, bool)],
    maps: &[TaskMap],
    default_points: f64,
) -> Result<Threshold> {
    let source = parser.source;
    let map =
        source.parse_optional(table.map.as_ref(), |name| find_threshold_map(name, map_names))?;
    let maps = map.as_ref().and_then(|map| maps.get(map.index..=map.index)).unwrap_or(maps);
    let points = table.points.unwrap_or(default_points);
    let factor = table.factor.unwrap_or(1.0);
    match (table.expanded, &table.heuristic) {
        (Some(max_expanded), None) if table.factor.is_none() && points >= 0.0 => {
            Ok(Threshold { max_expanded, points, reference: None, map })
        }
        (None, Some(name)) if !maps.is_empty() && factor > 0.0 && points >= 0.0 => {
            let expansion_count = source.parse_spanned(name, |name| sum_reference_expansions(parser, name, maps))?;
            // The margin keeps a product such as 100 * 1.15 from being rounded down.
            let max_expanded = (expansion_count as f64 * factor * (1.0 + 1e-12)) as u64;
            // A file name would reveal the location of the reference heuristic.
            let reference = (!is_file_reference(source.get_directory(), name.get_ref()))
                .then(|| ThresholdReference { heuristic_name: name.get_ref().clone(), factor });
            Ok(Threshold { max_expanded, points, reference, map })
        }
        _ => Err(Error::new(
            "a threshold is either a number of expansions, or a positive factor on those of a heuristic",
        )
        .with_help(
            "write `{ expanded = 1200, points = 2 }` or \
             `{ heuristic = \"manhattan\", factor = 1.1, points = 2 }`",
        )),
    }
}

/// Parses `require` and `thresholds` of the task `table`. `map_names` has each map's name and whether
/// it is hidden. If `maps` is empty, no threshold can use a reference heuristic.
pub fn parse_evaluator(
    parser: &TaskParser,
    table: &TaskTable,
    map_names: &[(&str, bool)],
    maps: &[TaskMap],
) -> Result<HeuristicEvaluator> {
    let source = parser.source;
    let task_points = *table.points.get_ref();
    let required_property =
        parser.parse_choice("property", table.require.as_ref())?.unwrap_or(Property::Consistent);
    let parse_thresholds = |tables: &Vec<Spanned<ThresholdTable>>| {
        let default_points =
            round_points(task_points * DEFAULT_POINTS_FRACTION / tables.len() as f64);
        let parse_table = |table| {
            source.parse_spanned(table, |table| {
                parse_threshold(parser, table, map_names, maps, default_points)
            })
        };
        let thresholds = tables.iter().map(parse_table).collect::<Result<Vec<_>>>()?;
        if round_points(thresholds.iter().map(|threshold| threshold.points).sum()) > task_points {
            return Err(Error::new(format!(
                "the thresholds are worth more than the task's {} points",
                format_cost(task_points)
            ))
            .with_help("each threshold's `points` are added for meeting it; reduce their sum"));
        }
        Ok(thresholds)
    };
    let thresholds = source.parse_optional(table.thresholds.as_ref(), parse_thresholds)?;
    Ok(HeuristicEvaluator { required_property, thresholds: thresholds.unwrap_or_default() })
}

/// Returns `Err` if `map` is a sliding puzzle or a tour with an unsolvable instance.
fn check_solvable(map: &Map) -> Result<()> {
    let is_unsolvable = |instance: &Instance| {
        with_space!(&*map.space, |space| !instance.to_query().may_have_path(space))
    };
    if !matches!(*map.space, AnySpace::Graph(_) | AnySpace::Grid(_))
        && map.instances.iter().any(is_unsolvable)
    {
        return Err(Error::new(format!(
            "`{}` cannot reach its goal, so every heuristic is admissible",
            map.name
        ))
        .with_help("choose a start and a goal with a path between them"));
    }
    Ok(())
}

/// Parses the heuristic task `table`.
pub fn parse_heuristic_grader(
    parser: &mut TaskParser,
    table: &TaskTable,
) -> Result<HeuristicGrader> {
    let maps = parser.load_required_maps(table, |_, task_map, _| {
        check_solvable(&task_map.map).map(|()| task_map)
    })?;
    let map_names: Vec<_> = maps.iter().map(TaskMap::get_name_and_hidden_flag).collect();
    let evaluator = parse_evaluator(parser, table, &map_names, &maps)?;
    Ok(HeuristicGrader { maps, evaluator, board_format: parser.parse_board_format(table)? })
}
