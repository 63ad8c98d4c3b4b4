//! The Python representation of the states of the built-in domains.

use serde_json::json;

use crate::space::{AnySpace, Graph, Grid, PackedBoard, PackedState, Space, Tour, iter_set_bits};

/// The format in which a Python function receives a board.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum BoardFormat {
    /// `(7, 2, 4, 5, 0, 6, 8, 3, 1)`
    #[default]
    Tuple,
    /// `[7, 2, 4, 5, 0, 6, 8, 3, 1]`
    List,
    /// `"724506831"`, with commas above 3x3
    String,
    /// `[[7, 2, 4], [5, 0, 6], [8, 3, 1]]`
    Rows,
}

impl BoardFormat {
    /// Returns the name of the format for use in a message.
    pub fn description(self) -> &'static str {
        match self {
            Self::Tuple => "a flat tuple",
            Self::List => "a flat list",
            Self::String => "a string",
            Self::Rows => "a list of rows",
        }
    }
}

/// Returns true if every state name in `graph` is an integer, so that Python receives it as an `int`.
pub(super) fn has_integer_names(graph: &Graph) -> bool {
    let is_integer =
        |name: &str| name.parse::<i64>().is_ok_and(|number| number.to_string() == name);
    (0..graph.count_states() as u32).all(|state| is_integer(graph.get_name(state)))
}

/// Returns the grid of a grid or tour domain, or `None` for any other domain.
pub fn get_grid(space: &AnySpace) -> Option<&Grid> {
    match space {
        AnySpace::Grid(grid) => Some(grid),
        AnySpace::Tour(tour) => Some(tour.grid()),
        _ => None,
    }
}

/// Returns the row and column of a cell, or the tiles of a board. The result is empty for any other `state`.
pub fn get_coordinates(space: &AnySpace, state: PackedState) -> Vec<i32> {
    match space {
        AnySpace::Grid(grid) => grid.get_screen_position(state as u32).to_vec(),
        AnySpace::Board(board) => {
            (0..board.side().pow(2)).map(|index| (state as u64).get_tile(index) as i32).collect()
        }
        AnySpace::LargeBoard(board) => {
            (0..board.side().pow(2)).map(|index| state.get_tile(index) as i32).collect()
        }
        AnySpace::Graph(_) | AnySpace::Tour(_) => Vec::new(),
    }
}

/// Returns `text` as a Python string literal.
pub fn format_python_string(text: &str) -> String {
    json!(text).to_string()
}

/// Returns `items` as a Python tuple literal.
pub fn format_python_tuple<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

/// Returns `state` as the Python expression that the user's code receives.
pub fn format_literal(space: &AnySpace, state: PackedState, format: BoardFormat) -> String {
    let coordinates = get_coordinates(space, state);
    match (space, format) {
        (AnySpace::Graph(graph), _) if has_integer_names(graph) => {
            graph.get_name(state as u32).to_owned()
        }
        (AnySpace::Graph(graph), _) => format_python_string(graph.get_name(state as u32)),
        (AnySpace::Tour(tour), _) => {
            let (position, remaining) = Tour::unpack_state(state);
            let format_cell = |cell| format_python_tuple(tour.grid().get_screen_position(cell));
            format_python_tuple([
                format_cell(position),
                format_python_tuple(
                    iter_set_bits(remaining).map(|target| format_cell(tour.targets()[target])),
                ),
            ])
        }
        (AnySpace::Grid(_), _) | (_, BoardFormat::Tuple) => format_python_tuple(coordinates),
        (_, BoardFormat::List) => format!("{coordinates:?}"),
        (_, BoardFormat::String) => format_python_string(&space.get_label(state).to_string()),
        (_, BoardFormat::Rows) => {
            format!("{:?}", coordinates.chunks(coordinates.len().isqrt()).collect::<Vec<_>>())
        }
    }
}
