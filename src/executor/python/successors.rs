//! Encodes a successor request for the driver, and parses its reply.

use serde_json::json;

use super::protocol::{decode_floats, make_protocol_error, parse_packed_report, split_frames};
use super::states::{add_state_format, encode_states};
use super::submission::PythonSubmission;
use crate::execution::ExecutionError;
use crate::executor::states::get_coordinates;
use crate::executor::successors::{Move, SuccessorFailure, SuccessorRequest, SuccessorResult};

/// Calls the function of `submission` on the states in `request`, up to the first failure.
pub fn list_successors(
    submission: &mut PythonSubmission,
    request: &SuccessorRequest,
) -> Result<SuccessorResult, ExecutionError> {
    let &SuccessorRequest { space, states, board_format, arguments, grid } = request;
    let mut header = json!({ "method": "list_successors", "arguments": arguments, "grid": grid });
    add_state_format(space, board_format, &mut header);
    let reply = submission.send_request(&header, &encode_states(space, states))?;
    let [moves, status, details] = split_frames(&reply).collect::<Vec<_>>()[..] else {
        return Err(make_protocol_error());
    };
    let width = get_coordinates(space, states[0]).len();
    let moves = parse_moves(moves, width).ok_or_else(make_protocol_error)?;
    let text = String::from_utf8_lossy(details).into_owned();
    let failure = match status {
        b"" => None,
        b"malformed" => Some(SuccessorFailure::Malformed(text)),
        b"modified" => Some(SuccessorFailure::ArgumentModified(text)),
        _ => {
            let error = parse_packed_report(details).ok_or_else(make_protocol_error)?;
            Some(SuccessorFailure::Raised(error.require_student_fault()?))
        }
    };
    let is_consistent =
        if failure.is_some() { moves.len() < states.len() } else { moves.len() == states.len() };
    is_consistent.then_some(SuccessorResult { moves, failure }).ok_or_else(make_protocol_error)
}

/// Parses the moves of each state in `bytes`. A state has `width` coordinates. Returns `None` if `bytes` is truncated.
fn parse_moves(bytes: &[u8], width: usize) -> Option<Vec<Vec<Move>>> {
    let mut numbers = decode_floats(bytes);
    let mut moves = Vec::new();
    while let Some(move_count) = numbers.next() {
        let read_move = |_| {
            let state = numbers.by_ref().take(width).collect();
            Some((state, Some(numbers.next()?).filter(|cost| !cost.is_nan())))
        };
        moves.push((0..move_count as usize).map(read_move).collect::<Option<_>>()?);
    }
    Some(moves)
}
