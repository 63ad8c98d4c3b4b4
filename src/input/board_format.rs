//! Distinguishes an incorrect Python heuristic from one that expects another board format.

use strum::IntoEnumIterator;

use super::Map;
use crate::error::{Error, Result};
use crate::executor::{BoardFormat, HeuristicFunction};
use crate::record::WitnessKind;
use crate::space::{PackedState, Space, with_space};
use crate::verify::DistanceTable;

/// The number of boards near the goal to test. It is enough to move each kind of tile in both directions.
const TEST_BOARD_COUNT: u64 = 120;

#[derive(PartialEq, Eq)]
enum FormatTestResult {
    RaisedError,
    /// The function exceeded a limit, which the heuristic check reports.
    LimitExceeded,
    ReturnedValues,
    /// The function returned 0 on the goal, and a positive value of at most h* on every other board.
    Admissible,
}

/// Returns an error if `function`, which the user calls `name`, expects a board format other than `configured`.
pub fn check_board_format(
    name: &str,
    function: &dyn HeuristicFunction,
    map: &Map,
    configured: BoardFormat,
) -> Result<()> {
    let Some(expected) = detect_board_format(function, map, configured) else { return Ok(()) };
    let cause = format!(
        "`{name}` expects a board as {}, but received it as {}",
        expected.description(),
        configured.description()
    );
    Err(Error::new(cause).with_help(format!(
        "add `--board-format {expected}`; in a spec, `board_format = \
         \"{expected}\"` in the heuristic's table"
    )))
}

/// Returns the board format with which `function` works, or `None` if it works with `configured` or with no format.
pub fn detect_board_format(
    function: &dyn HeuristicFunction,
    map: &Map,
    configured: BoardFormat,
) -> Option<BoardFormat> {
    if !map.space.is_sliding_puzzle() {
        return None;
    }
    let goals = &map.instances[0].goals;
    let (boards, h_stars): (Vec<PackedState>, Vec<f64>) =
        with_space!(&*map.space, |space| list_boards_near_goal(space, map));
    let evaluate = |format, boards: &[PackedState]| {
        let mut values = Vec::new();
        let failure = map.bind_heuristic(function, format).and_then(|heuristic| {
            heuristic.open_session(goals).evaluate_states(boards, &mut values).err()
        });
        failure.map_or(Ok(values), |failure| Err(failure.to_witness_kind()))
    };
    let test_format = |format| match evaluate(format, &boards) {
        Ok(values)
            if values
                .iter()
                .zip(&h_stars)
                .all(|(&h, &h_star)| h <= h_star && (h > 0.0) == (h_star > 0.0)) =>
        {
            FormatTestResult::Admissible
        }
        Ok(_) => FormatTestResult::ReturnedValues,
        Err(WitnessKind::Error) => FormatTestResult::RaisedError,
        Err(_) => FormatTestResult::LimitExceeded,
    };
    let configured_result = test_format(configured);
    if matches!(configured_result, FormatTestResult::Admissible | FormatTestResult::LimitExceeded) {
        return None;
    }
    // A function that fails on only some boards has a bug, which another format may fail to trigger.
    if configured_result == FormatTestResult::RaisedError
        && boards.iter().skip(1).take(6).any(|&board| evaluate(configured, &[board]).is_ok())
    {
        return None;
    }
    let other_results: Vec<(BoardFormat, FormatTestResult)> = BoardFormat::iter()
        .filter(|&format| format != configured)
        .map(|format| (format, test_format(format)))
        .collect();
    // Counting rows instead of tiles can make an incorrect function admissible, so `Rows` requires an error.
    let admissible_format = other_results.iter().find(|(format, result)| {
        *result == FormatTestResult::Admissible
            && (configured_result == FormatTestResult::RaisedError || *format != BoardFormat::Rows)
    });
    let find_error_free_format = || {
        other_results.iter().find(|(_, result)| {
            configured_result == FormatTestResult::RaisedError
                && *result == FormatTestResult::ReturnedValues
        })
    };
    admissible_format.or_else(find_error_free_format).map(|(format, _)| *format)
}

/// Returns the boards that are nearest to the goal of `map`, and h* of each.
fn list_boards_near_goal<S: Space>(space: &S, map: &Map) -> (Vec<PackedState>, Vec<f64>) {
    let distances =
        DistanceTable::new(space, map.instances[0].to_query().goals(), TEST_BOARD_COUNT);
    distances
        .list_covered_ids()
        .map(|id| (distances.get_state(id).into(), distances.get_distance(id)))
        .unzip()
}
