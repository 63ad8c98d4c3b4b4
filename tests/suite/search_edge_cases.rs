//! Edge cases of search: rounding, special values, limits and unsolvable problems.

use crate::harness::{REPOSITORY_ROOT, TestWorkspace, assert_json_fields, parse_csv};

const ALGORITHMS: [&str; 10] = [
    "astar",
    "ucs",
    "greedy",
    "weighted-astar",
    "ida-star",
    "bidirectional-astar",
    "bfs",
    "dfs",
    "astar-closed",
    "astar-tree",
];

fn create_graph_workspace(edges: &str, h: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write_file("g.toml", format!("directed = true\nstart = 'S'\ngoals = ['G']\nedges = [{edges}]\nheuristics.h = {{ {h} }}"));
    workspace
}

#[test]
fn rounding_error_causes_no_violation_or_reopening() {
    let workspace = create_graph_workspace(
        "['S','A',0.1], ['A','B',0.2], ['S','C',0.15], ['C','B',0.15], ['B','G',1]",
        "S=1.3, A=0, B=0, C=1.15, G=0",
    );
    assert_json_fields!(workspace.run_solve("g.toml --heuristic h"), {"cost": 1.3, "reopened": 0});
    let workspace = create_graph_workspace("['S','A',0.7], ['A','G',0.1]", "S=0.8, A=0.1, G=1e-17");
    assert_json_fields!(workspace.run_check("g.toml --heuristic h"), {"admissible": "yes", "consistent": "yes"});
}

#[test]
fn small_differences_above_tolerance_are_violations() {
    let workspace = create_graph_workspace("['S','G',34359738368]", "S=34359738369, G=0");
    assert_json_fields!(workspace.run_check("g.toml --heuristic h"), {"overestimates": 1, "inconsistent_edges": 1});
    workspace.write_file("open.txt", "S...\n....\n...G\n");
    let check_with_factor = |factor: &str| {
        workspace.run_check(&format!(
            "open.txt --moves 8 --heuristic 'max(dx,dy) + {factor}*min(dx,dy)'"
        ))
    };
    assert_json_fields!(check_with_factor("(sqrt(2)-1)"), {"consistent": "yes"});
    assert_json_fields!(check_with_factor("0.414"), {"consistent": "yes"});
    assert_json_fields!(check_with_factor("0.4143"), {"admissible": "no"});
    assert_json_fields!(check_with_factor("(sqrt(2)-1+3e-9)"), {"admissible": "no", "inconsistent_edges": 4});
}

#[test]
fn formula_breaks_ties_like_equivalent_builtin() {
    let workspace = TestWorkspace::new();
    workspace
        .run_experiment(
            "maps = [{ generate = 'obstacles', sizes = 120, moves = 8, count = 3 }]
         heuristics = ['octile', 'max(dx,dy) + (sqrt(2)-1)*min(dx,dy)']",
        )
        .assert_exit_code(0);
    for runs in workspace.read_csv("out/runs.csv").chunks(3) {
        assert_eq!([&runs[1]["popped"], &runs[1]["reopened"]], [&runs[2]["popped"], "0"]);
    }
}

#[test]
fn negative_nan_and_nonzero_goal_values_refute_admissibility_and_consistency() {
    for h in ["S=-1, G=0, X=0", "S=nan, G=0, X=0", "S=0, G=0.5, X=0", "S=inf, G=0, X=0"] {
        assert_json_fields!(create_graph_workspace("['S','G',1], ['S','X',1]", h).run_check("g.toml --heuristic h"), {"admissible": "no", "consistent": "no"});
    }
    assert_json_fields!(create_graph_workspace("['S','G',1], ['S','X',1]", "S=1, G=0, X=inf").run_check("g.toml --heuristic h"), {"consistent": "yes"});
}

#[test]
fn nan_stops_search_but_not_experiment() {
    let workspace = TestWorkspace::new();
    for algorithm in ["astar", "ida-star", "bidirectional-astar", "greedy"] {
        workspace
            .run_hstar(&format!("solve trap.txt --algorithm {algorithm} --heuristic sqrt(dx-16)"))
            .assert_exit_code(2)
            .assert_output_contains(&["NaN"]);
    }
    workspace.run_experiment("maps = ['trap.txt']\nheuristics = ['0/0']").assert_exit_code(0);
    assert_eq!(workspace.read_csv("out/runs.csv")[1]["status"], "invalid-heuristic");
}

#[test]
fn start_state_may_be_goal() {
    let workspace = TestWorkspace::new();
    for algorithm in ALGORITHMS {
        assert_json_fields!(workspace.run_solve(&format!("lecture.toml --start K --algorithm {algorithm}")), {"cost": 0, "expanded": 0, "path": ["K"]});
    }
}

#[test]
fn unreachable_goal_gives_no_path_status() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "blocked.txt",
        format!(
            "S{}\n{}{}\n",
            ".".repeat(29),
            format!("{}\n", ".".repeat(30)).repeat(28) + &"#".repeat(30) + "\n",
            "G".to_owned() + &".".repeat(29)
        ),
    );
    for algorithm in ALGORITHMS.iter().filter(|&&algorithm| algorithm != "astar-tree") {
        assert_json_fields!(workspace.run_solve(&format!("blocked.txt --algorithm {algorithm}")), {"status": "no-path", "cost": null, "path": null});
    }
    assert_eq!(
        parse_csv(
            &workspace.run_hstar("solve blocked.txt --format csv").assert_exit_code(0).stdout
        )[0]["cost"],
        ""
    );
}

#[test]
fn ida_star_terminates_on_zero_cost_cycles_and_long_paths() {
    let workspace = create_graph_workspace(
        "['S','A',0], ['A','B',0], ['B','S',0], ['B','G',5]",
        "S=0, A=0, B=0, G=0",
    );
    assert_json_fields!(workspace.run_solve("g.toml --algorithm ida-star"), {"cost": 5});
    workspace.write_file("long.txt", format!("S{}G", ".".repeat(200_000)));
    assert_json_fields!(workspace.run_solve("long.txt --algorithm ida-star"), {"cost": 200_001});
}

#[test]
fn unsolvable_board_is_detected_without_search() {
    let workspace = TestWorkspace::new();
    for algorithm in ALGORITHMS {
        let output = workspace.run_hstar(&format!("solve tiles:14,13,15,7,11,12,9,5,6,0,2,1,4,8,10,3 --algorithm {algorithm} --format json"));
        output.assert_exit_code(0).assert_output_contains(&["blank first", "--goal 0,1,2,3"]);
        assert_json_fields!(output.parse_json(), {"status": "no-path", "expanded": 0, "goals": ["1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,0"]});
    }
    assert_json_fields!(workspace.run_solve("tiles:213456780"), {"status": "no-path", "expanded": 0});
}

#[test]
fn boards_of_other_sizes_are_solved() {
    let workspace = TestWorkspace::new();
    assert_json_fields!(workspace.run_solve("tiles:0132"), {"cost": 2});
    assert_json_fields!(workspace.run_check("tiles:0132 --heuristic manhattan"), {"states": 12, "consistent": "yes"});
    let large_board = "tiles:0,1,2,3,4,6,7,8,9,5,11,12,13,14,10,16,17,18,19,15,21,22,23,24,20";
    for options in ["", "--algorithm ida-star --heuristic manhattan", "--algorithm bfs"] {
        assert_json_fields!(workspace.run_solve(&format!("{large_board} {options}")), {"cost": 8});
    }
}

#[test]
fn space_too_large_to_enumerate_never_gets_yes_verdict() {
    let workspace = TestWorkspace::new();
    let board = "tiles:1,2,3,4,5,6,7,8,9,10,11,12,13,14,0,15 --max-states 5000";
    assert_json_fields!(workspace.run_check(&format!("{board} --heuristic manhattan")), {"admissible": "unknown", "consistent": "unknown"});
    assert_json_fields!(workspace.run_check(&format!("{board} --heuristic 1.1*manhattan")), {"admissible": "no"});
}

#[test]
fn exceeded_limit_is_reported_as_status() {
    let workspace = TestWorkspace::new();
    for algorithm in ALGORITHMS {
        let output = workspace.run_hstar(&format!(
            "solve tiles:867254301 --algorithm {algorithm} --max-expanded 10 --format json"
        ));
        assert_json_fields!(output.assert_exit_code(3).parse_json(), {"status": "node-limit", "expanded": 10, "cost": null});
    }
    let output =
        workspace.run_hstar("solve tiles:867254301 --algorithm ucs --max-memory 1 --format json");
    assert_json_fields!(output.assert_exit_code(3).assert_output_contains(&["--max-memory"]).parse_json(), {"status": "memory-limit"});
}

#[test]
fn backward_search_does_not_assume_forward_admissibility() {
    // Euclidean distance to G is admissible. Distance to S is not: A is 40 from S, but the edge costs 1.
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "g.toml",
        "directed = true\nstart = 'S'\ngoals = ['G']
         edges = [['S','G',30], ['S','X',40], ['S','Y',40], ['S','A',1], ['A','G',25]]
         positions = { S = [-20,0], G = [0,0], A = [20,0], X = [0,1], Y = [0,2] }",
    );
    assert_json_fields!(workspace.run_check("g.toml --heuristic euclidean"), {"admissible": "yes"});
    assert_json_fields!(workspace.run_solve("g.toml --algorithm bidirectional-astar --heuristic euclidean"), {"cost": 26});
}

#[test]
fn default_heuristic_is_admissible() {
    let workspace =
        create_graph_workspace("['S','G',3], ['S','A',1], ['A','G',1]", "S=0, A=9, G=0");
    assert_json_fields!(workspace.run_solve("g.toml"), {"cost": 2, "heuristic": "zero"});
    assert_json_fields!(workspace.run_solve("lecture.toml"), {"heuristic": "lecture"});
    assert_json_fields!(workspace.run_solve("trap.txt --moves 8"), {"heuristic": "octile"});
    assert_json_fields!(workspace.run_solve("park.txt --terrain g=0.5"), {"cost": 7, "heuristic": "zero"});
    assert_json_fields!(workspace.run_solve("travel-time.toml"), {"cost": 1.4});
}

#[test]
fn uninformed_algorithm_ignores_heuristic() {
    assert_json_fields!(TestWorkspace::new().run_solve("trap.txt --algorithm ucs --heuristic misplaced"), {"expanded": 48, "heuristic": "zero"});
}

#[test]
fn nearest_of_several_goals_is_found() {
    let workspace = TestWorkspace::new();
    assert_json_fields!(workspace.run_solve("lecture.toml --goal C --goal F --heuristic zero"), {"cost": 7});
    assert_json_fields!(workspace.run_check("trap.txt --goal 0,16 --goal 7,0 --heuristic manhattan"), {"consistent": "yes"});
    assert_json_fields!(workspace.run_solve("trap.txt --goal 0,16 --goal 7,0"), {"cost": 4});
}

#[test]
fn broken_pipe_is_not_an_error() {
    let mut command =
        TestWorkspace::new().build_command("solve tiles:867254301 --heuristic zero --trace");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command.current_dir(REPOSITORY_ROOT).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
