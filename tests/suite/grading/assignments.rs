//! An invalid assignment is rejected, and the error gives the line and a fix.

use super::{ASTAR_TASK, read_solution};
use crate::harness::TestWorkspace;

#[test]
fn invalid_assignment_is_rejected() {
    let workspace = TestWorkspace::new();
    workspace
        .write_submission("a", read_solution("astar", "correct"))
        .write_file("course/search.py", "")
        .write_file("adapter.py", "def adapt(f): pass");
    let heuristic_task = "[[tasks]]\nname = 'h'\nheuristic = 'search.py:h'\npoints = 2\n";
    let answer_task =
        "interface = 'answers'\n[[tasks]]\nname = 'q'\npoints = 1\nmaps = ['lecture.toml']\n";
    let cases: &[(String, &[&str])] = &[
        ("title = 'x'".into(), &["no `[[tasks]]`", "hstar init plain"]),
        ("maps = ['trap.txt']".into(), &["hstar run"]),
        (format!("interface = 'plane'\n{ASTAR_TASK}"), &["did you mean `plain`"]),
        (
            format!("{ASTAR_TASK}asume = 'consistent'"),
            &["assignment.toml:6", "did you mean `assume`"],
        ),
        (
            format!("{ASTAR_TASK}require = 'consistent'"),
            &["assignment.toml:6", "`require` does not apply", "`assume`"],
        ),
        (ASTAR_TASK.repeat(2), &["assignment.toml:7", "a unique name"]),
        (ASTAR_TASK.replace("name = 'astar'", "name = 'Score'"), &["a unique name"]),
        (ASTAR_TASK.replace("10", "-1"), &["negative"]),
        (ASTAR_TASK.replace("10", "nan"), &["negative"]),
        (ASTAR_TASK.replace(":astar_search", ""), &["file.py:function"]),
        (ASTAR_TASK.replace("search.py", "../search.py"), &["not inside a student's directory"]),
        (ASTAR_TASK.replace("algorithm = 'astar'\n", ""), &["which algorithm"]),
        (format!("{ASTAR_TASK}weight = 2"), &["takes no weight"]),
        (format!("{ASTAR_TASK}arguments = ['start']"), &["no search could work"]),
        (format!("{ASTAR_TASK}adapter = 'adapter.py:adopt'"), &["did you mean `adapt`"]),
        (
            format!("{ASTAR_TASK}maps = [{{ file = 'trap.txt', heuristics = ['2*manhattan'] }}]"),
            &["violates the precondition that `assume` states"],
        ),
        (
            format!("{ASTAR_TASK}states = 'strings'\nmaps = ['trap.txt']"),
            &["violates the precondition that `states` states"],
        ),
        (format!("{ASTAR_TASK}faults.tie-crush.percent = 0"), &["did you mean `tie-crash`"]),
        (format!("{ASTAR_TASK}faults.tie-crash.percent = 101"), &["from 0 to 100"]),
        (format!("{ASTAR_TASK}faults.inadmissible.points = 1"), &["has no penalty for"]),
        (
            format!("support = ['course/*.py']\n{ASTAR_TASK}"),
            &["the name of the file that students submit"],
        ),
        (format!("support = ['*.toml']\n{ASTAR_TASK}"), &["could read", "assignment.toml"]),
        (format!("support = ['class']\n{ASTAR_TASK}"), &["could read"]),
        (format!("regrades = 'late.csv'\n{ASTAR_TASK}"), &["no file `late.csv`"]),
        (heuristic_task.into(), &["lists no maps"]),
        (format!("{heuristic_task}maps = ['tiles:724506831']"), &["must name the goal"]),
        (
            format!("{heuristic_task}maps = [{{ board = '213456780', goal = '123456780' }}]"),
            &["cannot reach its goal"],
        ),
        (
            format!(
                "{heuristic_task}maps = ['trap.txt']\nthresholds = [{{ expanded = 9, points = 3 }}]"
            ),
            &["worth more than"],
        ),
        (
            format!(
                "{heuristic_task}maps = ['trap.txt']\nthresholds = [{{ heuristic = 'misplaced' }}]"
            ),
            &["needs a sliding-tile board"],
        ),
        (format!("{answer_task}ask = 'order'"), &["depends on the algorithm"]),
        (
            format!("{answer_task}ask = 'order'\nalgorithm = 'bidirectional-astar'"),
            &["no unique answer"],
        ),
        (format!("{answer_task}search = 'search.py:f'"), &["add `ask`"]),
    ];
    for (assignment, expected_messages) in cases {
        workspace
            .run_grade(assignment)
            .assert_exit_code(2)
            .assert_output_contains(expected_messages);
    }
    assert!(!workspace.resolve_path("out").exists());
    std::fs::create_dir(workspace.resolve_path("empty")).unwrap();
    workspace
        .write_file("assignment.toml", ASTAR_TASK)
        .run_hstar("grade assignment.toml empty")
        .assert_exit_code(2)
        .assert_output_contains(&["contains no submissions"]);
    workspace
        .run_hstar("grade assignment.toml absent")
        .assert_exit_code(2)
        .assert_output_contains(&["cannot list `absent`"]);
}
