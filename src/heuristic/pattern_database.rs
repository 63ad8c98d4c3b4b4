//! Additive pattern databases for sliding tiles (Korf and Felner, 2002).
//!
//! The tiles are partitioned into groups. For each placement of a group and the blank, a table stores the
//! minimum number of moves of that group's tiles to their goal cells. No move is counted twice, so the sum
//! is admissible. The blank is part of the key, so the sum is also consistent.
//!
//! A group is a set of goal cells, so one set of tables serves every goal whose blank is on the same cell,
//! up to symmetry. If two symmetries apply, the heuristic is the larger of the two sums.

use std::sync::OnceLock;

use super::IncrementalHeuristic;
use crate::space::{PackedBoard, iter_set_bits};

/// The tables for one board size and one goal cell of the blank.
struct PatternTables {
    cell_count: usize,
    /// The number of tiles per group.
    group_size: usize,
    /// The goal cells of all groups, concatenated.
    goal_cells: Vec<usize>,
    /// The tables of all groups, concatenated. The digits of a key are the cells of the tiles and of the blank.
    distances: Vec<u8>,
}

/// A reflection or rotation that maps a board to the orientation of the tables.
struct Symmetry {
    mapped_cells: [u8; 32],
    /// The index of each tile in [`PatternTables::goal_cells`].
    tile_slots: [u8; 32],
}

/// The pattern database heuristic for one goal.
pub struct PatternDatabase {
    tables: &'static PatternTables,
    symmetries: [Symmetry; 2],
}

/// Returns the group size and the grouped goal cells for a board with `side` rows and the blank's goal on cell 0.
/// Groups are compact, because adjacent tiles interact the most.
fn get_partition(side: usize) -> (usize, &'static [usize]) {
    match side {
        2 => (3, &[1, 2, 3]),
        3 => (4, &[1, 2, 4, 5, 3, 6, 7, 8]),
        4 => (5, &[1, 2, 3, 6, 7, 4, 5, 8, 9, 12, 10, 11, 13, 14, 15]),
        _ => (
            4,
            &[
                1, 2, 6, 7, 3, 4, 8, 9, 5, 10, 11, 12, 13, 14, 19, 24, 15, 16, 20, 21, 17, 18, 22,
                23,
            ],
        ),
    }
}

impl PatternTables {
    fn new(side: usize, blank: usize) -> Self {
        let cell_count = side * side;
        let (group_size, goal_cells) = get_partition(side);
        let goal_cells: Vec<usize> = goal_cells
            .iter()
            .map(|&goal_cell| if goal_cell == blank { 0 } else { goal_cell })
            .collect();
        let entry_count = cell_count.pow(group_size as u32 + 1);
        let mut distances = vec![0; goal_cells.len() / group_size * entry_count];
        for (goal_cells, table) in
            goal_cells.chunks(group_size).zip(distances.chunks_mut(entry_count))
        {
            fill_table(side, goal_cells, blank, table);
        }
        Self { cell_count, group_size, goal_cells, distances }
    }
}

/// Fills `table` for the group `goal_cells` by breadth-first search from the goal. Moves of the blank among
/// unoccupied cells cost 0, so a search state is a placement plus the bit set of the blank's region.
fn fill_table(side: usize, goal_cells: &[usize], blank: usize, table: &mut [u8]) {
    let cell_count = side * side;
    let board_mask = (1u32 << cell_count) - 1;
    let first_column = (0..side).fold(0, |column, row| column | 1 << (row * side));
    let get_neighbors = |cells: u32| {
        ((cells << 1 & !first_column)
            | (cells & !first_column) >> 1
            | cells << side
            | cells >> side)
            & board_mask
    };
    let flood_fill = |cell: usize, occupied: u32| {
        let mut region = 1 << cell;
        loop {
            let grown_once = (region | get_neighbors(region)) & !occupied;
            match (grown_once | get_neighbors(grown_once)) & !occupied {
                grown if grown == grown_once => return grown,
                grown => region = grown,
            }
        }
    };
    let powers: Vec<usize> =
        (0..goal_cells.len() as u32).map(|digit| cell_count.pow(digit)).collect();
    let mut positions = [0; 5];
    positions
        .iter_mut()
        .zip(goal_cells)
        .for_each(|(position, &goal_cell)| *position = goal_cell as u8);
    let compute_key = |positions: &[u8; 5]| {
        positions
            .iter()
            .zip(&powers)
            .map(|(&position, power)| usize::from(position) * power)
            .sum::<usize>()
    };
    let get_occupied_cells = |positions: &[u8; 5]| {
        positions[..goal_cells.len()].iter().fold(0u32, |cells, position| cells | 1 << position)
    };
    let mut visited = vec![0u32; table.len() / cell_count];
    let mut layer = vec![(positions, flood_fill(blank, get_occupied_cells(&positions)))];
    visited[compute_key(&positions)] = layer[0].1;
    for distance in 0.. {
        if layer.is_empty() {
            break;
        }
        for (positions, blank_region) in std::mem::take(&mut layer) {
            let current_key = compute_key(&positions);
            let occupied = get_occupied_cells(&positions);
            for cell in iter_set_bits(blank_region.into()) {
                table[current_key * cell_count + cell] = distance;
            }
            for (slot, power) in powers.iter().enumerate() {
                let from = usize::from(positions[slot]);
                for to in iter_set_bits((get_neighbors(1 << from) & blank_region).into()) {
                    let visited_cells = &mut visited[current_key + to * power - from * power];
                    if *visited_cells >> from & 1 == 0 {
                        let mut positions = positions;
                        let blank_region = flood_fill(from, occupied ^ 1 << from ^ 1 << to);
                        positions[slot] = to as u8;
                        *visited_cells |= blank_region;
                        layer.push((positions, blank_region));
                    }
                }
            }
        }
    }
}

impl PatternDatabase {
    /// Returns the heuristic for `goal`, building the tables on first use.
    pub(super) fn new<W: PackedBoard>(side: usize, goal: W) -> Self {
        static CACHE: [[OnceLock<PatternTables>; 13]; 6] =
            [const { [const { OnceLock::new() }; 13] }; 6];
        let transform_cell = move |transform: usize, cell: usize| {
            let [row, column] = [(1, cell / side), (2, cell % side)].map(|(bit, coordinate)| {
                if transform & bit == 0 { coordinate } else { side - 1 - coordinate }
            });
            if transform < 4 { row * side + column } else { column * side + row }
        };
        let blank =
            (0..8).map(|transform| transform_cell(transform, goal.find_blank())).min().unwrap_or(0);
        let tables = CACHE[side][blank].get_or_init(|| PatternTables::new(side, blank));
        let build_symmetry = |transform: usize| {
            let mut symmetry = Symmetry { mapped_cells: [0; 32], tile_slots: [0; 32] };
            for cell in 0..side * side {
                symmetry.mapped_cells[cell] = transform_cell(transform, cell) as u8;
                symmetry.tile_slots[goal.get_tile(cell)] = tables
                    .goal_cells
                    .iter()
                    .position(|&goal_cell| goal_cell == transform_cell(transform, cell))
                    .unwrap_or(0) as u8;
            }
            symmetry
        };
        let matching_transforms: Vec<usize> = (0..8)
            .filter(|&transform| transform_cell(transform, goal.find_blank()) == blank)
            .collect();
        Self {
            tables,
            symmetries: [
                build_symmetry(matching_transforms[0]),
                build_symmetry(matching_transforms[matching_transforms.len() - 1]),
            ],
        }
    }

    /// Returns the cell of the tile in each slot and the distance of each group, for `board` under `symmetry`.
    fn look_up_groups<W: PackedBoard>(&self, symmetry: &Symmetry, board: W) -> ([u8; 32], [u8; 8]) {
        let PatternTables { cell_count, group_size, goal_cells, distances } = self.tables;
        let mut positions = [0; 32];
        let mut values = [0; 8];
        for cell in (0..*cell_count).filter(|&cell| board.get_tile(cell) != 0) {
            positions[usize::from(symmetry.tile_slots[board.get_tile(cell)])] =
                symmetry.mapped_cells[cell];
        }
        for (group_index, group_positions) in
            positions[..goal_cells.len()].chunks(*group_size).enumerate()
        {
            let key = group_positions
                .iter()
                .rev()
                .chain([&symmetry.mapped_cells[board.find_blank()]])
                .fold(group_index, |key, &cell| key * cell_count + usize::from(cell));
            values[group_index] = distances[key];
        }
        (positions, values)
    }

    /// Returns the heuristic value of `board`.
    pub(super) fn get_distance<W: PackedBoard>(&self, board: W) -> u8 {
        self.symmetries
            .iter()
            .map(|symmetry| self.look_up_groups(symmetry, board).1.iter().sum())
            .max()
            .unwrap_or(0)
    }
}

/// Valid only for 4x4 boards, where a key digit has four bits.
impl IncrementalHeuristic for PatternDatabase {
    /// For each symmetry: the packed cells of the slots, and one byte per group distance with the sum in the top byte.
    type Memo = ([u64; 2], [u32; 2]);

    fn create_memo(&self, board: u64) -> Self::Memo {
        let lookups =
            self.symmetries.each_ref().map(|symmetry| self.look_up_groups(symmetry, board));
        (
            lookups.map(|(positions, _)| {
                positions[..15].iter().rev().fold(0, |packed, &cell| packed << 4 | u64::from(cell))
            }),
            lookups.map(|(_, [a, b, c, ..])| u32::from_le_bytes([a, b, c, a + b + c])),
        )
    }

    #[inline(always)]
    fn apply_move(
        &self,
        (mut positions, mut values): Self::Memo,
        tile: usize,
        move_code: u8,
    ) -> (Self::Memo, i32) {
        let get_h = |values: [u32; 2]| (values[0].max(values[1]) >> 24) as i32;
        let previous_h = get_h(values);
        for (symmetry_index, symmetry) in self.symmetries.iter().enumerate() {
            let slot = symmetry.tile_slots[tile & 15];
            let [from, to] = [move_code >> 4, move_code & 15]
                .map(|cell| symmetry.mapped_cells[usize::from(cell)]);
            let group = u32::from(slot / 5);
            positions[symmetry_index] ^= u64::from(from ^ to) << (4 * slot);
            let key = (group as usize) << 24
                | ((positions[symmetry_index] >> (20 * group) & 0xf_ffff) as usize) << 4
                | usize::from(from);
            let delta = u32::from(self.tables.distances[key])
                .wrapping_sub(values[symmetry_index] >> (8 * group) & 255);
            values[symmetry_index] =
                values[symmetry_index].wrapping_add(delta << (8 * group)).wrapping_add(delta << 24);
        }
        ((positions, values), get_h(values) - previous_h)
    }
}
