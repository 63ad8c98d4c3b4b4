//! The parameters of a map generator.

use crate::input::Map;
use crate::random::SeededRng;
use crate::record::{Series, SeriesParameter};

/// The kind of map that a generator produces.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum GeneratorKind {
    /// Grids with walls at random cells.
    Obstacles,
    /// Mazes of corridors one cell wide.
    Maze,
    /// Grids with regions of different terrain.
    Terrain,
    /// Sliding-tile boards at an exact solution depth.
    Boards,
}

/// The parameters of a family of generated maps.
#[derive(Debug, Clone)]
pub struct Generator {
    /// The kind of map.
    pub kind: GeneratorKind,
    /// The name of the family, which is the prefix of each map's name.
    pub name: String,
    /// The sizes of the grids, or the depths of the boards.
    pub sizes_or_depths: Vec<u32>,
    /// The number of instances for each size or depth.
    pub instance_count: usize,
    /// The seed of the random number generator.
    pub seed: u64,
    /// The fraction of cells that are walls, for obstacles and terrain.
    pub density: Option<f64>,
    /// The fraction of a maze's inner walls that are removed, so that it has more than one path.
    pub loop_probability: Option<f64>,
    /// The number of grid cells to visit. If it is set, the problem is a tour.
    pub target_count: Option<usize>,
    /// The number of rows of a board.
    pub side: Option<usize>,
}

impl Generator {
    /// Returns `map` with the name and the series of the size or depth `value` in this family.
    pub(super) fn assign_series(&self, value: u32, map: Map) -> Map {
        let parameter = if self.kind == GeneratorKind::Boards {
            SeriesParameter::Depth
        } else {
            SeriesParameter::Size
        };
        Map {
            name: format!("{}-{value}", self.name),
            series: Some(Series { family: self.name.clone(), parameter, value }),
            ..map
        }
    }

    /// Returns the random number generator for instance `number` of the size or depth `value`.
    pub(super) fn create_rng(&self, value: u32, number: usize) -> SeededRng {
        SeededRng::new(self.seed, u64::from(value) << 32 | number as u64)
    }
}
