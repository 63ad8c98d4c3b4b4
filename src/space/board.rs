//! Sliding-tile boards, each packed into one machine word.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitXor, Not, Shl, Shr};

use super::{
    CostScale, HashIndex, PackedState, Space, State, StateFormat, SuccessorVisitor, iter_set_bits,
};
use crate::error::{Error, Result};
use crate::record::{Geometry, Label};

/// An integer that stores a board, with one bit field per cell.
pub trait PackedBoard:
    State
    + BitAnd<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    const BITS_PER_CELL: usize;

    /// Returns the index of the blank cell.
    fn find_blank(self) -> usize;

    /// Returns the tile on `cell`.
    #[inline(always)]
    fn get_tile(self, cell: usize) -> usize {
        (self >> (cell * Self::BITS_PER_CELL)).into() as usize & ((1 << Self::BITS_PER_CELL) - 1)
    }
}

macro_rules! impl_packed_board {
    ($integer:ty, $bits:expr, $cell_count:expr) => {
        impl PackedBoard for $integer {
            const BITS_PER_CELL: usize = $bits;

            #[inline(always)]
            fn find_blank(self) -> usize {
                // Subtracting 1 from every field borrows first in the lowest field that is zero.
                const ONES: $integer = (<$integer>::MAX
                    >> (<$integer>::BITS - $bits * $cell_count))
                    / ((1 << $bits) - 1);
                (self.wrapping_sub(ONES) & !self & (ONES << ($bits - 1))).trailing_zeros() as usize
                    / $bits
            }
        }
    };
}
impl_packed_board!(u64, 4, 16);
impl_packed_board!(u128, 5, 25);

/// An unpacked board: its tiles in row-major order, with 0 for the blank.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tiles(Vec<u8>);

impl Tiles {
    /// The side length of the largest supported board.
    pub const MAX_SIDE: usize = 5;

    /// Parses `text`, either digits such as `724506831` or separated numbers. `_` also denotes the blank.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim().trim_start_matches("tiles:").replace('_', "0");
        let is_separator = |c: char| c.is_whitespace() || ",;/|()[]".contains(c);
        let mut parts: Vec<&str> =
            text.split(is_separator).filter(|part| !part.is_empty()).collect();
        if parts.len() < 4 {
            parts = parts.iter().flat_map(|part| part.split_inclusive(|_| true)).collect();
        }
        let parse_tile = |part: &&str| {
            part.parse().map_err(|_| {
                Error::new(format!("`{part}` in the board `{text}` is not a tile"))
                    .with_help("write the tiles row by row with 0 for the blank: `724506831`, or `14,13,15,7,...`")
            })
        };
        Self::new(parts.iter().map(parse_tile).collect::<Result<_>>()?)
    }

    /// Returns the board of `tiles`, or an error unless they are a permutation of 0 to n² - 1.
    pub fn new(tiles: Vec<u8>) -> Result<Self> {
        let side = tiles.len().isqrt();
        if side * side != tiles.len() || !(2..=Self::MAX_SIDE).contains(&side) {
            let cell_count = tiles.len();
            return Err(Error::new(format!(
                "a board must have 4, 9, 16 or 25 cells, but this one has {cell_count}"
            ))
            .with_help(
                "write every tile, with 0 for the blank, \
                 and commas between them on boards larger than 3x3",
            ));
        }
        let max_tile = tiles.len() as u8 - 1;
        if let Some(missing) = (0..=max_tile).find(|tile| !tiles.contains(tile)) {
            let invalid_entry = tiles
                .iter()
                .enumerate()
                .find(|&(cell, &tile)| tile > max_tile || tiles[..cell].contains(&tile));
            let invalid_tile = invalid_entry.map_or(0, |(_, &tile)| tile);
            let reason = if invalid_tile > max_tile { "is too large" } else { "occurs twice" };
            return Err(Error::new(format!(
                "tile {invalid_tile} {reason}, and {missing} is missing from the board"
            ))
            .with_help(format!("use each of 0 to {max_tile} once; 0 is the blank")));
        }
        Ok(Self(tiles))
    }

    /// Returns the ordered board with `side` rows that has the blank in the first cell.
    pub fn with_blank_first(side: usize) -> Self {
        Self((0..(side * side) as u8).collect())
    }

    /// Returns the ordered board with `side` rows that has the blank in the last cell.
    pub fn with_blank_last(side: usize) -> Self {
        Self((1..(side * side) as u8).chain([0]).collect())
    }

    /// Returns the number of rows.
    pub fn get_side_length(&self) -> usize {
        self.0.len().isqrt()
    }

    /// Returns the board as a state of [`super::AnySpace::new_sliding_puzzle`].
    pub fn to_packed(&self) -> PackedState {
        let bits_per_cell =
            if self.get_side_length() <= 4 { u64::BITS_PER_CELL } else { u128::BITS_PER_CELL };
        self.0
            .iter()
            .rev()
            .fold(0, |packed, &tile| packed << bits_per_cell | PackedState::from(tile))
    }

    /// Returns true if the parity, which no move changes, is odd. Boards with equal parity can reach each other.
    pub fn has_odd_parity(&self) -> bool {
        let tiles = &self.0;
        let inversion_count: usize = (0..tiles.len())
            .map(|cell| tiles[..cell].iter().filter(|&&earlier| earlier > tiles[cell]).count())
            .sum();
        let blank = tiles.iter().take_while(|&&tile| tile != 0).count();
        (inversion_count + blank / self.get_side_length() + blank % self.get_side_length()) % 2 == 1
    }
}

impl std::fmt::Display for Tiles {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let tiles: Vec<String> = self.0.iter().map(u8::to_string).collect();
        formatter.write_str(&tiles.join(if self.get_side_length() <= 3 { "" } else { "," }))
    }
}

/// Returns the cells that a blank on `cell` can move to: up, left, right and down, as in Korf's experiments.
pub fn list_blank_moves(side: usize, cell: usize) -> impl Iterator<Item = usize> {
    let row = cell / side;
    let column = cell % side;
    let neighbors = [
        (row.wrapping_sub(1), column),
        (row, column.wrapping_sub(1)),
        (row, column + 1),
        (row + 1, column),
    ];
    neighbors
        .into_iter()
        .filter(move |&(row, column)| row < side && column < side)
        .map(move |(row, column)| row * side + column)
}

/// The sliding-tile puzzle of one size.
pub struct SlidingPuzzle<W> {
    side: usize,
    /// For each position of the blank: the number of moves, and a bit set of their destination cells.
    /// Moves are generated in ascending order of destination.
    moves: [(u32, u32); 32],
    scale: CostScale,
    board_type: PhantomData<W>,
}

impl<W: PackedBoard> SlidingPuzzle<W> {
    pub(super) fn new(side: usize) -> Self {
        let moves = std::array::from_fn(|cell| {
            list_blank_moves(side, cell)
                .fold((0, 0), |(move_count, cells), target| (move_count + 1, cells | 1 << target))
        });
        Self { side, moves, scale: CostScale::new_identity([1.0]), board_type: PhantomData }
    }

    /// Returns the number of rows.
    pub fn side(&self) -> usize {
        self.side
    }

    fn unpack_tiles(&self, board: W) -> Tiles {
        Tiles((0..self.side * self.side).map(|cell| board.get_tile(cell) as u8).collect())
    }
}

impl<W: PackedBoard> Space for SlidingPuzzle<W> {
    type State = W;
    type Index = HashIndex<W>;

    fn create_index(&self) -> HashIndex<W> {
        HashIndex::default()
    }

    fn scale(&self) -> &CostScale {
        &self.scale
    }

    #[inline(always)]
    fn visit_successors(&self, board: W, visitor: &mut impl SuccessorVisitor<W>) -> u32 {
        let blank = board.find_blank();
        let (move_count, targets) = self.moves[blank & 31];
        let pruned_cells =
            visitor.get_pruned_state().map_or(0, |board| 1 << (board.find_blank() & 31));
        for target in iter_set_bits((targets & !pruned_cells).into()) {
            let tile = W::from_packed(board.get_tile(target) as PackedState);
            visitor.visit_successor(
                board
                    ^ (tile << (target * W::BITS_PER_CELL))
                    ^ (tile << (blank * W::BITS_PER_CELL)),
                1.0,
            );
        }
        move_count
    }

    #[inline(always)]
    fn visit_predecessors(&self, board: W, visitor: &mut impl SuccessorVisitor<W>) -> u32 {
        self.visit_successors(board, visitor)
    }

    #[inline(always)]
    fn has_integer_costs(&self) -> bool {
        true
    }

    fn count_states(&self) -> u128 {
        (3..=(self.side * self.side) as u128).product()
    }

    fn may_reach(&self, start: W, goal: W) -> bool {
        self.unpack_tiles(start).has_odd_parity() == self.unpack_tiles(goal).has_odd_parity()
    }
}

impl<W: PackedBoard> StateFormat for SlidingPuzzle<W> {
    fn get_label(&self, board: W) -> Label {
        Label::Name(self.unpack_tiles(board).to_string())
    }

    fn parse_state(&self, text: &str) -> Result<W> {
        let tiles = Tiles::parse(text)?;
        if tiles.get_side_length() != self.side {
            return Err(Error::new(format!(
                "`{text}` is a {0}x{0} board, but the problem is {1}x{1}",
                tiles.get_side_length(),
                self.side
            ))
            .with_help("use boards of the same size for the start and the goal"));
        }
        Ok(W::from_packed(tiles.to_packed()))
    }

    fn describe_space(&self) -> String {
        format!("{}-puzzle; 0 is the blank", self.side * self.side - 1)
    }

    /// Draws the boards whose marker is a letter, side by side. A complete path would be too wide.
    fn draw_ascii(&self, markers: &[(W, char)]) -> Option<String> {
        let mut lines = vec![String::new(); self.side + 1];
        for &(board, symbol) in markers.iter().filter(|(_, symbol)| symbol.is_alphabetic()) {
            lines[0].extend([format!("{symbol:>3}:"), " ".repeat(3 * self.side)]);
            for (line, row) in
                lines[1..].iter_mut().zip(self.unpack_tiles(board).0.chunks(self.side))
            {
                line.extend(
                    row.iter().map(
                        |&tile| if tile == 0 { "  _".to_owned() } else { format!("{tile:>3}") },
                    ),
                );
                line.push_str("    ");
            }
        }
        Some(lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect())
    }

    fn build_geometry(&self, _markers: &[(W, char)]) -> Geometry {
        Geometry::Boards
    }

    fn hash_costs(&self, hasher: &mut blake3::Hasher) {
        hasher.update(b"tiles").update(&[self.side as u8]);
    }
}
