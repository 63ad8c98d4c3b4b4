//! Generates square grids with random obstacles, mazes or terrain. Each has a path from its start to its goal.

use rayon::prelude::*;

use super::{Generator, GeneratorKind};
use crate::error::{Error, Result};
use crate::input::{Instance, Map, Options, build_tour_map};
use crate::random::SeededRng;
use crate::space::{AnySpace, CoordinateSystem, Grid, MoveRules, Space, StateSet, Terrain};
use crate::text::format_thousands;

const MAX_SIZE: u32 = 7000;
/// The limit on the cells of all generated maps, which are in memory at the same time.
const MAX_TOTAL_CELL_COUNT: u64 = 1_000_000_000;
/// Indices into the legend.
const WALL: u8 = 0;
const FLOOR: u8 = 1;

/// Returns `generator.instance_count` maps for each size of `generator`.
pub fn generate_maps(generator: &Generator, options: &Options) -> Result<Vec<Map>> {
    let total_cell_count = generator
        .sizes_or_depths
        .iter()
        .map(|&size| u64::from(size.min(MAX_SIZE)).pow(2) * generator.instance_count as u64)
        .sum::<u64>();
    if generator.sizes_or_depths.iter().any(|size| !(3..=MAX_SIZE).contains(size))
        || total_cell_count > MAX_TOTAL_CELL_COUNT
    {
        return Err(options.locate_error("sizes")(
            Error::new(format!("`sizes = {:?}` is out of range", generator.sizes_or_depths))
                .with_help(format!(
                    "use sizes from 3 to {MAX_SIZE}, with at most {} cells in total",
                    format_thousands(MAX_TOTAL_CELL_COUNT)
                )),
        ));
    }
    let moves = options.resolve_moves(MoveRules::FOUR_CONNECTED)?;
    let mut legend = vec![Terrain::new_wall('#')];
    legend.extend(options.terrain.keys().filter_map(|&symbol| options.get_terrain(symbol)));
    match (generator.kind, legend.len()) {
        (GeneratorKind::Terrain, 1) => {
            legend.extend([Terrain::new_land('.', 1.0), Terrain::new_land('g', 2.0)]);
        }
        (_, 1) => legend.push(Terrain::new_land('.', 1.0)),
        (GeneratorKind::Terrain, _) | (_, 2) => {}
        _ => {
            return Err(options.locate_error("terrain")(
                Error::new("this generator supports only one terrain type")
                    .with_help("use `generate = \"terrain\"` for several terrain types"),
            ));
        }
    }
    let generate_map = |(size, number): (u32, usize)| {
        let mut rng = generator.create_rng(size, number);
        let side = size as usize;
        let mut cells = match generator.kind {
            GeneratorKind::Maze => {
                generate_maze(side, generator.loop_probability.unwrap_or(0.1), &mut rng)
            }
            GeneratorKind::Terrain => generate_terrain(side, legend.len() - 1, &mut rng),
            _ => vec![FLOOR; side * side],
        };
        let density = generator.density.unwrap_or(if generator.kind == GeneratorKind::Obstacles {
            0.25
        } else {
            0.0
        });
        // The first cell is never a wall, so that the map has at least one free cell.
        cells[1..]
            .iter_mut()
            .filter(|_| rng.sample_fraction() < density)
            .for_each(|cell| *cell = WALL);
        let grid = Grid::new(side, &cells, legend.clone(), moves, CoordinateSystem::RowColumn);
        let mut component = find_largest_component(&grid, side);
        let get_diagonal_order = |cell: &u32| (grid.get_position(*cell).iter().sum::<i32>(), *cell);
        let start = component.iter().copied().min_by_key(get_diagonal_order);
        let goal = component.iter().copied().max_by_key(get_diagonal_order);
        let Some((start, goal)) = start.zip(goal) else {
            return Err(options.locate_error("terrain")(
                Error::new("a generated map has no free cell")
                    .with_help("set a cost for at least one terrain symbol"),
            ));
        };
        let map = if let Some(target_count) = generator.target_count {
            component.retain(|&cell| cell != start);
            let targets = std::iter::from_fn(|| rng.remove_random(&mut component))
                .take(target_count)
                .collect();
            build_tour_map(String::new(), number, grid, start, targets)
                .map_err(options.locate_error("targets"))?
        } else {
            Map::new(
                String::new(),
                AnySpace::Grid(grid),
                vec![Instance::new(number, start.into(), goal.into())],
            )
        };
        Ok(generator.assign_series(size, map))
    };
    let requests: Vec<_> = generator
        .sizes_or_depths
        .iter()
        .flat_map(|&size| (1..=generator.instance_count).map(move |number| (size, number)))
        .collect();
    requests.into_par_iter().map(generate_map).collect::<Vec<_>>().into_iter().collect()
}

/// Returns the cells of the largest connected component of `grid`, which has `side` rows and columns.
fn find_largest_component(grid: &Grid, side: usize) -> Vec<u32> {
    let mut visited = StateSet::new(grid.create_index());
    let mut largest = Vec::new();
    for cell in (0..side * side).map(|index| grid.get_cell(index / side, index % side)) {
        if !grid.contains(cell) || visited.set_membership(cell, true) {
            continue;
        }
        let mut component = vec![cell];
        let mut expanded_count = 0;
        while let Some(&cell) = component.get(expanded_count) {
            grid.visit_successors(cell, &mut |next, _| {
                if !visited.set_membership(next, true) {
                    component.push(next);
                }
            });
            expanded_count += 1;
        }
        if component.len() > largest.len() {
            largest = component;
        }
    }
    largest
}

/// Returns the cells of a maze. A random depth-first search connects the cells on even rows and columns, and then
/// each wall between two of them is removed with `loop_probability`.
fn generate_maze(side: usize, loop_probability: f64, rng: &mut SeededRng) -> Vec<u8> {
    let mut cells = vec![WALL; side * side];
    cells[0] = FLOOR;
    let mut stack = vec![(0usize, 0usize)];
    while let Some(&(row, column)) = stack.last() {
        let neighbors = [
            (row + 2, column),
            (row.wrapping_sub(2), column),
            (row, column + 2),
            (row, column.wrapping_sub(2)),
        ];
        let mut unvisited = neighbors
            .into_iter()
            .filter(|&(row, column)| {
                row < side && column < side && cells[row * side + column] == WALL
            })
            .collect();
        if let Some((next_row, next_column)) = rng.remove_random(&mut unvisited) {
            cells[row.midpoint(next_row) * side + column.midpoint(next_column)] = FLOOR;
            cells[next_row * side + next_column] = FLOOR;
            stack.push((next_row, next_column));
        } else {
            stack.pop();
        }
    }
    for (index, cell) in cells.iter_mut().enumerate() {
        let is_passage = (index / side + index % side) % 2 == 1;
        if is_passage && rng.sample_fraction() < loop_probability {
            *cell = FLOOR;
        }
    }
    cells
}

/// Returns cells of `terrain_count` terrains with equal areas, by dividing value noise at its quantiles.
fn generate_terrain(side: usize, terrain_count: usize, rng: &mut SeededRng) -> Vec<u8> {
    const LATTICE_SPACING: usize = 6;
    let lattice_side = side / LATTICE_SPACING + 2;
    let lattice_values: Vec<u32> =
        (0..lattice_side * lattice_side).map(|_| rng.sample_index(1 << 20) as u32).collect();
    let compute_noise = |index: usize| {
        let row = index / side;
        let column = index % side;
        let row_offset = (row % LATTICE_SPACING) as u32;
        let column_offset = (column % LATTICE_SPACING) as u32;
        let interpolate_row = |point: usize| {
            lattice_values[point] * (LATTICE_SPACING as u32 - column_offset)
                + lattice_values[point + 1] * column_offset
        };
        let point = row / LATTICE_SPACING * lattice_side + column / LATTICE_SPACING;
        interpolate_row(point) * (LATTICE_SPACING as u32 - row_offset)
            + interpolate_row(point + lattice_side) * row_offset
    };
    let mut sorted_noise: Vec<u32> = (0..side * side).map(compute_noise).collect();
    sorted_noise.sort_unstable();
    let thresholds: Vec<u32> = (1..terrain_count)
        .map(|terrain| sorted_noise[terrain * sorted_noise.len() / terrain_count])
        .collect();
    (0..side * side)
        .map(compute_noise)
        .map(|noise| FLOOR + thresholds.partition_point(|&threshold| threshold <= noise) as u8)
        .collect()
}
