//! Tests whether one heuristic is at least as large as another on every state.

use super::DistanceTable;
use crate::record::{Dominance, DominanceRelation, DominanceWitness};
use crate::space::StateFormat;

/// Returns the dominance relation of `pair`: two names, each with values from [`DistanceTable::evaluate_heuristic`].
pub fn compute_dominance<S: StateFormat>(
    distances: &DistanceTable<S>,
    mut pair: [(&str, &[f64]); 2],
) -> Dominance {
    let mut witnesses = [
        find_largest_difference(distances, pair[0].1, pair[1].1),
        find_largest_difference(distances, pair[1].1, pair[0].1),
    ];
    if witnesses[0].is_none() && witnesses[1].is_some() {
        pair.reverse();
        witnesses.reverse();
    }
    let relation = match &witnesses {
        [Some(_), Some(_)] => DominanceRelation::Neither,
        _ if !distances.is_complete() => DominanceRelation::Unknown,
        [Some(_), None] => DominanceRelation::Dominates,
        _ => DominanceRelation::Equal,
    };
    Dominance { heuristics: pair.map(|(name, _)| name.to_owned()), relation, witnesses }
}

/// Returns the state on which `first` exceeds `second` the most, or `None` if it never does.
fn find_largest_difference<S: StateFormat>(
    distances: &DistanceTable<S>,
    first: &[f64],
    second: &[f64],
) -> Option<DominanceWitness> {
    let tolerance = distances.space.scale().get_tolerance();
    let mut max_difference = 0.0;
    let mut largest = None;
    for id in distances.list_covered_ids() {
        let larger_h = first[id as usize];
        let smaller_h = second[id as usize];
        if larger_h - smaller_h > max_difference && tolerance.is_less(smaller_h, larger_h) {
            max_difference = larger_h - smaller_h;
            largest = Some((id, larger_h, smaller_h));
        }
    }
    largest.map(|(id, larger_h, smaller_h)| DominanceWitness {
        state: distances.space.get_label(distances.get_state(id)),
        larger_h,
        smaller_h,
    })
}
