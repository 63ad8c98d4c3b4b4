//! Computes the cache key of each result of a plan, from everything that the result depends on.

use rayon::prelude::*;

use super::planned_map::{InstanceId, MapCacheKeys, PlannedMap};
use super::{Plan, PlannedSearch};
use crate::batch::CacheKey;
use crate::heuristic::{Heuristic, HeuristicDefinition};
use crate::space::{Space, StateFormat, StateIndex, with_space};

fn hash_heuristic(heuristic: &Heuristic) -> CacheKey {
    let definition_key = match &heuristic.definition {
        HeuristicDefinition::Formula(formula) => CacheKey::from_debug(formula),
        HeuristicDefinition::External(external) => {
            CacheKey::from_hasher(|hasher| external.hash_definition(hasher))
        }
        HeuristicDefinition::Table(table) => {
            let mut rows: Vec<_> = table.iter().map(|(state, h)| (*state, h.to_bits())).collect();
            rows.sort_unstable();
            let numbers = rows.into_iter().flat_map(|(state, h)| [state, h.into()]);
            CacheKey::from_bytes(&numbers.flat_map(u128::to_le_bytes).collect::<Vec<u8>>())
        }
    };
    CacheKey::from_debug(&(&heuristic.name, definition_key))
}

/// Returns true if a check samples `space`. The sample depends on the start states of all instances of the job.
fn is_sampled<S: Space>(space: &S, max_states: u64) -> bool {
    !S::Index::IS_DENSE && space.count_states() > max_states.into()
}

impl Plan {
    /// Returns the hashes of the searches of `planned_map`, and the hash of the inputs that all its instances share.
    fn hash_map_inputs(&self, planned_map: &PlannedMap) -> (Vec<CacheKey>, CacheKey) {
        let map = &planned_map.map;
        let space_key = CacheKey::from_hasher(|hasher| {
            with_space!(&*map.space, |space| space.hash_contents(hasher));
        });
        let heuristic_keys: Vec<CacheKey> =
            planned_map.heuristics.iter().map(hash_heuristic).collect();
        let hash_search = |search: &PlannedSearch| {
            let heuristic_key = search.heuristic.as_ref().map(|heuristic| {
                planned_map
                    .heuristics
                    .iter()
                    .position(|other| other.name == heuristic.name)
                    .map(|index| heuristic_keys[index])
            });
            CacheKey::from_debug(&(
                space_key,
                heuristic_key,
                search.config,
                &search.settings,
                search.recording,
                self.limits,
                self.baseline_expansion_limit,
            ))
        };
        let search_keys: Vec<CacheKey> = planned_map.searches.iter().map(hash_search).collect();
        let shared_key = CacheKey::from_debug(&(
            &search_keys,
            heuristic_keys,
            &map.name,
            &map.series,
            self.check_options,
            self.is_timed,
        ));
        (search_keys, shared_key)
    }

    /// Computes the cache keys, without which a run caches nothing. Returns the key of each instance, in spec order.
    pub fn compute_cache_keys(&mut self) -> Vec<CacheKey> {
        let (search_keys, shared_keys): (Vec<_>, Vec<_>) =
            self.maps.par_iter().map(|planned_map| self.hash_map_inputs(planned_map)).unzip();
        let mut record_keys: Vec<(InstanceId, CacheKey)> = Vec::new();
        for job in self.group_jobs() {
            let has_sampled_check =
                with_space!(&*self.maps[job[0].map_index].map.space, |space| is_sampled(
                    space,
                    self.check_options.max_states
                ));
            let starts_key = has_sampled_check.then(|| {
                CacheKey::from_debug(
                    &job.iter().map(|&id| self.get_instance(id).start).collect::<Vec<_>>(),
                )
            });
            let compute_key = |id: &InstanceId| {
                CacheKey::from_debug(&(
                    shared_keys[id.map_index],
                    self.get_instance(*id),
                    self.maps[id.map_index].answer_key_costs.get(id.instance_index),
                    starts_key,
                ))
            };
            record_keys.extend(job.iter().map(|id| (*id, compute_key(id))));
        }
        record_keys.sort_unstable();
        for (planned_map, searches) in self.maps.iter_mut().zip(search_keys) {
            planned_map.cache_keys = MapCacheKeys { searches, records: Vec::new() };
        }
        for &(id, key) in &record_keys {
            self.maps[id.map_index].cache_keys.records.push(key);
        }
        record_keys.into_iter().map(|(_, key)| key).collect()
    }

    /// Returns the hash of the parts of this machine's environment that the results depend on.
    pub fn hash_environment(&self) -> CacheKey {
        let mut heuristics = self.maps.iter().flat_map(|planned_map| &planned_map.heuristics);
        let uses_python = heuristics
            .any(|heuristic| matches!(heuristic.definition, HeuristicDefinition::External(_)));
        CacheKey::from_debug(&uses_python.then(|| crate::executor::hash_environment(&self.python)))
    }
}
