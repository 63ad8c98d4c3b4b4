//! Manual regrades, and the report of changes after a rerun.

use super::{ASTAR_TASK, read_solution};
use crate::harness::{TestWorkspace, assert_contains};

fn create_graded_workspace() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write_submission("a", read_solution("astar", "no-reopening"))
        .write_submission("b", read_solution("astar", "tie-crash"))
        .run_grade(ASTAR_TASK)
        .assert_exit_code(0);
    workspace
}

#[test]
fn rerun_reports_changed_grades_with_reasons() {
    let workspace = create_graded_workspace();
    workspace.run_grade(ASTAR_TASK).assert_output_contains(&["No grade has changed"]);
    let regrades = "student,task,points,reason\na,astar,9,Office hours, 3 May\nnobody,astar,1,\n";
    workspace
        .write_file("regrades.csv", regrades)
        .run_grade(ASTAR_TASK)
        .assert_exit_code(0)
        .assert_output_contains(&[
            "a, astar: 7.5 -> 9 (regraded: Office hours, 3 May)",
            "`nobody`, who is not in this class",
        ]);
    workspace.write_submission("b", read_solution("astar", "correct")).write_submission("c", "");
    workspace.run_grade(ASTAR_TASK).assert_output_contains(&[
        "b, astar: 9 -> 10 (the submission changed; no longer tie-crash)",
        "c: new in this run",
    ]);
    workspace.assert_grades(&[("a", "9 no-reopening"), ("b", "10"), ("c", "0 missing-function")]);
    assert_contains(
        &workspace.read_feedback("a"),
        &["9 / 10", "A TA has set this grade. Office hours, 3 May"],
    );
    assert_contains(&workspace.read_file("out/changes.txt"), &["b, astar: 9 -> 10"]);
    assert_eq!(workspace.read_file("regrades.csv"), regrades);
    std::fs::remove_file(workspace.resolve_path("regrades.csv")).unwrap();
    workspace
        .run_grade(ASTAR_TASK)
        .assert_output_contains(&["a, astar: 9 -> 7.5 (the regrade was removed)"]);
    std::fs::remove_dir_all(workspace.resolve_path("class/c")).unwrap();
    workspace.run_grade(&format!("{ASTAR_TASK}assume = 'consistent'")).assert_output_contains(&[
        "a, astar: 7.5 -> 10 (the assignment changed; no longer no-reopening)",
        "c: no longer",
    ]);
    assert!(!workspace.resolve_path("out/feedback/c.txt").exists());
}

#[test]
fn regrade_file_variants_are_parsed() {
    let workspace = create_graded_workspace();
    for text in [
        "\u{feff}Student;Task;Points;Reason\r\nA;Astar;8,5;ok\r\n;;;\r\n",
        "Regrades for task one\n\npoints\tstudent\ttask\n8.5\ta\tastar\n",
        "student,task,points,reason\n# after the review\na,astar,2,first\na,astar,8.5,second\n",
    ] {
        workspace.write_file("regrades.csv", text).run_grade(ASTAR_TASK).assert_exit_code(0);
        assert_eq!(workspace.read_grades()["a"].0, "8.5", "{text}");
    }
    for (line, expected_message) in [
        ("a,astr,1", "did you mean `astar`"),
        ("a,astar,+1", "not the difference"),
        ("a,astar,11", "from 0 to 10"),
        ("a,astar,", "not a grade"),
    ] {
        workspace
            .write_file("regrades.csv", format!("student,task,points\n{line}\n"))
            .run_grade(ASTAR_TASK)
            .assert_exit_code(2)
            .assert_output_contains(&["regrades.csv:2", expected_message]);
    }
}

#[test]
fn edited_output_files_are_backed_up() {
    let workspace = create_graded_workspace();
    workspace
        .write_file("out/grades.csv", "mine")
        .write_file("out/feedback/a.txt", "my words")
        .run_grade(ASTAR_TASK)
        .assert_exit_code(0)
        .assert_output_contains(&["kept-1-grades.csv"]);
    assert_eq!(
        [
            workspace.read_file("out/kept-1-grades.csv"),
            workspace.read_file("out/feedback/kept-1-a.txt")
        ],
        ["mine", "my words"]
    );
}

#[test]
fn format_1_marks_json_is_read() {
    let workspace = create_graded_workspace();
    let task_result = r#"{"points": 3.0, "regrade": null, "faults": ["crash"]}"#;
    workspace.write_file("out/marks.json", format!(r#"{{"format": 1, "hstar": "0.0.1", "assignment": "", "students": {{"a": {{"work": "", "tasks": {{"astar": {task_result}}}}}}}}}"#));
    workspace.run_grade(ASTAR_TASK).assert_output_contains(&[
        "a, astar: 3 -> 7.5",
        "hstar's version changed",
        "no longer crash; now no-reopening",
    ]);
}
