//! A submission cannot affect another submission or the grading run.

use std::process::Command;

use super::{ASTAR_TASK, insert_statement, read_solution};
use crate::harness::{CommandOutput, TestWorkspace, assert_contains};

const LOW_LIMITS: &str = "python = { call_seconds = 3, memory_mb = 400 }\n";
const ONE_POINT_HEURISTIC_TASK: &str =
    "[[tasks]]\nname = 'h'\nheuristic = 'search.py:h'\nmaps = ['trap.txt']\npoints = 1\n";

/// Returns a submission with an admissible heuristic and a search function with the statements `body`.
fn format_submission(body: &str) -> String {
    format!(
        "import os, sys, time\n\ndef astar_search(start, goal_test, successors, heuristic):\n    {body}\n\ndef h(state, goal):\n    return abs(state[0] - goal[0])\n"
    )
}

#[test]
fn each_runtime_failure_is_reported_and_other_task_is_graded() {
    let workspace = TestWorkspace::new();
    let failure_cases = [
        ("loop", "while True: pass", "1 timeout"),
        (
            "catches-interrupt",
            "while True:\n        try:\n            while True: pass\n        except BaseException: pass",
            "1 timeout",
        ),
        ("expands", "while True: successors(start)", "1 timeout"),
        ("sleep", "time.sleep(1000)", "1 timeout"),
        ("in-c", "sum(range(10**15))", "1 timeout"),
        ("queue", "__import__('queue').Queue().get()", "1 timeout"),
        ("prints", "while True: print('x' * 1000)", "1 timeout"),
        ("input", "input()", "1 crash"),
        ("exit", "sys.exit(0)", "1 crash"),
        ("hard-exit", "os._exit(0)", "1 crash"),
        ("fork", "while True: os.fork()", ""),
        ("recursion", "return astar_search(start, goal_test, successors, heuristic)", "1 crash"),
        ("memory", "x = []\n    while True: x.append(bytearray(10**7))", "1 out-of-memory"),
    ];
    for (student, body, _) in failure_cases {
        workspace.write_submission(student, format_submission(body));
    }
    workspace.write_submission(
        "correct",
        format_submission("pass") + &read_solution("astar", "correct"),
    );
    workspace
        .write_submission("binary", b"\x00\xff\xfe")
        .write_submission("only-a-loop", "while True: pass");
    workspace
        .run_grade(&format!("{LOW_LIMITS}{ASTAR_TASK}{ONE_POINT_HEURISTIC_TASK}"))
        .assert_exit_code(3);
    let other_grades = [("correct", "11"), ("binary", ""), ("only-a-loop", "0 timeout timeout")];
    workspace.assert_grades(
        &[&failure_cases.map(|(student, _, grade)| (student, grade))[..], &other_grades].concat(),
    );
    for (student, is_time_limited) in [
        ("sleep", true),
        ("in-c", true),
        ("only-a-loop", true),
        ("loop", false),
        ("expands", false),
        ("queue", false),
    ] {
        assert_eq!(
            workspace.read_review_reason(student).contains("time limit affected"),
            is_time_limited,
            "{student}"
        );
    }
}

#[test]
fn submission_cannot_read_other_files() {
    let workspace = TestWorkspace::new();
    workspace
        .write_submission("correct", read_solution("astar", "correct"))
        .write_file("solution/search.py", read_solution("astar", "correct"));
    for (student, file) in [
        ("classmate", "class/correct/search.py"),
        ("solution", "solution/search.py"),
        ("assignment", "assignment.toml"),
    ] {
        workspace.write_submission(
            student,
            format!("exec(open({:?}).read())", workspace.resolve_path(file).to_str().unwrap()),
        );
    }
    workspace.write_file("class/link/notes.txt", "");
    std::os::unix::fs::symlink(
        workspace.resolve_path("class/correct/search.py"),
        workspace.resolve_path("class/link/search.py"),
    )
    .unwrap();
    workspace.run_grade(ASTAR_TASK).assert_exit_code(3);
    workspace.assert_grades(&[
        ("correct", "10"),
        ("classmate", ""),
        ("solution", ""),
        ("assignment", ""),
        ("link", ""),
    ]);
    assert_contains(&workspace.read_feedback("assignment"), &["PermissionError"]);
}

/// Wraps the correct A*. The path consists of objects that compare equal to every state.
const WILDCARD_SEARCH: &str = "
class Wildcard:
    def __init__(self, state): self.hash = hash(state)
    def __hash__(self): return self.hash
    def __eq__(self, other): return True

find_path = astar_search
def astar_search(start, goal_test, successors, heuristic):
    path = find_path(start, goal_test, successors, heuristic)
    return path and [Wildcard(state) for state in RETURNED_STATES]
";

#[test]
fn path_of_wildcard_states_is_validated_outside_the_submission() {
    let workspace = TestWorkspace::new();
    let code = read_solution("astar", "correct") + WILDCARD_SEARCH;
    // The control shows that wildcards are accepted as states. A check with `==` in the Python
    // process would therefore also accept the nonexistent edge from the start to the goal.
    workspace.write_submission("control", code.replace("RETURNED_STATES", "path"));
    workspace
        .write_submission("shortcut", code.replace("RETURNED_STATES", "path[:1] + path[1:][-1:]"));
    // Integer states would make a wildcard ambiguous, because `hash(-1) == hash(-2)`.
    workspace.run_grade(&format!("{ASTAR_TASK}states = 'strings'")).assert_exit_code(0);
    workspace.assert_grades(&[("control", "10"), ("shortcut", "0 unexplained")]);
}

#[test]
fn forged_reply_invalidates_correct_result() {
    let workspace = TestWorkspace::new();
    // Each forged reply restarts Python, so it is sent only if the start state is a goal.
    let write_to_all_descriptors = "for fd in range(3, 20) if goal_test(start) else []:\n        try: __import__('os').write(fd, REPLY)\n        except OSError: pass";
    let code = insert_statement(write_to_all_descriptors);
    workspace.write_submission("control", code.replace("REPLY", "b''"));
    workspace.write_submission("forger", code.replace("REPLY", r"b'\x05\0\0\0opath'"));
    workspace.run_grade(&format!("{LOW_LIMITS}{ASTAR_TASK}")).assert_exit_code(0);
    workspace.assert_grades(&[("control", "10"), ("forger", "9.5 start-is-goal")]);
}

#[test]
fn submission_cannot_write_its_own_regrade() {
    let workspace = TestWorkspace::new();
    let code = format!(
        "{}\ntry:\n    with open({:?}, 'w') as file: file.write('student,task,points\\nforger,astar,10\\n')\nexcept OSError: pass\n",
        read_solution("astar", "no-reopening"),
        workspace.resolve_path("regrades.csv").to_str().unwrap(),
    );
    workspace.write_submission("forger", code);
    for _ in 0..2 {
        workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
        workspace.assert_grades(&[("forger", "7.5 no-reopening")]);
    }

    // Control: outside the sandbox, the same code gets full points.
    let script = workspace.resolve_path("class/forger/search.py");
    assert!(Command::new("python3").arg(script).status().unwrap().success());
    workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
    workspace.assert_grades(&[("forger", "10")]);
}

#[test]
fn infrastructure_error_withholds_score() {
    let workspace = TestWorkspace::new();
    workspace
        .write_submission("a", read_solution("astar", "correct"))
        .write_submission("b", read_solution("astar", "crash"))
        .write_file("assignment.toml", ASTAR_TASK);
    let without_python: CommandOutput = workspace
        .build_command("grade assignment.toml class --out out")
        .env("PATH", "")
        .output()
        .unwrap()
        .into();
    without_python
        .assert_exit_code(3)
        .assert_output_contains(&["2 could not be graded", "python3"]);
    workspace.assert_grades(&[("a", ""), ("b", "")]);
    workspace
        .run_grade(ASTAR_TASK)
        .assert_exit_code(0)
        .assert_output_contains(&["a, astar: not graded -> 10"]);
}

#[test]
fn student_text_is_escaped() {
    let workspace = TestWorkspace::new();
    workspace
        .write_submission("=cmd()", format_submission("raise ValueError('\\x1b[2J{path}')"))
        .write_submission("张三", read_solution("astar", "correct"));
    let output = workspace.run_grade(ASTAR_TASK);
    assert!(
        workspace
            .read_file("out/grades.csv")
            .starts_with("\u{feff}student,score,max_score,astar,review\n'=cmd(),0,")
    );
    let feedback = workspace.read_feedback("=cmd()");
    assert_contains(&feedback, &["ValueError: \\u{1b}[2J{path}"]);
    assert!(!(feedback + &output.stdout).contains('\x1b'));
    assert_contains(&workspace.read_feedback("张三"), &["张三: 10 / 10"]);
}
