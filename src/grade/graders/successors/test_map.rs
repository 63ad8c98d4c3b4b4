//! The maps on which a successor function is tested.

use crate::check::EditableGrid;
use crate::executor::states;
use crate::grade::task_map::TaskMap;
use crate::input::Map;
use crate::random::SeededRng;
use crate::space::{AnySpace, Grid, PackedState, Space, with_space};
use crate::verify::list_reachable_states;

/// The maximum numbers of tested states on one map. Those nearest to its starts are tested first.
const MAX_BOARDS: usize = 20_000;
const MAX_CELLS: usize = 300_000;
/// The maximum width and height of a generated maze.
pub const MAX_MAZE_SIDE: usize = 5;
const MAZES_PER_SHAPE: usize = 3;

/// A map and the states that are tested on it.
pub struct TestMap {
    pub task_map: TaskMap,
    /// The rows of a maze. Empty for a sliding puzzle.
    pub rows: Vec<String>,
    pub states: Vec<PackedState>,
    /// True if the assignment lists the map, and false if it is generated.
    pub is_listed: bool,
}

/// Returns the `max_count` states of `space` that are nearest to the starts of `map`.
fn list_nearest_states<S: Space>(space: &S, map: &Map, max_count: usize) -> Vec<PackedState> {
    let starts: Vec<S::State> =
        map.instances.iter().map(|instance| instance.to_query().start).collect();
    list_reachable_states(space, &starts, max_count).into_iter().map(Into::into).collect()
}

impl TestMap {
    pub fn new(task_map: TaskMap, is_listed: bool) -> Self {
        let map = &task_map.map;
        let max_count = if map.space.is_sliding_puzzle() { MAX_BOARDS } else { MAX_CELLS };
        let states = with_space!(&*map.space, |space| list_nearest_states(space, map, max_count));
        let rows = states::get_grid(&map.space).map_or_default(Grid::render_rows);
        Self { task_map, rows, states, is_listed }
    }

    pub fn is_square(&self) -> bool {
        self.rows.iter().all(|row| row.chars().count() == self.rows.len())
    }

    /// Returns small mazes with this map's move rules. A course's maze is often square and has a border of
    /// walls, which masks swapped axes and missing bounds checks.
    pub fn generate_small_mazes(&self) -> Vec<Self> {
        let AnySpace::Grid(grid) = &*self.task_map.map.space else { return Vec::new() };
        let query = self.task_map.map.instances[0].to_query();
        let mut rng = SeededRng::new(4, 0);
        // Generated mazes would use other terrain symbols than the handout.
        let has_no_terrain =
            self.rows.iter().all(|row| row.chars().all(|symbol| "#.".contains(symbol)));
        let Some(template) = EditableGrid::from_grid(grid, query.start, query.goals(), &[])
            .filter(|_| has_no_terrain)
        else {
            return Vec::new();
        };
        let mut shapes: Vec<[usize; 2]> = (1..=MAX_MAZE_SIDE)
            .flat_map(|rows| (1..=MAX_MAZE_SIDE).map(move |columns| [rows, columns]))
            .filter(|shape| *shape != [1, 1])
            .collect();
        shapes.sort_by_key(|[rows, columns]| (*rows.min(columns) == 1, rows * columns));
        let parameters = shapes
            .into_iter()
            .flat_map(|shape| (0..MAZES_PER_SHAPE).map(move |index| (shape, 0.15 * index as f64)));
        let maps = parameters.filter_map(|(shape, wall_density)| {
            template.generate_similar(shape, wall_density, &mut rng).to_map("maze")
        });
        maps.map(|map| Self::new(TaskMap { map, is_hidden: false }, false)).collect()
    }
}
