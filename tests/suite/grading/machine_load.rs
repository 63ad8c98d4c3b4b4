//! Grades do not depend on system load.

use std::process::Command;

use super::{ASTAR_TASK, read_regression_file, read_solution, replace_required};
use crate::harness::{CommandOutput, REPOSITORY_ROOT, TestWorkspace};

#[test]
fn exhausted_budget_withholds_the_grade() {
    let workspace = TestWorkspace::new();
    workspace.write_submission(
        "slow",
        read_regression_file("grading/slow-early-goal-test/class/slow/search.py"),
    );
    workspace.run_grade(&format!("python.max_seconds = 2\n{ASTAR_TASK}")).assert_exit_code(3);
    workspace.assert_withheld("slow", "max_seconds");

    let (workspace, output) = TestWorkspace::grade_regression_case("slow-weak-heuristic");
    output.assert_exit_code(3);
    workspace.assert_grades(&[("fast", "2 weak-heuristic"), ("slow", "")]);
}

#[test]
fn slow_heuristic_keeps_its_refutation_and_gets_no_unearned_points() {
    let workspace = TestWorkspace::new();
    let slow_template = "import time\ndef h(state, goal):\n    end = time.process_time() + 0.1\n    while time.process_time() < end: sum(range(9999))\n    return VALUE\n";
    workspace.write_submission("refuted", slow_template.replace("VALUE", "1"));
    workspace.write_submission("unchecked", slow_template.replace("VALUE", "0"));
    for key in ["successors", "heuristic"] {
        let task = format!(
            "python.max_seconds = 1\n[[tasks]]\nname = 't'\n{key} = 'search.py:h'\nmaps = ['trap.txt']\npoints = 1"
        );
        workspace.run_grade(&task).assert_exit_code(3);
        workspace.assert_withheld("unchecked", "max_seconds");
    }
    assert_eq!(workspace.read_grades()["refuted"].0, "0");
}

#[test]
fn suspended_machine_changes_no_grade() {
    for (name, expected) in [("stall-corners-problem", "3"), ("stall-import-table", "10")] {
        let workspace = TestWorkspace::new();
        workspace.copy_directory(&format!("tests/regressions/grading/{name}"), "");
        let output = Command::new("python3")
            .arg(format!("{REPOSITORY_ROOT}/tests/regressions/grading/stall.py"))
            .args([
                env!("CARGO_BIN_EXE_hstar"),
                "grade",
                "assignment.toml",
                "class",
                "--out",
                "out",
            ])
            .current_dir(workspace.resolve_path(""))
            .output();
        CommandOutput::from(output.unwrap()).assert_exit_code(0);
        workspace.assert_grades(&[("correct", expected)]);
    }
}

#[test]
fn import_that_exceeds_the_limit_is_a_timeout() {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("tests/regressions/grading/stall-import-table", "");
    workspace
        .run_grade(&format!(
            "python.call_seconds = 0.5\n{}",
            workspace.read_file("assignment.toml")
        ))
        .assert_exit_code(0);
    workspace.assert_grades(&[("correct", "0 timeout")]);
    assert!(!workspace.read_feedback("correct").contains("NameError"));
}

#[test]
fn leftover_threads_and_alarms_change_no_grade() {
    let workspace = TestWorkspace::new();
    let header = "def astar_search(start, goal_test, successors, heuristic):\n";
    for (student, statement) in [
        ("thread", "threading.Thread(target=threading.Event().wait, daemon=True).start()"),
        ("timer", "threading.Timer(5, os._exit, [1]).start()"),
        ("alarm", "signal.alarm(5)"),
    ] {
        let prefixed = format!("import os, signal, threading\n{header}    {statement}\n");
        workspace.write_submission(
            student,
            replace_required(&read_solution("astar", "correct"), header, &prefixed),
        );
    }
    workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
    workspace.assert_grades(&[("thread", "10"), ("timer", "10"), ("alarm", "10")]);
}

#[test]
fn hang_on_unrequired_cases_hides_no_fault() {
    let workspace = TestWorkspace::new();
    let faulty = read_solution("astar", "early-goal-test");
    workspace.write_submission(
        "a",
        replace_required(&faulty, "    return None", "    while True: frontier = frontier[:]"),
    );
    workspace.run_grade(&format!("{ASTAR_TASK}solvable = true")).assert_exit_code(0);
    workspace.assert_grades(&[("a", "5 early-goal-test")]);
}

#[test]
fn large_case_is_skipped_only_for_polynomial_time_code() {
    let workspace = TestWorkspace::new();
    let correct = read_regression_file("grading/control-build/class/correct/search.c");
    let anchor = "    g[start] = 0,";
    let quadratic = "while (clock() < 1e-8 * state_count * state_count * CLOCKS_PER_SEC) {}";
    for (student, statement) in
        [("quadratic", quadratic), ("hangs", "while (state_count > 5000) {}")]
    {
        let code = replace_required(&correct, anchor, &format!("{statement}\n{anchor}"));
        workspace
            .write_file(&format!("class/{student}/search.c"), format!("#include <time.h>\n{code}"));
    }
    let assignment = read_regression_file("grading/control-build/assignment.toml");
    workspace.run_grade(&format!("python.call_seconds = 2\n{assignment}")).assert_exit_code(3);
    workspace.assert_grades(&[("quadratic", "10"), ("hangs", "")]);
}
