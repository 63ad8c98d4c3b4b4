//! The callback through which a space passes edges to a search.

/// Lets a space skip edges cheaply. An edge is skipped if `source_cost` plus its scaled cost is not
/// less than the element of `bounds` at the dense id of its target.
pub struct SuccessorFilter<'a, A> {
    /// The scaled cost at the source state of the edges.
    pub source_cost: f64,
    /// The bound for each dense id, including walls.
    pub bounds: &'a [A],
}

/// An upper bound that a [`SuccessorFilter`] compares a scaled cost with.
pub trait CostBound {
    /// Returns true if this bound is greater than `scaled_cost`.
    fn is_above(&self, scaled_cost: f64) -> bool;
}

impl CostBound for f64 {
    #[inline(always)]
    fn is_above(&self, scaled_cost: f64) -> bool {
        scaled_cost < *self
    }
}

/// Receives the outgoing edges of a state. Implemented for every `FnMut(state, scaled_cost)`.
pub trait SuccessorVisitor<T> {
    /// Returns a filter with which a grid skips most neighbors without branching. A space may ignore it.
    #[inline(always)]
    fn get_filter(&self) -> Option<SuccessorFilter<'_, impl CostBound>> {
        None::<SuccessorFilter<f64>>
    }

    /// Returns a successor that the visitor would discard, such as the parent state. A space may still visit it.
    #[inline(always)]
    fn get_pruned_state(&self) -> Option<T> {
        None
    }

    /// Processes the edge to `next`, which costs `scaled_cost`.
    fn visit_successor(&mut self, next: T, scaled_cost: f64);
}

impl<T, F: FnMut(T, f64)> SuccessorVisitor<T> for F {
    #[inline(always)]
    fn visit_successor(&mut self, next: T, scaled_cost: f64) {
        self(next, scaled_cost);
    }
}
