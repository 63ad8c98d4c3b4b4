//! The part of a plan that belongs to one map.

use super::planned_search::PlannedSearch;
use crate::batch::CacheKey;
use crate::heuristic::Heuristic;
use crate::input::{Instance, Map};

/// Identifies an instance in a plan. The order of IDs is the order of the spec.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstanceId {
    /// The index of the map in the plan.
    pub map_index: usize,
    /// The index of the instance in its map.
    pub instance_index: usize,
}

/// A map with the checks and searches to run on it.
pub struct PlannedMap {
    /// The state space and its instances.
    pub map: Map,
    /// The heuristics to check, which are those that apply to the map.
    pub heuristics: Vec<Heuristic>,
    /// The searches. In a plan from a spec, the first is the baseline.
    pub searches: Vec<PlannedSearch>,
    /// For each instance, its cost in the answer key.
    pub answer_key_costs: Vec<Option<f64>>,
    pub(super) cache_keys: MapCacheKeys,
}

impl PlannedMap {
    /// Returns the plan for `map`, without answer key costs and cache keys.
    pub(super) fn new(map: Map, heuristics: Vec<Heuristic>, searches: Vec<PlannedSearch>) -> Self {
        Self {
            map,
            heuristics,
            searches,
            answer_key_costs: Vec::new(),
            cache_keys: MapCacheKeys::default(),
        }
    }
}

/// The cache keys of one map.
#[derive(Default)]
pub struct MapCacheKeys {
    /// For each planned search, the hash of all its inputs except the instance.
    pub searches: Vec<CacheKey>,
    /// For each instance, the key of its record.
    pub records: Vec<CacheKey>,
}

impl MapCacheKeys {
    /// Returns the key of the search at `search_index` on `instance`, or `None` if the keys were not computed.
    pub fn get_search_key(&self, search_index: usize, instance: &Instance) -> Option<CacheKey> {
        self.searches
            .get(search_index)
            .map(|search_key| CacheKey::from_debug(&(search_key, instance.start, &instance.goals)))
    }
}
