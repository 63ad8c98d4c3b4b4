//! The files that `hstar run` and `hstar init` write, and the files that they must not modify.

use std::path::Path;

use crate::harness::{REPOSITORY_ROOT, TestWorkspace, read_files};

#[test]
fn example_experiments_pass_and_reproduce_committed_results() {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("experiments", "experiments");
    workspace.copy_directory("reference", "reference");
    workspace.run_hstar("run experiments").assert_exit_code(0);
    // Git ignores the large files, and the timings, which differ on every run.
    let read_tracked_files = |directory: &Path| {
        let mut files = read_files(directory);
        files.retain(|path, _| {
            path.extension().is_none_or(|extension| {
                !["png", "html", "hstar"].contains(&extension.to_str().unwrap())
            }) && !path.iter().any(|part| part == "timing" || part == ".hstar-work")
        });
        files
    };
    let actual = read_tracked_files(&workspace.resolve_path("results"));
    let mut expected = read_tracked_files(&Path::new(REPOSITORY_ROOT).join("results"));
    // Git also ignores the grades that the README's first command writes into the checkout.
    expected.retain(|path, _| !path.starts_with("assignment"));
    assert_eq!(actual.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>());
    for (path, bytes) in &actual {
        assert!(
            *bytes == expected[path],
            "results/{} differs; run `hstar run experiments` and commit",
            path.display()
        );
    }
    assert!(workspace.read_file("results/heuristic-cost/timing/times.tsv").contains("seconds"));
}

#[test]
fn template_output_is_independent_of_job_count() {
    let workspace = TestWorkspace::new();
    workspace.run_hstar("init experiment mine").assert_exit_code(0);
    workspace
        .run_hstar("run mine/experiment.toml --jobs 1")
        .assert_exit_code(0)
        .assert_output_contains(&["Expectations: 5 of 5 passed", "results/experiment"]);
    workspace.run_hstar("run mine --jobs 5 --out results/again").assert_exit_code(0);
    assert!(
        read_files(&workspace.resolve_path("results/experiment"))
            == read_files(&workspace.resolve_path("results/again")),
        "the files differ"
    );
    workspace
        .write_file("mine/experiment.toml", "# mine")
        .run_hstar("init experiment mine")
        .assert_exit_code(2);
    assert_eq!(workspace.read_file("mine/experiment.toml"), "# mine");
}

#[test]
fn csv_rows_contain_baseline_and_verdicts() {
    let workspace = TestWorkspace::new();
    workspace.run_experiment("maps = ['trap.txt']\nheuristics = ['manhattan', '3*manhattan', 'zero']\nalgorithms = ['astar', 'bfs']").assert_exit_code(0).assert_output_contains(&["warning: `astar, 3*manhattan`"]);
    let read_first_columns = |name: &str, column_count: usize| {
        workspace
            .read_file(name)
            .lines()
            .map(|line| line.split(',').take(column_count).collect::<Vec<_>>().join(","))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        read_first_columns("out/runs.csv", 14)[0],
        "map,instance,algorithm,heuristic,status,cost,optimal_cost,optimal,expanded,generated,popped,reopened,peak_frontier,baseline_expanded"
    );
    assert_eq!(
        read_first_columns("out/runs.csv", 12)[1..3],
        [
            "trap.txt,1,astar,zero,solved,22,22,yes,48,96,49,0",
            "trap.txt,1,astar,manhattan,solved,22,22,yes,45,92,46,0"
        ]
    );
    let runs = workspace.read_csv("out/runs.csv");
    assert_eq!(
        runs.iter().map(|row| row["exceeds_baseline"].as_str()).collect::<Vec<_>>(),
        ["no", "no", "yes", ""]
    );
    assert!(runs.iter().all(|row| row["baseline_expanded"] == "48"));
    assert_eq!(
        read_first_columns("out/checks.csv", 9)[0],
        "map,instance,heuristic,admissible,consistent,states,edges,overestimates,inconsistent_edges"
    );
    assert_eq!(
        read_first_columns("out/checks.csv", 9)[2],
        "trap.txt,1,3*manhattan,no,no,81,162,60,81"
    );
    assert_eq!(workspace.read_csv("out/witnesses.csv").len(), 20);
}

#[test]
fn inapplicable_heuristic_is_reported() {
    let workspace = TestWorkspace::new();
    workspace
        .run_experiment(
            "maps = ['trap.txt', 'tiles:123456708']\nheuristics = ['octile', 'misplaced']",
        )
        .assert_exit_code(0)
        .assert_output_contains(&[
            "`misplaced` does not apply to trap.txt",
            "`octile` does not apply to tiles:123456708",
        ]);
    let statuses: Vec<String> =
        workspace.read_csv("out/runs.csv").into_iter().map(|row| row["status"].clone()).collect();
    assert_eq!(
        statuses,
        ["solved", "solved", "not-applicable", "solved", "not-applicable", "solved"]
    );
}

#[test]
fn optimal_cost_comes_from_fallback_search_when_baseline_exceeds_limit() {
    let workspace = TestWorkspace::new();
    workspace
        .run_experiment(
            "maps = [{ generate = 'boards', side = 4, depths = 30 }]\nheuristics = ['3*manhattan']
         limits = { baseline_expanded = 1000, checked_states = 1000 }",
        )
        .assert_exit_code(0)
        .assert_output_contains(&["baseline exceeded a limit", "ida-star, pattern-database"]);
    let runs = workspace.read_csv("out/runs.csv");
    assert_eq!(
        [
            &runs[0]["status"],
            &runs[1]["optimal_cost"],
            &runs[1]["optimal"],
            &runs[1]["baseline_expanded"]
        ],
        ["node-limit", "30", "no", ""]
    );
}

#[test]
fn every_assertion_kind_can_fail() {
    let failing_assertions = [
        ("cost = 15", "actual    14"),
        ("cost = 14.0000001", "actual    14"),
        ("expanded = { max = 3 }", "actual    4"),
        ("path = ['A', 'E', 'K']", "A, E, G, K"),
        ("order = ['A', 'E', 'H']", "A, E, H, G"),
        ("status = 'no-path'", "solved"),
        ("optimal = false", "yes"),
        ("admissible = 'no'", "yes"),
        ("consistent = false", "yes"),
        ("band = [1, 2]", "3 to 4"),
        ("fewer_than = 'greedy'", "4 versus 4"),
        ("fewer_than = 'baseline'\nfactor = 3", "4 versus 9"),
        ("cost = 14\nholds = false", "expected to be false"),
    ];
    let workspace = TestWorkspace::new();
    let mut spec = "maps = ['lecture.toml']\nalgorithms = ['astar', 'greedy']\n".to_owned();
    spec.extend(
        failing_assertions
            .iter()
            .flat_map(|(condition, _)| ["[[expect]]\nalgorithm = 'astar'\n", condition, "\n"]),
    );
    workspace
        .run_experiment(&spec)
        .assert_exit_code(1)
        .assert_output_contains(&failing_assertions.map(|(_, expected_message)| expected_message))
        .assert_output_contains(&["FAILED, line 5", "0 of 13 passed"]);
    assert_eq!(workspace.read_csv("out/runs.csv").len(), 3);
}

#[test]
fn search_stopped_by_limit_neither_satisfies_nor_refutes_upper_bound() {
    let spec = "maps = ['trap.txt']\nalgorithms = ['greedy']\nlimits.expanded = 40\n[[expect]]\n";
    for (condition, exit_code) in [
        ("expanded.max = 55", 1),
        ("fewer_than = 'baseline'\nholds = false", 1),
        ("expanded.min = 30", 0),
    ] {
        TestWorkspace::new()
            .run_experiment(&format!("{spec}{condition}"))
            .assert_exit_code(exit_code);
    }
}

#[test]
fn generated_maps_depend_only_on_seed() {
    let workspace = TestWorkspace::new();
    let compute_fingerprints = |map: &str| {
        workspace
            .write_file("spec.toml", format!("maps = [{{ {map} }}]"))
            .run_hstar("key spec.toml --out key.csv")
            .assert_exit_code(0);
        let rows = workspace.read_csv("key.csv");
        assert!(rows.iter().all(|row| row["status"] == "solved"));
        rows.into_iter().map(|row| row["fingerprint"].clone()).collect::<Vec<_>>()
    };
    for kind in ["'obstacles', density = 0.6", "'maze'", "'terrain'"] {
        let first_seed_fingerprints =
            compute_fingerprints(&format!("generate = {kind}, sizes = 20, seed = 1"));
        assert_eq!(
            compute_fingerprints(&format!(
                "generate = {kind}, sizes = [3, 20], count = 2, seed = 1"
            ))[2],
            first_seed_fingerprints[0]
        );
        assert_ne!(
            compute_fingerprints(&format!("generate = {kind}, sizes = 20, seed = 2")),
            first_seed_fingerprints
        );
    }
}

#[test]
fn specs_and_maps_with_same_name_do_not_collide() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("a/m.txt", "S.G")
        .write_file("b/m.txt", "S..G")
        .write_file("a/x.toml", "maps = ['m.txt']")
        .write_file("b/x.toml", "maps = ['../*/m.txt', 'm.txt']");
    workspace.run_hstar("run a b --out out").assert_exit_code(0);
    assert_eq!(workspace.read_csv("out/a-x/runs.csv")[0]["cost"], "2");
    let maps: Vec<String> = workspace
        .read_csv("out/b-x/checks.csv")
        .into_iter()
        .map(|row| row["map"].clone())
        .collect();
    assert_eq!(maps, ["../a/m.txt", "../b/m.txt", "m.txt"]);
}

#[test]
fn only_generated_files_are_replaced_or_removed() {
    let workspace = TestWorkspace::new();
    workspace.write_file("out/notes.svg", "mine").write_file("out/summary.txt", "also mine");
    let multi_size_spec = "maps = [{ generate = 'maze', sizes = [5, 9] }]";
    workspace
        .run_experiment(multi_size_spec)
        .assert_exit_code(0)
        .assert_output_contains(&["kept-1-summary.txt"]);
    workspace.write_file("out/growth-maze.svg", "edited");
    workspace.write_file(
        "out/.hstar-files",
        workspace.read_file("out/.hstar-files")
            + &workspace.read_file("out/.hstar-files").replace(' ', " ../out/../"),
    );
    workspace.write_file(
        "growth-maze.png",
        std::fs::read(workspace.resolve_path("out/growth-maze.png")).unwrap(),
    );
    workspace.run_experiment("maps = ['trap.txt']").assert_exit_code(0);
    assert_eq!(
        ["notes.svg", "kept-1-summary.txt", "growth-maze.svg"]
            .map(|name| workspace.read_file(&format!("out/{name}"))),
        ["mine", "also mine", "edited"]
    );
    assert!(
        !workspace.resolve_path("out/growth-maze.png").exists()
            && workspace.resolve_path("growth-maze.png").exists()
    );
}

#[test]
fn failed_or_killed_run_preserves_previous_results() {
    let workspace = TestWorkspace::new();
    workspace.run_experiment("maps = ['trap.txt']").assert_exit_code(0);
    let read_results = || {
        let mut results = read_files(&workspace.resolve_path("out"));
        results.retain(|name, _| !name.starts_with(".hstar-work"));
        results
    };
    let before = read_results();
    workspace.run_experiment("maps = ['trap.txt', 'gone.txt']").assert_exit_code(2);
    // The first job finishes at once and the second takes minutes, so the kill falls between them.
    // `kill_during_publication_leaves_all_old_or_all_new_results` covers the later phases.
    workspace.write_file("spec.toml", "maps = ['tiles:123456708', { generate = 'boards', side = 4, depths = 40 }]\nheuristics = ['misplaced']\nalgorithms = ['ida-star']");
    workspace.kill_after_first_job("run spec.toml --out out --jobs 1");
    assert!(read_results() == before, "the files differ");
}

#[test]
fn user_text_is_escaped() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "g.toml",
        r#"directed = true
        start = "=1+1"
        goals = ["\u001b[2J\u009b"]
        edges = [["=1+1", "\u001b[2J\u009b", 1]]"#,
    );
    let output = workspace.run_experiment(
        r#"title = "<script>&\u0007"
        maps = [{ file = "g.toml", name = "@cmd|../../x" }]"#,
    );
    let run = &workspace.read_csv("out/runs.csv")[0];
    assert_eq!([&run["map"], &run["start"]], ["'@cmd|../../x", "'=1+1"]);
    let svg = workspace.read_file("out/nodes.svg");
    assert!(
        roxmltree::Document::parse(&svg)
            .unwrap()
            .descendants()
            .any(|node| node.text().is_some_and(|text| text.contains("<script>&")))
    );
    for text in [
        output.stdout,
        workspace.run_hstar("solve g.toml --trace").stdout,
        workspace.run_hstar("solve g.toml --start \u{1b}x").stderr,
        workspace.read_file("out/summary.txt"),
    ] {
        assert!(!text.is_empty() && !text.contains(['\u{1b}', '\u{7}', '\u{9b}']), "{text:?}");
    }
    assert_eq!(workspace.run_solve("g.toml")["path"][1], "\u{1b}[2J\u{9b}");
}
