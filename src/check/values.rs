//! The values of a heuristic on the states of a distance table, and any failure in evaluating them.

use crate::execution::{ErrorKind, ExecutionError};
use crate::heuristic::{
    BoundHeuristic, BuiltinHeuristic, Domain, ExternalHeuristic, Heuristic, HeuristicDefinition,
    HeuristicTable,
};
use crate::record::{CheckResult, Verdict, Witness};
use crate::space::{PackedState, StateIndex};
use crate::text::format_number;
use crate::verify::{DistanceTable, NOT_EVALUATED, check_heuristic, is_evaluated, make_witness};

/// The number of states that are evaluated a second time, in a new session and in reverse order.
const PURITY_SAMPLE_SIZE: usize = 1500;

/// The result of evaluating one heuristic on every state of a check.
pub struct HeuristicValues {
    /// The value for each state id, or [`NOT_EVALUATED`] after a failure.
    pub by_id: Vec<f64>,
    /// The id of the state on which the code failed or returned two different values, and the error.
    failure: Option<(u32, ExecutionError)>,
    is_external: bool,
}

impl HeuristicValues {
    /// Evaluates `heuristic` on the states of `distances`. External code is restricted to `allowed_states`, if given.
    pub fn evaluate_heuristic<S: Domain>(
        distances: &DistanceTable<S>,
        goals: &[S::State],
        heuristic: &Heuristic,
        allowed_states: Option<&[S::State]>,
    ) -> Self {
        match &heuristic.definition {
            HeuristicDefinition::External(external) => Self::evaluate_external_heuristic(
                distances,
                &goals.iter().map(|&goal| goal.into()).collect::<Vec<_>>(),
                &**external,
                allowed_states,
            ),
            _ => Self {
                by_id: distances.evaluate_heuristic(&BoundHeuristic::new(
                    distances.space,
                    heuristic,
                    goals,
                )),
                failure: None,
                is_external: false,
            },
        }
    }

    /// Evaluates `external` in one batch, and then repeats a sample to detect results that depend on call order.
    fn evaluate_external_heuristic<S: Domain>(
        distances: &DistanceTable<S>,
        goals: &[PackedState],
        external: &dyn ExternalHeuristic,
        allowed_states: Option<&[S::State]>,
    ) -> Self {
        // States nearest to the goal come first, so that the first failure is the simplest. Hashed ids have that order.
        let mut ids: Vec<u32> = match allowed_states {
            Some(states) => states.iter().filter_map(|&state| distances.find_id(state)).collect(),
            None => {
                (0..distances.get_id_count() as u32).filter(|&id| distances.is_state(id)).collect()
            }
        };
        if S::Index::IS_DENSE {
            ids.sort_by_cached_key(|&id| distances.get_distance(id).to_bits());
        }
        let evaluate_ids = |ids: &[u32]| {
            let states: Vec<PackedState> =
                ids.iter().map(|&id| distances.get_state(id).into()).collect();
            let mut values = Vec::with_capacity(ids.len());
            let error = external.open_session(goals).evaluate_states(&states, &mut values).err();
            let failure = error.map(|error| (ids[values.len()], error));
            (values, failure)
        };
        let (values, mut failure) = evaluate_ids(&ids);
        let mut by_id = vec![NOT_EVALUATED; distances.get_id_count()];
        for (&id, value) in ids.iter().zip(values) {
            by_id[id as usize] = value;
        }
        if failure.is_none() {
            let sampled_ids = ids.iter().step_by(ids.len().div_ceil(PURITY_SAMPLE_SIZE).max(1));
            let sample: Vec<u32> = ids.iter().take(100).chain(sampled_ids).rev().copied().collect();
            let (repeated_values, repeat_failure) = evaluate_ids(&sample);
            let tolerance = distances.space.scale().get_tolerance();
            let is_different = |&(&id, second): &(&u32, f64)| {
                let first = by_id[id as usize];
                !(tolerance.is_equal(first, second) || (first.is_nan() && second.is_nan()))
            };
            let mismatch = sample.iter().zip(repeated_values).rfind(is_different);
            let impurity = mismatch.map(|(&id, second)| {
                let [first, second] = [by_id[id as usize], second].map(format_number);
                let message = format!(
                    "it returned {first} and later {second}, \
                     so its value depends on the order of calls"
                );
                (id, ExecutionError::from_student(ErrorKind::Impure, message))
            });
            failure = impurity.or(repeat_failure);
        }
        Self { by_id, failure, is_external: true }
    }

    /// Returns the error of the heuristic's code, if it failed.
    pub fn get_error(&self) -> Option<&ExecutionError> {
        self.failure.as_ref().map(|(_, error)| error)
    }

    /// Returns true if every requested state was evaluated without a failure.
    pub fn is_complete(&self) -> bool {
        self.failure.is_none()
    }

    /// Checks the values against `distances`. An exception or an impure result refutes admissibility and
    /// consistency. An exceeded limit refutes neither.
    pub fn check_values<S: Domain>(
        &self,
        distances: &DistanceTable<S>,
        goals: &[S::State],
        heuristic: &Heuristic,
        max_witness_count: usize,
    ) -> CheckResult {
        // Manhattan distance on a board is updated incrementally in a few instructions.
        let is_incremental = !S::Index::IS_DENSE
            && goals.len() == 1
            && heuristic.as_builtin() == Some(BuiltinHeuristic::Manhattan);
        let direct_heuristic =
            is_incremental.then(|| BoundHeuristic::new(distances.space, heuristic, goals));
        let mut check = check_heuristic(
            distances,
            &heuristic.name,
            &self.by_id,
            direct_heuristic.as_ref(),
            max_witness_count,
        );
        if let Some((id, error)) = &self.failure {
            let kind = error.to_witness_kind();
            for verdict in [&mut check.admissible, &mut check.consistent] {
                *verdict = if kind.is_refutation() || *verdict == Verdict::No {
                    Verdict::No
                } else {
                    Verdict::Unknown
                };
            }
            check.max_admissible_factor = None;
            check.witnesses.insert(
                0,
                Witness {
                    message: Some(error.describe()),
                    ..make_witness(distances, &self.by_id, kind, *id)
                },
            );
        }
        check
    }

    /// Returns external values as a table if they cover every state that a search can reach, or the code has failed.
    pub fn to_table<S: Domain>(&self, distances: &DistanceTable<S>) -> Option<HeuristicTable> {
        let is_sufficient = self.is_external
            && (S::Index::IS_DENSE || distances.is_complete() || self.failure.is_some());
        let evaluated = (0..).zip(&self.by_id).filter(|(_, value)| is_evaluated(**value));
        is_sufficient.then(|| {
            evaluated.map(|(id, &value)| (distances.get_state(id).into(), value)).collect()
        })
    }
}
