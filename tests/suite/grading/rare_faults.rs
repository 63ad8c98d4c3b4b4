//! Faults that only targeted or extreme inputs expose.

use super::{ASTAR_TASK, read_regression_file, read_solution, replace_required};
use crate::harness::{TestWorkspace, assert_contains};

#[test]
fn faulty_regression_cases_lose_points() {
    for (name, full_score, expected) in [
        ("bidirectional-ignores-h", "10", "6.5 ignores-h"),
        ("ida-star-pass-limit", "10", "9.5 extreme-input"),
        ("finite-infinity", "10", "9.5 extreme-input"),
        ("aima-wrong-action", "10", "8 broken-path"),
        ("aima-wrong-path-cost", "10", "8 wrong-cost"),
        ("cost-exponent", "10", "0 wrong-cost"),
        ("corrupted-heap", "10", "5 unexplained"),
        ("closest-dot-inadmissible", "3", "1.5 wrong-cost"),
    ] {
        let (workspace, output) = TestWorkspace::grade_regression_case(name);
        output.assert_exit_code(0);
        workspace.assert_grades(&[("correct", full_score), ("faulty", expected)]);
    }
}

#[test]
fn fixed_limit_has_no_penalty_when_task_excludes_extreme_inputs() {
    let workspace = TestWorkspace::new();
    let faulty = read_regression_file("grading/finite-infinity/class/faulty/search.py");
    for infinity in ["999999", "10**9", "2**32", "1e12"] {
        workspace.write_submission(
            &infinity.replace('*', "x"),
            replace_required(&faulty, "2**31", infinity),
        );
    }
    for (setting, expected) in [("", "9.5"), ("costs = 'whole'", "10"), ("max_cost = 5000", "10")] {
        workspace.run_grade(&format!("{ASTAR_TASK}{setting}")).assert_exit_code(0);
        assert_eq!(
            workspace.read_grades().into_values().map(|(score, _)| score).collect::<Vec<_>>(),
            [expected; 4],
            "{setting}"
        );
    }
    let (workspace, _) = TestWorkspace::grade_regression_case("ida-star-pass-limit");
    assert_contains(&workspace.read_feedback("faulty"), &["Actual: None", "with cost 100"]);
    let assignment = workspace.read_file("assignment.toml");
    workspace.write_submission(
        "high-cap",
        replace_required(&workspace.read_file("class/faulty/search.py"), "100", "400"),
    );
    workspace.run_grade(&assignment).assert_exit_code(0);
    workspace.assert_grades(&[
        ("correct", "10"),
        ("faulty", "9.5 extreme-input"),
        ("high-cap", "9.5 extreme-input"),
    ]);
    workspace.run_grade(&format!("{assignment}max_states = 50")).assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("faulty", "10"), ("high-cap", "10")]);
    workspace
        .run_grade(&format!("{assignment}max_states = 3"))
        .assert_exit_code(2)
        .assert_output_contains(&["too few test cases"]);
}

#[test]
fn reopening_that_keeps_the_old_g_loses_points() {
    let workspace = TestWorkspace::new();
    workspace.write_submission(
        "a",
        read_regression_file("diagnosis/astar/class/lowest-g-not-updated/search.py"),
    );
    for assume in ["admissible", "consistent"] {
        workspace.run_grade(&format!("{ASTAR_TASK}assume = '{assume}'")).assert_exit_code(0);
        workspace.assert_grades(&[("a", "5 unexplained")]);
    }
}

#[test]
fn slow_code_is_tested_beyond_its_iteration_limit() {
    let workspace = TestWorkspace::new();
    let scans_list = replace_required(
        &read_solution("astar", "correct"),
        "    while frontier:\n",
        "    seen = []\n    while frontier:\n        seen.append(frontier[0][-1] in seen or frontier[0][-1])\n",
    );
    workspace.write_submission("correct", &scans_list);
    workspace.write_submission(
        "capped",
        replace_required(&scans_list, "while frontier:", "while frontier and len(seen) < 2000:"),
    );
    workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("capped", "5 unexplained")]);
}

#[test]
fn closest_dot_heuristic_that_overestimates_slightly_loses_points() {
    let (workspace, _) = TestWorkspace::grade_regression_case("closest-dot-inadmissible");
    let faulty = workspace.read_file("class/faulty/searchAgents.py");
    for (factor, expected) in [("1", "3"), ("1.2", "1.5 wrong-cost")] {
        let agent = replace_required(&faulty, "return sum(", &format!("return {factor} * min("));
        workspace.write_file("class/faulty/searchAgents.py", agent);
        workspace.run_hstar("grade assignment.toml class --out out").assert_exit_code(0);
        workspace.assert_grades(&[("correct", "3"), ("faulty", expected)]);
    }
}

#[test]
fn aima_search_may_compare_with_the_goal() {
    let (workspace, _) = TestWorkspace::grade_regression_case("aima-wrong-action");
    let correct = workspace.read_file("class/correct/search.py");
    workspace.write_submission(
        "compares",
        replace_required(&correct, "problem.goal_test(node.state)", "node.state == problem.goal"),
    );
    workspace.write_submission(
        "other-attribute",
        replace_required(&correct, "problem.initial", "problem.initial_state"),
    );
    let header = correct.lines().find(|line| line.starts_with("def astar_search")).unwrap();
    let checks_type =
        format!("class Problem: pass\n{header}\n    assert isinstance(problem, Problem)");
    workspace.write_submission("checks-type", replace_required(&correct, header, &checks_type));
    // A single fault makes both the path and `path_cost` wrong.
    workspace.write_submission(
        "faulty",
        replace_required(&correct, "problem.path_cost(g, node.state, action, state)", "g + 1"),
    );
    workspace.run_hstar("grade assignment.toml class --out out").assert_exit_code(3);
    workspace.assert_grades(&[
        ("checks-type", "10"),
        ("correct", "10"),
        ("compares", "10"),
        ("other-attribute", ""),
        ("faulty", "5 unit-costs"),
    ]);
}
