//! Each optimized code path gives the same result as the general one.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::Value;

use crate::harness::{TestWorkspace, assert_json_fields};

const COMPARED_FIELDS: [&str; 8] =
    ["status", "cost", "path", "expanded", "generated", "popped", "reopened", "peak_frontier"];

fn select_compared_fields(result: &Value) -> [Value; 8] {
    COMPARED_FIELDS.map(|name| result[name].clone())
}

/// Returns the board that a random walk of `move_count` moves reaches from `goal`.
fn scramble_board(goal: &[usize], move_count: usize, rng: &mut ChaCha8Rng) -> String {
    let mut tiles = goal.to_vec();
    let side = goal.len().isqrt();
    let mut previous_blank = usize::MAX;
    for _ in 0..move_count {
        let blank = tiles.iter().position(|&tile| tile == 0).unwrap();
        let is_next_cell = |cell: &usize| {
            (cell / side).abs_diff(blank / side) + (cell % side).abs_diff(blank % side) == 1
                && *cell != previous_blank
        };
        let cells: Vec<usize> = (0..tiles.len()).filter(is_next_cell).collect();
        tiles.swap(blank, cells[rng.next_u32() as usize % cells.len()]);
        previous_blank = blank;
    }
    tiles.iter().map(usize::to_string).collect::<Vec<_>>().join(",")
}

/// Tracing disables all fast paths.
#[test]
fn traced_search_matches_untraced_search() {
    let workspace = TestWorkspace::new();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let generate_row = |_| {
        (0..40).map(|_| ['.', '.', '.', 'g', '#'][rng.next_u32() as usize % 5]).collect::<String>()
    };
    workspace.write_file(
        "m.txt",
        format!(
            "S{0}\n{1}\n{0}G",
            ".".repeat(39),
            (0..30).map(generate_row).collect::<Vec<_>>().join("\n")
        ),
    );
    let mut problems = Vec::new();
    for grid_options in
        ["g=1 --moves 8", "g=1", "g=7.3 --moves 8", "g=1e9 --moves 8 --diagonal-cost 1.41421"]
    {
        for algorithm in ["astar", "ucs", "greedy", "weighted-astar", "astar-closed"] {
            problems.extend(["octile", "manhattan", "max(dx,dy)+0.41*min(dx,dy)"].map(|h| {
                format!("m.txt --terrain {grid_options} --algorithm {algorithm} --heuristic {h}")
            }));
        }
    }
    let goal: Vec<usize> = (1..16).chain([0]).collect();
    for (move_count, h) in [
        (0, "manhattan"),
        (1, "manhattan"),
        (34, "manhattan"),
        (16, "misplaced"),
        (30, "1*manhattan"),
        (30, "manhattan+misplaced"),
        (44, "pattern-database"),
    ] {
        let board = scramble_board(&goal, move_count, &mut rng);
        problems.extend(
            ["ida-star", "ida-star --max-expanded 50", "astar"]
                .map(|algorithm| format!("tiles:{board} --heuristic {h} --algorithm {algorithm}")),
        );
    }
    for problem in problems {
        let [untraced, traced] = ["", "--trace --trace-steps 1"].map(|trace| {
            workspace.run_hstar(&format!("solve {problem} {trace} --format json")).parse_json()
        });
        assert_eq!(select_compared_fields(&untraced), select_compared_fields(&traced), "{problem}");
    }
}

#[test]
fn cached_formula_is_correct_on_other_maps_and_goals() {
    let workspace = TestWorkspace::new();
    let spec = "maps = [{ generate = 'obstacles', sizes = [9, 12], count = 4, moves = 8 }, { generate = 'obstacles', name = 'handout', sizes = [12], count = 4, moves = 8, diagonal_cost = 1.5 }, 'trap.txt']";
    workspace
        .write_file(
            "spec.toml",
            format!(
                "{spec}\nheuristics = ['octile', '1*octile', 'euclidean', 'sqrt(dx**2+dy**2)']"
            ),
        )
        .run_hstar("run spec.toml --out out --jobs 1")
        .assert_exit_code(0);
    for rows in workspace.read_csv("out/runs.csv").chunks(5) {
        for (built_in, formula) in [(1, 2), (3, 4)] {
            assert_eq!(
                ["cost", "expanded", "popped"].map(|name| &rows[built_in][name]),
                ["cost", "expanded", "popped"].map(|name| &rows[formula][name])
            );
        }
    }
}

#[test]
fn pattern_databases_are_consistent_for_any_goal_and_dominate_manhattan() {
    let workspace = TestWorkspace::new();
    for goal in ["012345678", "123456780", "123804765", "132045678", "1230"] {
        let checks = workspace.run_hstar(&format!("check tiles:{goal} --goal {goal} --heuristic pattern-database manhattan --format json")).assert_exit_code(0).parse_json_lines();
        assert_json_fields!(checks[0], { "admissible": "yes", "consistent": "yes" });
        assert!(
            ["dominates", "equal"]
                .contains(&checks[0]["dominance"][0]["relation"].as_str().unwrap())
        );
        assert!(checks[0]["informedness"].as_f64() >= checks[1]["informedness"].as_f64());
    }
}

#[test]
fn pattern_databases_solve_large_boards_optimally_for_any_goal_blank() {
    let workspace = TestWorkspace::new();
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for (cell_count, blank) in [(16, 0), (16, 3), (16, 7), (16, 10), (25, 24)] {
        let mut goal: Vec<usize> = (0..cell_count).collect();
        goal.swap(0, blank);
        workspace.write_file(
            "boards.txt",
            (0..6).map(|_| scramble_board(&goal, 30, &mut rng) + "\n").collect::<String>(),
        );
        let compute_costs = |h: &str| {
            let output = workspace.run_hstar(&format!(
                "solve boards.txt --goal {} --algorithm ida-star --heuristic {h} --format json",
                scramble_board(&goal, 0, &mut ChaCha8Rng::seed_from_u64(0))
            ));
            output
                .assert_exit_code(0)
                .parse_json_lines()
                .iter()
                .map(|result| result["cost"].clone())
                .collect::<Vec<_>>()
        };
        assert_eq!(
            compute_costs("pattern-database"),
            compute_costs("linear-conflict"),
            "{cell_count} cells, blank on {blank}"
        );
    }
}

/// A comment in a file disables the fast parser.
#[test]
fn fast_parser_matches_general_parser() {
    let workspace = TestWorkspace::new();
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let names = [
        "0",
        "7",
        "07",
        "1234567",
        "12345678",
        "99999999999999999999",
        "a",
        "n_1",
        "1.5",
        "2-3",
        "33554432",
    ];
    let costs = ["0", "1", "0012", "1234567", "123456789", "2.5", "1e3", ".5"];
    for (round, separator) in [",", "\t", " "].into_iter().cycle().take(12).enumerate() {
        let mut choose_random =
            |choices: &[&'static str]| choices[rng.next_u32() as usize % choices.len()];
        let header = (round % 2 == 0).then(|| ["from", "to", "cost"].join(separator));
        let edges = (0..names.len() * 4).map(|index| {
            [names[index % names.len()], choose_random(&names), choose_random(&costs)]
                .join(separator)
        });
        let edges = header.into_iter().chain(edges).collect::<Vec<_>>().join("\n");
        let positions = names
            .map(|name| {
                [name, choose_random(&["-3", "4", "0.25"]), choose_random(&costs)].join(separator)
            })
            .join("\n");
        let [fast, general] = ["", "# a comment\n"].map(|comment| {
            workspace.write_file("g.txt", format!("{comment}{edges}")).write_file("p.txt", format!("{comment}{positions}\n"));
            workspace.run_hstar("check g.txt --dialect edge-list --directed --goal 07 --positions p.txt --heuristic euclidean --format json").parse_json()
        });
        assert_eq!(fast, general);
    }
}
