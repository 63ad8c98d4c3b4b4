//! Answer keys.

use crate::harness::TestWorkspace;

const SPEC: &str =
    "maps = ['trap.txt', 'lecture.toml', 'tiles:213456780']\nalgorithms = ['greedy']";

fn create_workspace_with_key() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write_file("spec.toml", SPEC).run_hstar("key spec.toml").assert_exit_code(0);
    workspace
}

#[test]
fn key_is_compared_with_optimal_cost_not_greedy_cost() {
    let workspace = create_workspace_with_key();
    let costs: Vec<String> = workspace
        .read_csv("reference/spec.csv")
        .into_iter()
        .map(|row| row["cost"].clone())
        .collect();
    assert_eq!(costs, ["22", "14", ""]);
    workspace
        .run_experiment(SPEC)
        .assert_exit_code(0)
        .assert_output_contains(&["Reference costs: 3 of 3 passed"]);
    workspace.write_file(
        "reference/spec.csv",
        workspace.read_file("reference/spec.csv").replace(",22,", ",54,"),
    );
    workspace
        .run_experiment(SPEC)
        .assert_exit_code(1)
        .assert_output_contains(&["key cost is 54, and the optimum is 22"]);
}

#[test]
fn changed_problem_makes_key_stale_despite_equal_cost() {
    let workspace = create_workspace_with_key();
    workspace
        .run_experiment(&SPEC.replace("'trap.txt'", "{ file = 'trap.txt', moves = 8 }"))
        .assert_exit_code(2)
        .assert_output_contains(&["stale"]);
    workspace.write_file(
        "trap.txt",
        workspace.read_file("trap.txt").replace("\n.#......", "\n.##....."),
    );
    workspace.run_experiment(SPEC).assert_exit_code(2).assert_output_contains(&[
        "stale",
        "trap.txt",
        "hstar key",
    ]);
    workspace.run_hstar("key spec.toml").assert_exit_code(0);
    workspace.run_experiment(SPEC).assert_exit_code(0);
}

#[test]
fn key_stays_valid_after_reformatting_or_renaming_map() {
    let workspace = create_workspace_with_key();
    workspace.write_file("maze.txt", workspace.read_file("trap.txt").replace('\n', "\r\n"));
    workspace.write_file(
        "lecture.toml",
        workspace
            .read_file("lecture.toml")
            .replace("A = 13", "A = 12")
            .replace(r#"["A", "B", 5], ["B", "C", 5]"#, r#"["C", "B", 5], ["A", "B", 5.0]"#),
    );
    workspace.write_file(
        "reference/spec.csv",
        format!("\u{feff}{}", workspace.read_file("reference/spec.csv").replace('\n', "\r\n")),
    );
    let spec = SPEC.replace("trap.txt", "maze.txt").replace("']\nalg", "', 'reopen.toml']\nalg");
    workspace
        .run_experiment(&spec)
        .assert_exit_code(0)
        .assert_output_contains(&["3 of 3 passed", "no cost for 1 instance"]);
}

#[test]
fn key_command_overwrites_only_answer_keys() {
    let workspace = create_workspace_with_key();
    workspace
        .run_hstar("key spec.toml --out romania.csv")
        .assert_exit_code(2)
        .assert_output_contains(&["not an answer key"]);
    assert!(workspace.read_file("romania.csv").starts_with("from,to,cost"));
}
