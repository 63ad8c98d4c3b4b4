//! Encodes the states of the built-in domains for `decode_states` in the driver.

use serde_json::{Value, json};

use super::protocol::append_frame;
use crate::executor::states::{BoardFormat, has_integer_names};
use crate::space::{AnySpace, PackedBoard, PackedState, Tour};

/// Adds to `request` the fields that the driver needs to decode the domain's states.
pub fn add_state_format(space: &AnySpace, format: BoardFormat, request: &mut Value) {
    let (state_format, side) = match space {
        AnySpace::Graph(graph) => {
            (if has_integer_names(graph) { "number" } else { "name" }.to_owned(), 0)
        }
        AnySpace::Grid(_) => ("cell".to_owned(), 0),
        AnySpace::Tour(tour) => {
            request["targets"] = tour
                .targets()
                .iter()
                .map(|&cell| json!(tour.grid().get_screen_position(cell)))
                .collect();
            ("tour".to_owned(), 0)
        }
        AnySpace::Board(board) => (format.to_string(), board.side()),
        AnySpace::LargeBoard(board) => (format.to_string(), board.side()),
    };
    request["state_format"] = json!(state_format);
    request["side"] = json!(side);
}

/// Encodes `states` for the driver.
pub fn encode_states(space: &AnySpace, states: &[PackedState]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encode_cell = |position: [i32; 2]| position.into_iter().flat_map(i32::to_le_bytes);
    for &state in states {
        match space {
            AnySpace::Graph(graph) => {
                append_frame(&mut bytes, graph.get_name(state as u32).as_bytes());
            }
            AnySpace::Grid(grid) => {
                bytes.extend(encode_cell(grid.get_screen_position(state as u32)));
            }
            AnySpace::Tour(tour) => {
                let (position, remaining) = Tour::unpack_state(state);
                bytes.extend(
                    encode_cell(tour.grid().get_screen_position(position))
                        .chain(remaining.to_le_bytes()),
                );
            }
            AnySpace::Board(board) => {
                bytes.extend(
                    (0..board.side().pow(2)).map(|index| (state as u64).get_tile(index) as u8),
                );
            }
            AnySpace::LargeBoard(board) => {
                bytes.extend((0..board.side().pow(2)).map(|index| state.get_tile(index) as u8));
            }
        }
    }
    bytes
}
