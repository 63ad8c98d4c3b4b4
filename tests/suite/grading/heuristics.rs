//! Grading of heuristic tasks.

use super::read_solution;
use crate::harness::{TestWorkspace, assert_contains};

const TEN_POINT_TASK: &str = "[[tasks]]\nname = 'h'\nheuristic = 'search.py:h'\npoints = 10\n";
const MANHATTAN: &str = "abs(state[0] - goal[0]) + abs(state[1] - goal[1])";

fn write_class(bodies: &[(&str, &str)]) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    for (student, body) in bodies {
        workspace.write_submission(
            student,
            format!("import math\n\ndef h(state, goal):\n    return {body}\n"),
        );
    }
    workspace
}

#[test]
fn only_reachable_states_are_checked() {
    let wrong_on_unreachable = format!("99 if state[1] == 4 else {MANHATTAN}");
    let wrong_on_reachable = format!("99 if state == (1, 1) else {MANHATTAN}");
    let workspace = write_class(&[
        ("unreachable", &wrong_on_unreachable),
        ("reachable", &wrong_on_reachable),
        ("raises", "1 // (state[1] - 4) * 0"),
    ]);
    workspace
        .write_file("rooms.txt", "S..#.\n..G#.\n")
        .run_grade(&format!("{TEN_POINT_TASK}maps = ['rooms.txt']"))
        .assert_exit_code(0);
    workspace.assert_grades(&[
        ("unreachable", "10"),
        ("reachable", "0 inadmissible"),
        ("raises", "10"),
    ]);
    assert_contains(
        &workspace.read_feedback("reachable"),
        &[
            "Expected: h <= 1 on (1, 1), because a path from there to the goal has cost 1.\nActual: h = 99.",
            ".XG#.",
            "print(h((1, 1), (1, 2)))",
        ],
    );

    let workspace = write_class(&[("upstream", "{'S': 1, 'G': 0, 'U': 50}[state]")]);
    workspace.write_file(
        "g.toml",
        "directed = true\nstart = 'S'\ngoals = ['G']\nedges = [['S', 'G', 1], ['U', 'S', 1]]",
    );
    workspace.run_grade(&format!("{TEN_POINT_TASK}maps = ['g.toml']")).assert_exit_code(0);
    workspace.assert_grades(&[("upstream", "10")]);
}

#[test]
fn each_failure_mode_gives_one_finding() {
    let inconsistent = format!("0 if state == (0, 5) else {MANHATTAN}");
    let workspace = write_class(&[
        ("inconsistent", &inconsistent),
        ("nan", "math.nan"),
        ("negative", "-1"),
        ("none", "None"),
        ("text", "'1'"),
        ("goal", "0.5"),
        ("zero", "0"),
        ("raises", "1 // (state[1] - 3) * 0"),
        ("random", "__import__('random').random() * (state != goal)"),
    ]);
    let common_grades = [
        ("nan", "0 inadmissible"),
        ("negative", "0 inadmissible"),
        ("none", "0 not-implemented"),
        ("text", "0 crash"),
        ("goal", "0 inadmissible"),
        ("zero", "10"),
        ("raises", "0 crash"),
        ("random", "0 impure-heuristic"),
    ];
    for (require, expected_grade) in [("consistent", "5 inconsistent"), ("admissible", "10")] {
        workspace
            .run_grade(&format!("{TEN_POINT_TASK}maps = ['trap.txt']\nrequire = '{require}'"))
            .assert_exit_code(0);
        workspace
            .assert_grades(&[&common_grades[..], &[("inconsistent", expected_grade)]].concat());
    }
    assert_contains(&workspace.read_feedback("inconsistent"), &["inconsistent (no penalty"]);
    assert_contains(&workspace.read_feedback("raises"), &["line 4, in h", "ZeroDivisionError"]);
    assert_contains(&workspace.read_review_reason("zero"), &["0 on every state"]);
}

#[test]
fn thresholds_use_same_expansion_count_as_solve() {
    let workspace = write_class(&[
        ("manhattan", MANHATTAN),
        ("euclidean", "math.dist(state, goal)"),
        ("zero", "0"),
        ("double", &format!("2 * ({MANHATTAN})")),
    ]);
    let count_expansions = |heuristic: &str| {
        workspace.run_solve(&format!("trap.txt --heuristic {heuristic}"))["expanded"]
            .as_u64()
            .unwrap()
    };
    let manhattan_count = count_expansions("manhattan");
    assert!(
        manhattan_count < count_expansions("euclidean")
            && count_expansions("euclidean") < count_expansions("zero")
    );
    let thresholds = format!(
        "[{{ expanded = {}, points = 1 }}, {{ expanded = {manhattan_count}, points = 2 }}, {{ heuristic = 'euclidean', points = 3 }}, {{ heuristic = 'baseline', points = 4 }}]",
        manhattan_count - 1
    );
    workspace
        .run_grade(&format!("{TEN_POINT_TASK}maps = ['trap.txt']\nthresholds = {thresholds}"))
        .assert_exit_code(0);
    workspace.assert_grades(&[
        ("manhattan", "9 weak-heuristic"),
        ("euclidean", "7 weak-heuristic"),
        ("zero", "4 weak-heuristic"),
        ("double", "0 inadmissible"),
    ]);
    assert_contains(
        &workspace.read_feedback("manhattan"),
        &[&format!("Actual: it expands {manhattan_count} states")],
    );
}

#[test]
fn unknown_verdict_has_no_penalty_and_large_space_fault_is_found() {
    let workspace = TestWorkspace::new();
    let manhattan = read_solution("puzzle", "correct").replace("puzzle_h", "h").replace('3', "4");
    workspace
        .write_submission("correct", &manhattan)
        .write_submission("blank", manhattan.replace("tile != 0", "True"));
    let map = "maps = [{ board = '5,1,2,3,9,6,7,4,13,10,11,8,0,14,15,12', goal = '1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,0' }]";
    workspace
        .run_grade(&format!("{TEN_POINT_TASK}{map}\nthresholds = [{{ heuristic = 'manhattan' }}]"))
        .assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("blank", "0 inadmissible")]);
    assert_contains(&workspace.read_feedback("correct"), &["Not all states could be checked"]);
    assert_contains(&workspace.read_feedback("blank"), &["blank counted"]);
}

#[test]
fn board_format_mismatch_is_not_graded_as_inadmissible() {
    let workspace = TestWorkspace::new();
    workspace.write_submission(
        "string",
        read_solution("puzzle", "wrong-board-format").replace("puzzle_h", "h"),
    );
    workspace
        .run_grade(&format!(
            "{TEN_POINT_TASK}maps = [{{ board = '724506831', goal = '012345678' }}]"
        ))
        .assert_exit_code(0);
    workspace.assert_grades(&[("string", "10")]);
    assert_contains(
        &workspace.read_review_reason("string"),
        &["expects boards in the format `string`"],
    );
}

#[test]
fn heuristics_for_tours_and_python_problems_are_graded() {
    let workspace = TestWorkspace::new();
    let tour = "def h(state, goal):\n    (row, col), targets = state\n    return max([abs(row - r) + abs(col - c) for r, c in targets] + [0])\n";
    workspace
        .write_submission("farthest", tour)
        .write_submission("sum", tour.replace("max", "sum"));
    workspace.run_grade(&format!("{TEN_POINT_TASK}maps = ['warehouse.txt']")).assert_exit_code(0);
    workspace.assert_grades(&[("farthest", "10"), ("sum", "0 inadmissible")]);
    assert_contains(&workspace.read_feedback("sum"), &["sum of the distances", ", None))"]);

    let letters = "sum(a != b for a, b in zip(state, goal))";
    let workspace = write_class(&[("letters", letters), ("double", &format!("2 * {letters}"))]);
    workspace.run_grade(&format!("{TEN_POINT_TASK}maps = ['word_ladder.py']")).assert_exit_code(0);
    workspace.assert_grades(&[("letters", "10"), ("double", "0 inadmissible")]);
}
