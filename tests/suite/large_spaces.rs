//! State spaces that are too large to enumerate, with heuristics that fail only far from the goal.

use crate::harness::{TestWorkspace, assert_json_fields};

const FIFTEEN_PUZZLE: &str = "tiles:14,13,15,7,11,12,9,5,6,0,2,1,4,8,10,3 --goal 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15 --max-states 2000";

#[test]
fn violation_far_from_goal_is_found() {
    let workspace = TestWorkspace::new();
    let inconsistent = workspace
        .run_check(&format!("{FIFTEEN_PUZZLE} --heuristic 'manhattan - 3*floor(manhattan/30)'"));
    assert_json_fields!(inconsistent, {"admissible": "unknown", "consistent": "no"});
    let inadmissible = workspace
        .run_check(&format!("{FIFTEEN_PUZZLE} --heuristic 'manhattan + 2*max(0, manhattan - 24)'"));
    assert_json_fields!(inadmissible, {"admissible": "no"});
    // The witness is a valid path, so its length is at least the optimal cost.
    let witness = &inadmissible["witnesses"][0];
    let length = witness["path"].as_array().unwrap().len() as u64 - 1;
    assert!(witness["h_star_at_most"] == length && witness["h"].as_u64().unwrap() > length);
    let board = witness["state"].as_str().unwrap();
    let optimal = workspace.run_solve(&format!(
        "tiles:{board} --goal 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15 --algorithm ida-star"
    ));
    assert!(optimal["cost"].as_u64().unwrap() <= length);
}

#[test]
fn admissible_heuristic_gets_deterministic_unknown_verdict_with_coverage() {
    let workspace = TestWorkspace::new();
    let command = format!("check {FIFTEEN_PUZZLE} --heuristic 'linear-conflict + 0'");
    let output = workspace.run_hstar(&command);
    output.assert_exit_code(3).assert_output_contains(&[
        "admissible: unknown",
        "sampled by random walks and searches",
        "out of 10,461,394,944,000",
    ]);
    assert_eq!(workspace.run_hstar(&format!("{command} --jobs 1")).stdout, output.stdout);
}

#[test]
fn tour_with_thirty_targets_is_sampled() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "big.txt",
        format!("S...........\n{}", ".T.T.T.T.T.T\n..#...#..#..\n".repeat(5)),
    );
    assert_json_fields!(workspace.run_check("big.txt --max-states 3000 --heuristic 'spanning-tree + 0'"), {"admissible": "unknown", "consistent": "unknown"});
    assert_json_fields!(workspace.run_check("big.txt --max-states 3000 --heuristic 'spanning-tree + 3*max(0, spanning-tree - 45)'"), {"admissible": "no"});
}
