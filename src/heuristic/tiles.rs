//! Heuristics for sliding-tile puzzles. All of them exclude the blank.

use std::sync::OnceLock;

use super::{BuiltinHeuristic, Domain, Formula, PatternDatabase, TileHeuristic};
use crate::space::{PackedBoard, PackedState, SlidingPuzzle, Space, Tiles};

/// The contribution of each tile to each heuristic, for one goal. Indexed by tile and then by cell.
pub struct TileTables {
    manhattan: Box<[[u8; 32]; 32]>,
    euclidean: Box<[[f64; 32]; 32]>,
    /// For each row and then each column, the tile's term of that line's key into [`get_conflict_table`].
    line_key_digits: Box<[[[u16; 16]; 32]; 32]>,
    goal: PackedState,
    pattern_database: OnceLock<PatternDatabase>,
}

impl TileTables {
    fn get_pattern_database<W: PackedBoard>(&self, side: usize) -> &PatternDatabase {
        self.pattern_database.get_or_init(|| PatternDatabase::new(side, W::from_packed(self.goal)))
    }
}

/// Returns true if `formula` equals Manhattan distance for every possible pair of Manhattan distance and
/// misplaced tile count.
fn is_manhattan(formula: &Formula) -> bool {
    let has_only_supported_builtins = formula.list_builtins().iter().all(|builtin| {
        matches!(builtin, BuiltinHeuristic::Manhattan | BuiltinHeuristic::Misplaced)
    });
    let equals_manhattan = |(distance, misplaced): (u8, u8)| {
        formula.evaluate(&|builtin| {
            f64::from(if builtin == BuiltinHeuristic::Manhattan { distance } else { misplaced })
        }) == f64::from(distance)
    };
    has_only_supported_builtins
        && (0..=15)
            .flat_map(|misplaced| {
                (misplaced..=6 * misplaced).map(move |distance| (distance, misplaced))
            })
            .all(equals_manhattan)
}

/// The key of a row or column has one digit per cell: 0 for a tile whose goal is in another line, and
/// otherwise 1 plus the index of its goal cell in this line.
const LINE_KEY_BASE: usize = Tiles::MAX_SIDE + 1;

/// Returns, for each line key, the minimum number of tiles to remove so that the others are in order.
/// Counting inverted pairs instead would overestimate.
fn get_conflict_table() -> &'static [u8] {
    static TABLE: OnceLock<Vec<u8>> = OnceLock::new();
    let count_removals = |mut key: usize| {
        let mut tile_count = 0;
        let mut longest_ending_at = [0; LINE_KEY_BASE];
        while key > 0 {
            let digit = key % LINE_KEY_BASE;
            if digit > 0 {
                tile_count += 1;
                longest_ending_at[digit] =
                    1 + longest_ending_at[..digit].iter().max().unwrap_or(&0);
            }
            key /= LINE_KEY_BASE;
        }
        tile_count - longest_ending_at.iter().max().unwrap_or(&0)
    };
    TABLE.get_or_init(|| {
        (0..LINE_KEY_BASE.pow(Tiles::MAX_SIDE as u32)).map(count_removals).collect()
    })
}

impl<W: PackedBoard> Domain for SlidingPuzzle<W> {
    type GoalData = TileTables;
    const PREFERS_IDA_STAR: bool = true;

    fn prepare_goal(&self, goal: W) -> TileTables {
        let side = self.side();
        let mut tables = TileTables {
            manhattan: Box::default(),
            euclidean: Box::default(),
            line_key_digits: Box::default(),
            goal: goal.into(),
            pattern_database: OnceLock::new(),
        };
        for goal_cell in (0..side * side).filter(|&goal_cell| goal.get_tile(goal_cell) != 0) {
            let tile = goal.get_tile(goal_cell);
            let goal_row = goal_cell / side;
            let goal_column = goal_cell % side;
            for cell in 0..side * side {
                let row = cell / side;
                let column = cell % side;
                let dy = row.abs_diff(goal_row);
                let dx = column.abs_diff(goal_column);
                tables.manhattan[tile][cell] = (dx + dy) as u8;
                tables.euclidean[tile][cell] = ((dx * dx + dy * dy) as f64).sqrt();
                if dy == 0 {
                    tables.line_key_digits[tile][cell][row] =
                        ((goal_column + 1) * LINE_KEY_BASE.pow(column as u32)) as u16;
                }
                if dx == 0 {
                    tables.line_key_digits[tile][cell][side + column] =
                        ((goal_row + 1) * LINE_KEY_BASE.pow(row as u32)) as u16;
                }
            }
        }
        tables
    }

    fn evaluate_builtin(&self, builtin: BuiltinHeuristic, tables: &TileTables, board: W) -> f64 {
        let tiles = (0..self.side() * self.side()).map(|cell| (board.get_tile(cell), cell & 31));
        let distances = tiles.clone().map(|(tile, cell)| u32::from(tables.manhattan[tile][cell]));
        match builtin {
            BuiltinHeuristic::Manhattan => {
                self.evaluate_builtin_scaled(builtin, tables, board).unwrap_or(0) as f64
            }
            BuiltinHeuristic::PatternDatabase => {
                tables.get_pattern_database::<W>(self.side()).get_distance(board).into()
            }
            BuiltinHeuristic::Misplaced => {
                distances.filter(|&distance| distance > 0).count() as f64
            }
            BuiltinHeuristic::Euclidean => {
                tiles.map(|(tile, cell)| tables.euclidean[tile][cell]).sum()
            }
            BuiltinHeuristic::LinearConflict => {
                let keys = tiles.fold([0u16; 16], |keys, (tile, cell)| {
                    std::array::from_fn(|line| {
                        keys[line] + tables.line_key_digits[tile][cell][line]
                    })
                });
                let conflict_table = get_conflict_table();
                let removal_count: u32 = keys[..2 * self.side()]
                    .iter()
                    .map(|&key| u32::from(conflict_table[usize::from(key)]))
                    .sum();
                (distances.sum::<u32>() + 2 * removal_count).into()
            }
            _ => 0.0,
        }
    }

    #[inline(always)]
    fn evaluate_builtin_incrementally(
        &self,
        builtin: BuiltinHeuristic,
        tables: &TileTables,
        (parent, h): (W, f64),
        board: W,
    ) -> f64 {
        if builtin != BuiltinHeuristic::Manhattan {
            return self.evaluate_builtin(builtin, tables, board);
        }
        let from = board.find_blank() & 31;
        let to = parent.find_blank() & 31;
        let distances = &tables.manhattan[board.get_tile(to)];
        h + f64::from(i32::from(distances[to]) - i32::from(distances[from]))
    }

    #[inline(always)]
    fn evaluate_builtin_scaled(
        &self,
        builtin: BuiltinHeuristic,
        tables: &TileTables,
        board: W,
    ) -> Option<i64> {
        let get_distance =
            |cell: usize| u32::from(tables.manhattan[board.get_tile(cell)][cell & 31]);
        if builtin != BuiltinHeuristic::Manhattan {
            return None;
        }
        // Cells beyond the board read as the blank, so a constant cell count lets the compiler unroll the loop.
        Some(i64::from(match self.side() {
            ..=3 => (0..9).map(get_distance).sum::<u32>(),
            4 => (0..16).map(get_distance).sum(),
            side => (0..side * side).map(get_distance).sum(),
        }))
    }

    fn get_tile_heuristic<'a>(
        &self,
        formula: &Formula,
        tables: &'a TileTables,
    ) -> Option<TileHeuristic<'a>> {
        // On a smaller board, the search takes less time than building the tables.
        let max_tile_cost = match formula {
            _ if self.side() > 4 || !self.is_too_large_to_enumerate() => return None,
            Formula::Builtin(BuiltinHeuristic::PatternDatabase) => {
                return Some(TileHeuristic::PatternDatabase(tables.get_pattern_database::<W>(4)));
            }
            Formula::Builtin(BuiltinHeuristic::Misplaced) => 1,
            _ => is_manhattan(formula).then_some(u8::MAX)?,
        };
        let get_tile_cost =
            |tile: usize, cell: usize| tables.manhattan[tile][cell].min(max_tile_cost) as i8;
        Some(TileHeuristic::DeltaTable(Box::new(std::array::from_fn(|move_code| {
            std::array::from_fn(|tile| {
                get_tile_cost(tile, move_code % 16) - get_tile_cost(tile, move_code / 16)
            })
        }))))
    }

    fn supports_builtin(&self, builtin: BuiltinHeuristic) -> bool {
        matches!(
            builtin,
            BuiltinHeuristic::Manhattan
                | BuiltinHeuristic::Euclidean
                | BuiltinHeuristic::Misplaced
                | BuiltinHeuristic::LinearConflict
                | BuiltinHeuristic::PatternDatabase
        )
    }

    fn is_provably_consistent(&self, _builtin: BuiltinHeuristic) -> bool {
        true
    }
}
