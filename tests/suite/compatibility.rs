//! Answer keys, `marks.json` and `results.hstar` from earlier builds, in `tests/stored`, still load.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;

use crate::harness::{REPOSITORY_ROOT, TestWorkspace, assert_contains};

/// Returns a workspace with the files that `commit` wrote, in the directory `stored`.
fn copy_stored_files(commit: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.copy_directory(&format!("tests/stored/{commit}"), "stored");
    workspace
}

#[test]
fn stored_experiments_and_classes_are_rendered() {
    for commit in ["ca35f27", "2862dc5"] {
        let workspace = copy_stored_files(commit);
        workspace.run_hstar("report stored").assert_exit_code(0);
        assert_contains(
            &workspace.read_file("stored/experiment/report.html"),
            &["G 13+5=18 is no improvement"],
        );
        assert_contains(
            &workspace.read_file("stored/class/feedback/s03.html"),
            &["Actual: S -&gt; G, with cost 3."],
        );
    }
}

#[test]
fn stored_experiment_gives_same_report_as_new_run() {
    let workspace = copy_stored_files("2862dc5");
    workspace.run_hstar("report stored/experiment").assert_exit_code(0);
    workspace.copy_directory("tests/stored/2862dc5/experiment", "");
    workspace.run_hstar("run spec.toml --out out").assert_exit_code(0);
    let read_numbers_and_paths = |directory: &str| {
        let page = workspace.read_file(&format!("{directory}/report.html"));
        let cell_or_path = Regex::new(r"<td[^>]*>[\d,.]+</td>|<path [^>]*>").unwrap();
        cell_or_path.find_iter(&page).map(|element| element.as_str().to_owned()).collect::<Vec<_>>()
    };
    assert!(read_numbers_and_paths("out").len() > 100);
    assert!(
        read_numbers_and_paths("stored/experiment") == read_numbers_and_paths("out"),
        "the reports differ"
    );
}

#[test]
fn stored_classes_keep_every_finding() {
    let workspace = copy_stored_files("2862dc5");
    workspace.run_hstar("report stored").assert_exit_code(0);
    for class in ["class", "faults-answers", "faults-astar", "faults-maze", "faults-puzzle"] {
        let findings = workspace.read_csv(&format!("stored/{class}/findings.csv"));
        assert!(!findings.is_empty(), "{class}");
        for finding in findings {
            let student = &finding["student"];
            let page = workspace.read_file(&format!("stored/{class}/feedback/{student}.html"));
            assert_contains(&page, &[&format!("{} (-{})", finding["fault"], finding["points"])]);
        }
    }
}

#[test]
fn stored_answer_key_is_valid() {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("tests/stored/2862dc5/experiment", "");
    workspace
        .run_hstar("run spec.toml --out out")
        .assert_exit_code(0)
        .assert_output_contains(&["Reference costs: 4 of 4"]);
}

#[test]
fn regrade_is_compared_with_stored_marks_json() {
    let workspace = copy_stored_files("2862dc5");
    workspace.copy_directory("experiments", "experiments");
    let corrected = workspace.read_file("experiments/assignment/class/s01/search.py");
    workspace
        .write_file("experiments/assignment/class/s05/search.py", corrected)
        .run_hstar("grade experiments/assignment/assignment.toml experiments/assignment/class --out stored/class")
        .assert_exit_code(0);
    let changes = workspace.read_file("stored/class/changes.txt");
    assert_contains(&changes, &["s05, astar: 7.5 -> 10", "no longer no-reopening"]);
    assert_eq!(changes.matches(" -> ").count(), 1, "{changes}");
}

#[test]
fn catalog_can_render_every_stored_message() {
    let read_file = |path: &str| fs::read(format!("{REPOSITORY_ROOT}/{path}")).unwrap();
    let stored_arguments: BTreeMap<String, Vec<String>> =
        toml::from_slice(&read_file("tests/stored/2862dc5/message-arguments.toml")).unwrap();
    let catalog: BTreeMap<String, String> =
        toml::from_slice(&read_file("src/report/messages/en.toml")).unwrap();
    let renamed_keys: BTreeMap<String, String> =
        toml::from_slice(&read_file("src/report/messages/renamed_keys.toml")).unwrap();
    let placeholder = Regex::new(r"\{(\w+)\}").unwrap();
    for (key, arguments) in stored_arguments {
        let key = renamed_keys.get(&key).unwrap_or(&key);
        let template = catalog.get(key).unwrap_or_else(|| panic!("the catalog has no `{key}`"));
        for captures in placeholder.captures_iter(template) {
            let name = captures[1].to_owned();
            assert!(arguments.contains(&name), "`{key}` is stored without `{name}`");
        }
    }
}

#[test]
fn corrupted_newer_and_missing_results_are_rejected() {
    let workspace = copy_stored_files("2862dc5");
    let intact_bytes = fs::read(workspace.resolve_path("stored/class/results.hstar")).unwrap();
    workspace
        .write_file("invalid/results.hstar", &intact_bytes[..intact_bytes.len() - 9])
        .run_hstar("report invalid")
        .assert_exit_code(2)
        .assert_output_contains(&["is damaged"]);
    workspace
        .write_file("invalid/results.hstar", "hstar results 2\n")
        .run_hstar("report invalid")
        .assert_exit_code(2)
        .assert_output_contains(&["a later version"]);
    workspace
        .run_hstar("report nowhere")
        .assert_exit_code(2)
        .assert_output_contains(&["hstar run"]);
    assert!(!workspace.resolve_path("nowhere").exists());
}
