//! The interface between a domain and input, output and hashing.

use super::Space;
use crate::error::Result;
use crate::record::{Geometry, Label};

/// Parses, formats, draws and hashes the states of a space.
pub trait StateFormat: Space {
    /// Returns the name or coordinates of `state` in the notation of the input file.
    fn get_label(&self, state: Self::State) -> Label;

    /// Returns the state that the user input `text` denotes.
    fn parse_state(&self, text: &str) -> Result<Self::State>;

    /// Returns a one-line description of the space, including the settings in effect.
    fn describe_space(&self) -> String;

    /// Returns the map as text, with later markers drawn over earlier ones, or `None` if the space has no map.
    fn draw_ascii(&self, _markers: &[(Self::State, char)]) -> Option<String> {
        None
    }

    /// Returns the geometry for figures: the region around the markers, or the whole map if there are none.
    fn build_geometry(&self, _markers: &[(Self::State, char)]) -> Geometry {
        Geometry::TooLarge
    }

    /// Updates `hasher` with everything that determines path costs, independently of the file format.
    fn hash_costs(&self, hasher: &mut blake3::Hasher);

    /// Updates `hasher` with everything that a result can depend on, including names, positions and edge order.
    fn hash_contents(&self, hasher: &mut blake3::Hasher) {
        self.hash_costs(hasher);
    }
}
