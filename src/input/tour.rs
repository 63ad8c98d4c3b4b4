//! Builds a tour from a grid and its targets.

use super::{Instance, Map};
use crate::error::{Error, Result};
use crate::space::{AnySpace, Grid, Space, StateFormat, StateIndex, Tour};
use crate::text::{format_count, format_thousands};
use crate::verify::DistanceTable;

/// The limit on the size of a tour's table of costs from each cell to each target.
const MAX_COST_TABLE_SIZE: usize = 50_000_000;

/// Returns the map `name` whose instance `number` is the tour of `targets` from `start` on `grid`.
/// A target at `start` counts as visited.
pub fn build_tour_map(
    name: String,
    number: usize,
    grid: Grid,
    start: u32,
    mut targets: Vec<u32>,
) -> Result<Map> {
    targets.retain(|&target| target != start);
    targets.sort_unstable();
    let cell_count = grid.create_index().len();
    if !(1..=Tour::MAX_TARGETS).contains(&targets.len())
        || targets.len() * cell_count > MAX_COST_TABLE_SIZE
    {
        let help = format!(
            "a tour must have 1 to {} targets, and the number of targets \
             times the number of cells must be at most {}",
            Tour::MAX_TARGETS,
            format_thousands(MAX_COST_TABLE_SIZE as u64)
        );
        return Err(Error::new(format!("this tour has {}", format_count(targets.len(), "target")))
            .with_help(help));
    }
    if grid.min_terrain_cost() == 0.0 {
        return Err(Error::new("a tour cannot have terrain with cost 0")
            .with_help("use a small positive cost"));
    }
    let compute_costs_to = |&target: &u32| {
        let distances = DistanceTable::new(&grid, &[target], u64::MAX);
        (0..cell_count as u32)
            .map(|cell| distances.get_h_star(cell).unwrap_or(f64::INFINITY))
            .collect::<Vec<f64>>()
    };
    let costs: Vec<Vec<f64>> = targets.iter().map(compute_costs_to).collect();
    if let Some((&target, _)) =
        targets.iter().zip(&costs).find(|(_, costs)| costs[start as usize].is_infinite())
    {
        return Err(Error::new(format!(
            "the target at {} cannot be reached from the start",
            grid.get_label(target)
        ))
        .with_help("remove the target, or a wall that blocks it"));
    }
    let tour = Tour::new(grid, start, targets, costs);
    let instance = Instance {
        number,
        start: Some(tour.get_start_state()),
        goals: tour.list_goal_states(),
        published_cost: None,
    };
    Ok(Map::new(name, AnySpace::Tour(tour), vec![instance]))
}
