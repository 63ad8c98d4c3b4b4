//! Parses a task that grades a successor function or an AIMA problem class.

use super::spec::TaskTable;
use super::task_parser::TaskParser;
use crate::error::{Error, Result};
use crate::grade::graders::successors::SuccessorGrader;
use crate::grade::task_map::get_common_move_options;
use crate::space::AnySpace;

/// Parses the task `table`. Returns `Err` unless its maps are mazes with the same moves, or boards.
pub fn parse_successor_grader(
    parser: &mut TaskParser,
    table: &TaskTable,
) -> Result<SuccessorGrader> {
    let maps = parser.load_required_maps(table, |_, task_map, _| {
        if matches!(*task_map.map.space, AnySpace::Graph(_) | AnySpace::Tour(_)) {
            let name = &task_map.map.name;
            return Err(Error::new(format!("`{name}` is neither a maze nor a board"))
                .with_help("hstar can check successors only on mazes and sliding puzzles"));
        }
        Ok(task_map)
    })?;
    get_common_move_options(maps.iter().map(|task_map| &*task_map.map.space))?;
    let board_format = parser.parse_board_format(table)?.unwrap_or_default();
    Ok(SuccessorGrader::new(maps, board_format, table.problem.is_some()))
}
