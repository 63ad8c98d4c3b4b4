//! The maps of a task, and their description in the rubric.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::error::{Error, Result};
use crate::executor::{BoardFormat, states};
use crate::input::{Map, Options};
use crate::record::{Message, MessageId, message};
use crate::space::{AnySpace, CornerCutting, Grid};
use crate::text::{format_list, format_number};

/// One of a task's maps.
pub struct TaskMap {
    pub map: Map,
    /// True if the feedback must not reveal the map.
    pub is_hidden: bool,
}

impl TaskMap {
    /// Returns the map's name and whether it is hidden, as [`describe_maps`] takes them.
    pub fn get_name_and_hidden_flag(&self) -> (&str, bool) {
        (&self.map.name, self.is_hidden)
    }
}

/// Returns the rubric's sentences about `maps`, which yields each map's name and whether it is hidden.
pub fn describe_maps<'a>(maps: &(impl Iterator<Item = (&'a str, bool)> + Clone)) -> Vec<Message> {
    let visible_names: IndexSet<&str> =
        maps.clone().filter(|(_, is_hidden)| !is_hidden).map(|(name, _)| name).collect();
    let mut messages = Vec::new();
    if !visible_names.is_empty() {
        messages.push(message!(MessageId::ContractMaps, maps = format_list(visible_names)));
    }
    if maps.clone().any(|(_, is_hidden)| is_hidden) {
        messages.push(message!(MessageId::ContractHiddenMaps));
    }
    messages
}

/// Returns the rubric's sentence about how a board is passed in `format`.
pub fn describe_board_format(format: BoardFormat) -> Message {
    message!(match format {
        BoardFormat::Tuple => MessageId::ContractBoardTuple,
        BoardFormat::List => MessageId::ContractBoardList,
        BoardFormat::String => MessageId::ContractBoardString,
        BoardFormat::Rows => MessageId::ContractBoardRows,
    })
}

/// Returns the rubric's sentences about the diagonal moves and terrain costs of `space`. There are
/// none for a grid with four moves of cost 1, or for another kind of space.
pub fn describe_moves(space: &AnySpace) -> Vec<Message> {
    let Some(grid) = states::get_grid(space) else { return Vec::new() };
    let moves = grid.moves();
    let mut messages = Vec::new();
    if moves.has_diagonals {
        let cost = if moves.diagonal_cost == std::f64::consts::SQRT_2 {
            "sqrt(2)".to_owned()
        } else {
            format_number(moves.diagonal_cost)
        };
        messages.push(message!(MessageId::ContractDiagonals, cost = cost));
        messages.push(message!(match moves.corner_cutting {
            CornerCutting::Never => MessageId::ContractCornersNever,
            CornerCutting::OneSide => MessageId::ContractCornersOneSide,
            CornerCutting::Always => MessageId::ContractCornersAlways,
        }));
    }
    let rows = grid.render_rows();
    let cells = rows.iter().flat_map(|row| row.chars()).zip(grid.list_cells_by_row().flatten());
    let terrain_costs: BTreeMap<char, f64> = cells
        .filter_map(|(symbol, cell)| {
            Some((symbol, grid.get_cell_cost(cell).filter(|&cost| cost != 1.0)?))
        })
        .collect();
    messages.extend(terrain_costs.into_iter().map(|(symbol, cost)| {
        message!(MessageId::ContractTerrain, symbol = symbol, cost = format_number(cost))
    }));
    messages
}

/// Returns the move options that all `spaces` have in common. Returns `Err` if they differ, because
/// the student's function receives no argument that specifies the moves.
pub fn get_common_move_options<'a>(spaces: impl Iterator<Item = &'a AnySpace>) -> Result<Options> {
    let mut move_rules = spaces.map(|space| {
        states::get_grid(space)
            .map(Grid::moves)
            .map(|moves| moves.has_diagonals.then_some((moves.diagonal_cost, moves.corner_cutting)))
    });
    let first_rules = move_rules.next().flatten();
    if move_rules.any(|rules| rules != first_rules) {
        return Err(Error::new(
            "the maps of this task differ in their moves, and the function is not told which moves apply",
        )
        .with_help("use a separate task for each set of moves"));
    }
    let (diagonal_cost, corner_cutting) = first_rules.flatten().unzip();
    Ok(Options {
        move_count: Some(if corner_cutting.is_some() { 8 } else { 4 }),
        diagonal_cost,
        corner_cutting,
        ..Options::default()
    })
}
