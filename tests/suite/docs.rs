//! The commands and specs in the documentation work as shown.

use std::path::Path;

use crate::harness::{REPOSITORY_ROOT, TestWorkspace, list_fault_names, read_files};

/// Returns the contents of each fenced code block tagged `language` in the README and `docs/`.
fn read_code_blocks(language: &str) -> Vec<String> {
    let pages = read_files(&Path::new(REPOSITORY_ROOT).join("docs"))
        .into_iter()
        .filter_map(|(path, page)| (path.extension()? == "md").then_some(page))
        .chain([std::fs::read(Path::new(REPOSITORY_ROOT).join("README.md")).unwrap()]);
    let extract_blocks = |page: Vec<u8>| {
        let page = String::from_utf8(page).unwrap();
        page.split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.strip_prefix(&format!("{language}\n")).map(str::to_owned))
            .collect::<Vec<_>>()
    };
    pages.flat_map(extract_blocks).collect()
}

#[test]
fn documented_commands_print_documented_output() {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("experiments", "experiments");
    workspace.copy_directory("reference", "reference");
    let blocks = read_code_blocks("console");
    assert!(blocks.len() >= 3);
    for session in blocks.iter().flat_map(|block| block.split("$ hstar ").skip(1)) {
        let (command, expected_output) = session.split_once('\n').unwrap();
        let output = workspace.run_hstar(command);
        assert_ne!(output.exit_code, 2, "{command}: {}", output.stderr);
        output.assert_output_contains(
            &expected_output.split("...\n").map(str::trim_end).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn documented_specs_run() {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("experiments/maps", "maps");
    let specs: Vec<String> = read_code_blocks("toml")
        .into_iter()
        .filter(|block| block.lines().any(|line| line.starts_with("maps =") || line == "[[tasks]]"))
        .collect();
    assert_ne!(specs.len(), 0);
    for spec in specs {
        if spec.contains("[[tasks]]") {
            workspace.write_file("assignment.toml", spec).run_hstar("rubric assignment.toml")
        } else {
            workspace.run_experiment(&spec)
        }
        .assert_exit_code(0);
    }
}

#[test]
fn every_fault_is_documented() {
    let page = std::fs::read_to_string(Path::new(REPOSITORY_ROOT).join("docs/faults.md")).unwrap();
    for fault in list_fault_names() {
        assert!(page.contains(&format!("`{fault}`")), "{fault}");
    }
}
