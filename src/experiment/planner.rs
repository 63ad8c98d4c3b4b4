//! Reads every file of a spec and resolves every name, so that invalid input is reported before any search.

use std::path::Path;
use std::sync::Arc;

use super::algorithm_variant::{AlgorithmVariant, parse_variants};
use super::assertion::parse_assertions;
use super::planned_map::PlannedMap;
use super::spec::{Spec, is_spec};
use super::{Plan, PlannedSearch, RecordingOptions};
use crate::check::CheckOptions;
use crate::error::{Error, Result};
use crate::executor;
use crate::heuristic::{BuiltinHeuristic, Domain, Heuristic};
use crate::input::spec::{self, Entry, HeuristicTable, NameOrTable};
use crate::input::{HeuristicResolution, Map, Options, Source};
use crate::record::SearchSettings;
use crate::search::SearchLimits;
use crate::space::with_space;

impl Plan {
    /// Reads the spec at `path` and all files that it names, except the answer key.
    pub fn from_file(path: &Path) -> Result<Self> {
        let source = Source::from_file(path, None)?;
        if source.text.contains("[[tasks]]") {
            return Err(source
                .make_error("this file is an assignment, not an experiment spec")
                .with_help("grade with it: `hstar grade ASSIGNMENT SUBMISSIONS`"));
        }
        if !source.text.contains('=') || (!is_spec(&source) && source.text.contains("edges")) {
            return Err(source.make_error("this file is not an experiment spec").with_help(
                "if it is a map, use `hstar solve` on it, or list it under `maps` in a spec",
            ));
        }
        let spec: Spec = source.parse_toml()?;
        if spec.maps.get_ref().is_empty() {
            return Err(Error::new("the spec lists no maps")
                .with_help("write, for example, `maps = [\"tiles:867254301\"]`")
                .with_location(source.locate_span(spec.maps.span())));
        }
        let variants = parse_variants(&source, spec.algorithms.as_deref().unwrap_or_default())?;
        let file_stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let answer_key_name = spec.reference.as_ref().map_or_else(
            || format!("reference/{file_stem}.csv"),
            |reference| reference.get_ref().clone(),
        );
        let mut plan = Self {
            title: spec.title.clone().unwrap_or_else(|| file_stem.into_owned()),
            limits: SearchLimits {
                max_expansions: spec.limits.expanded,
                max_memory_mb: spec.limits.memory_mb,
            },
            is_timed: spec.timing,
            answer_key_path: source.get_directory().join(answer_key_name),
            answer_key_location: spec
                .reference
                .as_ref()
                .map(|reference| source.locate_span(reference.span())),
            ..Self::from_checks(Vec::new(), CheckOptions::default())
        };
        plan.baseline_expansion_limit =
            spec.limits.baseline_expanded.unwrap_or(plan.baseline_expansion_limit);
        plan.check_options.max_states =
            spec.limits.checked_states.unwrap_or(plan.check_options.max_states);
        let defaults = Options {
            encoding: spec.encoding.clone(),
            python: spec.python.resolve_settings(
                &source,
                executor::ExecutorSettings {
                    max_states: plan.check_options.max_states,
                    secrets: vec![plan.answer_key_path.clone()],
                    ..executor::ExecutorSettings::default()
                },
            )?,
            ..Options::default()
        };
        plan.python = defaults.python.clone();
        for (map, heuristics) in plan.load_maps_with_heuristics(&source, &spec, &defaults)? {
            plan.maps.push(plan_map(map, &heuristics, &variants));
        }
        for table in &spec.expect {
            plan.assertions.extend(parse_assertions(&source, table, &mut plan.maps)?);
        }
        Ok(plan)
    }

    /// Loads the maps of `spec`. Returns each with its heuristics: the map's list if it has one, or else the spec's.
    fn load_maps_with_heuristics(
        &mut self,
        source: &Source,
        spec: &Spec,
        defaults: &Options,
    ) -> Result<Vec<(Map, Vec<NamedHeuristic>)>> {
        let mut maps = Vec::new();
        let mut heuristic_lists: Vec<(&[Entry<HeuristicTable>], Vec<usize>)> =
            vec![(spec.heuristics.as_deref().unwrap_or_default(), Vec::new())];
        let maps_by_entry = spec::maps::load_entries(source, spec.maps.get_ref(), defaults)?;
        for (entry, entry_maps) in spec.maps.get_ref().iter().zip(maps_by_entry) {
            let map_indices = maps.len()..maps.len() + entry_maps.len();
            match entry.get_ref() {
                NameOrTable::Table(table) if table.heuristics.is_some() => {
                    heuristic_lists.push((
                        table.heuristics.as_deref().unwrap_or_default(),
                        map_indices.collect(),
                    ));
                }
                _ => heuristic_lists[0].1.extend(map_indices),
            }
            maps.extend(entry_maps.into_iter().map(|map| (map, Vec::new())));
        }
        for (entries, map_indices) in &heuristic_lists {
            for entry in *entries {
                source.parse_spanned(entry, |entry| {
                    self.resolve_heuristic_entry(source, entry, defaults, map_indices, &mut maps)
                })?;
            }
        }
        for (map, heuristics) in maps.iter_mut().filter(|(_, heuristics)| heuristics.is_empty()) {
            let builtin = map.tables.is_empty().then(|| {
                with_space!(&*map.space, |space| space.select_consistent_builtin()).into()
            });
            heuristics.extend(
                map.tables
                    .iter()
                    .cloned()
                    .chain(builtin)
                    .map(|heuristic: Heuristic| (heuristic.name.clone(), Some(heuristic))),
            );
        }
        Ok(maps)
    }

    /// Resolves the heuristic `entry` for the `maps` at `map_indices`. Returns an error if it applies to none of them.
    fn resolve_heuristic_entry(
        &mut self,
        source: &Source,
        entry: &NameOrTable<HeuristicTable>,
        defaults: &Options,
        map_indices: &[usize],
        maps: &mut [(Map, Vec<NamedHeuristic>)],
    ) -> Result<()> {
        let request = entry.parse_request(
            source,
            &map_indices.iter().map(|&map_index| &maps[map_index].0),
            defaults,
        )?;
        let mut maps_by_reason: indexmap::IndexMap<String, indexmap::IndexSet<String>> =
            indexmap::IndexMap::new();
        let mut is_applicable = map_indices.is_empty();
        for &map_index in map_indices {
            let (map, heuristics) = &mut maps[map_index];
            if heuristics.iter().any(|(name, _)| name == request.name()) {
                return Err(Error::new(format!(
                    "the heuristic `{}` is listed twice",
                    request.name()
                ))
                .with_help("remove or rename one of them"));
            }
            let heuristic = match request.resolve_for_map(map)? {
                HeuristicResolution::Resolved(heuristic, note) => {
                    map.notes.extend(note);
                    is_applicable = true;
                    Some(heuristic)
                }
                HeuristicResolution::NotApplicable(reason) => {
                    maps_by_reason.entry(reason).or_default().insert(map.name.clone());
                    None
                }
            };
            heuristics.push((request.name().to_owned(), heuristic));
        }
        for (reason, names) in maps_by_reason {
            let message = format!(
                "the heuristic `{}` does not apply to {}: {reason}",
                request.name(),
                crate::text::format_list(names)
            );
            if !is_applicable {
                return Err(Error::new(message).with_help(format!(
                    "choose from {}",
                    maps[map_indices[0]].0.format_available_heuristics()
                )));
            }
            self.notes.push(message);
        }
        Ok(())
    }
}

/// The name of a heuristic, and the heuristic if it applies to the map.
type NamedHeuristic = (String, Option<Heuristic>);

/// Returns the plan for `map`: the baseline, each informed one of `variants` with each of `heuristics`, and each
/// uninformed one once.
fn plan_map(map: Map, heuristics: &[NamedHeuristic], variants: &[AlgorithmVariant]) -> PlannedMap {
    let zero = [("zero".to_owned(), Some(BuiltinHeuristic::Zero.into()))];
    let mut searches = vec![PlannedSearch::new_baseline()];
    for AlgorithmVariant { config, name: variant_name } in variants {
        for (name, heuristic) in if config.algorithm.is_informed() { heuristics } else { &zero } {
            let settings =
                SearchSettings { variant: variant_name.clone(), ..config.to_settings(name) };
            if !settings.is_baseline {
                searches.push(PlannedSearch {
                    config: *config,
                    heuristic: heuristic.clone(),
                    settings: Arc::new(settings),
                    recording: RecordingOptions::default(),
                });
            }
        }
    }
    let heuristics = heuristics.iter().filter_map(|(_, heuristic)| heuristic.clone()).collect();
    PlannedMap::new(map, heuristics, searches)
}
