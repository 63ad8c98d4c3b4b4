//! Selects the heuristic for a search in which the user names none.

use super::{CheckOptions, HeuristicAnalysis};
use crate::heuristic::{Domain, Heuristic};
use crate::input::Map;
use crate::space::with_space;
use crate::verify::HeuristicProperty;

/// Returns the default heuristic for `map`, which is always admissible: the first table of the map that is
/// verified to be admissible, or else the most informed built-in that is provably consistent.
pub fn select_default_heuristic(map: &Map) -> Heuristic {
    with_space!(&*map.space, |space| {
        let is_admissible = |table: &&Heuristic| {
            let analysis = HeuristicAnalysis::new(
                space,
                map.instances[0].to_query().goals(),
                &[],
                std::slice::from_ref(*table),
                CheckOptions::default(),
            );
            analysis.get_proven_property(table) >= HeuristicProperty::Admissible
        };
        map.tables
            .iter()
            .find(is_admissible)
            .cloned()
            .unwrap_or_else(|| space.select_consistent_builtin().into())
    })
}
