//! Heuristics that external code computes, such as a Python function.

use crate::execution::ExecutionError;
use crate::record::WitnessKind;
use crate::space::{PackedState, Space, State};

/// A heuristic for one map that external code computes.
pub trait ExternalHeuristic: Send + Sync + std::fmt::Debug {
    /// Starts a session that estimates costs to `goals`. No earlier session can affect its results.
    fn open_session(&self, goals: &[PackedState]) -> Box<dyn HeuristicSession + '_>;

    /// Updates `hasher` with everything that determines the values, except the map. The default hashes the
    /// `Debug` output, which is correct only if that output is complete.
    fn hash_definition(&self, hasher: &mut blake3::Hasher) {
        hasher.update(format!("{self:?}").as_bytes());
    }
}

/// A sequence of evaluations that share the state of the external code.
pub trait HeuristicSession {
    /// Appends the value of each of `states` to `values`. On an error, the first state without a value caused it.
    fn evaluate_states(
        &mut self,
        states: &[PackedState],
        values: &mut Vec<f64>,
    ) -> Result<(), ExecutionError>;
}

/// The batch size for prefetching nearby states. One round trip costs as much as dozens of evaluations.
const PREFETCH_COUNT: usize = 48;
const MAX_CACHED_VALUES: usize = 1 << 22;

/// Adapts a batch session to a search, which evaluates one state at a time.
pub(super) struct HeuristicCache<'a> {
    session: Box<dyn HeuristicSession + 'a>,
    cached_values: hashbrown::HashMap<PackedState, f64>,
    pub failure: Option<(PackedState, ExecutionError)>,
}

impl<'a> HeuristicCache<'a> {
    pub fn new(session: Box<dyn HeuristicSession + 'a>) -> Self {
        Self { session, cached_values: hashbrown::HashMap::new(), failure: None }
    }

    /// Returns h(`state`), prefetching its neighborhood in `space`.
    /// Returns NaN after a failure, which stops the search.
    pub fn get_value<S: Space>(&mut self, space: &S, state: S::State) -> f64 {
        if let Some(&value) = self.cached_values.get(&state.into()) {
            return value;
        }
        if self.failure.is_some() {
            return f64::NAN;
        }
        if self.cached_values.len() > MAX_CACHED_VALUES {
            self.cached_values.clear();
        }
        // In an exponentially growing space, a search visits few of the more distant prefetched states.
        let batch_size =
            if space.is_too_large_to_enumerate() { PREFETCH_COUNT / 8 } else { PREFETCH_COUNT };
        let mut states: Vec<PackedState> = vec![state.into()];
        let mut expanded_count = 0;
        while let Some(&source) = states.get(expanded_count).filter(|_| states.len() < batch_size) {
            space.visit_successors(State::from_packed(source), &mut |next: S::State, _| {
                let next = next.into();
                if states.len() < batch_size
                    && !self.cached_values.contains_key(&next)
                    && !states.contains(&next)
                {
                    states.push(next);
                }
            });
            expanded_count += 1;
        }
        let mut values = Vec::new();
        // An exception on a prefetched state is reported only if the search later evaluates that state.
        if let Err(error) = self.session.evaluate_states(&states, &mut values) {
            let is_fatal = values.is_empty() || error.to_witness_kind() != WitnessKind::Error;
            self.failure = is_fatal.then(|| (states[values.len()], error));
        }
        self.cached_values.extend(states.into_iter().zip(values.iter().copied()));
        values.first().copied().unwrap_or(f64::NAN)
    }
}
