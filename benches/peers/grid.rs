//! An optimized `pathfinding` baseline for grids. A cell is a `u32`, costs are integers, legal moves are
//! precomputed, and an expansion does not allocate.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use pathfinding::prelude::{astar, dijkstra, dijkstra_all};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// `DIAGONAL_COST / STRAIGHT_COST` is the square root of 2 to nine digits.
const STRAIGHT_COST: u32 = 13_860;
const DIAGONAL_COST: u32 = 19_601;
const SIDE: usize = 512;

const GENERATED_INSTANCE_COUNT: usize = 200;

type WallPredicate<'a> = &'a dyn Fn(usize, usize) -> bool;

struct Grid {
    stride: u32,
    is_free: Vec<bool>,
    /// The cost factor of each cell in the terrain benchmark.
    weights: Vec<u8>,
    moves: Vec<u8>,
    offsets: [i32; 8],
}

impl Grid {
    fn from_file(path: &Path, direction_count: u8) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let rows: Vec<&str> = text.lines().skip(4).collect();
        let stride = rows[0].len() + 2;
        let mut weights = vec![0; stride * (rows.len() + 2)];
        for (y, row) in rows.iter().enumerate() {
            for (x, symbol) in row.bytes().enumerate() {
                weights[(y + 1) * stride + x + 1] = match symbol {
                    b'.' => 1,
                    b'G' => 2,
                    b'S' => 5,
                    _ => 0,
                };
            }
        }
        let is_free: Vec<bool> = weights.iter().map(|&weight| weight > 0).collect();
        let down = stride as i32;
        let steps = [
            (down, 0),
            (-down, 0),
            (0, 1),
            (0, -1),
            (down, 1),
            (down, -1),
            (-down, 1),
            (-down, -1),
        ];
        let compute_legal_moves = |cell: usize| {
            let is_passable = |offset: i32| is_free[cell.wrapping_add_signed(offset as isize)];
            (0..direction_count)
                .zip(steps)
                .map(|(bit, (y, x))| {
                    u8::from(is_passable(y + x) & is_passable(y) & is_passable(x)) << bit
                })
                .sum()
        };
        let moves = (0..is_free.len())
            .map(|cell| if is_free[cell] { compute_legal_moves(cell) } else { 0 })
            .collect();
        Self { stride: stride as u32, is_free, weights, moves, offsets: steps.map(|(y, x)| y + x) }
    }

    fn list_successors(&self, cell: u32) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        let mut legal_moves = self.moves[cell as usize];
        std::iter::from_fn(move || {
            let direction = legal_moves.trailing_zeros() as usize;
            legal_moves &= legal_moves.wrapping_sub(1);
            Some((
                cell.wrapping_add_signed(*self.offsets.get(direction)?),
                if direction < 4 { STRAIGHT_COST } else { DIAGONAL_COST },
            ))
        })
    }

    fn compute_octile(&self, cell: u32, [x, y]: [u32; 2]) -> u32 {
        let dx = (cell % self.stride).abs_diff(x);
        let dy = (cell / self.stride).abs_diff(y);
        STRAIGHT_COST * dx.max(dy) + (DIAGONAL_COST - STRAIGHT_COST) * dx.min(dy)
    }
}

/// Returns the path cost of each instance in the file `scenarios`, using the search named `job`.
pub fn solve_scenarios(scenarios: &Path, job: &str) -> Vec<f64> {
    let grid =
        Grid::from_file(&scenarios.with_extension(""), if job == "four-way" { 4 } else { 8 });
    let solve_line = |line: &str| {
        let coordinates: Vec<u32> = line
            .split_whitespace()
            .skip(4)
            .take(4)
            .map(|field| field.parse::<u32>().unwrap() + 1)
            .collect();
        let start = coordinates[1] * grid.stride + coordinates[0];
        let goal = coordinates[3] * grid.stride + coordinates[2];
        let is_goal = |&cell: &u32| cell == goal;
        let successors = |&cell: &u32| grid.list_successors(cell);
        let octile = |&cell: &u32| grid.compute_octile(cell, [coordinates[2], coordinates[3]]);
        let manhattan = |&cell: &u32| {
            STRAIGHT_COST
                * ((cell % grid.stride).abs_diff(coordinates[2])
                    + (cell / grid.stride).abs_diff(coordinates[3]))
        };
        let weighted_successors = |&cell: &u32| {
            grid.list_successors(cell)
                .map(|(next, cost)| (next, cost * u32::from(grid.weights[next as usize])))
        };
        let get_step_cost = |pair: &[u32]| {
            if [1, grid.stride].contains(&pair[0].abs_diff(pair[1])) {
                STRAIGHT_COST
            } else {
                DIAGONAL_COST
            }
        };
        let solution = match job {
            "ucs" => dijkstra(&start, successors, is_goal),
            "four-way" => astar(&start, successors, manhattan, is_goal),
            "terrain" => astar(&start, weighted_successors, octile, is_goal),
            "weighted" => astar(&start, successors, |cell| octile(cell) * 3 / 2, is_goal),
            // With zero edge costs, A* orders by h alone.
            "greedy" => {
                astar(&start, |cell| successors(cell).map(|(next, _)| (next, 0)), octile, is_goal)
                    .map(|(path, _)| (Vec::new(), path.windows(2).map(get_step_cost).sum()))
            }
            _ => astar(&start, successors, octile, is_goal),
        };
        solution.map_or(f64::INFINITY, |(_, cost)| f64::from(cost) / f64::from(STRAIGHT_COST))
    };
    fs::read_to_string(scenarios).unwrap().lines().skip(1).map(solve_line).collect()
}

/// Returns the numbers of states, edges, overestimates and inconsistent edges of octile distance
/// to the center of `map`.
pub fn check_octile(map: &Path) -> Vec<f64> {
    let grid = Grid::from_file(map, 8);
    let center = [SIDE as u32 / 2 + 1; 2];
    let distances =
        dijkstra_all(&(center[1] * grid.stride + center[0]), |&cell| grid.list_successors(cell));
    let values: Vec<u32> =
        (0..grid.is_free.len() as u32).map(|cell| grid.compute_octile(cell, center)).collect();
    let overestimate_count =
        distances.iter().filter(|(cell, (_, h_star))| values[**cell as usize] > *h_star).count()
            as u32;
    let mut state_count = 0;
    let mut edge_count = 0;
    let mut inconsistent_count = 0;
    for cell in (0..grid.is_free.len()).filter(|&cell| grid.is_free[cell]) {
        state_count += 1;
        for (next, cost) in grid.list_successors(cell as u32) {
            edge_count += 1;
            inconsistent_count += u32::from(values[cell] > cost + values[next as usize]);
        }
    }
    [state_count, edge_count, overestimate_count, inconsistent_count].map(f64::from).into()
}

/// Writes a map to `path` with walls where `is_wall` returns true, and returns its free cells.
fn write_map(path: &Path, mut is_wall: impl FnMut(usize, usize) -> bool) -> Vec<(usize, usize)> {
    let mut text = format!("type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n");
    let mut free_cells = Vec::new();
    for y in 0..SIDE {
        for x in 0..SIDE {
            let has_wall = is_wall(x, y);
            // `G` and `S` cost more than `.` only if `--terrain` is given.
            text.push(if has_wall {
                '@'
            } else {
                ['.', 'G', '.', 'S', '.'][(x / 9 * 7 + y / 7 * (x / 13 + 3)) % 5]
            });
            if !has_wall {
                free_cells.push((x, y));
            }
        }
        text.push('\n');
    }
    fs::write(path, text).unwrap();
    free_cells
}

/// Writes a map with random walls and a free center. Returns its path and the coordinates of the center.
pub fn generate_check_map(directory: &Path) -> (PathBuf, String) {
    let path = directory.join("check.map");
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    write_map(&path, |x, y| rng.next_u32() % 10 == 0 && (x, y) != (SIDE / 2, SIDE / 2));
    (path, format!("{0},{0}", SIDE / 2))
}

/// Writes the default scenario files, with scattered walls, rooms and blocks, and returns their paths.
pub fn generate_scenarios(directory: &Path) -> Vec<PathBuf> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let noise: Vec<u32> = (0..SIDE * SIDE).map(|_| rng.next_u32() % 100).collect();
    let get_noise = |x: usize, y: usize| noise[y * SIDE + x];
    let kinds: [(&str, WallPredicate); 3] = [
        ("scattered", &|x, y| get_noise(x, y) < 20),
        ("rooms", &|x, y| (x % 16 == 0 || y % 16 == 0) && get_noise(x, y) < 85),
        ("blocks", &|x, y| get_noise(x / 12, y / 12) < 25),
    ];
    let write_scenario = |(name, is_wall): (&str, WallPredicate)| {
        let free_cells = write_map(&directory.join(format!("{name}.map")), is_wall);
        let mut text = "version 1\n".to_owned();
        for _ in 0..GENERATED_INSTANCE_COUNT {
            let [(x, y), (goal_x, goal_y)] =
                [(); 2].map(|()| free_cells[rng.next_u32() as usize % free_cells.len()]);
            writeln!(text, "0\t{name}.map\t{SIDE}\t{SIDE}\t{x}\t{y}\t{goal_x}\t{goal_y}\t0")
                .unwrap();
        }
        let path = directory.join(format!("{name}.map.scen"));
        fs::write(&path, text).unwrap();
        path
    };
    kinds.map(write_scenario).into()
}

/// Copies `scenarios` and its map into `directory`, keeping about `count` evenly spaced lines. Returns the new path.
pub fn subsample_scenarios(scenarios: &Path, directory: &Path, count: usize) -> PathBuf {
    let text = fs::read_to_string(scenarios).unwrap();
    let lines: Vec<&str> = text.lines().skip(1).filter(|line| !line.trim().is_empty()).collect();
    let map = Path::new(lines[0].split_whitespace().nth(1).unwrap()).file_name().unwrap();
    fs::write(directory.join(map), fs::read(scenarios.with_file_name(map)).unwrap()).unwrap();
    let sampled_lines: Vec<&str> =
        lines.iter().copied().step_by(lines.len().div_ceil(count)).collect();
    let path = directory.join(format!("{}.scen", map.display()));
    fs::write(&path, format!("version 1\n{}\n", sampled_lines.join("\n"))).unwrap();
    path
}
