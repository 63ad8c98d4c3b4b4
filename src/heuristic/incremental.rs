//! Heuristics for the 15-puzzle that IDA* updates after each move.

/// An admissible, integer-valued heuristic for the 15-puzzle that is updated incrementally after each move.
pub trait IncrementalHeuristic {
    /// The data stored per node for the update.
    type Memo: Copy;

    /// Returns the memo of the start state `board`.
    fn create_memo(&self, board: u64) -> Self::Memo;

    /// Returns the updated `memo` and the change of h after `tile` moves.
    /// `move_code` is the tile's old cell times 16 plus its new cell.
    fn apply_move(&self, memo: Self::Memo, tile: usize, move_code: u8) -> (Self::Memo, i32);
}

/// A table of the change of h, indexed by move code and then by tile.
impl IncrementalHeuristic for [[i8; 16]; 256] {
    type Memo = ();

    fn create_memo(&self, _board: u64) {}

    #[inline(always)]
    fn apply_move(&self, (): (), tile: usize, move_code: u8) -> ((), i32) {
        ((), self[usize::from(move_code)][tile & 15].into())
    }
}
