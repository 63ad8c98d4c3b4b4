//! Combines the records of a plan into an experiment, with assertion results and notes.

use indexmap::IndexMap;

use super::Plan;
use super::planned_map::InstanceId;
use crate::record::{Experiment, InstanceRecord};
use crate::text::{format_count, format_list};

impl Plan {
    /// Returns the experiment with `records` of all instances, and the results of the assertions on them.
    pub(super) fn build_experiment(
        &self,
        mut records: Vec<(InstanceId, InstanceRecord)>,
    ) -> Experiment {
        records.sort_by_key(|(id, _)| *id);
        let expectations = self
            .assertions
            .iter()
            .map(|assertion| assertion.evaluate_records(&self.maps, &records))
            .collect();
        let instances: Vec<InstanceRecord> =
            records.into_iter().map(|(_, record)| record).collect();
        let maps: IndexMap<String, String> = self
            .maps
            .iter()
            .map(|planned_map| (planned_map.map.name.clone(), planned_map.map.format_summary()))
            .collect();
        Experiment {
            title: self.title.clone(),
            maps: maps.into_iter().collect(),
            notes: self.collect_notes(&instances),
            instances,
            expectations,
            visualizations: Vec::new(),
        }
    }

    /// Returns the notes on how the maps were read. Each note is listed once, with the names of its maps.
    pub fn collect_map_notes(&self) -> Vec<String> {
        let mut maps_by_note: IndexMap<&String, indexmap::IndexSet<&String>> = IndexMap::new();
        for (note, name) in self.maps.iter().flat_map(|planned_map| {
            planned_map.map.notes.iter().map(|note| (note, &planned_map.map.name))
        }) {
            maps_by_note.entry(note).or_default().insert(name);
        }
        maps_by_note
            .into_iter()
            .map(|(note, names)| format!("{}: {note}", format_list(names)))
            .collect()
    }

    /// Returns the notes on the maps, on the plan, and on the `instances` whose searches exceeded a limit.
    fn collect_notes(&self, instances: &[InstanceRecord]) -> Vec<String> {
        let mut notes = self.collect_map_notes();
        notes.extend(self.notes.iter().cloned());
        let limited_baselines: Vec<_> = instances
            .iter()
            .filter(|instance| {
                instance.runs.first().is_some_and(|baseline| baseline.status.is_limit_exceeded())
            })
            .collect();
        if !limited_baselines.is_empty() {
            let sources: indexmap::IndexSet<String> = limited_baselines
                .iter()
                .filter_map(|instance| Some(format!("`{}`", instance.optimum.as_ref()?.source)))
                .collect();
            let source_text = if sources.is_empty() {
                String::new()
            } else {
                format!("; the optimal cost there comes from {}", format_list(sources))
            };
            notes.push(format!(
                "the h = 0 baseline exceeded a limit on {}{source_text}",
                format_count(limited_baselines.len(), "instance")
            ));
        }
        let unknown_optimum_count = instances
            .iter()
            .filter(|instance| !instance.runs.is_empty() && instance.optimum.is_none())
            .count();
        if unknown_optimum_count > 0 {
            notes.push(format!(
                "no search found the optimal cost of {} within the limits",
                format_count(unknown_optimum_count, "instance")
            ));
        }
        notes
    }
}
