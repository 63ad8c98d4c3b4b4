//! Parses the keys that several kinds of task have in common: maps, heuristics and algorithms.

use std::cell::RefCell;
use std::path::Path;

use toml::Spanned;

use super::spec::{ProgramTable, TaskTable};
use super::support::FileUsage;
use crate::batch::dependency_tracker;
use crate::error::{Error, Result};
use crate::executor::{BoardFormat, split_python_path};
use crate::grade::interface::Interface;
use crate::grade::support::SupportFiles;
use crate::grade::task_map::TaskMap;
use crate::heuristic::Heuristic;
use crate::input::spec::{self, HeuristicTable, MapTable, NameOrTable};
use crate::input::{HeuristicResolution, Map, Options, Source, parse_choice};
use crate::search::{Algorithm, SearchConfig};

/// Returns true if the `heuristic` is `FILE` or `FILE:NAME` for a file in `directory`.
pub fn is_file_reference(directory: &Path, heuristic: &str) -> bool {
    let text = heuristic.trim();
    let file = text.rsplit_once(':').map_or(text, |(file, _)| file);
    [text, file].iter().any(|name| directory.join(name).is_file())
}

fn make_missing_goal_error() -> Error {
    Error::new(
        "an assignment must name the goal of a board, because handouts differ in the blank's final position",
    )
    .with_help("write, for example, `{ board = \"724506831\", goal = \"012345678\" }`")
}

/// Parses tasks, and collects the files that they reference.
pub struct TaskParser<'a> {
    pub source: &'a Source,
    pub interface: Interface,
    /// The assignment's `[program]` table.
    pub program: Option<&'a ProgramTable>,
    pub options: Options,
    pub support: SupportFiles,
    /// Accumulates the assignment's fingerprint. Each loaded map updates it.
    pub hasher: blake3::Hasher,
    /// The files that were read for maps and heuristics.
    pub usage: RefCell<FileUsage>,
}

impl TaskParser<'_> {
    /// Runs `read_maps`, and records the files that it reads as hidden or as visible.
    pub fn track_map_files<T>(
        &mut self,
        is_hidden: bool,
        read_maps: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (result, paths) = dependency_tracker::track_dependencies(|| read_maps(self));
        let usage = self.usage.get_mut();
        if is_hidden { &mut usage.hidden } else { &mut usage.visible }.extend(paths);
        result
    }

    /// Loads the maps of the task `table`, the hidden ones last, and returns the result of `parse_map`
    /// for each map and its TOML table.
    pub fn load_maps<T>(
        &mut self,
        table: &TaskTable,
        mut parse_map: impl FnMut(&Self, TaskMap, Option<&MapTable>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for (entries, is_hidden) in table.get_map_lists() {
            let maps_by_entry = self.track_map_files(is_hidden, |parser| {
                spec::maps::load_entries(parser.source, entries, &parser.options)
            })?;
            for (entry, maps) in entries.iter().zip(maps_by_entry) {
                let map_table = if let NameOrTable::Table(table) = entry.get_ref() {
                    Some(&**table)
                } else {
                    None
                };
                let has_goal =
                    map_table.is_some_and(|table| table.goal.is_some() || table.goals.is_some());
                for map in maps {
                    self.hasher
                        .update(map.space.compute_fingerprint().as_bytes())
                        .update(format!("{:?}", map.instances).as_bytes());
                    let (result, heuristic_paths) = dependency_tracker::track_dependencies(|| {
                        self.source.parse_spanned(entry, |_| {
                            if map.space.is_sliding_puzzle() && !has_goal {
                                return Err(make_missing_goal_error());
                            }
                            parse_map(self, TaskMap { map, is_hidden }, map_table)
                        })
                    });
                    results.push(result?);
                    if !is_hidden {
                        // The student's search gets the values of this map's heuristic tables.
                        let FileUsage { visible, reference_dependencies, .. } =
                            self.usage.get_mut();
                        visible.extend(heuristic_paths.difference(reference_dependencies).cloned());
                    }
                }
            }
        }
        Ok(results)
    }

    /// Returns the result of [`Self::load_maps`], or `Err` if the task lists no map.
    pub fn load_required_maps<T>(
        &mut self,
        table: &TaskTable,
        parse_map: impl FnMut(&Self, TaskMap, Option<&MapTable>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let maps = self.load_maps(table, parse_map)?;
        if maps.is_empty() {
            return Err(Error::new("this task lists no maps").with_help(
                "write, for example, `maps = [\"maze.txt\"]` or \
                 `maps = [{ board = \"724506831\", goal = \"012345678\" }]`",
            ));
        }
        Ok(maps)
    }

    /// Loads the TA's heuristic `name` for `map`, and records its files as confidential.
    pub fn load_heuristic(
        &self,
        name: &NameOrTable<HeuristicTable>,
        map: &Map,
    ) -> Result<Heuristic> {
        let (request, paths) = dependency_tracker::track_dependencies(|| {
            name.parse_request(self.source, &std::iter::once(map), &self.options)
        });
        let request = request?;
        let mut usage = self.usage.borrow_mut();
        let definition = match name {
            NameOrTable::Name(text) => Some(text),
            NameOrTable::Table(table) => {
                table.heuristic.as_ref().map(Spanned::get_ref).or(table.name.as_ref())
            }
        };
        if let Some((file, _)) = definition.and_then(|text| split_python_path(text.trim())) {
            usage.reference_modules.insert(self.source.get_directory().join(file));
            usage.reference_dependencies.extend(paths);
        } else {
            usage.hidden.extend(paths);
        }
        match request.resolve_for_map(map)? {
            HeuristicResolution::Resolved(heuristic, _) => Ok(heuristic),
            HeuristicResolution::NotApplicable(reason) => Err(Error::new(format!(
                "`{}` cannot be used on `{}`: {reason}",
                request.name(),
                map.name
            ))
            .with_help(format!("choose from {}", map.format_available_heuristics()))),
        }
    }

    /// Parses `value` as a variant of `T`. `description` names the setting in the error message.
    pub fn parse_choice<T: std::str::FromStr + strum::VariantNames>(
        &self,
        description: &str,
        value: Option<&Spanned<String>>,
    ) -> Result<Option<T>> {
        self.source.parse_optional(value, |name| parse_choice(description, name))
    }

    /// Returns the `board_format` of the task `table`, if it has one.
    pub fn parse_board_format(&self, table: &TaskTable) -> Result<Option<BoardFormat>> {
        self.parse_choice("board format", table.board_format.as_ref())
    }

    /// Returns the `algorithm` of the task `table` with its `weight`, or `None` if it has neither key.
    pub fn parse_search_config(&self, table: &TaskTable) -> Result<Option<SearchConfig>> {
        let config = self
            .parse_choice::<Algorithm>("algorithm", table.algorithm.as_ref())?
            .map(SearchConfig::new);
        let apply_weight = |&weight: &f64| {
            config.unwrap_or(SearchConfig::new(Algorithm::Astar)).with_weight(weight)
        };
        Ok(self.source.parse_optional(table.weight.as_ref(), apply_weight)?.or(config))
    }
}
