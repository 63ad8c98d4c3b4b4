//! The interface between a domain and the searches.

use super::{CostScale, State, StateIndex, SuccessorVisitor};

/// The maximum number of states of an implicit space that is enumerated completely. The 8-puzzle has 181,440.
pub const MAX_ENUMERATED_STATES: u64 = 250_000;

/// A set of states and the edges between them. Edge costs are scaled by the space's [`CostScale`].
pub trait Space: Sync {
    type State: State;
    /// Maps states to the small integer ids that index the node tables.
    type Index: StateIndex<Self::State>;

    /// Returns a new index for the states of this space.
    fn create_index(&self) -> Self::Index;

    /// Returns the scale of the edge costs.
    fn scale(&self) -> &CostScale;

    /// Passes each outgoing edge of `state` to `visitor`, in the domain's order. Returns the number of edges.
    fn visit_successors(
        &self,
        state: Self::State,
        visitor: &mut impl SuccessorVisitor<Self::State>,
    ) -> u32;

    /// Passes each incoming edge of `state` to `visitor`. Returns the number of edges.
    fn visit_predecessors(
        &self,
        state: Self::State,
        visitor: &mut impl SuccessorVisitor<Self::State>,
    ) -> u32;

    /// Returns the number of states that a complete check covers, or an upper bound on it.
    fn count_states(&self) -> u128;

    /// Returns [`Self::count_states`], or `None` if that is only a bound.
    fn get_exact_state_count(&self) -> Option<u128> {
        (!self.is_partially_explored()).then(|| self.count_states())
    }

    /// Returns true if the space is implicit and has more than [`MAX_ENUMERATED_STATES`] states, as the 15-puzzle does.
    fn is_too_large_to_enumerate(&self) -> bool {
        !Self::Index::IS_DENSE && self.count_states() > MAX_ENUMERATED_STATES.into()
    }

    /// Returns true if every scaled edge cost is an integer and every simple path has a scaled cost below 2^52.
    #[inline(always)]
    fn has_integer_costs(&self) -> bool {
        false
    }

    /// Returns true if the space contains states whose successors are unknown.
    fn is_partially_explored(&self) -> bool {
        false
    }

    /// Returns true if the successors of the state are known.
    #[inline(always)]
    fn is_explored(&self, _state: Self::State) -> bool {
        true
    }

    /// Returns false for a value of the state type that is not a valid state, such as a wall cell.
    fn contains(&self, _state: Self::State) -> bool {
        true
    }

    /// Returns false if a test without search proves that no path leads from the start to the goal.
    fn may_reach(&self, _start: Self::State, _goal: Self::State) -> bool {
        true
    }

    /// Returns the cost of `path`, using the cheapest of parallel edges, or `None` if an edge does not exist.
    fn compute_path_cost(&self, path: &[Self::State]) -> Option<f64> {
        let mut total = 0.0;
        for pair in path.windows(2) {
            let mut min_edge_cost = f64::INFINITY;
            self.visit_successors(pair[0], &mut |next, scaled_cost: f64| {
                if next == pair[1] {
                    min_edge_cost = min_edge_cost.min(scaled_cost);
                }
            });
            total += min_edge_cost;
        }
        total.is_finite().then(|| self.scale().unscale_cost(total))
    }
}

/// A view of a space with every edge reversed.
pub struct ReversedSpace<'a, S>(pub &'a S);

impl<S: Space> Space for ReversedSpace<'_, S> {
    type State = S::State;
    type Index = S::Index;

    fn create_index(&self) -> S::Index {
        self.0.create_index()
    }

    fn scale(&self) -> &CostScale {
        self.0.scale()
    }

    #[inline(always)]
    fn visit_successors(
        &self,
        state: S::State,
        visitor: &mut impl SuccessorVisitor<S::State>,
    ) -> u32 {
        self.0.visit_predecessors(state, visitor)
    }

    fn visit_predecessors(
        &self,
        state: S::State,
        visitor: &mut impl SuccessorVisitor<S::State>,
    ) -> u32 {
        self.0.visit_successors(state, visitor)
    }

    fn count_states(&self) -> u128 {
        self.0.count_states()
    }
}
