//! A heuristic in external code, before it is bound to a map.

use std::sync::Arc;

use super::python::Pickles;
use super::states::BoardFormat;
use crate::heuristic::ExternalHeuristic;
use crate::space::AnySpace;

/// A Python function or a program that computes a heuristic on any map.
pub trait HeuristicFunction {
    /// Returns the heuristic for `space`, or `None` if the function takes a `grid` and `space` has none.
    /// `pickles` are the states of a Python problem, and `format` applies to boards.
    fn bind_to_map(
        &self,
        space: &Arc<AnySpace>,
        pickles: Option<&Arc<Pickles>>,
        format: BoardFormat,
    ) -> Option<Arc<dyn ExternalHeuristic>>;

    /// Returns the number of parameters that the function takes from `state`, `goal` and `grid`.
    fn get_parameter_count(&self) -> usize;

    /// Returns true if the `format` of [`Self::bind_to_map`] has an effect.
    fn supports_board_formats(&self) -> bool;

    /// Ends any idle processes, so that no state persists to a later call.
    fn end_processes(&self) {}
}
