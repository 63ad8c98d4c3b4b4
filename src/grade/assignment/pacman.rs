//! Parses the Pacman tasks that are not searches: a problem class, a heuristic, or the closest dot.

use super::heuristic::parse_evaluator;
use super::spec::TaskTable;
use super::task_parser::TaskParser;
use crate::error::{Error, Result};
use crate::grade::graders::pacman::{
    ClosestDotGrader, Layout, ModeledLayout, ProblemGrader, Targets, build_models,
};
use crate::input::spec::{MapTable, NameOrTable};
use crate::input::{Source, expand_glob};

/// Reads the layouts of the task `table`, the hidden ones last. Returns `Err` if it has none.
fn load_layouts(
    parser: &mut TaskParser,
    table: &TaskTable,
    targets: Targets,
) -> Result<Vec<Layout>> {
    let source = parser.source;
    let mut layouts = Vec::new();
    for (entries, is_hidden) in table.get_map_lists() {
        let mut load_entry = |parser: &mut TaskParser, entry: &NameOrTable<MapTable>| {
            let NameOrTable::Name(pattern) = entry else {
                return Err(Error::new("a layout has no settings")
                    .with_help("name its file: \"layouts/tinySearch.lay\""));
            };
            for path in expand_glob(source.get_directory(), pattern)? {
                let layout_source = Source::from_file(&path, parser.options.encoding.as_deref())?;
                parser.hasher.update(layout_source.text.as_bytes());
                layouts.push(Layout::parse(&layout_source, is_hidden, targets)?);
            }
            Ok(())
        };
        parser.track_map_files(is_hidden, |parser| {
            entries.iter().try_for_each(|entry| {
                source.parse_spanned(entry, |entry| load_entry(parser, entry))
            })
        })?;
    }
    if layouts.is_empty() {
        return Err(Error::new("this task lists no maps")
            .with_help("write, for example, `maps = [\"layouts/tinySearch.lay\"]`"));
    }
    Ok(layouts)
}

/// Parses the task `table`, which grades a path to the closest dot.
pub fn parse_closest_dot_grader(
    parser: &mut TaskParser,
    table: &TaskTable,
) -> Result<ClosestDotGrader> {
    ClosestDotGrader::new(load_layouts(parser, table, Targets::Food)?)
}

/// Parses the task `table`, which grades a problem class or a heuristic for one.
pub fn parse_problem_grader(parser: &mut TaskParser, table: &TaskTable) -> Result<ProblemGrader> {
    let problem = table.problem.as_ref().ok_or_else(|| {
        Error::new("a Pacman heuristic needs its problem class")
            .with_help("add, for example, `problem = \"FoodSearchProblem\"`")
    })?;
    let class_name = problem.get_ref().rsplit(':').next().unwrap_or_default().to_owned();
    let default_targets =
        if class_name.contains("Corner") { Targets::Corners } else { Targets::Food };
    let targets =
        parser.parse_choice("kind of targets", table.targets.as_ref())?.unwrap_or(default_targets);
    let layouts = build_models(load_layouts(parser, table, targets)?);
    let map_names: Vec<_> =
        layouts.iter().map(|modeled| modeled.layout.get_name_and_hidden_flag()).collect();
    let evaluator = parse_evaluator(parser, table, &map_names, &[])?;
    for (map_index, ModeledLayout { layout, model }) in layouts.iter().enumerate() {
        if !model.is_complete && evaluator.has_threshold_for_map(map_index) {
            let name = &layout.name;
            return Err(Error::new(format!("`{name}` has too many states to count expansions on"))
                .with_help("give each threshold the `map` that it applies to"));
        }
    }
    let evaluator = table.heuristic.is_some().then_some(evaluator);
    Ok(ProblemGrader { class_name, targets, layouts, evaluator })
}
