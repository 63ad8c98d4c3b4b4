//! The names of the built-in heuristics.

/// A built-in heuristic, or one of the two offsets that formulas can use.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    strum::EnumIter,
    strum::EnumString,
    strum::VariantNames,
    strum::Display,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum BuiltinHeuristic {
    /// 0 on every state.
    Zero,
    // `planar` relies on the order of the next three variants.
    /// dx + dy; on a board, summed over the tiles.
    Manhattan,
    /// The optimal eight-connected cost on a grid without walls.
    Octile,
    /// The larger of dx and dy.
    Chebyshev,
    /// The straight-line distance; on a board, summed over the tiles.
    #[strum(to_string = "euclidean", serialize = "straight-line")]
    Euclidean,
    /// The number of tiles that are not on their goal cell, excluding the blank.
    Misplaced,
    /// Manhattan, plus 2 for each tile that must leave its goal row or column so that other tiles can pass.
    LinearConflict,
    /// The sum, over disjoint groups of tiles, of the minimum number of moves of each group.
    PatternDatabase,
    /// The cost to the farthest remaining target.
    FarthestTarget,
    /// The cost to the nearest remaining target, plus the weight of a minimum spanning tree of the remaining targets.
    SpanningTree,
    /// The horizontal distance to the goal.
    Dx,
    /// The vertical distance to the goal.
    Dy,
}
