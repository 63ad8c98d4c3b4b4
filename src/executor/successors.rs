//! The request and the result of calls to a student's successor function on cells or boards.

use super::states::BoardFormat;
use crate::execution::ExecutionError;
use crate::space::{AnySpace, PackedState};

/// The coordinates of a successor state, and the cost of the move if the function returned one.
pub type Move = (Vec<f64>, Option<f64>);

/// The reason why a call to a successor function has no valid result.
pub enum SuccessorFailure {
    /// The successor with this `repr` is neither a state nor a (state, cost) pair.
    Malformed(String),
    /// The function modified its argument, which now has this `repr`.
    ArgumentModified(String),
    /// The function raised an exception.
    Raised(ExecutionError),
}

/// The arguments of the calls to a successor function on a batch of states.
pub struct SuccessorRequest<'a> {
    /// The grid or the sliding puzzle.
    pub space: &'a AnySpace,
    /// The states to expand. Never empty.
    pub states: &'a [PackedState],
    /// The format in which the function receives a board.
    pub board_format: BoardFormat,
    /// The function's parameters in order, each `state` or `grid`.
    pub arguments: &'a [&'a str],
    /// The rows of the maze.
    pub grid: &'a [String],
}

/// The result of a [`SuccessorRequest`].
pub struct SuccessorResult {
    /// The moves of each state that precedes the failure.
    pub moves: Vec<Vec<Move>>,
    /// The failure on the next state, if any.
    pub failure: Option<SuccessorFailure>,
}
