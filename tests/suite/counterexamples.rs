//! Minimal counterexamples, suboptimal paths that an overestimate causes, and hints.

use crate::harness::{TestWorkspace, assert_json_fields};
use crate::python_heuristics::create_heuristic_workspace;

fn count_counterexample_cells(workspace: &TestWorkspace) -> usize {
    workspace
        .read_file("small.toml")
        .split("\"\"\"")
        .nth(1)
        .unwrap()
        .chars()
        .filter(|symbol| !symbol.is_whitespace())
        .count()
}

#[test]
fn heuristic_admissible_on_given_map_is_refuted_on_smaller_map() {
    let workspace = TestWorkspace::new();
    workspace.write_file("line.txt", "S.T.T.T");
    let problem = "line.txt --heuristic picking.py:nearest_next --require admissible";
    workspace.run_hstar(&format!("check {problem}")).assert_exit_code(0);
    workspace
        .run_hstar(&format!("check {problem} --hunt --save small.toml"))
        .assert_exit_code(1)
        .assert_output_contains(&["greedy tour"]);
    assert!(count_counterexample_cells(&workspace) <= 6);
    assert_json_fields!(workspace.run_check("small.toml --heuristic picking.py:nearest_next"), {"admissible": "no"});
    assert_json_fields!(workspace.run_solve("small.toml"), {"status": "solved"});
}

#[test]
fn saved_counterexample_keeps_map_settings() {
    let workspace = TestWorkspace::new();
    workspace.run_hstar(
        "check trap.txt --moves 8 --diagonal-cost 1 --heuristic euclidean --hunt --save small.toml",
    )
    .assert_exit_code(1);
    assert_eq!(count_counterexample_cells(&workspace), 4);
    assert_json_fields!(workspace.run_check("small.toml --heuristic euclidean"), {"overestimates": 1});
    assert_json_fields!(workspace.run_solve("small.toml"), {"cost": 1});
    workspace
        .run_hstar("check park.txt --terrain g=0.5 --heuristic manhattan --hunt --save small.toml")
        .assert_exit_code(1)
        .assert_output_contains(&["`0.5*manhattan`"]);
    assert_eq!(count_counterexample_cells(&workspace), 2);
    assert_json_fields!(workspace.run_solve("small.toml"), {"cost": 0.5});
    workspace
        .run_hstar("check trap.txt --heuristic zero --hunt --save lecture.toml")
        .assert_exit_code(2)
        .assert_output_contains(&["not a saved counterexample"]);
}

#[test]
fn counterexample_shrinks_to_minimum_size() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "open.txt",
        format!(
            "S{}\n{}G{}",
            ".".repeat(39),
            format!("{}\n", ".".repeat(40)).repeat(30),
            ".".repeat(39)
        ),
    );
    workspace
        .run_hstar("check open.txt --heuristic 'manhattan + floor(dx/20)' --hunt --save small.toml")
        .assert_exit_code(1);
    assert_eq!(count_counterexample_cells(&workspace), 21);
}

#[test]
fn admissible_or_map_specific_heuristic_has_no_counterexample() {
    TestWorkspace::new()
        .run_hstar("check trap.txt --moves 8 --heuristic octile --hunt")
        .assert_exit_code(0)
        .assert_output_contains(&["No counterexample to"]);
    create_heuristic_workspace("assert goal == (3, 16)\nreturn 0")
        .run_hstar("check trap.txt --heuristic h.py:h --hunt")
        .assert_exit_code(0)
        .assert_output_contains(&["was inconclusive"]);
    create_heuristic_workspace("return 1 // (state != goal) * 0")
        .run_hstar("check trap.txt --heuristic h.py:h --hunt")
        .assert_exit_code(1)
        .assert_output_contains(&["1 row by 1 column"]);
}

#[test]
fn graph_shrinks_to_witness() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "h.csv",
        workspace.read_file("romania-h.csv").replace("Sibiu,253", "Sibiu,300"),
    );
    workspace.run_hstar("check romania.csv --undirected --goal Bucharest --heuristic h.csv --hunt --save small.toml").assert_exit_code(1);
    assert_json_fields!(workspace.run_check("small.toml --heuristic h"), {"states": 4, "overestimates": 1});
    workspace
        .run_hstar("check inconsistent.toml --heuristic steep --hunt --save small.toml")
        .assert_exit_code(1);
    assert_json_fields!(workspace.run_check("small.toml --heuristic h"), {"edges": 1, "inconsistent_edges": 1});
}

#[test]
fn reported_suboptimal_path_matches_astar() {
    let workspace = TestWorkspace::new();
    let check = workspace.run_check("trap.txt --heuristic 3*manhattan");
    let suboptimal = &check["detour"]["found"];
    let optimal = &check["detour"]["cheaper"];
    let start = format!("trap.txt --start {}", suboptimal["path"][0]);
    assert_eq!(
        workspace.run_solve(&format!("{start} --heuristic 3*manhattan"))["path"],
        suboptimal["path"]
    );
    assert_eq!(workspace.run_solve(&start)["cost"].as_f64(), optimal["cost"].as_f64());
    assert!(suboptimal["cost"].as_f64() > optimal["cost"].as_f64());
    workspace.write_file("line.txt", "S...G");
    assert_json_fields!(workspace.run_check("line.txt --heuristic 3*manhattan"), {"detour": null});
}

#[test]
fn safe_factor_is_maximal() {
    let workspace = TestWorkspace::new();
    let factor = workspace.run_check("travel-time.toml --heuristic euclidean")["safe_factor"]
        .as_f64()
        .unwrap();
    assert_json_fields!(workspace.run_check(&format!("travel-time.toml --heuristic {factor}*euclidean")), {"admissible": "yes"});
    assert_json_fields!(workspace.run_check(&format!("travel-time.toml --heuristic {factor}*1.000001*euclidean")), {"admissible": "no"});
    assert_json_fields!(workspace.run_check("trap.txt --heuristic manhattan/4"), {"safe_factor": 4});
}

#[test]
fn only_known_errors_get_hints() {
    let workspace = create_heuristic_workspace(
        "return 2.5 * (abs(state[0] - goal[0]) + abs(state[1] - goal[1]))",
    );
    workspace.write_file(
        "swap.py",
        "def h(state, goal): return abs(state[0] - goal[1]) + abs(state[1] - goal[0])",
    );
    workspace.write_file(
        "first.py",
        "def h(state): return sum(tile not in (0, cell) for cell, tile in enumerate(state))",
    );
    let cases = [
        ("trap.txt --heuristic dx^2+dy^2", "squared"),
        ("open-field.txt --moves 8 --heuristic dx+dy", "a diagonal move reduces it by 2"),
        ("travel-time.toml --heuristic euclidean", "maximum speed"),
        ("trap.txt --heuristic h.py:h", "2.5 times `manhattan`"),
        ("park.txt --terrain g=0.5 --moves 8 --heuristic manhattan", "`0.5*octile`"),
        ("tiles:1230 --heuristic first.py:h", "--goal 0123"),
        ("trap.txt --heuristic swap.py:h", "swapped"),
    ];
    for (problem, expected_hint) in cases {
        assert!(
            workspace.run_check(problem)["advice"].as_str().unwrap().contains(expected_hint),
            "{problem}"
        );
    }
    assert_json_fields!(workspace.run_check("trap.txt --heuristic dx^2+dy"), {"advice": null});
}
