//! Every correct solution gets full points, and every faulty solution is diagnosed with the fault in its label.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use super::{ASTAR_TASK, read_solution};
use crate::harness::{
    REPOSITORY_ROOT, TestWorkspace, assert_contains, list_fault_names, read_files,
};

#[derive(serde::Deserialize)]
struct LabelledSubmission {
    name: String,
    label: String,
    code: String,
}

#[derive(serde::Deserialize)]
struct LabelledClass {
    submissions: Vec<LabelledSubmission>,
}

#[track_caller]
fn assert_matches_label(student: &str, label: &str, (score, faults): &(String, Vec<String>)) {
    let expected: &[&str] = if label == "correct" { &[] } else { &[label] };
    assert_eq!(faults, expected, "{student}");
    assert_eq!(score == "10", label == "correct", "{student}");
}

#[test]
fn labelled_submissions_match_their_labels() {
    let classes = read_files(&Path::new(REPOSITORY_ROOT).join("tests/submissions"));
    assert!(classes.len() >= 8);
    for (file, text) in classes {
        let algorithm = file.to_str().unwrap().split('.').next().unwrap();
        let workspace = TestWorkspace::new();
        let LabelledClass { submissions } = toml::from_slice(&text).unwrap();
        for submission in &submissions {
            workspace.write_submission(&submission.name, &submission.code);
        }
        let function = if algorithm == "astar" { "astar_search" } else { "search" };
        workspace.run_grade(&format!("[[tasks]]\nname = 't'\nsearch = 'search.py:{function}'\nalgorithm = '{algorithm}'\npoints = 10")).assert_exit_code(0);
        let grades = workspace.read_grades();
        for LabelledSubmission { name, label, .. } in &submissions {
            assert_matches_label(&format!("{name} in {}", file.display()), label, &grades[name]);
        }
    }
}

#[test]
fn reference_solutions_cover_every_fault() {
    let workspace = TestWorkspace::new();
    let mut seen_labels = BTreeSet::new();
    workspace.copy_directory("reference", "reference");
    workspace.copy_directory("experiments/maps", "experiments/maps");
    for file in read_files(&workspace.resolve_path("reference/solutions")).into_keys() {
        let Some(task) = file.to_str().unwrap().strip_suffix(".toml") else { continue };
        workspace
            .run_hstar(&format!(
                "grade reference/solutions/{task}.toml reference/solutions/{task} --out out"
            ))
            .assert_exit_code(0);
        for (student, grade) in workspace.read_grades() {
            assert_matches_label(&format!("{student} in {task}"), &student, &grade);
            seen_labels.insert(student);
        }
        std::fs::remove_dir_all(workspace.resolve_path("out")).unwrap();
    }
    assert_eq!(seen_labels, list_fault_names().into_iter().chain(["correct".to_owned()]).collect());
}

#[test]
fn reproduction_script_shows_fault_without_hstar() {
    let workspace = TestWorkspace::new();
    let faults = [
        "early-goal-test",
        "no-reopening",
        "tie-crash",
        "state-leak",
        "falsy-state",
        "unexplained",
        "unreachable-goal",
        "crash",
    ];
    for fault in faults {
        workspace.write_submission(fault, read_solution("astar", fault));
    }
    workspace
        .write_submission("correct", read_solution("astar", "correct"))
        .run_grade(ASTAR_TASK)
        .assert_exit_code(0);
    for fault in faults {
        let feedback = workspace.read_feedback(fault);
        let code =
            feedback.split("```\n").find(|part| part.starts_with("from search import")).unwrap();
        let run_script = |student: &str| {
            let output = Command::new("python3")
                .args(["-B", "-c", code])
                .current_dir(workspace.resolve_path(&format!("class/{student}")))
                .output()
                .unwrap();
            output.status.success().then(|| {
                String::from_utf8(output.stdout).unwrap().lines().last().unwrap().to_owned()
            })
        };
        assert!(run_script("correct").is_some(), "{code}");
        assert_ne!(run_script(fault), run_script("correct"), "{code}");
    }
    assert_contains(
        &workspace.read_feedback("early-goal-test"),
        &[
            "S --3--> G\nS --1--> A\nA --1--> G",
            "Expected: S -> A -> G, with cost 2.\nActual: S -> G, with cost 3.",
            "First wrong step: step 2 stopped at G",
        ],
    );
    assert_contains(
        &workspace.read_feedback("crash"),
        &[
            "File \"search.py\", line 16, in astar_search",
            "for child, _, cost in successors(state):",
        ],
    );
    assert!(!workspace.read_feedback("crash").contains("hstar_"));
}

#[test]
fn two_faults_are_each_reported_once() {
    let workspace = TestWorkspace::new();
    workspace.write_submission(
        "a",
        read_solution("astar", "no-reopening").replace("while frontier:", "while True:"),
    );
    workspace.write_submission(
        "b",
        read_solution("astar", "tie-crash").replace("new = g + cost", "new = g + 1"),
    );
    workspace
        .write_submission("c", read_solution("astar", "ignores-h").replace("path[::-1]", "path"));
    workspace.write_submission(
        "none",
        "def astar_search(start, goal_test, successors, heuristic):\n    successors(start)\n",
    );
    workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
    workspace.assert_grades(&[
        ("a", "6.5 no-reopening unreachable-goal"),
        ("b", "4 unit-costs tie-crash"),
        ("c", "4.5 ignores-h broken-path"),
        ("none", "0 unexplained"),
    ]);
}

#[test]
fn fault_specific_to_assignment_map_is_found() {
    let workspace = TestWorkspace::new();
    let map_specific_fault = read_solution("astar", "correct").replace(
        "            new = g + cost\n",
        "            new = g + (1 if cost == 7.25 else cost)\n",
    );
    workspace
        .write_submission("map-specific", map_specific_fault)
        .write_submission("correct", read_solution("astar", "correct"));
    workspace.write_file("terrain.txt", "S~G\n...\n").run_grade(ASTAR_TASK).assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("map-specific", "10")]);
    let maps = "[{ file = 'terrain.txt', terrain = { '~' = 7.25 } }, { board = '724506831', goal = '012345678' }]";
    workspace.run_grade(&format!("{ASTAR_TASK}maps = {maps}")).assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("map-specific", "5 unexplained")]);
    assert_contains(&workspace.read_feedback("map-specific"), &["terrain.txt", "7.25"]);
    for hidden_settings in
        [format!("hidden_maps = {maps}"), format!("hidden = true\nmaps = {maps}")]
    {
        workspace.run_grade(&format!("{ASTAR_TASK}{hidden_settings}")).assert_exit_code(0);
        workspace.assert_grades(&[("correct", "10"), ("map-specific", "5 unexplained")]);
        let public_text = workspace.read_feedback("map-specific")
            + &workspace.read_file("out/rubric.txt")
            + &workspace.read_file("out/findings.csv");
        assert!(
            public_text.contains("hidden map")
                && ["terrain", "7.25", "(0, 1)", "724506831"]
                    .iter()
                    .all(|secret| !public_text.contains(secret)),
            "{public_text}"
        );
    }
}
