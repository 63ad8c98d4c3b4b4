//! Boards on `pathfinding` at its best: a board is packed with its blank and its Manhattan
//! distance, which each move updates, and an expansion allocates nothing.

use std::path::Path;

use pathfinding::prelude::{astar, dijkstra_all, idastar};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Numbers 2, 5, 6, 13 and 16 of R. Korf, "Depth-first iterative-deepening", 1985.
pub const KORF: &str = "13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6
4 7 14 13 10 3 9 12 11 5 6 15 1 2 8 0
14 7 1 9 12 3 6 15 8 11 2 5 10 0 4 13
3 6 5 2 10 0 15 14 1 4 13 12 9 8 11 7
1 3 2 5 10 9 15 6 8 14 13 11 12 4 7 0
";
pub const KORF_GOAL: &str = "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15";

#[derive(Clone, Copy, Eq)]
struct Board {
    tiles: u64,
    blank: u8,
    h: u8,
}

impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        self.tiles == other.tiles
    }
}

impl std::hash::Hash for Board {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.tiles.hash(hasher);
    }
}

struct Puzzle {
    neighbours: Vec<Vec<u8>>,
    /// By tile and then by cell.
    distances: [[u8; 16]; 16],
}

impl Puzzle {
    fn new(side: usize) -> Self {
        let apart = |a: usize, b: usize| {
            ((a / side).abs_diff(b / side) + (a % side).abs_diff(b % side)) as u8
        };
        let cells = 0..side * side;
        Self {
            neighbours: cells
                .clone()
                .map(|cell| {
                    cells
                        .clone()
                        .filter(|&other| apart(cell, other) == 1)
                        .map(|other| other as u8)
                        .collect()
                })
                .collect(),
            distances: std::array::from_fn(|tile| {
                std::array::from_fn(|cell| if tile == 0 { 0 } else { apart(tile, cell) })
            }),
        }
    }

    fn board(&self, tiles: &[usize]) -> Board {
        Board {
            tiles: tiles.iter().rev().fold(0, |packed, &tile| packed << 4 | tile as u64),
            blank: tiles.iter().position(|&tile| tile == 0).unwrap() as u8,
            h: tiles.iter().enumerate().map(|(cell, &tile)| self.distances[tile][cell]).sum(),
        }
    }

    fn successors(&self, board: Board) -> impl Iterator<Item = (Board, u8)> + use<'_> {
        self.neighbours[usize::from(board.blank)].iter().map(move |&blank| {
            let tile = board.tiles >> (4 * blank) & 15;
            let distances = &self.distances[tile as usize];
            let h = board.h + distances[usize::from(board.blank)] - distances[usize::from(blank)];
            (
                Board {
                    tiles: board.tiles ^ tile << (4 * blank) ^ tile << (4 * board.blank),
                    blank,
                    h,
                },
                1,
            )
        })
    }
}

/// A line for each of so many 8-puzzles, from long random walks.
pub fn scrambled(count: usize) -> String {
    let (puzzle, mut random) = (Puzzle::new(3), ChaCha8Rng::seed_from_u64(3));
    let mut board = puzzle.board(&[0, 1, 2, 3, 4, 5, 6, 7, 8]);
    let line = |_| {
        for _ in 0..501 {
            let moves: Vec<_> = puzzle.successors(board).collect();
            board = moves[random.next_u32() as usize % moves.len()].0;
        }
        (0..9)
            .map(|cell| (board.tiles >> (4 * cell) & 15).to_string())
            .collect::<Vec<_>>()
            .join(" ")
            + "\n"
    };
    (0..count).map(line).collect()
}

/// The length of each board's solution: by A* on a `side` of 3, and by IDA* on 4.
pub fn solve(boards: &Path, side: usize) -> Vec<f64> {
    let puzzle = Puzzle::new(side);
    let solve = |line: &str| {
        let start =
            puzzle.board(&line.split(' ').map(|tile| tile.parse().unwrap()).collect::<Vec<_>>());
        let (steps, h, is_goal) = (
            |&board: &Board| puzzle.successors(board),
            |board: &Board| board.h,
            |board: &Board| board.h == 0,
        );
        let found = if side == 3 {
            astar(&start, steps, h, is_goal)
        } else {
            idastar(&start, steps, h, is_goal)
        };
        f64::from(found.unwrap().1)
    };
    std::fs::read_to_string(boards).unwrap().lines().map(solve).collect()
}

/// States, edges, overestimates and inconsistent edges of Manhattan distance on the 8-puzzle.
pub fn check() -> Vec<f64> {
    let puzzle = Puzzle::new(3);
    let goal = puzzle.board(&[0, 1, 2, 3, 4, 5, 6, 7, 8]);
    let distances = dijkstra_all(&goal, |&board| puzzle.successors(board));
    let mut counts = [0u32; 4];
    for (board, h_star) in
        distances.iter().map(|(&board, &(_, h_star))| (board, h_star)).chain([(goal, 0)])
    {
        counts[0] += 1;
        counts[2] += u32::from(board.h > h_star);
        for (next, cost) in puzzle.successors(board) {
            counts[1] += 1;
            counts[3] += u32::from(board.h > cost + next.h);
        }
    }
    counts.map(f64::from).into()
}
