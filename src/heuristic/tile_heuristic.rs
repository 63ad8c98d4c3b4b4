//! The choice of an incremental heuristic for the 15-puzzle.

use super::PatternDatabase;

/// The implementations of [`super::IncrementalHeuristic`].
pub enum TileHeuristic<'a> {
    /// A sum of independent contributions of the tiles.
    DeltaTable(Box<[[i8; 16]; 256]>),
    PatternDatabase(&'a PatternDatabase),
}
