//! Builds the figure of a failed test case, and the table that compares the actual and the expected expansion order.

use super::test_case::TestCase;
use super::verdict::TestResult;
use crate::executor::StateValues;
use crate::record::{
    CoordinateSystem, ExpansionComparison, Figure, Geometry, GraphGeometry, GridGeometry, Label,
};

/// The maximum number of steps in the table of expansion orders.
const MAX_LISTED_STEPS: usize = 16;

fn get_label(case: &TestCase, state: u32) -> Label {
    match &case.values {
        StateValues::Tuples(2, numbers) if case.maze.is_some() => {
            Label::Cell([0, 1].map(|axis| numbers[2 * state as usize + axis]))
        }
        values => Label::Name(values.format_name(state)),
    }
}

fn build_grid_geometry(case: &TestCase, rows: &[String]) -> GridGeometry {
    // The cheapest edge into a cell is orthogonal, so its cost is the terrain cost of the cell.
    let get_terrain_cost =
        |state: u32| case.in_edges[state as usize].iter().map(|edge| edge.1).reduce(f64::min);
    let terrain_costs: hashbrown::HashMap<Label, f64> = case
        .iter_states()
        .filter_map(|state| Some((get_label(case, state), get_terrain_cost(state)?)))
        .collect();
    GridGeometry::from_rows(rows, CoordinateSystem::RowColumn, |symbol, cell| match symbol {
        '#' => None,
        '.' => Some(1.0),
        _ => Some(
            terrain_costs
                .get(&Label::Cell(cell.map(|coordinate| coordinate as i32)))
                .copied()
                .unwrap_or(1.0),
        ),
    })
}

/// Returns the test case of `result` with the returned path and `expected_path`, or `None` if it is too large to draw.
pub fn build_figure(result: &TestResult, expected_path: &[u32]) -> Option<Figure> {
    let case = &*result.case;
    let geometry = match &case.maze {
        Some(maze) => Geometry::Grid(build_grid_geometry(case, &maze.rows)),
        None if GraphGeometry::is_drawable(case.out_edges.len(), case.iter_edges().count()) => {
            Geometry::Graph(GraphGeometry {
                names: case.iter_states().map(|state| case.values.format_name(state)).collect(),
                edges: case
                    .iter_edges()
                    .map(|(from, to, cost)| (from as usize, to as usize, cost))
                    .collect(),
                positions: None,
            })
        }
        None => return None,
    };
    let list_labels = |states: &[u32]| states.iter().map(|&state| get_label(case, state)).collect();
    let goals = case.goals.iter().map(|&goal| (get_label(case, goal), 'G'));
    let shows_h_values = case.maze.is_none() && !case.has_zero_heuristic();
    Some(Figure {
        expected_path: list_labels(expected_path),
        student_path: list_labels(result.get_valid_path().map_or_default(|(path, _)| path)),
        heuristic_values: if shows_h_values { case.h.clone() } else { Vec::new() },
        ..Figure::new(geometry, [(get_label(case, case.start), 'S')].into_iter().chain(goals))
    })
}

/// Returns an excerpt of `orders` (actual, expected) around `wrong_step`, or else around their first difference.
pub fn build_order_table(
    case: &TestCase,
    orders: &[Vec<u32>; 2],
    wrong_step: Option<usize>,
) -> ExpansionComparison {
    let common_prefix_length = orders[0]
        .iter()
        .zip(&orders[1])
        .take_while(|(actual, expected)| actual == expected)
        .count();
    let skipped_count =
        wrong_step.unwrap_or(common_prefix_length + 1).saturating_sub(MAX_LISTED_STEPS - 3);
    let [actual, expected] = orders.each_ref().map(|states| {
        states
            .iter()
            .skip(skipped_count)
            .take(MAX_LISTED_STEPS)
            .map(|&state| case.values.format_name(state))
            .collect()
    });
    ExpansionComparison {
        first_step: skipped_count + 1,
        actual,
        expected,
        is_truncated: orders
            .each_ref()
            .map(|states| states.len() > skipped_count + MAX_LISTED_STEPS),
        first_incorrect_step: wrong_step,
    }
}
