//! The `pacman` interface, tested on the fixture game in `tests/fixtures/pacman`.

use crate::harness::{TestWorkspace, assert_contains, read_files};

/// Imports the fixture's assignment and grades one submission for each `(student, old, new)` in `mutations`:
/// the fixture's solution with `old` replaced by `new`.
fn grade_mutations(mutations: &[(&str, &str, &str)]) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("tests/fixtures/pacman", "");
    workspace.run_hstar("init pacman hw --from course").assert_exit_code(0).assert_output_contains(
        &["`q9` is not a question that hstar knows", "threshold of 3 is for extra credit"],
    );
    for (student, old, new) in mutations {
        let solution_files = ["search.py", "searchAgents.py"]
            .map(|file| (file, workspace.read_file(&format!("solution/{file}"))));
        assert!(solution_files.iter().any(|(_, code)| code.contains(old)), "{student}");
        for (file, code) in solution_files {
            workspace.write_file(&format!("class/{student}/{file}"), code.replace(old, new));
        }
    }
    workspace.run_hstar("grade hw/assignment.toml class --out out").assert_exit_code(0);
    workspace
}

#[test]
fn init_imports_questions_but_not_solutions() {
    let workspace = grade_mutations(&[("a", "", "")]);
    workspace.assert_grades(&[("a", "18")]);
    assert!(workspace.read_file("out/grades.csv").starts_with(
        "student,score,max_score,q1,q2,q3,q4,q5,q6,q7,q8,review\na,18,18,2,2,2,2,2,2,4,2,\n"
    ));
    assert_contains(
        &workspace.read_feedback("a"),
        &[
            "no-reopening (no penalty",
            "unreachable-goal (no penalty",
            "Not all states could be checked",
        ],
    );
    let support_files: Vec<String> = read_files(&workspace.resolve_path("hw/course"))
        .into_keys()
        .map(|path| path.display().to_string())
        .collect();
    assert_eq!(support_files, ["game.py", "layout.py", "pacman.py", "util.py"]);
    assert_contains(
        &workspace.read_file("out/rubric.txt"),
        &["At most 100 expansions", "This threshold applies to lane.lay only", "tinyCorners.lay"],
    );
    workspace
        .run_hstar("init pacman other")
        .assert_exit_code(2)
        .assert_output_contains(&["--from"]);
    workspace
        .run_hstar("init pacman other --from solution")
        .assert_exit_code(2)
        .assert_output_contains(&["test_cases"]);
    workspace.write_file("course/search.py", "def is_goal_state(state): ...");
    workspace
        .run_hstar("init pacman other --from course")
        .assert_exit_code(2)
        .assert_output_contains(&["renamed its methods"]);
}

#[test]
fn each_fault_is_penalized_in_its_own_question() {
    let workspace = grade_mutations(&[
        ("greedy", "problem.getCostOfActions(path) + h", "h"),
        (
            "reversed",
            "return search_by_priority(problem, lambda state, actions: len(actions))",
            "return search_by_priority(problem, lambda state, actions: len(actions))[::-1]",
        ),
        (
            "stub",
            "return search_by_priority(problem, lambda state, actions: len(actions))",
            "util.raiseNotDefined()",
        ),
        ("zero-cost", "{cell}], action, 1)", "{cell}], action, 0)"),
        (
            "external-state",
            "return not state[1]\n",
            "self.seen = getattr(self, 'seen', set()) | {state[0]}\n        return self.seen >= set(self.corners)\n",
        ),
        ("depth-first", "return search.bfs(Position", "return search.depth_first_search(Position"),
    ]);
    workspace.assert_grades(&[
        ("greedy", "17 ignores-g"),
        ("reversed", "17.6 broken-path"),
        ("stub", "16 not-implemented"),
        ("zero-cost", "17 broken-problem"),
        ("external-state", "14 broken-problem broken-problem"),
        ("depth-first", "17 wrong-cost"),
    ]);
    assert_contains(&workspace.read_feedback("stub"), &["deducted only in the search task"]);
    assert_contains(
        &workspace.read_feedback("external-state"),
        &["data that is stored outside the state"],
    );
}

#[test]
fn heuristics_are_checked_on_every_layout_within_a_budget() {
    let dots_statement = "dots = state[1].asList()\n";
    let slow = format!("{dots_statement}    while len(dots) > 12: pass\n");
    let mutates_state =
        format!("{dots_statement}    for x, y in dots[:1]: state[1][x][y] = False\n");
    let zero_on_large_layout = format!("{dots_statement}    if len(dots) == 15: return 0\n");
    let depends_on_first_call = format!(
        "{dots_statement}    assert set(dots) <= vars(problem).setdefault('all', set(dots))\n"
    );
    let workspace = grade_mutations(&[
        (
            "sum",
            "return max([mazeDistance(state[0], corner",
            "return sum([mazeDistance(state[0], corner",
        ),
        ("slow", dots_statement, &slow),
        ("mutates-state", dots_statement, &mutates_state),
        ("zero-on-large-layout", dots_statement, &zero_on_large_layout),
        ("first-call", dots_statement, &depends_on_first_call),
        (
            "weak",
            "max([mazeDistance(state[0], dot, problem.game) for dot in dots] + [len(dots)])",
            "min(len(dots), 1)",
        ),
        ("zero", dots_statement, "dots = []\n"),
    ]);
    workspace.assert_grades(&[
        ("sum", "16 inadmissible"),
        ("slow", "18"),
        ("mutates-state", "14 impure-heuristic"),
        ("zero-on-large-layout", "14 inconsistent"),
        ("first-call", "18"),
        ("weak", "16 weak-heuristic"),
        ("zero", "14 not-implemented"),
    ]);
    let feedback = workspace.read_feedback("sum");
    assert_contains(&feedback, &["On tinyCorners.lay", "sum of the distances"]);
    let code =
        feedback.split("```\n").find(|part| part.starts_with("from searchAgents import")).unwrap();
    let output = std::process::Command::new("python3")
        .args(["-B", "-c", code])
        .current_dir(workspace.resolve_path("class/sum"))
        .env("PYTHONPATH", workspace.resolve_path("hw/course"))
        .output()
        .unwrap();
    assert_contains(
        &feedback,
        &[&format!("Actual: h = {}.", String::from_utf8(output.stdout).unwrap().trim())],
    );
}
