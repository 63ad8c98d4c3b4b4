//! The interface between the simulator and a search problem.

use std::borrow::Cow;
use std::hash::Hash;

use crate::grade::diagnosis::test_case::TestCase;
use crate::space::Tolerance;

/// A search problem with a heuristic.
pub trait SimulatedProblem {
    type State: Copy + Eq + Hash;

    fn get_start(&self) -> Self::State;

    fn is_goal_state(&self, state: Self::State) -> bool;

    fn get_h(&self, state: Self::State) -> f64;

    /// Returns the successors of `state` and their edge costs, in the order in which they are generated.
    fn list_successors(&self, state: Self::State) -> Cow<'_, [(Self::State, f64)]>;

    fn get_cost_tolerance(&self) -> Tolerance;
}

impl SimulatedProblem for TestCase {
    type State = u32;

    fn get_start(&self) -> u32 {
        self.start
    }

    fn is_goal_state(&self, state: u32) -> bool {
        self.is_goal(state)
    }

    fn get_h(&self, state: u32) -> f64 {
        self.h[state as usize]
    }

    fn list_successors(&self, state: u32) -> Cow<'_, [(u32, f64)]> {
        Cow::Borrowed(&self.out_edges[state as usize])
    }

    fn get_cost_tolerance(&self) -> Tolerance {
        self.get_tolerance()
    }
}
