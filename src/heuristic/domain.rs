//! The interface through which a state space provides its built-in heuristics.

use super::formula_cache::GridShape;
use super::{BuiltinHeuristic, Formula, TileHeuristic};
use crate::space::StateFormat;

/// A space that has built-in heuristics.
pub trait Domain: StateFormat {
    /// The data that is precomputed once per goal.
    type GoalData: Sync;
    /// True if the built-ins can estimate the cost to any state, not only to the goals of the domain.
    const SUPPORTS_ARBITRARY_GOALS: bool = true;
    /// True if the space has so few transpositions that IDA* is faster than A*.
    const PREFERS_IDA_STAR: bool = false;

    /// Returns the precomputed data for estimating costs to `goal`.
    fn prepare_goal(&self, goal: Self::State) -> Self::GoalData;

    /// Returns the value of `builtin` on `state`. The space must [support](Self::supports_builtin) it.
    fn evaluate_builtin(
        &self,
        builtin: BuiltinHeuristic,
        goal_data: &Self::GoalData,
        state: Self::State,
    ) -> f64;

    /// Returns the value of `builtin` on `state`, given its parent and the parent's value.
    #[inline(always)]
    fn evaluate_builtin_incrementally(
        &self,
        builtin: BuiltinHeuristic,
        goal_data: &Self::GoalData,
        _parent: (Self::State, f64),
        state: Self::State,
    ) -> f64 {
        self.evaluate_builtin(builtin, goal_data, state)
    }

    /// Returns the value of the built-in as a scaled integer, or `None` if the space cannot compute that directly.
    /// Whether the result is `None` must not depend on the state.
    #[inline(always)]
    fn evaluate_builtin_scaled(
        &self,
        _builtin: BuiltinHeuristic,
        _goal_data: &Self::GoalData,
        _state: Self::State,
    ) -> Option<i64> {
        None
    }

    /// Returns the shape of a grid, on which built-ins depend only on dx and dy, or `None` for other spaces.
    fn get_grid_shape(&self) -> Option<GridShape> {
        None
    }

    /// Returns `dy * column_count + dx` on a grid, and 0 for other spaces.
    #[inline(always)]
    fn get_offset_index(&self, _goal_data: &Self::GoalData, _state: Self::State) -> usize {
        0
    }

    /// Returns the incremental form of a formula for IDA* on the 15-puzzle, or `None` if there is none.
    fn get_tile_heuristic<'a>(
        &self,
        _formula: &Formula,
        _goal_data: &'a Self::GoalData,
    ) -> Option<TileHeuristic<'a>> {
        None
    }

    /// Returns true if `builtin` is defined on this space.
    fn supports_builtin(&self, builtin: BuiltinHeuristic) -> bool;

    /// Returns true if the supported `builtin` is provably consistent for every goal.
    fn is_provably_consistent(&self, builtin: BuiltinHeuristic) -> bool;

    /// Returns the most informed built-in that is provably consistent on this space.
    fn select_consistent_builtin(&self) -> BuiltinHeuristic {
        use BuiltinHeuristic::{
            Chebyshev, Euclidean, LinearConflict, Manhattan, Octile, SpanningTree,
        };
        [SpanningTree, LinearConflict, Manhattan, Octile, Euclidean, Chebyshev]
            .into_iter()
            .find(|&builtin| self.supports_builtin(builtin) && self.is_provably_consistent(builtin))
            .unwrap_or(BuiltinHeuristic::Zero)
    }
}
