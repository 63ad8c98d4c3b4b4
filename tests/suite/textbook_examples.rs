//! Worked examples from an introductory course. An independent program computed the expected values.

use std::fmt::Write;

use pathfinding::prelude::bfs_reach;

use crate::harness::{TestWorkspace, assert_json_fields};

const ROMANIA: &str =
    "romania.csv --undirected --start Arad --goal Bucharest --heuristic romania-h.csv";

#[test]
fn worked_examples_match_expected_counts() {
    // Arguments, cost, path, expansion order, and [expanded, generated, popped, reopened].
    let examples = [
        ("lecture.toml --heuristic lecture", 14, "A,E,G,K", "A,E,H,G", [4, 14, 5, 0]),
        (
            "lecture.toml --heuristic lecture --algorithm greedy",
            20,
            "A,E,H,J,K",
            "A,E,H,J",
            [4, 13, 5, 0],
        ),
        ("lecture.toml --heuristic zero", 14, "A,E,G,K", "A,D,B,E,F,G,C,H,I", [9, 23, 10, 0]),
        ("reopen.toml --heuristic steep", 4, "S,B,A,G", "S,A,B,A", [4, 5, 5, 1]),
        (
            "reopen.toml --heuristic steep --algorithm astar-closed",
            5,
            "S,A,G",
            "S,A,B",
            [3, 4, 4, 0],
        ),
        (
            ROMANIA,
            418,
            "Arad,Sibiu,Rimnicu Vilcea,Pitesti,Bucharest",
            "Arad,Sibiu,Rimnicu Vilcea,Fagaras,Pitesti",
            [5, 15, 6, 0],
        ),
        (
            &format!("{ROMANIA} --algorithm greedy"),
            450,
            "Arad,Sibiu,Fagaras,Bucharest",
            "Arad,Sibiu,Fagaras",
            [3, 9, 4, 0],
        ),
        (&format!("{ROMANIA} --algorithm ucs"), 418, "", "", [12, 30, 13, 0]),
        ("trap.txt --heuristic manhattan", 22, "", "", [45, 92, 46, 0]),
        ("trap.txt --heuristic euclidean", 22, "", "", [46, 93, 47, 0]),
        ("trap.txt --heuristic zero", 22, "", "", [48, 96, 49, 0]),
        ("trap.txt --heuristic manhattan --algorithm greedy", 54, "", "", [59, 119, 60, 0]),
    ];
    let workspace = TestWorkspace::new();
    for (arguments, cost, path, order, [expanded, generated, popped, reopened]) in examples {
        let traced = workspace.run_solve(&format!("{arguments} --trace"));
        for result in [&workspace.run_solve(arguments), &traced] {
            assert_json_fields!(result, {"cost": cost, "expanded": expanded, "generated": generated, "popped": popped, "reopened": reopened});
        }
        if !path.is_empty() {
            assert_json_fields!(traced, {"path": path.split(',').collect::<Vec<_>>(), "order": order.split(',').collect::<Vec<_>>()});
        }
    }
}

#[test]
fn ida_star_bounds_match_textbook() {
    let result = TestWorkspace::new().run_solve(&format!("{ROMANIA} --algorithm ida-star --trace"));
    assert_json_fields!(result, {"cost": 418, "bounds": [366.0, 393.0, 413.0, 415.0, 417.0, 418.0]});
}

#[test]
fn trace_matches_lecture_table() {
    let stdout =
        TestWorkspace::new().run_hstar("solve lecture.toml --heuristic lecture --trace").stdout;
    let table: Vec<Vec<&str>> = stdout
        .lines()
        .map(|line| line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect())
        .collect();
    let expected = [
        vec!["A", "B 5+10=15, D 3+12=15, E 6+7=13", "E 13, B 15, D 15"],
        vec!["E", "I 13+6=19, H 10+3=13, G 9+5=14", "H 13, G 14, B 15, D 15, I 19"],
        vec!["H", "J 17+3=20; G 13+5=18 is no improvement", "G 14, B 15, D 15, I 19, J 20"],
        vec![
            "G",
            "F 13+8=21, K 14+0=14; H 12+3=15 is no improvement",
            "K 14, B 15, D 15, I 19, J 20, F 21",
        ],
        vec!["K", "goal"],
    ];
    assert!(table.windows(5).any(|rows| rows == expected), "{stdout}");
}

#[test]
fn path_is_drawn_on_maze() {
    TestWorkspace::new().run_hstar("solve trap.txt").assert_output_contains(&[
        "*****************\n*###############*\n*#...#...#...#.#*\nS..#...#...#...#G\n",
    ]);
}

#[test]
fn verdicts_on_example_maps_are_correct() {
    let workspace = TestWorkspace::new();
    assert_json_fields!(workspace.run_check("lecture.toml --heuristic lecture"), {"admissible": "yes", "consistent": "yes", "states": 12, "edges": 30});
    assert_json_fields!(workspace.run_check("trap.txt --heuristic 3*manhattan"), {
        "admissible": "no", "consistent": "no", "states": 81, "edges": 162, "overestimates": 60, "inconsistent_edges": 81
    });
    let inconsistent = workspace.run_check("inconsistent.toml --heuristic steep");
    assert_json_fields!(inconsistent, {"admissible": "yes", "consistent": "no", "inconsistent_edges": 1});
    assert_json_fields!(inconsistent["witnesses"][0], {"state": "S", "next": "A", "h": 3, "cost": 1, "next_h": 0});
    workspace
        .run_hstar("check inconsistent.toml --heuristic steep")
        .assert_exit_code(1)
        .assert_output_contains(&["from S to A", "3 > 1 + 0"]);
    workspace
        .run_hstar("check inconsistent.toml --heuristic steep --require admissible")
        .assert_exit_code(0);
    workspace
        .run_hstar("check trap.txt --heuristic 3*manhattan")
        .assert_exit_code(1)
        .assert_output_contains(&["h(2, 16) = 3", "h* = 1", ".#...#...#...#.#X"]);
}

#[test]
fn h_star_of_lecture_graph_is_correct() {
    let workspace = TestWorkspace::new();
    let h_star = "ABCDEFGHIJKL".chars().zip([14, 19, 24, 13, 8, 9, 5, 8, 8, 3, 0, 6]);
    let table: Vec<String> = h_star.map(|(state, cost)| format!("{state},{cost}")).collect();
    // An admissible heuristic with a mean h/h* of 1 equals h* on every state.
    workspace.write_file("true.csv", table.join("\n"));
    assert_json_fields!(workspace.run_check("lecture.toml --heuristic true.csv"), {"consistent": "yes", "informedness": 1});
}

const EIGHT_PUZZLE: &str = "tiles:724506831 --goal 012345678";

#[test]
fn eight_puzzle_verdicts_and_expansion_bounds_are_correct() {
    let workspace = TestWorkspace::new();
    for (heuristic, min_expanded, max_expanded) in
        [("manhattan", 1451, 4085), ("misplaced", 31_439, 44_988), ("zero", 162_240, 174_081)]
    {
        assert_json_fields!(workspace.run_check(&format!("{EIGHT_PUZZLE} --heuristic {heuristic}")), {
            "consistent": "yes", "states": 181_440, "edges": 483_840, "deepest": 31, "band_low": min_expanded, "band_high": max_expanded
        });
        for tie_break in ["first-in", "last-in", "larger-g"] {
            let result = workspace.run_solve(&format!(
                "{EIGHT_PUZZLE} --heuristic {heuristic} --tie-break {tie_break}"
            ));
            assert_eq!(result["cost"], 26);
            assert!(
                (min_expanded..=max_expanded).contains(&result["expanded"].as_u64().unwrap()),
                "{result}"
            );
        }
    }
    assert_json_fields!(workspace.run_check(&format!("{EIGHT_PUZZLE} --heuristic linear-conflict")), {"consistent": "yes"});
}

/// Returns the Manhattan distance between the cells `a` and `b` of a 3x3 board.
fn compute_cell_distance(a: usize, b: usize) -> usize {
    (a / 3).abs_diff(b / 3) + (a % 3).abs_diff(b % 3)
}

/// Returns a CSV table with the value of `h` for every solvable 8-puzzle board.
fn tabulate_heuristic(h: impl Fn(&[usize; 9]) -> usize) -> String {
    let list_successors = |board: &[usize; 9]| {
        let board = *board;
        let blank = board.iter().position(|&tile| tile == 0).unwrap();
        (0..9).filter(move |&cell| compute_cell_distance(cell, blank) == 1).map(move |cell| {
            let mut next = board;
            next.swap(cell, blank);
            next
        })
    };
    bfs_reach([0, 1, 2, 3, 4, 5, 6, 7, 8], list_successors).fold(
        String::new(),
        |mut table, board| {
            writeln!(table, "{},{}", board.map(|tile| tile.to_string()).concat(), h(&board))
                .unwrap();
            table
        },
    )
}

#[test]
fn blank_tile_and_pairwise_conflict_heuristics_are_refuted() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "blank.csv",
        tabulate_heuristic(|board| {
            (0..9).map(|cell| compute_cell_distance(cell, board[cell])).sum()
        }),
    );
    assert_json_fields!(workspace.run_check(&format!("{EIGHT_PUZZLE} --heuristic blank.csv")), {"overestimates": 4650, "inconsistent_edges": 136_080});
    let pairwise_conflict_heuristic = |board: &[usize; 9]| {
        let tile_cells = || (0..9).filter(|&cell| board[cell] != 0);
        let is_conflict = |(a, b): (usize, usize)| {
            let is_same_line = |line_index: fn(usize) -> usize| {
                [b, board[a], board[b]].iter().all(|&other| line_index(other) == line_index(a))
            };
            a < b
                && board[a] > board[b]
                && (is_same_line(|cell| cell / 3) || is_same_line(|cell| cell % 3))
        };
        let conflict_count = tile_cells()
            .flat_map(|a| tile_cells().map(move |b| (a, b)))
            .filter(|&pair| is_conflict(pair))
            .count();
        tile_cells().map(|cell| compute_cell_distance(cell, board[cell])).sum::<usize>()
            + 2 * conflict_count
    };
    workspace.write_file("pairs.csv", tabulate_heuristic(pairwise_conflict_heuristic));
    let check = workspace.run_check(&format!("{EIGHT_PUZZLE} --heuristic pairs.csv"));
    assert_json_fields!(check, {"admissible": "no", "overestimates": 7, "inconsistent_edges": 1800});
    assert_json_fields!(check["witnesses"][0], {"kind": "overestimate", "h_star": 26});
}

#[test]
fn dominance_is_reported() {
    let workspace = TestWorkspace::new();
    workspace
        .run_hstar("check trap.txt --heuristic euclidean manhattan")
        .assert_exit_code(0)
        .assert_output_contains(&["manhattan dominates euclidean"]);
    workspace
        .run_hstar(&format!("check {EIGHT_PUZZLE} --heuristic misplaced --heuristic manhattan"))
        .assert_output_contains(&["manhattan dominates misplaced"]);
    workspace.run_hstar("check trap.txt --heuristic dx dy").assert_output_contains(&[
        "neither dx nor dy",
        "dx is larger at (3, 0) (16 > 0)",
        "dy is larger at (7, 16) (4 > 0)",
    ]);
}

#[test]
fn ida_star_generated_count_matches_korf() {
    // Korf's instance 12 and its published node count, which includes the root once and excludes parent states.
    let board = "14,1,9,6,4,8,12,5,7,2,3,0,10,11,13,15";
    let length = 45;
    let published_count = 546_344;
    let goal = "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15";
    let result = TestWorkspace::new().run_solve(&format!(
        "tiles:{board} --goal {goal} --algorithm ida-star --heuristic manhattan"
    ));
    assert_eq!(result["cost"], length);
    let count_without_parents =
        result["generated"].as_i64().unwrap() - result["expanded"].as_i64().unwrap();
    // hstar generates all successors of the states on the final path, whereas Korf's code stops at the goal.
    assert!((count_without_parents - published_count).abs() <= 2 * length, "{result}");
}
