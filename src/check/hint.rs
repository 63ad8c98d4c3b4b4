//! Identifies a known error in a heuristic from its values.

use super::KnownErrors;
use crate::heuristic::{BoundHeuristic, BuiltinHeuristic, Heuristic, HeuristicFunction};
use crate::record::{CheckResult, Message, MessageId, message};
use crate::text::format_cost;
use crate::verify::{DistanceTable, is_evaluated};

/// Values are compared on this many evenly spaced states, and on the witnesses.
const SAMPLE_SIZE: usize = 600;

/// Returns the hint of a known error that reproduces `values` on every sampled state, or `None`.
/// An exact match is required, because a wrong hint is worse than no hint.
pub fn find_hint<S: KnownErrors>(
    distances: &DistanceTable<S>,
    goals: &[S::State],
    heuristic: &Heuristic,
    values: &[f64],
    check: &CheckResult,
) -> Option<Message> {
    let space = distances.space;
    let tolerance = space.scale().get_tolerance();
    let witness_ids = check.witnesses.iter().filter_map(|witness| {
        distances.find_id(space.parse_state(&witness.state.to_string()).ok()?)
    });
    let sampled_ids = distances
        .list_covered_ids()
        .step_by((check.state_count as usize).div_ceil(SAMPLE_SIZE).max(1) | 1);
    let ids = witness_ids.chain(sampled_ids).filter(|&id| is_evaluated(values[id as usize]));
    let sample: Vec<(S::State, f64)> =
        ids.map(|id| (distances.get_state(id), values[id as usize])).collect();
    let is_equal = |a, b| tolerance.is_equal(a, b);
    let known_errors = space.list_known_errors(goals);
    if let Some(known_error) = known_errors.iter().find(|known_error| {
        sample
            .iter()
            .all(|&(state, h)| (known_error.matches_value)(state, &|value| is_equal(value, h)))
    }) {
        return Some(known_error.hint.clone());
    }
    // A formula already shows its factor, so this hint is omitted for formulas.
    let find_multiple_hint = |builtin: BuiltinHeuristic| {
        let builtin_heuristic = Heuristic::from(builtin);
        let bound_builtin = BoundHeuristic::new(space, &builtin_heuristic, goals);
        let factor = sample
            .iter()
            .map(|&(state, h)| h / bound_builtin.estimate_cost(state))
            .find(|factor| factor.is_finite())
            .filter(|&factor| factor > 1.0)?;
        let is_match = sample
            .iter()
            .all(|&(state, h)| is_equal(h, factor * bound_builtin.estimate_cost(state)));
        is_match.then(|| {
            message!(MessageId::AdviceMultiple, factor = format_cost(factor), measure = builtin)
        })
    };
    let is_formula =
        matches!(heuristic.definition, crate::heuristic::HeuristicDefinition::Formula(_));
    <BuiltinHeuristic as strum::IntoEnumIterator>::iter()
        .filter(|&builtin| {
            !is_formula && space.supports_builtin(builtin) && space.is_provably_consistent(builtin)
        })
        .find_map(find_multiple_hint)
}
