//! A space of any domain, for code that stores problems without being generic over the domain.

use super::{Graph, Grid, PackedState, SlidingPuzzle, Space, State, StateFormat, Tolerance, Tour};
use crate::error::Result;
use crate::record::{Geometry, Label};

/// One of the built-in domains.
pub enum AnySpace {
    /// An explicit graph.
    Graph(Graph),
    Grid(Grid),
    /// A grid with cells to visit.
    Tour(Tour),
    /// A sliding-tile puzzle up to 4x4.
    Board(SlidingPuzzle<u64>),
    /// A 5x5 sliding-tile puzzle.
    LargeBoard(SlidingPuzzle<u128>),
}

/// Evaluates `$body` with `$space` bound to the concrete space inside an [`AnySpace`].
macro_rules! with_space {
    ($any_space:expr, |$space:ident| $body:expr) => {
        match $any_space {
            $crate::space::AnySpace::Graph($space) => $body,
            $crate::space::AnySpace::Grid($space) => $body,
            $crate::space::AnySpace::Tour($space) => $body,
            $crate::space::AnySpace::Board($space) => $body,
            $crate::space::AnySpace::LargeBoard($space) => $body,
        }
    };
}
pub(crate) use with_space;

/// Returns `markers` with each label parsed to a state. Labels that are not states of `space` are omitted.
fn resolve_markers<S: StateFormat>(space: &S, markers: &[(&Label, char)]) -> Vec<(S::State, char)> {
    let resolve_marker = |&(label, symbol): &(&Label, char)| {
        Some((space.parse_state(&label.to_string()).ok()?, symbol))
    };
    markers.iter().filter_map(resolve_marker).collect()
}

impl AnySpace {
    /// Returns the sliding-tile puzzle with `side` rows, at most [`super::Tiles::MAX_SIDE`].
    pub fn new_sliding_puzzle(side: usize) -> Self {
        if side <= 4 {
            Self::Board(SlidingPuzzle::new(side))
        } else {
            Self::LargeBoard(SlidingPuzzle::new(side))
        }
    }

    /// Returns the name or coordinates of `state` in the notation of the input file.
    pub fn get_label(&self, state: PackedState) -> Label {
        with_space!(self, |space| space.get_label(State::from_packed(state)))
    }

    /// Returns the state that the user input `text` denotes.
    pub fn parse_state(&self, text: &str) -> Result<PackedState> {
        fn parse_state<S: StateFormat>(space: &S, text: &str) -> Result<PackedState> {
            space.parse_state(text).map(Into::into)
        }
        with_space!(self, |space| parse_state(space, text))
    }

    /// Returns a one-line description of the space, including the settings in effect.
    pub fn describe_space(&self) -> String {
        with_space!(self, |space| space.describe_space())
    }

    /// Returns the map as text with those of `markers` that are not on walls, or `None` if the space has no map.
    pub fn draw_ascii(&self, markers: &[(&Label, char)]) -> Option<String> {
        with_space!(self, |space| space.draw_ascii(&resolve_markers(space, markers)))
    }

    /// Returns the geometry for figures: the region around `markers`, or the whole map if there are none.
    pub fn build_geometry(&self, markers: &[(&Label, char)]) -> Geometry {
        with_space!(self, |space| space.build_geometry(&resolve_markers(space, markers)))
    }

    /// Returns each successor of `state` with the unscaled cost of its edge.
    pub fn list_successors(&self, state: PackedState) -> Vec<(PackedState, f64)> {
        fn list_successors<S: Space>(space: &S, state: PackedState) -> Vec<(PackedState, f64)> {
            let mut successors = Vec::new();
            space.visit_successors(
                State::from_packed(state),
                &mut |next: S::State, scaled_cost| {
                    successors.push((next.into(), space.scale().unscale_cost(scaled_cost)));
                },
            );
            successors
        }
        with_space!(self, |space| list_successors(space, state))
    }

    /// Returns true if the states are sliding-tile boards.
    pub fn is_sliding_puzzle(&self) -> bool {
        matches!(self, Self::Board(_) | Self::LargeBoard(_))
    }

    /// Returns the tolerance for comparing costs in this space.
    pub fn get_tolerance(&self) -> Tolerance {
        with_space!(self, |space| space.scale().get_tolerance())
    }

    /// Returns a hash of everything that determines path costs in this space.
    pub fn compute_fingerprint(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        with_space!(self, |space| space.hash_costs(&mut hasher));
        hasher.finalize()
    }
}
