//! Common errors in heuristics, by domain.

use crate::heuristic::{BuiltinHeuristic, Domain};
use crate::record::{Message, MessageId, message};
use crate::space::{Graph, Grid, PackedBoard, SlidingPuzzle, Tiles, Tour, iter_set_bits};
use crate::text::format_cost;

/// Returns true if the erroneous heuristic can return, on a state, a value that satisfies the predicate.
type ValueMatcher<'a, T> = Box<dyn Fn(T, &dyn Fn(f64) -> bool) -> bool + 'a>;

/// An erroneous heuristic, and the hint for its author.
pub struct KnownError<'a, T> {
    pub(super) hint: Message,
    pub(super) matches_value: ValueMatcher<'a, T>,
}

/// A domain with a list of common errors in heuristics.
pub trait KnownErrors: Domain {
    /// Returns the known errors of heuristics for `goals`.
    fn list_known_errors<'a>(
        &'a self,
        goals: &'a [Self::State],
    ) -> Vec<KnownError<'a, Self::State>>;
}

/// Returns an error with `hint` whose value is the minimum of `evaluate(state, goal)` over `goals`.
fn make_known_error<'a, T: Copy>(
    goals: &'a [T],
    hint: Message,
    evaluate: impl Fn(T, T) -> f64 + 'a,
) -> KnownError<'a, T> {
    let get_min_value =
        move |state| goals.iter().map(|&goal| evaluate(state, goal)).fold(f64::INFINITY, f64::min);
    KnownError {
        hint,
        matches_value: Box::new(move |state, is_match| is_match(get_min_value(state))),
    }
}

/// Returns the errors of using squared distance, or a metric that is inconsistent on `space`.
/// `make_hint` returns the hint for such a metric.
fn list_planar_errors<'a, S: Domain>(
    space: &'a S,
    goals: &'a [S::State],
    make_hint: impl Fn(BuiltinHeuristic) -> Message,
) -> Vec<KnownError<'a, S::State>> {
    let get_distance = move |builtin, state, goal| {
        space.evaluate_builtin(builtin, &space.prepare_goal(goal), state)
    };
    let inconsistent_builtins = [
        BuiltinHeuristic::Manhattan,
        BuiltinHeuristic::Euclidean,
        BuiltinHeuristic::Octile,
        BuiltinHeuristic::Chebyshev,
    ]
    .into_iter()
    .filter(|&builtin| !space.is_provably_consistent(builtin));
    let metric_errors = inconsistent_builtins.map(|builtin| {
        make_known_error(goals, make_hint(builtin), move |state, goal| {
            get_distance(builtin, state, goal)
        })
    });
    metric_errors
        .chain([make_known_error(goals, message!(MessageId::AdviceSquared), move |state, goal| {
            get_distance(BuiltinHeuristic::Euclidean, state, goal).powi(2)
        })])
        .collect()
}

impl KnownErrors for Grid {
    fn list_known_errors<'a>(&'a self, goals: &'a [u32]) -> Vec<KnownError<'a, u32>> {
        let min_terrain_cost = self.min_terrain_cost();
        let diagonal_cost = self.moves().diagonal_cost;
        let recommended = match (self.moves().has_diagonals, diagonal_cost) {
            (false, _) => "manhattan",
            (true, 1.0) => "chebyshev",
            (true, _) => "octile",
        };
        let mut errors = list_planar_errors(self, goals, |builtin| {
            let message_id = match builtin {
                _ if min_terrain_cost == 0.0 => MessageId::AdviceFreeSteps,
                _ if min_terrain_cost < 1.0 => MessageId::AdviceCheapSteps,
                BuiltinHeuristic::Manhattan => MessageId::AdviceManhattanDiagonal,
                _ => MessageId::AdviceDiagonal,
            };
            message!(
                message_id,
                measure = builtin,
                suited = recommended,
                cheapest = format_cost(min_terrain_cost),
                diagonal = format_cost(diagonal_cost)
            )
        });
        for power in [1, 2] {
            errors.push(make_known_error(
                goals,
                message!(MessageId::AdviceSwapped),
                move |cell, goal| {
                    let [row, column] = self.get_screen_position(cell);
                    let [goal_row, goal_column] = self.get_screen_position(goal);
                    let sum: f64 = [row - goal_column, column - goal_row]
                        .iter()
                        .map(|offset| f64::from(offset.abs()).powi(power))
                        .sum();
                    if power == 2 { sum.sqrt() } else { sum }
                },
            ));
        }
        errors
    }
}

impl KnownErrors for Graph {
    fn list_known_errors<'a>(&'a self, goals: &'a [u32]) -> Vec<KnownError<'a, u32>> {
        let make_hint =
            |builtin: BuiltinHeuristic| message!(MessageId::AdviceShortEdges, measure = builtin);
        if self.positions().is_some() {
            list_planar_errors(self, goals, make_hint)
        } else {
            Vec::new()
        }
    }
}

/// A tile with its row and column on a board and in the goal.
struct TileLocation {
    is_blank: bool,
    position: [usize; 2],
    goal_position: [usize; 2],
}

/// Returns the contribution of a tile to a heuristic, given the tile's dy and dx to its goal cell.
type TileCost = fn(usize, usize) -> usize;

const MANHATTAN_COST: TileCost = |dy, dx| dy + dx;
const MISPLACED_COST: TileCost = |dy, dx| usize::from(dy + dx > 0);
const SQUARED_COST: TileCost = |dy, dx| dy * dy + dx * dx;

/// Returns the tiles of `board`, which has `side` rows, in row-major order and with their positions in `goal`.
fn locate_tiles<W: PackedBoard>(
    side: usize,
    board: W,
    goal: W,
) -> impl Iterator<Item = TileLocation> {
    (0..side * side).map(move |cell| {
        let tile = board.get_tile(cell);
        let goal_cell = (0..side * side).find(|&cell| goal.get_tile(cell) == tile).unwrap_or(0);
        TileLocation {
            is_blank: tile == 0,
            position: [cell / side, cell % side],
            goal_position: [goal_cell / side, goal_cell % side],
        }
    })
}

/// Returns the number of pairs of `tiles` that are in their common goal row or column in the wrong order.
fn count_conflicting_pairs(tiles: &[TileLocation]) -> usize {
    let pairs = tiles
        .iter()
        .enumerate()
        .flat_map(|(index, a)| tiles[index + 1..].iter().map(move |b| (a, b)));
    pairs
        .filter(|(a, b)| {
            (0..2).any(|axis| {
                [a.goal_position[axis], b.position[axis], b.goal_position[axis]]
                    == [a.position[axis]; 3]
                    && a.goal_position[1 - axis] > b.goal_position[1 - axis]
            })
        })
        .count()
}

impl<W: PackedBoard> KnownErrors for SlidingPuzzle<W> {
    fn list_known_errors<'a>(&'a self, goals: &'a [W]) -> Vec<KnownError<'a, W>> {
        let side = self.side();
        let make_tile_sum = move |includes_blank: bool, get_tile_cost: TileCost| {
            move |board, goal| {
                locate_tiles::<W>(side, board, goal)
                    .filter(|tile| includes_blank || !tile.is_blank)
                    .map(|tile| {
                        let [dy, dx] = [0, 1]
                            .map(|axis| tile.position[axis].abs_diff(tile.goal_position[axis]));
                        get_tile_cost(dy, dx)
                    })
                    .sum::<usize>() as f64
            }
        };
        let mut errors = vec![
            make_known_error(
                goals,
                message!(MessageId::AdviceBlankManhattan),
                make_tile_sum(true, MANHATTAN_COST),
            ),
            make_known_error(
                goals,
                message!(MessageId::AdviceBlankMisplaced),
                make_tile_sum(true, MISPLACED_COST),
            ),
            make_known_error(
                goals,
                message!(MessageId::AdviceSquared),
                make_tile_sum(false, SQUARED_COST),
            ),
            make_known_error(
                goals,
                message!(MessageId::AdviceSquared),
                make_tile_sum(true, SQUARED_COST),
            ),
            make_known_error(goals, message!(MessageId::AdvicePairs), move |board, goal| {
                let tiles: Vec<_> =
                    locate_tiles(side, board, goal).filter(|tile| !tile.is_blank).collect();
                make_tile_sum(false, MANHATTAN_COST)(board, goal)
                    + 2.0 * count_conflicting_pairs(&tiles) as f64
            }),
        ];
        for standard_goal in [Tiles::with_blank_first(side), Tiles::with_blank_last(side)] {
            let packed_goal = W::from_packed(standard_goal.to_packed());
            if goals.contains(&packed_goal) {
                continue;
            }
            for get_tile_cost in [MANHATTAN_COST, MISPLACED_COST] {
                let hint = message!(MessageId::AdviceOtherGoal, goal = standard_goal);
                errors.push(make_known_error(goals, hint, move |board, _| {
                    make_tile_sum(false, get_tile_cost)(board, packed_goal)
                }));
            }
        }
        errors
    }
}

/// Returns true if some tie-break gives the nearest-neighbor tour from `state` a length that satisfies `is_match`.
/// Also returns true if there are too many ties to enumerate.
fn matches_nearest_neighbor_tour(
    tour: &Tour,
    state: u128,
    get_distance: &dyn Fn(u32, usize) -> f64,
    is_match: &dyn Fn(f64) -> bool,
) -> bool {
    const MAX_PARTIAL_TOURS: usize = 2000;
    let mut partial_tours = vec![(Tour::unpack_state(state), 0.0)];
    for _ in 0..MAX_PARTIAL_TOURS {
        let Some(((cell, remaining), length)) = partial_tours.pop() else { return false };
        if remaining == 0 && is_match(length) {
            return true;
        }
        let min_distance = iter_set_bits(remaining)
            .map(|target| get_distance(cell, target))
            .fold(f64::INFINITY, f64::min);
        let ties = iter_set_bits(remaining)
            .filter(|&target| get_distance(cell, target) <= min_distance * (1.0 + 1e-9));
        partial_tours.extend(ties.map(|target| {
            ((tour.targets()[target], remaining & !(1 << target)), length + min_distance)
        }));
    }
    true
}

impl KnownErrors for Tour {
    fn list_known_errors<'a>(&'a self, _goals: &'a [u128]) -> Vec<KnownError<'a, u128>> {
        let mut errors = Vec::new();
        for builtin in [None, Some(BuiltinHeuristic::Manhattan), Some(BuiltinHeuristic::Euclidean)]
        {
            let get_distance = move |cell: u32, target: usize| match builtin {
                Some(builtin) => self.grid().evaluate_builtin(
                    builtin,
                    &self.grid().prepare_goal(self.targets()[target]),
                    cell,
                ),
                None => self.get_cost_to_target(cell, target),
            };
            errors.push(KnownError {
                hint: message!(MessageId::AdviceSum),
                matches_value: Box::new(move |state, is_match| {
                    let (cell, remaining) = Self::unpack_state(state);
                    is_match(
                        iter_set_bits(remaining).map(|target| get_distance(cell, target)).sum(),
                    )
                }),
            });
            errors.push(KnownError {
                hint: message!(MessageId::AdviceNearestNext),
                matches_value: Box::new(move |state, is_match| {
                    matches_nearest_neighbor_tour(self, state, &get_distance, is_match)
                }),
            });
        }
        errors
    }
}
