//! Differential tests on random problems: costs against `pathfinding`, counts and verdicts against brute force.

use std::collections::HashMap;
use std::fmt::Write;

use pathfinding::prelude::{bfs, dijkstra};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::harness::{CsvRow, TestWorkspace};

/// Returns `count` values of `strategy` from a fixed seed, so that a test can run all of them in one `hstar run`.
fn generate_samples<S: Strategy>(strategy: &S, count: usize) -> Vec<S::Value> {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(7), ..Config::default() });
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// A problem with integer costs. State 0 is the start state.
#[derive(Debug)]
struct ReferenceProblem {
    successors: Vec<Vec<(usize, u64)>>,
    goals: Vec<usize>,
    h: Vec<u64>,
}

impl ReferenceProblem {
    fn compute_h_star(&self, state: usize) -> Option<u64> {
        dijkstra(
            &state,
            |&state| self.successors[state].clone(),
            |state| self.goals.contains(state),
        )
        .map(|(_, cost)| cost)
    }

    fn compute_min_path_length(&self) -> Option<usize> {
        let list_successors = |&state: &usize| {
            self.successors[state].iter().map(|&(list_successors, _)| list_successors)
        };
        bfs(&0, list_successors, |state| self.goals.contains(state)).map(|path| path.len() - 1)
    }

    /// Returns the number of overestimated states and the number of inconsistent edges.
    fn count_violations(&self) -> (usize, usize) {
        let states = 0..self.h.len();
        let overestimates = states.clone().filter(|&state| {
            self.compute_h_star(state).is_some_and(|h_star| self.h[state] > h_star)
        });
        let inconsistent_edges = states.flat_map(|state| {
            self.successors[state]
                .iter()
                .filter(move |&&(next, cost)| self.h[state] > cost + self.h[next])
        });
        (overestimates.count(), inconsistent_edges.count())
    }

    /// Simulates the search of `row`. Returns [expanded, generated, popped, reopened, peak frontier].
    fn simulate_search(&self, row: &CsvRow) -> [usize; 5] {
        let h = |state: usize| if row["heuristic"] == "zero" { 0 } else { self.h[state] };
        let priority = |state: usize, g: u64| match row["algorithm"].as_str() {
            "greedy" => h(state),
            "weighted-astar" => g + 2 * h(state),
            _ => g + h(state),
        };
        let allows_reopening = row["algorithm"] == "astar" || row["reopen"] == "yes";
        let mut frontier = vec![(0, 0)];
        let mut best_g = HashMap::from([(0, 0)]);
        let mut closed = Vec::new();
        let mut generated = 0;
        let mut popped = 0;
        let mut reopened = 0;
        let mut peak_frontier = 1;
        while let Some(index) = (0..frontier.len()).min_by_key(|&index| {
            let (state, g) = frontier[index];
            let tie_key = match row["tie_break"].as_str() {
                "last-in" => -(index as i64),
                "larger-g" => -(g as i64),
                _ => 0,
            };
            (priority(state, g), tie_key)
        }) {
            let (state, g) = frontier.remove(index);
            popped += 1;
            if g > best_g[&state] {
                continue;
            }
            if self.goals.contains(&state) {
                break;
            }
            reopened += usize::from(closed.contains(&state));
            closed.push(state);
            for &(next, cost) in &self.successors[state] {
                generated += 1;
                if best_g.get(&next).is_none_or(|&known_g| g + cost < known_g)
                    && (allows_reopening || !closed.contains(&next))
                {
                    best_g.insert(next, g + cost);
                    frontier.push((next, g + cost));
                }
            }
            peak_frontier = peak_frontier.max(frontier.len());
        }
        [closed.len(), generated, popped, reopened, peak_frontier]
    }
}

const ALGORITHMS: &str = r#"algorithms = [
    "ucs", "bfs", "dfs", "ida-star", "bidirectional-astar", "astar-closed", "astar-tree", "greedy",
    { algorithm = "astar", tie_break = ["first-in", "last-in", "larger-g"] },
    { algorithm = "greedy", reopen = true, tie_break = "last-in" },
    { algorithm = "weighted-astar", weight = 2 },
    { algorithm = "weighted-astar", weight = 2, reopen = true },
]
[limits]
expanded = 5000
"#;

/// Asserts that every result for the maps `0.*`, `1.*`, ... matches `problems`, whose costs are multiples of `unit`.
/// Also compares the node counts if `has_exact_ties`, which requires exact floating-point arithmetic.
fn assert_results_match(
    workspace: &TestWorkspace,
    problems: &[ReferenceProblem],
    unit: f64,
    has_exact_ties: bool,
) {
    let find_problem =
        |row: &CsvRow| &problems[row["map"].split('.').next().unwrap().parse::<usize>().unwrap()];
    let parse_cost = |cell: &str| cell.parse::<f64>().ok().map(|cost| (cost / unit).round() as u64);
    let checks = workspace.read_csv("out/checks.csv");
    assert_eq!(checks.len(), problems.len());
    let format_verdict = |violation_count: usize| if violation_count == 0 { "yes" } else { "no" };
    for row in &checks {
        let problem = find_problem(row);
        let (overestimate_count, inconsistent_count) = find_problem(row).count_violations();
        let edge_count: usize = problem.successors.iter().map(Vec::len).sum();
        let actual = ["states", "edges", "overestimates", "inconsistent_edges"]
            .map(|column| row[column].parse::<usize>().unwrap());
        assert_eq!(
            actual,
            [problem.h.len(), edge_count, overestimate_count, inconsistent_count],
            "{row:?} {problem:?}"
        );
        assert_eq!(
            [&row["admissible"], &row["consistent"]],
            [
                format_verdict(overestimate_count),
                format_verdict(overestimate_count + inconsistent_count)
            ]
        );
    }
    for verdicts in [["yes", "yes"], ["no", "no"]] {
        assert!(
            checks.iter().any(|row| [&row["admissible"], &row["consistent"]] == verdicts),
            "the samples lack {verdicts:?}"
        );
    }
    for row in &workspace.read_csv("out/runs.csv") {
        let problem = find_problem(row);
        let algorithm = row["algorithm"].as_str();
        let optimal_cost = problem.compute_h_star(0);
        let cost = parse_cost(&row["cost"]);
        assert_eq!(parse_cost(&row["optimal_cost"]), optimal_cost, "{row:?}");
        if row["status"] == "node-limit"
            && (algorithm == "astar-tree" || (algorithm == "ida-star" && optimal_cost.is_some()))
        {
            continue;
        }
        assert_eq!(
            (cost.is_some(), row["guarantee_held"].as_str()),
            (optimal_cost.is_some(), "yes"),
            "{row:?} {problem:?}"
        );
        assert_eq!(row["optimal"] == "yes", cost == optimal_cost, "{row:?}");
        let (overestimate_count, inconsistent_count) =
            if row["heuristic"] == "zero" { (0, 0) } else { problem.count_violations() };
        match algorithm {
            "bfs" => assert_eq!(row["steps"].parse().ok(), problem.compute_min_path_length()),
            "greedy" | "dfs" => assert!(cost >= optimal_cost),
            "weighted-astar" => {
                assert!(
                    overestimate_count + inconsistent_count > 0
                        || cost <= optimal_cost.map(|optimal_cost| 2 * optimal_cost)
                );
            }
            "astar-closed" => {
                assert!(overestimate_count + inconsistent_count > 0 || cost == optimal_cost);
            }
            _ => assert!(overestimate_count > 0 || cost == optimal_cost, "{row:?} {problem:?}"),
        }
        let read_count = |column: &str| row[column].parse::<usize>().unwrap();
        if has_exact_ties
            && ["astar", "ucs", "greedy", "weighted-astar", "astar-closed"].contains(&algorithm)
        {
            assert_eq!(
                ["expanded", "generated", "popped", "reopened", "peak_frontier"].map(read_count),
                problem.simulate_search(row),
                "{row:?} {problem:?}"
            );
        }
        if !row["band_low"].is_empty() {
            assert!(
                (read_count("band_low")..=read_count("band_high"))
                    .contains(&(read_count("expanded") - read_count("reopened"))),
                "{row:?} {problem:?}"
            );
            assert_eq!(row["exceeds_baseline"], "no");
        }
    }
}

fn check_random_graphs(unit: f64, has_exact_ties: bool) {
    let strategy = (2..9usize).prop_flat_map(|state_count| {
        let edges =
            prop::collection::vec((0..state_count, 0..state_count, 0..7u64), 1..3 * state_count);
        (
            edges,
            any::<bool>(),
            prop::collection::vec(0..state_count, 1..3),
            prop::collection::vec(0..=110u64, state_count),
            0..3,
        )
    });
    let workspace = TestWorkspace::new();
    let mut problems = Vec::new();
    for (edges, is_directed, goals, percentages, heuristic_kind) in generate_samples(&strategy, 250)
    {
        let mut problem = ReferenceProblem {
            successors: vec![Vec::new(); percentages.len()],
            goals,
            h: Vec::new(),
        };
        let mut text =
            format!("directed = {is_directed}\nstart = 0\ngoals = {:?}\nedges = [", problem.goals);
        for (from, to, cost) in edges {
            problem.successors[from].push((to, cost));
            if !is_directed {
                problem.successors[to].push((from, cost));
            }
            write!(text, "[{from}, {to}, {:e}], ", cost as f64 * unit).unwrap();
        }
        // h is h*, a random fraction of h*, or a multiple of h* that may exceed 1.
        let get_percentage = |state: usize| {
            [100, percentages[state].min(100), percentages[state] + 40][heuristic_kind as usize]
        };
        problem.h = (0..percentages.len())
            .map(|state| problem.compute_h_star(state).unwrap_or(40) * get_percentage(state) / 100)
            .collect();
        text.push_str("]\n[heuristics.h]\n");
        problem
            .h
            .iter()
            .enumerate()
            .for_each(|(state, &h)| writeln!(text, "{state} = {:e}", h as f64 * unit).unwrap());
        workspace.write_file(&format!("random/{}.toml", problems.len()), text);
        problems.push(problem);
    }
    workspace.run_experiment(&format!("maps = [\"random/*\"]\n{ALGORITHMS}")).assert_exit_code(0);
    assert_results_match(&workspace, &problems, unit, has_exact_ties);
    assert!(
        workspace
            .read_csv("out/checks.csv")
            .iter()
            .any(|row| row["admissible"] == "yes" && row["consistent"] == "no")
    );
}

#[test]
fn graphs_with_integer_costs_match_reference() {
    check_random_graphs(1.0, true);
}

#[test]
fn graphs_with_inexact_costs_match_reference() {
    check_random_graphs(0.1, false);
}

#[test]
fn graphs_with_extreme_costs_match_reference() {
    check_random_graphs(2f64.powi(-35), true);
    check_random_graphs(2f64.powi(35), true);
}

#[test]
fn grids_with_terrain_and_every_diagonal_rule_match_reference() {
    let strategy = (2..8usize, 2..8usize).prop_flat_map(|(row_count, column_count)| {
        let symbols = prop::collection::vec(
            prop::sample::select(vec!['.', '.', '.', '#', 'g', 'r']),
            row_count * column_count,
        );
        (
            Just(column_count),
            symbols,
            1..row_count * column_count,
            0..4usize,
            prop::sample::select(vec![10u64, 14, 25]),
            1..14u64,
        )
    });
    let workspace = TestWorkspace::new();
    let mut problems = Vec::new();
    let mut maps = String::new();
    for (column_count, mut symbols, goal, diagonal_rule, diagonal_tenths, weight_tenths) in
        generate_samples(&strategy, 200)
    {
        (symbols[0], symbols[goal]) = ('S', 'G');
        let free_cells: Vec<usize> =
            (0..symbols.len()).filter(|&cell| symbols[cell] != '#').collect();
        let get_position =
            |cell: usize| ((cell / column_count) as i64, (cell % column_count) as i64);
        let find_state = |position: (i64, i64)| {
            free_cells.iter().position(|&cell| get_position(cell) == position)
        };
        // Costs are in units of 0.05. Terrain `r` costs 0.5, and a diagonal move multiplies the cost by 1, 1.4 or 2.5.
        let list_successors = |&cell: &usize| {
            let (row, column) = get_position(cell);
            let moves = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];
            let apply_move = |(row_offset, column_offset): (i64, i64)| {
                let next = find_state((row + row_offset, column + column_offset))?;
                let free_side_count = [(row + row_offset, column), (row, column + column_offset)]
                    .into_iter()
                    .filter_map(find_state)
                    .count();
                let doubled_terrain_cost = match symbols[free_cells[next]] {
                    'g' => 6,
                    'r' => 1,
                    _ => 2,
                };
                if row_offset * column_offset == 0 {
                    Some((next, doubled_terrain_cost * 10))
                } else {
                    (free_side_count + diagonal_rule >= 3)
                        .then_some((next, doubled_terrain_cost * diagonal_tenths))
                }
            };
            moves
                .into_iter()
                .filter(|(row_offset, column_offset)| {
                    diagonal_rule > 0 || row_offset * column_offset == 0
                })
                .filter_map(apply_move)
                .collect()
        };
        let h = |&cell: &usize| {
            2 * weight_tenths
                * (get_position(cell).0.abs_diff(get_position(goal).0)
                    + get_position(cell).1.abs_diff(get_position(goal).1))
        };
        let name = format!("{}.txt", problems.len());
        problems.push(ReferenceProblem {
            successors: free_cells.iter().map(list_successors).collect(),
            goals: vec![find_state(get_position(goal)).unwrap()],
            h: free_cells.iter().map(h).collect(),
        });
        workspace.write_file(
            &name,
            symbols
                .chunks(column_count)
                .flat_map(|row| row.iter().chain(&['\n']))
                .collect::<String>(),
        );
        let moves = match diagonal_rule {
            0 => "moves = 4".to_owned(),
            _ => format!(
                "moves = 8, diagonal_cost = {}, corner_cutting = {:?}",
                diagonal_tenths as f64 / 10.0,
                ["never", "one-side", "always"][diagonal_rule - 1]
            ),
        };
        writeln!(maps, "{{ file = {name:?}, {moves}, terrain = {{ g = 3, r = 0.5 }}, heuristics = [\"{weight_tenths} * manhattan / 10\"] }},").unwrap();
    }
    workspace.run_experiment(&format!("maps = [{maps}]\n{ALGORITHMS}")).assert_exit_code(0);
    assert_results_match(&workspace, &problems, 0.05, true);
}

#[test]
fn generated_boards_have_requested_depth() {
    let workspace = TestWorkspace::new();
    workspace.write_file("spec.toml", "maps = [{ generate = 'boards', depths = [0, 5, 11], count = 4 }, { generate = 'boards', side = 4, depths = [9, 22], count = 3 }]");
    workspace.run_hstar("key spec.toml --out key.csv").assert_exit_code(0);
    let rows = workspace.read_csv("key.csv");
    assert_eq!(rows.len(), 1 + 4 + 4 + 3 + 3);
    for row in rows {
        let parse_board = |text: &str| -> Vec<usize> {
            if text.contains(',') {
                text.split(',').map(|tile| tile.parse().unwrap()).collect()
            } else {
                text.bytes().map(|digit| usize::from(digit - b'0')).collect()
            }
        };
        let start = parse_board(&row["start"]);
        let goal = parse_board(&row["goals"]);
        let side = start.len().isqrt();
        let compute_distance =
            |a: usize, b: usize| (a / side).abs_diff(b / side) + (a % side).abs_diff(b % side);
        let list_successors = |board: &Vec<usize>| {
            let blank = board.iter().position(|&tile| tile == 0).unwrap();
            let move_blank = |cell| {
                let mut next = board.clone();
                next.swap(cell, blank);
                (next, 1)
            };
            (0..board.len())
                .filter(|&cell| compute_distance(cell, blank) == 1)
                .map(move_blank)
                .collect::<Vec<_>>()
        };
        let h = |board: &Vec<usize>| {
            (0..board.len())
                .filter(|&cell| board[cell] != 0)
                .map(|cell| compute_distance(cell, board[cell] - 1))
                .sum::<usize>()
        };
        let depth = pathfinding::prelude::astar(&start, list_successors, h, |board| *board == goal)
            .unwrap()
            .1
            .to_string();
        assert_eq!([row["map"].rsplit('-').next().unwrap(), &row["cost"]], [&depth; 2]);
    }
}
