//! State spaces: the states, edges and costs that a search operates on.
//!
//! Searches and checks are generic over [`Space`], so each is compiled once per domain. Code that
//! only stores or passes problems holds an [`AnySpace`] and identifies states by [`PackedState`].

mod any_space;
mod bit_set;
mod board;
mod cost;
mod format;
mod graph;
mod grid;
mod grid_format;
mod index;
mod names;
mod state;
mod state_space;
mod tour;
mod visitor;

pub use any_space::AnySpace;
pub(crate) use any_space::with_space;
pub use bit_set::iter_set_bits;
pub use board::{PackedBoard, SlidingPuzzle, Tiles, list_blank_moves};
pub use cost::{CostScale, Tolerance};
pub use format::StateFormat;
pub use graph::{Directedness, Edge, Graph};
pub use grid::{CornerCutting, Grid, MoveRules, Terrain, TerrainKind};
pub use index::{DenseIndex, HashIndex, StateIndex, StateSet, TreeIndex};
pub use names::StateNames;
pub use state::{PackedState, State};
pub use state_space::{MAX_ENUMERATED_STATES, ReversedSpace, Space};
pub use tour::Tour;
pub use visitor::{CostBound, SuccessorFilter, SuccessorVisitor};

pub use crate::record::CoordinateSystem;
