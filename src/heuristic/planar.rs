//! Distances in the plane, for grids and for graphs with positions.

use std::f64::consts::SQRT_2;

use super::formula_cache::GridShape;
use super::{BuiltinHeuristic, Domain};
use crate::space::{Graph, Grid, Space};

/// A goal position, with the factor of each built-in of the form `long + factor * short`.
/// `long` and `short` are the larger and the smaller of dx and dy.
pub struct PlanarGoal {
    position: [f64; 2],
    short_factors: [f64; 3],
}

/// Returns the index of `builtin` in `short_factors`. The index is out of bounds if it has no factor.
#[inline(always)]
fn get_factor_index(builtin: BuiltinHeuristic) -> usize {
    (builtin as usize).wrapping_sub(BuiltinHeuristic::Manhattan as usize)
}

impl PlanarGoal {
    fn new(position: [f64; 2], diagonal_cost: f64) -> Self {
        Self { position, short_factors: [1.0, diagonal_cost - 1.0, 0.0] }
    }

    #[inline(always)]
    fn compute_distance(&self, builtin: BuiltinHeuristic, [x, y]: [f64; 2]) -> f64 {
        let dx = (x - self.position[0]).abs();
        let dy = (y - self.position[1]).abs();
        let short = if dx < dy { dx } else { dy };
        let long = if dx > dy { dx } else { dy };
        match self.short_factors.get(get_factor_index(builtin)) {
            Some(short_factor) => long + short_factor * short,
            None if builtin == BuiltinHeuristic::Euclidean => (dx * dx + dy * dy).sqrt(),
            None if builtin == BuiltinHeuristic::Dx => dx,
            None if builtin == BuiltinHeuristic::Dy => dy,
            None => 0.0,
        }
    }
}

fn is_planar(builtin: BuiltinHeuristic) -> bool {
    use BuiltinHeuristic::{Chebyshev, Dx, Dy, Euclidean, Manhattan, Octile};
    matches!(builtin, Manhattan | Octile | Chebyshev | Euclidean | Dx | Dy)
}

/// Returns the diagonal cost that `octile` assumes on `grid`: the grid's cost, clamped to the range in which
/// the formula is a metric.
fn get_octile_diagonal_cost(grid: &Grid) -> f64 {
    if grid.moves().has_diagonals { grid.moves().diagonal_cost.clamp(1.0, 2.0) } else { SQRT_2 }
}

/// A goal on a grid, with the factors of `long` and `short` also as scaled integers.
pub struct GridGoal {
    planar_goal: PlanarGoal,
    position: [i32; 2],
    scaled_long_factor: i64,
    scaled_short_factors: [i64; 3],
    /// False if the scale factor is so large that a scaled heuristic value could overflow.
    is_in_integer_range: bool,
}

impl Domain for Grid {
    type GoalData = GridGoal;

    fn prepare_goal(&self, goal: u32) -> GridGoal {
        let position = self.get_position(goal);
        let planar_goal = PlanarGoal::new(
            [position[1].into(), position[0].into()],
            get_octile_diagonal_cost(self),
        );
        let scaled_long_factor = self.scale().scale_cost(1.0);
        GridGoal {
            scaled_short_factors: planar_goal.short_factors.map(|short_factor| {
                (self.scale().scale_cost(1.0 + short_factor) - scaled_long_factor) as i64
            }),
            scaled_long_factor: scaled_long_factor as i64,
            is_in_integer_range: self
                .scale()
                .has_integer_range_for(self.get_dimensions().iter().sum()),
            position,
            planar_goal,
        }
    }

    #[inline(always)]
    fn evaluate_builtin_scaled(
        &self,
        builtin: BuiltinHeuristic,
        goal: &GridGoal,
        cell: u32,
    ) -> Option<i64> {
        let scaled_short_factor = goal
            .scaled_short_factors
            .get(get_factor_index(builtin))
            .filter(|_| goal.is_in_integer_range)?;
        let [row, column] = self.get_position(cell);
        let dx = (column - goal.position[1]).unsigned_abs();
        let dy = (row - goal.position[0]).unsigned_abs();
        Some(
            i64::from(dx.max(dy)) * goal.scaled_long_factor
                + i64::from(dx.min(dy)) * scaled_short_factor,
        )
    }

    #[inline(always)]
    fn evaluate_builtin(&self, builtin: BuiltinHeuristic, goal: &GridGoal, cell: u32) -> f64 {
        let [row, column] = self.get_position(cell);
        goal.planar_goal.compute_distance(builtin, [column.into(), row.into()])
    }

    fn get_grid_shape(&self) -> Option<GridShape> {
        let [row_count, column_count] = self.get_dimensions();
        Some(GridShape { row_count, column_count, diagonal_cost: get_octile_diagonal_cost(self) })
    }

    #[inline(always)]
    fn get_offset_index(&self, goal: &GridGoal, cell: u32) -> usize {
        let [row, column] = self.get_position(cell);
        row.abs_diff(goal.position[0]) as usize * self.get_dimensions()[1]
            + column.abs_diff(goal.position[1]) as usize
    }

    fn supports_builtin(&self, builtin: BuiltinHeuristic) -> bool {
        is_planar(builtin)
    }

    /// A metric satisfies the triangle inequality, so it is consistent if no edge costs less than its length.
    fn is_provably_consistent(&self, builtin: BuiltinHeuristic) -> bool {
        let moves = self.moves();
        let min_terrain_cost = self.min_terrain_cost();
        let diagonal_estimate = PlanarGoal::new([0.0; 2], get_octile_diagonal_cost(self))
            .compute_distance(builtin, [1.0; 2]);
        min_terrain_cost >= 1.0
            && !(moves.has_diagonals
                && self
                    .scale()
                    .get_tolerance()
                    .is_less(min_terrain_cost * moves.diagonal_cost, diagonal_estimate))
    }
}

impl Domain for Graph {
    type GoalData = PlanarGoal;

    #[inline(always)]
    fn prepare_goal(&self, goal: u32) -> PlanarGoal {
        PlanarGoal::new(
            self.positions().map_or([0.0; 2], |positions| positions[goal as usize]),
            SQRT_2,
        )
    }

    #[inline(always)]
    fn evaluate_builtin(&self, builtin: BuiltinHeuristic, goal: &PlanarGoal, state: u32) -> f64 {
        goal.compute_distance(builtin, self.prepare_goal(state).position)
    }

    fn supports_builtin(&self, builtin: BuiltinHeuristic) -> bool {
        is_planar(builtin) && self.positions().is_some()
    }

    fn is_provably_consistent(&self, builtin: BuiltinHeuristic) -> bool {
        let tolerance = self.scale().get_tolerance();
        (0..self.count_states() as u32).all(|state| {
            let source = self.prepare_goal(state);
            let mut is_consistent = true;
            self.visit_successors(state, &mut |next, cost| {
                is_consistent &=
                    !tolerance.is_less(cost, self.evaluate_builtin(builtin, &source, next));
            });
            is_consistent
        })
    }
}
