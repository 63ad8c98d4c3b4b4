//! A small grid or tour that can be shrunk, randomized and written as a problem file.

use std::fmt::Write;
use std::ops::Range;

use crate::input::{Instance, Map, build_tour_map};
use crate::random::SeededRng;
use crate::space::{AnySpace, CoordinateSystem, Grid, MoveRules, PackedState, Space, Terrain};

const WALL: char = '#';
const FLOOR: char = '.';
const TARGET: char = 'T';

/// A row and a column.
type Cell = [usize; 2];

/// A grid problem as rows of symbols: `WALL`, `FLOOR`, `TARGET`, and a letter for each further terrain.
#[derive(Clone)]
pub struct EditableGrid {
    rows: Vec<Vec<char>>,
    pub start: Cell,
    /// Empty for a tour.
    goals: Vec<Cell>,
    moves: MoveRules,
    /// The cost of `FLOOR`, and then of `a`, `b` and so on.
    terrain_costs: Vec<f64>,
}

/// Returns the symbol of the terrain at `terrain_index` in `terrain_costs`.
fn get_terrain_symbol(terrain_index: usize) -> char {
    if terrain_index == 0 { FLOOR } else { (b'a' + terrain_index as u8 - 1) as char }
}

impl EditableGrid {
    /// Returns an editable copy of `grid`, or `None` if it has more terrain costs than there are letters.
    pub fn from_grid(grid: &Grid, start: u32, goals: &[u32], targets: &[u32]) -> Option<Self> {
        let get_position =
            |state: u32| grid.get_screen_position(state).map(|coordinate| coordinate as usize);
        let mut terrain_costs =
            vec![grid.get_cell_cost(targets.first().copied().unwrap_or(start)).unwrap_or(1.0)];
        let mut get_symbol = |cost: f64| {
            let terrain_index = terrain_costs
                .iter()
                .position(|&other| other == cost)
                .unwrap_or(terrain_costs.len());
            if terrain_index == terrain_costs.len() {
                terrain_costs.push(cost);
            }
            (terrain_index <= 26).then(|| get_terrain_symbol(terrain_index))
        };
        let mut convert_row = |cells: Vec<u32>| {
            cells
                .into_iter()
                .map(|cell| grid.get_cell_cost(cell).map_or(Some(WALL), &mut get_symbol))
                .collect()
        };
        let mut rows: Vec<Vec<char>> =
            grid.list_cells_by_row().map(&mut convert_row).collect::<Option<_>>()?;
        for [row, column] in targets.iter().copied().map(get_position) {
            rows[row][column] = TARGET;
        }
        Some(Self {
            rows,
            start: get_position(start),
            goals: goals.iter().copied().map(get_position).collect(),
            moves: if grid.moves().has_diagonals {
                grid.moves()
            } else {
                MoveRules::FOUR_CONNECTED
            },
            terrain_costs,
        })
    }

    fn get_shape(&self) -> [usize; 2] {
        [self.rows.len(), self.rows[0].len()]
    }

    fn list_cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let [row_count, column_count] = self.get_shape();
        (0..row_count * column_count).map(move |index| [index / column_count, index % column_count])
    }

    /// Returns the number of cells, and the number of goals and non-floor cells. Smaller values are simpler.
    pub fn get_complexity(&self) -> (usize, usize) {
        (
            self.get_shape().iter().product(),
            self.rows.iter().flatten().filter(|&&symbol| symbol != FLOOR).count()
                + self.goals.len(),
        )
    }

    /// Returns a random map with the same rules. Each cell is a wall or special terrain with probability `density`.
    pub fn generate_similar(
        &self,
        [row_count, column_count]: [usize; 2],
        density: f64,
        rng: &mut SeededRng,
    ) -> Self {
        let mut generate_symbol = |_| {
            if rng.sample_fraction() < density {
                get_non_floor_symbol(rng.sample_index(self.terrain_costs.len()))
            } else {
                FLOOR
            }
        };
        let mut generated = Self {
            rows: (0..row_count)
                .map(|_| (0..column_count).map(&mut generate_symbol).collect())
                .collect(),
            ..self.clone()
        };
        let mut cells: Vec<Cell> = generated.list_cells().collect();
        generated.start = rng.remove_random(&mut cells).unwrap_or_default();
        let max_goal_count = if self.goals.is_empty() { 6 } else { self.goals.len().min(2) };
        let goal_count = 1 + rng.sample_index(max_goal_count);
        let goal_cells: Vec<Cell> =
            std::iter::from_fn(|| rng.remove_random(&mut cells)).take(goal_count).collect();
        for &[row, column] in goal_cells.iter().chain([&generated.start]) {
            let is_target = self.goals.is_empty() && [row, column] != generated.start;
            let free_symbol =
                Some(generated.rows[row][column]).filter(|&symbol| symbol != WALL).unwrap_or(FLOOR);
            generated.rows[row][column] = if is_target { TARGET } else { free_symbol };
        }
        Self { goals: if self.goals.is_empty() { Vec::new() } else { goal_cells }, ..generated }
    }

    /// Returns the map with the start moved to the first goal.
    pub fn with_start_at_goal(self) -> Self {
        Self { start: self.goals.first().copied().unwrap_or(self.start), ..self }
    }

    /// Returns the map without the rows (`axis` 0) or columns (`axis` 1) in `removed`. A removed start moves to
    /// the first goal. Returns `None` if no goal or no start remains.
    fn remove_lines(&self, axis: usize, removed: &Range<usize>) -> Option<Self> {
        let shift_cell = |mut cell: Cell| {
            if removed.contains(&cell[axis]) {
                return None;
            }
            if cell[axis] >= removed.end {
                cell[axis] -= removed.len();
            }
            Some(cell)
        };
        let goals: Vec<Cell> = self.goals.iter().copied().filter_map(shift_cell).collect();
        let start = shift_cell(self.start)
            .or(goals.first().copied())
            .filter(|_| goals.is_empty() == self.goals.is_empty())?;
        let mut rows = self.rows.clone();
        if axis == 0 {
            rows.drain(removed.clone());
        } else {
            for row in &mut rows {
                row.drain(removed.clone());
            }
        }
        Some(Self { rows, start, goals, ..self.clone() })
    }

    /// Returns the maps that are one step simpler, with the largest reductions first.
    pub fn list_reductions(&self) -> impl Iterator<Item = Self> {
        let shape = self.get_shape();
        let widths = std::iter::successors(Some(shape[0].max(shape[1]).div_ceil(2)), |&width| {
            (width > 1).then(|| width.div_ceil(2))
        });
        let removals = widths.flat_map(move |width| {
            (0..2).flat_map(move |axis| {
                (0..shape[axis])
                    .step_by(width)
                    .map(move |first| (axis, first..shape[axis].min(first + width)))
            })
        });
        let clear_cell = |[row, column]: Cell| {
            (self.rows[row][column] != FLOOR).then(|| {
                let mut edited = self.clone();
                edited.rows[row][column] = FLOOR;
                edited
            })
        };
        removals
            .filter_map(|(axis, removed)| self.remove_lines(axis, &removed))
            .chain(self.list_cells().filter_map(clear_cell))
    }

    /// Returns the terrain that `symbol` denotes. A target lies on floor.
    fn get_terrain(&self, symbol: char) -> Terrain {
        match symbol {
            WALL => Terrain::new_wall(WALL),
            FLOOR | TARGET => Terrain::new_land(FLOOR, self.terrain_costs[0]),
            letter => {
                Terrain::new_land(letter, self.terrain_costs[usize::from(letter as u8 - b'a') + 1])
            }
        }
    }

    /// Returns the problem as a map called `name`, equal to the result of parsing [`Self::to_toml`].
    /// Returns `None` if the start or a goal is a wall, or if a tour has no target or an unreachable one.
    pub fn to_map(&self, name: &str) -> Option<Map> {
        let mut symbols = indexmap::IndexSet::new();
        let cells: Vec<u8> =
            self.rows.iter().flatten().map(|&symbol| symbols.insert_full(symbol).0 as u8).collect();
        let legend = symbols.into_iter().map(|symbol| self.get_terrain(symbol)).collect();
        let [_, column_count] = self.get_shape();
        let grid = Grid::new(column_count, &cells, legend, self.moves, CoordinateSystem::RowColumn);
        let find_state = |[row, column]: Cell| {
            Some(grid.get_cell(row, column)).filter(|&state| grid.contains(state))
        };
        let start = find_state(self.start)?;
        if self.goals.is_empty() {
            let targets = self
                .list_cells()
                .filter(|&[row, column]| self.rows[row][column] == TARGET)
                .filter_map(find_state)
                .collect();
            return build_tour_map(name.to_owned(), 1, grid, start, targets).ok();
        }
        let mut goals: Vec<PackedState> = self
            .goals
            .iter()
            .map(|&goal| find_state(goal).map(PackedState::from))
            .collect::<Option<_>>()?;
        goals.sort_unstable();
        goals.dedup();
        let instance =
            Instance { number: 1, start: Some(start.into()), goals, published_cost: None };
        Some(Map::new(name.to_owned(), AnySpace::Grid(grid), vec![instance]))
    }

    /// Returns the text of the equivalent problem file.
    pub fn to_toml(&self) -> String {
        let mut text = format!("start = {:?}\n", self.start);
        if !self.goals.is_empty() {
            let _ = writeln!(text, "goals = {:?}", self.goals);
        }
        if self.moves.has_diagonals {
            let _ = writeln!(
                text,
                "moves = 8\ndiagonal_cost = {:?}\ncorner_cutting = \"{}\"",
                self.moves.diagonal_cost, self.moves.corner_cutting
            );
        }
        let is_used = |&(terrain_index, &cost): &(usize, &f64)| {
            if terrain_index == 0 {
                cost != 1.0
            } else {
                self.rows.iter().flatten().any(|&cell| cell == get_terrain_symbol(terrain_index))
            }
        };
        let terrain: Vec<String> = self
            .terrain_costs
            .iter()
            .enumerate()
            .filter(is_used)
            .map(|(terrain_index, cost)| {
                format!("\"{}\" = {cost:?}", get_terrain_symbol(terrain_index))
            })
            .collect();
        if !terrain.is_empty() {
            let _ = writeln!(text, "terrain = {{ {} }}", terrain.join(", "));
        }
        let drawing: String = self.rows.iter().flat_map(|row| row.iter().chain(&['\n'])).collect();
        format!("{text}grid = \"\"\"\n{drawing}\"\"\"\n")
    }
}

/// Returns the symbol of `terrain_index`, with a wall in place of the floor.
fn get_non_floor_symbol(terrain_index: usize) -> char {
    if terrain_index == 0 { WALL } else { get_terrain_symbol(terrain_index) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::parse_map_text;
    use crate::space::{CornerCutting, StateFormat, with_space};

    /// Returns the name, the content hash, the start and the goals of `map`.
    fn summarize_map(map: &Map) -> String {
        let mut hasher = blake3::Hasher::new();
        with_space!(&*map.space, |space| space.hash_contents(&mut hasher));
        format!("{} {} {:?}", map.name, hasher.finalize(), map.instances)
    }

    #[test]
    fn map_equals_the_parsed_problem_file() {
        let diagonal_moves = MoveRules {
            has_diagonals: true,
            diagonal_cost: 1.4,
            corner_cutting: CornerCutting::OneSide,
        };
        let many_costs: Vec<f64> = (1..=27).map(f64::from).collect();
        let mut rng = SeededRng::new(1, 0);
        let mut valid_count = 0;
        for (goals, moves, terrain_costs) in [
            (vec![[0, 0]], MoveRules::FOUR_CONNECTED, vec![1.0]),
            (vec![[0, 0]; 2], diagonal_moves, vec![0.5, 0.0, 3.0]),
            (vec![[0, 0]], MoveRules::EIGHT_CONNECTED, many_costs.clone()),
            (Vec::new(), MoveRules::FOUR_CONNECTED, many_costs),
        ] {
            let template =
                EditableGrid { rows: Vec::new(), start: [0, 0], goals, moves, terrain_costs };
            for index in 0..100 {
                let grid =
                    template.generate_similar([1 + index % 5, 1 + index / 20], 0.5, &mut rng);
                for grid in grid.list_reductions().chain([grid.clone()]) {
                    let text = grid.to_toml();
                    let expected = parse_map_text("map.toml", text.clone()).ok();
                    let actual = grid.to_map("map.toml");
                    assert_eq!(
                        actual.as_ref().map(summarize_map),
                        expected.as_ref().map(summarize_map),
                        "{text}"
                    );
                    valid_count += usize::from(actual.is_some());
                }
            }
        }
        assert!(valid_count > 1000);
    }
}
