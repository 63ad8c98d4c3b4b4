//! Parses a heuristic argument, and resolves it to the heuristic for a map.

use std::path::Path;
use std::sync::Arc;

use strum::VariantNames;

use super::{Map, Options, Source, board_format, heuristic_table};
use crate::error::{Error, Result};
use crate::executor::{self, BoardFormat, HeuristicFunction, PythonHeuristic};
use crate::heuristic::{
    BuiltinHeuristic, Formula, Heuristic, HeuristicDefinition, list_supported_builtins,
};
use crate::space::PackedState;
use crate::text::{find_closest_name, format_list};

/// A parsed heuristic argument, which is not yet resolved for a map.
pub struct HeuristicRequest {
    name: String,
    text: String,
    origin: HeuristicOrigin,
}

/// The origin of a requested heuristic's values, on a map that has no table with its name.
enum HeuristicOrigin {
    Formula(Formula),
    /// A table file, and the heading of the column to read if the file has several.
    File(Source, Option<String>),
    Python(Arc<PythonHeuristic>, BoardFormat),
    MapTableOnly,
}

/// The result of resolving a [`HeuristicRequest`] for a map.
pub enum HeuristicResolution {
    /// The heuristic, and an optional note for the user.
    Resolved(Heuristic, Option<String>),
    /// The reason why the heuristic does not apply to the map.
    NotApplicable(String),
}

impl HeuristicRequest {
    /// Parses `text`: a built-in heuristic, a formula, the name of a table in one of `maps`, or a file in `directory`.
    pub fn new<'a>(
        text: &str,
        maps: impl Iterator<Item = &'a Map>,
        directory: &Path,
        options: &Options,
    ) -> Result<Self> {
        let text = text.trim();
        let mut table_names: Vec<&str> =
            maps.flat_map(|map| &map.tables).map(|table| table.name.as_str()).collect();
        table_names.dedup();
        let (path, column) = match text.rsplit_once(':') {
            Some((file, column)) if directory.join(file).is_file() => {
                (directory.join(file), Some(column.to_owned()))
            }
            _ => (directory.join(text), None),
        };
        let extension =
            path.extension().and_then(|extension| extension.to_str()).unwrap_or("").to_lowercase();
        let has_file_extension = extension.len() > 1 && extension.chars().all(char::is_alphabetic);
        let origin = match Formula::parse(text) {
            Ok(formula) => HeuristicOrigin::Formula(formula),
            Err(_) if table_names.contains(&text) => HeuristicOrigin::MapTableOnly,
            Err(_) if let Some((file, name)) = executor::split_python_path(text) => {
                let name = name.filter(|name| !name.is_empty()).ok_or_else(|| {
                    Error::new(format!("`{text}` does not include a function name"))
                        .with_help("write `file.py:function`")
                })?;
                let function = PythonHeuristic::load(&directory.join(file), name, &options.python)?;
                HeuristicOrigin::Python(function, options.python.board_format)
            }
            Err(_) if path.is_file() || has_file_extension => HeuristicOrigin::File(
                Source::from_file(&path, options.encoding.as_deref())?,
                column,
            ),
            Err(error) if !table_names.is_empty() && !text.contains(['(', '*', '+', '/']) => {
                let names = table_names.iter().chain(BuiltinHeuristic::VARIANTS).copied();
                return Err(match find_closest_name(text, names) {
                    Some(name) => error.with_help(format!("did you mean `{name}`?")),
                    None => error.with_help(format!(
                        "use a built-in heuristic, or one of the graph's tables: {}",
                        format_list(&table_names)
                    )),
                });
            }
            Err(error) => return Err(error),
        };
        let name = match &origin {
            HeuristicOrigin::Formula(Formula::Builtin(builtin)) if !table_names.contains(&text) => {
                builtin.to_string()
            }
            _ => text.to_owned(),
        };
        Ok(Self { name, text: text.to_owned(), origin })
    }

    /// Returns the name of the heuristic in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns true if the heuristic's values depend on the goal.
    pub fn is_goal_dependent(&self) -> bool {
        match &self.origin {
            HeuristicOrigin::Formula(_) => true,
            HeuristicOrigin::Python(function, _) => function.get_parameter_count() > 1,
            HeuristicOrigin::File(..) | HeuristicOrigin::MapTableOnly => false,
        }
    }

    /// Returns this request with `name`, or an error if `name` is reserved for the baseline.
    pub fn with_name(self, name: &str) -> Result<Self> {
        if name == "zero" && self.name != "zero" {
            return Err(Error::new("the name `zero` is reserved for the baseline")
                .with_help("rename this heuristic"));
        }
        Ok(Self { name: name.to_owned(), ..self })
    }

    /// Resolves the request for `map`. Returns an error if a table for `map` has no value for one of its states.
    pub fn resolve_for_map(&self, map: &Map) -> Result<HeuristicResolution> {
        let make_resolved = |definition: HeuristicDefinition, note: Option<String>| {
            let has_nonzero_value = |goal: &&PackedState| match &definition {
                HeuristicDefinition::Table(table) => {
                    table.get(*goal).is_some_and(|h| h.abs() > 1e-9)
                }
                _ => false,
            };
            let goal_note = map.instances[0].goals.iter().find(has_nonzero_value).map(|&goal| {
                format!(
                    "`{}` is not 0 on the goal {}, so it may be intended for a different goal",
                    self.name,
                    map.space.get_label(goal)
                )
            });
            Ok(HeuristicResolution::Resolved(
                Heuristic { name: self.name.clone(), definition },
                goal_note.or(note),
            ))
        };
        if let Some(table) = map.tables.iter().find(|table| table.name == self.text) {
            return make_resolved(table.definition.clone(), None);
        }
        match &self.origin {
            HeuristicOrigin::MapTableOnly => Ok(HeuristicResolution::NotApplicable(
                "the map has no table with that name".to_owned(),
            )),
            HeuristicOrigin::Python(function, format) => {
                match map.bind_heuristic(function, *format) {
                    None => Ok(HeuristicResolution::NotApplicable(
                        "its third parameter requires a grid, \
                         and the problem is not a grid or a tour"
                            .to_owned(),
                    )),
                    Some(external) => {
                        board_format::check_board_format(&self.text, function, map, *format)?;
                        make_resolved(
                            HeuristicDefinition::External(external),
                            executor::describe_missing_isolation().map(str::to_owned),
                        )
                    }
                }
            }
            HeuristicOrigin::Formula(formula) => {
                let available = list_supported_builtins(&map.space);
                match formula
                    .list_builtins()
                    .into_iter()
                    .find(|builtin| !available.contains(builtin))
                {
                    None => make_resolved(HeuristicDefinition::Formula(formula.clone()), None),
                    Some(builtin) => Ok(HeuristicResolution::NotApplicable(format!(
                        "`{builtin}` needs {}",
                        describe_requirement(builtin)
                    ))),
                }
            }
            HeuristicOrigin::File(source, column) => {
                match heuristic_table::read_values(
                    source,
                    column.as_deref(),
                    &map.space,
                    map.instances[0].goals[0],
                )? {
                    None => Ok(HeuristicResolution::NotApplicable(
                        "the table contains no state of the map".to_owned(),
                    )),
                    Some((table, unmatched_names)) => {
                        let note = (!unmatched_names.is_empty()).then(|| {
                            format!(
                                "`{}` also lists states that are not in the map: {}",
                                self.text,
                                format_list(unmatched_names)
                            )
                        });
                        make_resolved(HeuristicDefinition::Table(Arc::new(table)), note)
                    }
                }
            }
        }
    }
}

/// Returns the kinds of problem that `builtin` supports, for an error message.
fn describe_requirement(builtin: BuiltinHeuristic) -> &'static str {
    match builtin {
        BuiltinHeuristic::Misplaced | BuiltinHeuristic::LinearConflict => "a sliding-tile board",
        BuiltinHeuristic::FarthestTarget | BuiltinHeuristic::SpanningTree => "a tour",
        BuiltinHeuristic::Manhattan | BuiltinHeuristic::Euclidean => {
            "a grid, a board, or a graph with positions"
        }
        _ => "a grid, or a graph with positions",
    }
}

impl Map {
    /// Returns the names of the heuristics that are available on this map, as a list for an error message.
    pub fn format_available_heuristics(&self) -> String {
        let builtins = list_supported_builtins(&self.space)
            .into_iter()
            .filter(|builtin| !matches!(builtin, BuiltinHeuristic::Dx | BuiltinHeuristic::Dy));
        format_list(
            self.tables
                .iter()
                .map(|table| table.name.clone())
                .chain(builtins.map(|builtin| builtin.to_string())),
        )
    }
}
