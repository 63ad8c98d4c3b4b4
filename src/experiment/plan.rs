//! The plan of an experiment: everything to run, with all names resolved.

use std::path::PathBuf;

use super::assertion::Assertion;
use super::planned_map::{InstanceId, PlannedMap};
use crate::check::CheckOptions;
use crate::error::SourceLocation;
use crate::executor;
use crate::heuristic::Heuristic;
use crate::input::{Instance, Map};
use crate::search::SearchLimits;

/// The default expansion limit of the baseline in a space that is too large to enumerate. It is enough for a
/// 15-puzzle of about sixteen moves, and is reached quickly on the others.
const DEFAULT_BASELINE_EXPANSION_LIMIT: u64 = 300_000;

/// All checks, searches and assertions of an experiment.
pub struct Plan {
    /// The title in reports.
    pub title: String,
    /// The maps, in the order of the spec.
    pub maps: Vec<PlannedMap>,
    /// The limits of each search.
    pub limits: SearchLimits,
    /// The limits of each check.
    pub check_options: CheckOptions,
    /// Whether to record wall-clock times.
    pub is_timed: bool,
    /// The path of the answer key, which may not exist.
    pub answer_key_path: PathBuf,
    /// The location of `reference` in the spec. If it is set, the answer key must exist.
    pub(super) answer_key_location: Option<SourceLocation>,
    pub(super) baseline_expansion_limit: u64,
    pub(super) assertions: Vec<Assertion>,
    pub(super) notes: Vec<String>,
    pub(super) python: executor::ExecutorSettings,
}

impl Plan {
    /// Returns a plan that checks the heuristics of each of `maps` and runs no search.
    pub fn from_checks(maps: Vec<(Map, Vec<Heuristic>)>, check_options: CheckOptions) -> Self {
        let plan_map = |(map, heuristics)| PlannedMap::new(map, heuristics, Vec::new());
        Self {
            title: String::new(),
            maps: maps.into_iter().map(plan_map).collect(),
            limits: SearchLimits::default(),
            check_options,
            is_timed: false,
            answer_key_path: PathBuf::new(),
            answer_key_location: None,
            baseline_expansion_limit: DEFAULT_BASELINE_EXPANSION_LIMIT,
            assertions: Vec::new(),
            notes: Vec::new(),
            python: executor::ExecutorSettings::default(),
        }
    }

    /// Returns the number of instances on all maps.
    pub fn count_instances(&self) -> usize {
        self.maps.iter().map(|planned_map| planned_map.map.instances.len()).sum()
    }

    pub(super) fn get_instance(&self, id: InstanceId) -> &Instance {
        &self.maps[id.map_index].map.instances[id.instance_index]
    }
}
