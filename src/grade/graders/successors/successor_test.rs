//! Compares a student's successor function with hstar's model on one map.

use super::test_map::TestMap;
use crate::execution::ExecutionError;
use crate::executor::{
    BoardFormat, Executor, Move, SuccessorFailure, SuccessorRequest, SuccessorResult, states,
};
use crate::grade::attribution::{find_fault, quote_error};
use crate::grade::entry_point::EntryPoint;
use crate::grade::graders::move_comparison::{MoveDifference, compare_moves};
use crate::record::{Evidence, Fault, Figure, Finding, Message, MessageId, Severity, message};
use crate::space::PackedState;
use crate::text::format_number;

const BATCH_SIZE: usize = 4096;

/// A difference between the actual and the expected successors of one state.
pub struct Mismatch {
    pub fault: Fault,
    /// `None` if the process exited without reporting the state.
    pub state: Option<PackedState>,
    summary: Message,
    /// The actual moves, or the error.
    detail: Vec<Evidence>,
}

/// The first mismatch in the set of moves, and the first in their costs.
#[derive(Default)]
pub struct Mismatches {
    pub moves: Option<Mismatch>,
    pub costs: Option<Mismatch>,
    /// True if the function returned a successor for any state.
    pub has_successors: bool,
}

/// A test of a successor function on one map.
pub struct SuccessorTest<'a> {
    pub map: &'a TestMap,
    pub board_format: BoardFormat,
    /// The function's arguments in order: `state`, and `grid` if it takes the maze.
    pub arguments: &'static [&'static str],
}

fn format_successor((coordinates, _): &Move) -> String {
    states::format_python_tuple(coordinates.iter().map(|&coordinate| format_number(coordinate)))
}

/// Returns `moves` as a Python list of states, or of pairs for the moves that have a cost.
fn format_moves(moves: impl Iterator<Item = (String, Option<f64>)>) -> String {
    let items = moves.map(|(state, cost)| match cost {
        Some(cost) => format!("({state}, {})", format_number(cost)),
        None => state,
    });
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

impl SuccessorTest<'_> {
    fn format_state(&self, state: PackedState) -> String {
        states::format_literal(&self.map.task_map.map.space, state, self.board_format)
    }

    /// Returns the first illegal or missing move among the `moves` of `state`, or else the first wrong cost.
    fn find_mismatch(&self, state: PackedState, moves: &[Move]) -> Option<Mismatch> {
        let any_space = &*self.map.task_map.map.space;
        let expected = any_space.list_successors(state);
        let is_same_move = |(coordinates, _): &Move, &(next, _): &(PackedState, f64)| {
            let expected_coordinates = states::get_coordinates(any_space, next);
            expected_coordinates.into_iter().map(f64::from).eq(coordinates.iter().copied())
        };
        let is_same_cost = |(_, cost): &Move, &(_, expected_cost): &(PackedState, f64)| {
            any_space.get_tolerance().is_equal(cost.unwrap_or(1.0), expected_cost)
        };
        let difference = compare_moves(moves, &expected, is_same_move, is_same_cost)?;
        let state_text = self.format_state(state);
        let (fault, summary) = match difference {
            MoveDifference::Illegal(actual) => (
                Fault::IllegalMove,
                message!(
                    MessageId::MovesIllegal,
                    state = state_text,
                    next = format_successor(actual)
                ),
            ),
            MoveDifference::Missing(&(next, _)) => (
                Fault::MissingMove,
                message!(
                    MessageId::MovesMissing,
                    state = state_text,
                    next = self.format_state(next)
                ),
            ),
            MoveDifference::WrongCost {
                actual: actual @ (_, cost),
                expected: &(_, expected_cost),
            } => (
                Fault::WrongCost,
                message!(
                    if cost.is_some() { MessageId::MovesCost } else { MessageId::MovesNoCost },
                    state = state_text,
                    next = format_successor(actual),
                    yours = format_number(cost.unwrap_or(1.0)),
                    cost = format_number(expected_cost)
                ),
            ),
        };
        let actual_moves =
            format_moves(moves.iter().map(|actual| (format_successor(actual), actual.1)));
        let detail = vec![message!(MessageId::MovesActual, moves = actual_moves).into()];
        Some(Mismatch { fault, state: Some(state), summary, detail })
    }

    fn convert_failure(&self, state: PackedState, failure: SuccessorFailure) -> Mismatch {
        let state_text = self.format_state(state);
        let (fault, summary, detail) = match failure {
            SuccessorFailure::Malformed(text) => (
                Fault::IllegalMove,
                message!(MessageId::MovesMalformed, state = state_text, value = text),
                Vec::new(),
            ),
            SuccessorFailure::ArgumentModified(text) => (
                Fault::BrokenProblem,
                message!(MessageId::MovesChanged, state = state_text, value = text),
                Vec::new(),
            ),
            SuccessorFailure::Raised(error) => (
                find_fault(&error),
                message!(MessageId::CallFails, state = state_text, error = error.last_line()),
                vec![quote_error(&error)],
            ),
        };
        Mismatch { fault, state: Some(state), summary, detail }
    }

    /// Tests `states`, and passes `rows` as the maze. Returns `Err` if the student is not responsible for an error.
    pub fn run_on_states(
        &self,
        executor: &mut dyn Executor,
        states: &[PackedState],
        rows: &[String],
    ) -> Result<Mismatches, ExecutionError> {
        let mut mismatches = Mismatches::default();
        for states in states.chunks(BATCH_SIZE) {
            let request = SuccessorRequest {
                space: &self.map.task_map.map.space,
                states,
                board_format: self.board_format,
                arguments: self.arguments,
                grid: rows,
            };
            let SuccessorResult { moves, failure } = match executor.list_successors(&request) {
                Err(error) => {
                    let error =
                        error.hide_if(self.map.task_map.is_hidden).require_student_fault()?;
                    mismatches.moves.get_or_insert(Mismatch {
                        fault: find_fault(&error),
                        state: None,
                        summary: message!(MessageId::MovesStopped),
                        detail: vec![quote_error(&error)],
                    });
                    break;
                }
                Ok(response) => response,
            };
            mismatches.has_successors |= moves.iter().any(|successors| !successors.is_empty());
            for mismatch in states
                .iter()
                .zip(&moves)
                .filter_map(|(&state, successors)| self.find_mismatch(state, successors))
            {
                if mismatch.fault == Fault::WrongCost {
                    &mut mismatches.costs
                } else {
                    &mut mismatches.moves
                }
                .get_or_insert(mismatch);
            }
            if let Some(failure) = failure {
                mismatches.moves.get_or_insert(self.convert_failure(states[moves.len()], failure));
                break;
            }
        }
        Ok(mismatches)
    }

    /// Tests all states of the map.
    pub fn run_on_map(&self, executor: &mut dyn Executor) -> Result<Mismatches, ExecutionError> {
        self.run_on_states(executor, &self.map.states, &self.map.rows)
    }

    /// Returns a figure of the map in which `state` and its expected successors are marked.
    fn draw_state(&self, state: PackedState) -> Evidence {
        let space = &self.map.task_map.map.space;
        let label = space.get_label(state);
        let successor_markers =
            space.list_successors(state).into_iter().map(|(next, _)| (space.get_label(next), '+'));
        let geometry = space.build_geometry(&[(&label, 'X')]);
        let figure = Figure::new(geometry, [(label, 'X')].into_iter().chain(successor_markers));
        Evidence::Figure(Box::new(figure), None)
    }

    fn format_expected_moves(&self, state: PackedState) -> String {
        let successors = self.map.task_map.map.space.list_successors(state);
        format_moves(
            successors.into_iter().map(|(next, cost)| (self.format_state(next), Some(cost))),
        )
    }

    /// Returns code that prints the successors of `state`, or nothing if the maze is too large to print.
    fn build_repro(&self, state: PackedState, entry_point: &EntryPoint) -> Vec<Evidence> {
        let rows: &[String] = if self.arguments.len() > 1 { &self.map.rows } else { &[] };
        let Some(preamble) = entry_point.format_preamble(rows) else { return Vec::new() };
        let format_argument =
            |&name: &&str| if name == "state" { self.format_state(state) } else { name.to_owned() };
        let call = entry_point
            .format_call(&self.arguments.iter().map(format_argument).collect::<Vec<_>>());
        let code =
            format!("{preamble}print(list({call}))  # {}\n", self.format_expected_moves(state));
        vec![message!(MessageId::Repro).into(), Evidence::Verbatim(code)]
    }

    /// Returns the finding for `mismatch`, with code that calls `entry_point` to reproduce it.
    pub fn build_finding(&self, mismatch: Mismatch, entry_point: &EntryPoint) -> Finding {
        let task_map = &self.map.task_map;
        let mut input = Vec::new();
        if self.map.is_listed {
            input.push(message!(MessageId::InputFromMap, map = task_map.map.name).into());
        }
        let mut evidence = mismatch.detail;
        if let Some(state) = mismatch.state {
            input.push(self.draw_state(state));
            let expected =
                message!(MessageId::MovesExpected, moves = self.format_expected_moves(state));
            evidence.insert(0, expected.into());
            evidence.extend(self.build_repro(state, entry_point));
        }
        Finding {
            input,
            is_hidden: task_map.is_hidden,
            ..Finding::new(mismatch.fault, Severity::Standard, vec![mismatch.summary], evidence)
        }
    }
}
