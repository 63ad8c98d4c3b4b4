//! Iterative-deepening A*.
//!
//! One loop raises the bound, tests for the goal and counts nodes. A `SearchTree` defines the node type and
//! pushes the children. There is a generic tree and a faster one for sliding tiles.

mod generic;
mod tiles;
mod tree_search;

pub(super) use generic::GenericTree;
pub(super) use tiles::search_tiles;
pub(super) use tree_search::search_tree;
