//! Discovery of submissions in directories and archives.

use super::{ASTAR_TASK, build_zip, read_solution};
use crate::harness::{TestWorkspace, assert_contains};

#[test]
fn every_submission_layout_gives_one_row() {
    let workspace = TestWorkspace::new();
    let correct = read_solution("astar", "correct");
    let faulty = read_solution("astar", "ignores-g");
    let correct_bytes = correct.as_bytes();
    let faulty_bytes = faulty.as_bytes();
    let zip_with_helper = build_zip(&[
        ("hw/search.py", b"from lib.helper import astar_search"),
        ("hw/lib/helper.py", correct_bytes),
        ("__MACOSX/hw/._search.py", b"\0"),
    ]);
    let files: &[(&str, &[u8])] = &[
        ("nested/hw1/code/search.py", correct_bytes),
        ("backup/search.py", correct_bytes),
        ("backup/old/search.py", faulty_bytes),
        ("case/Search.PY", correct_bytes),
        ("copy/search (1).py", correct_bytes),
        ("zip.zip", &zip_with_helper),
        ("zip-inside/hw.zip", &build_zip(&[("inner.zip", &zip_with_helper)])),
        ("both.zip", &build_zip(&[("search.py", correct_bytes)])),
        ("both/search.py", correct_bytes),
        ("loose.py", correct_bytes),
        ("package/src/search.py", b"from src.helper import astar_search"),
        ("package/src/helper.py", correct_bytes),
        ("broken.zip", b"PK\x03\x04"),
        ("escapes.zip", &build_zip(&[("../search.py", correct_bytes)])),
        ("renamed/astar.py", correct_bytes),
        ("unclear/a/search.py", correct_bytes),
        ("unclear/b/search.py", faulty_bytes),
        ("roster.csv", b""),
        (".DS_Store", b""),
    ];
    for (name, bytes) in files {
        workspace.write_file(&format!("class/{name}"), bytes);
    }
    std::fs::create_dir(workspace.resolve_path("class/empty")).unwrap();
    workspace
        .run_grade(ASTAR_TASK)
        .assert_exit_code(3)
        .assert_output_contains(&["were not graded: roster.csv"]);
    let full_scores = [
        "nested",
        "backup",
        "case",
        "copy",
        "zip",
        "zip-inside",
        "both",
        "loose",
        "package",
        "renamed",
    ]
    .map(|student| (student, "10"));
    let withheld = ["broken", "escapes", "unclear"].map(|student| (student, ""));
    workspace
        .assert_grades(&[&full_scores[..], &withheld, &[("empty", "0 missing-file")]].concat());
    assert_contains(&workspace.read_review_reason("unclear"), &["a/search.py, b/search.py"]);
    assert_contains(&workspace.read_review_reason("broken"), &["could not open: broken.zip"]);
    assert_contains(&workspace.read_review_reason("renamed"), &["astar.py"]);
}

#[test]
fn zipped_class_is_graded_and_output_directory_is_ignored() {
    let workspace = TestWorkspace::new();
    let correct = read_solution("astar", "correct");
    let class_zip = build_zip(&[
        ("hw/a/search.py", correct.as_bytes()),
        ("hw/b.zip", &build_zip(&[("search.py", b"(")])),
    ]);
    workspace
        .write_file("hw.zip", class_zip)
        .write_file("assignment.toml", ASTAR_TASK)
        .run_hstar("grade assignment.toml hw.zip --out out")
        .assert_exit_code(0);
    workspace.assert_grades(&[("a", "10"), ("b", "0 syntax-error")]);
    workspace.write_submission("a", &correct).write_submission("b", &correct);
    for _ in 0..2 {
        workspace
            .run_hstar("grade assignment.toml class --out class/grades")
            .assert_exit_code(0)
            .assert_output_contains(&["2 students"]);
    }
}

#[test]
fn single_submission_prints_feedback_and_preserves_class_results() {
    let workspace = TestWorkspace::new();
    workspace
        .write_submission("a", read_solution("astar", "no-reopening"))
        .write_submission("b", read_solution("astar", "correct"))
        .write_file("assignment.toml", ASTAR_TASK);
    workspace
        .write_file(
            "a.zip",
            build_zip(&[("search.py", read_solution("astar", "no-reopening").as_bytes())]),
        )
        .write_file("other/astar.py", "");
    workspace.run_hstar("grade assignment.toml class").assert_exit_code(0);
    let grades = workspace.read_file("results/assignment/grades.csv");
    for submission_path in ["class/a", "class/a/search.py", "a.zip"] {
        workspace
            .run_hstar(&format!("grade assignment.toml {submission_path}"))
            .assert_exit_code(0)
            .assert_output_contains(&["7.5 / 10", "no-reopening (-2.5)", "from search import"]);
    }
    workspace
        .run_hstar("grade assignment.toml class/a --out results/assignment")
        .assert_exit_code(2)
        .assert_output_contains(&["contains the grades of"]);
    workspace
        .run_hstar("grade assignment.toml other")
        .assert_exit_code(0)
        .assert_output_contains(&["missing-file"]);
    assert_eq!(workspace.read_file("results/assignment/grades.csv"), grades);
    workspace
        .run_hstar("grade assignment.toml class/a --out out")
        .assert_exit_code(0)
        .assert_output_contains(&["no-reopening (-2.5)"]);
    workspace.assert_grades(&[("a", "7.5 no-reopening")]);
}

#[test]
fn oversized_file_is_skipped_and_code_is_graded() {
    let workspace = TestWorkspace::new();
    let oversized_zip = build_zip(&[
        ("data.bin", &vec![0; 40 << 20]),
        ("search.py", read_solution("astar", "correct").as_bytes()),
    ]);
    workspace.write_file("class/a.zip", oversized_zip).run_grade(ASTAR_TASK).assert_exit_code(0);
    workspace.assert_grades(&[("a", "10")]);
}
