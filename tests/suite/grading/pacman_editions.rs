//! `init pacman` rejects an edition, or omits a question, that hstar cannot grade.

use crate::harness::{CommandOutput, TestWorkspace, assert_contains, read_files};

const STARTER: &str = "course/search.py";
const AGENTS: &str = "course/searchAgents.py";
const SEARCH_TEST: &str = "course/test_cases/q1/maze.test";
const STUB: &str = "def aStarSearch(problem, heuristic):\n";
const FOOD_TEST: &str = "class: \"HeuristicTest\"\nheuristic: \"foodHeuristic\"\n\
    searchProblemClass: \"FoodSearchProblem\"\nlayout: \"\"\"\n%%%%%%%\n%. P o%\n%%%%%%%\n\"\"\"\n";

/// Returns a workspace with the regression case `name`, which has the directories `course` and `class`.
fn copy_case(name: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.copy_directory(&format!("tests/regressions/grading/{name}"), "");
    workspace
}

#[track_caller]
fn replace_text(workspace: &TestWorkspace, file: &str, old: &str, new: &str) {
    let text = workspace.read_file(file);
    assert!(text.contains(old), "no `{old}` in {file}");
    workspace.write_file(file, text.replace(old, new));
}

fn run_init(workspace: &TestWorkspace) -> CommandOutput {
    workspace.run_hstar("init pacman project --from course")
}

#[track_caller]
fn assert_rejected(workspace: &TestWorkspace, message_parts: &[&str]) {
    run_init(workspace)
        .assert_exit_code(2)
        .assert_output_contains(message_parts)
        .assert_output_contains(&["own autograder"]);
    assert!(!workspace.resolve_path("project").exists());
}

fn grade_class(workspace: &TestWorkspace) {
    workspace.run_hstar("grade project/assignment.toml class --out out").assert_exit_code(0);
}

/// Returns a workspace with an edition that has the standard food problem and a layout with a capsule.
fn create_food_edition() -> TestWorkspace {
    let workspace = copy_case("pacman-capsules");
    replace_text(&workspace, AGENTS, " + game.getCapsules()", "");
    workspace
}

#[test]
fn supported_edition_is_graded() {
    let workspace = copy_case("control-pacman");
    run_init(&workspace).assert_exit_code(0);
    grade_class(&workspace);
    workspace.assert_grades(&[("correct", "4"), ("ignores-g", "2 ignores-g")]);
}

#[test]
fn unsupported_editions_are_rejected() {
    let cases: [(&str, &[&str]); 5] = [
        ("pacman-method-names", &["`isGoalState`", "goalTest"]),
        ("pacman-python2", &["line 20 of `util.py` is Python 2"]),
        ("pacman-capsules", &["`FoodSearchProblem` has a goal test other than"]),
        ("pacman-problem-goal", &["`search.py`", "`problem.goal`"]),
        ("pacman-no-tests", &["`q1`: it has no `.test` file"]),
    ];
    for (name, message_parts) in cases {
        assert_rejected(&copy_case(name), message_parts);
    }
}

#[test]
fn astar_variants_are_omitted() {
    for (name, function) in [("pacman-ida-star", "`idaStarSearch`"), ("pacman-wastar", "`wastar`")]
    {
        let workspace = copy_case(name);
        run_init(&workspace)
            .assert_exit_code(0)
            .assert_output_contains(&["`q2`", "left out", function]);
        assert_contains(
            &workspace.read_file("project/assignment.toml"),
            &["# q2 is left out", function],
        );
        grade_class(&workspace);
        assert_contains(
            &workspace.read_file("out/grades.csv"),
            &["max_score,q1,review", "correct,4,4,4,"],
        );
    }
}

#[test]
fn search_that_needs_unsupported_api_is_rejected() {
    let documented = format!("{STUB}    \"The goal is problem.goal.\"\n");
    let delegated =
        format!("def get_walls(p):\n    return p.walls\n{STUB}    get_walls(problem)\n");
    let two_states = "def distance(state, goal): ...\ndef aStarSearch(problem, h=distance):\n";
    let successors = "def getSuccessors(self, state):";
    let reordered = format!("{successors}\n        \"Returns (action, cost, child) triples.\"");
    let extended = format!("def getGoal(self): ...\n    {successors}");
    let cases = [
        (STARTER, STUB, documented.as_str(), "`problem.goal`"),
        (STARTER, STUB, &delegated, "`problem.walls`"),
        (STARTER, STUB, two_states, "`distance(state, goal)`"),
        (STARTER, "heuristic):", "heuristic, weight):", "(problem, heuristic, weight)"),
        (STARTER, ", heuristic):", "):", "`aStarSearch(problem)`"),
        (STARTER, successors, &reordered, "not (state, action, cost)"),
        (STARTER, successors, &extended, "`problem.getGoal`"),
        (
            STARTER,
            successors,
            "def getSuccessors(self, state, g):",
            "getSuccessors(self, state, g)",
        ),
        (STARTER, "getStartState", "get_start_state", "renamed its methods"),
        (STARTER, "import util", "print 'search'", "`search.py` is Python 2"),
        ("course/util.py", "import heapq", "import cStringIO", "`util.py`, line 1"),
        (SEARCH_TEST, "layout:", "weight: \"2\"\nlayout:", "the key `weight`"),
        (SEARCH_TEST, "PacmanSearchTest", "BackwardSearchTest", "`BackwardSearchTest`"),
        (SEARCH_TEST, "aStarSearch", "depthLimitedSearch", "`depthLimitedSearch`"),
        (SEARCH_TEST, "%P   %", "%    %", "would be invalid"),
        ("course/test_cases/q1/CONFIG", "\"4\"", "\"four\"", "`max_points`"),
    ];
    for (file, old, new, message) in cases {
        let workspace = copy_case("control-pacman");
        replace_text(&workspace, file, old, new);
        assert_rejected(&workspace, &[message]);
    }
}

#[test]
fn attribute_that_the_graph_tests_lack_is_not_required() {
    let workspace = copy_case("control-pacman");
    replace_text(&workspace, STARTER, STUB, &format!("{STUB}    # print(problem.goal)\n"));
    workspace
        .write_file(
            "course/searchTestClasses.py",
            "class GraphSearch:\n    def expand(self, s): ...",
        )
        .write_file(
            "course/test_cases/q1/graph.test",
            "class: \"GraphSearchTest\"\nalgorithm: \"aStarSearch\"",
        );
    run_init(&workspace).assert_exit_code(0);
    assert_contains(&workspace.read_file("project/assignment.toml"), &["search.py:aStarSearch"]);
}

#[test]
fn stored_path_must_be_a_shortest_list_of_actions() {
    let write_solution = |path: &str| {
        let workspace = copy_case("control-pacman");
        workspace.write_file("course/test_cases/q1/maze.solution", format!("solution: \"{path}\""));
        workspace
    };
    run_init(&write_solution("East East East South South")).assert_exit_code(0);
    assert_rejected(&write_solution("East West East"), &["maze.solution", "optimal cost 3"]);
    assert_rejected(&write_solution("(1,3) (1,2)"), &["`(1,3)`, which is not an action"]);
}

#[test]
fn provided_problem_class_must_match_model() {
    let workspace = create_food_edition();
    run_init(&workspace).assert_exit_code(0);
    assert_contains(
        &workspace.read_file("project/assignment.toml"),
        &["searchAgents.py:foodHeuristic"],
    );
    let cases = [
        ("action, 1)", "action, 0 if cell == (5, 1) else 1)", "the cost 0"),
        ("action, 1)", "1, action)", "not (state, action, cost)"),
        ("state[0])]", "state[0]) + [(state[0], 'Stop')]]", "'Stop'"),
        ("return not state[1]", "return not state[1] and state[0] == self.start", "goal test"),
        ("(self, game)", "(self, game, costs)", "`__init__(self, game, costs)`"),
        ("(state, problem)", "(state, problem, cache)", "`foodHeuristic(state, problem, cache)`"),
    ];
    for (old, new, message) in cases {
        let workspace = create_food_edition();
        replace_text(&workspace, AGENTS, old, new);
        assert_rejected(&workspace, &[message]);
    }
}

#[test]
fn capsules_require_matching_stored_cost() {
    let workspace = copy_case("control-pacman");
    workspace.write_file(SEARCH_TEST, FOOD_TEST);
    assert_rejected(&workspace, &["its layouts have `o`"]);
    workspace.write_file("course/test_cases/q1/maze.solution", "solution_cost: \"6\"");
    assert_rejected(&workspace, &["optimal cost 6", "it is 2"]);
    workspace.write_file("course/test_cases/q1/maze.solution", "solution_cost: \"2\"");
    run_init(&workspace).assert_exit_code(0);
}

#[test]
fn thresholds_keep_their_points() {
    for weights in ["multiplier: \"2\"", "thresholdPoints: \"2 2 2\""] {
        let workspace = create_food_edition();
        workspace
            .write_file(SEARCH_TEST, format!("{FOOD_TEST}gradingThresholds: \"9 8 7\"\n{weights}"));
        run_init(&workspace)
            .assert_exit_code(0)
            .assert_output_contains(&["threshold of 7 is for extra credit"]);
        assert_contains(
            &workspace.read_file("project/assignment.toml"),
            &["9, points = 2", "8, points = 2"],
        );
    }
}

#[test]
fn question_on_two_searches_needs_one_graded_elsewhere() {
    let workspace = copy_case("control-pacman");
    let bfs_test = workspace.read_file(SEARCH_TEST).replace("aStarSearch", "bfs");
    workspace.write_file("course/test_cases/q1/bfs.test", &bfs_test);
    assert_rejected(&workspace, &["differ in their `algorithm`"]);
    workspace
        .write_file("course/test_cases/q2/bfs.test", bfs_test)
        .write_file("course/test_cases/q2/CONFIG", "max_points: \"1\"");
    run_init(&workspace).assert_exit_code(0);
    assert_contains(
        &workspace.read_file("project/assignment.toml"),
        &["search.py:aStarSearch", "search.py:bfs"],
    );
}

#[test]
fn solutions_and_test_classes_are_not_support_files() {
    let workspace = copy_case("control-pacman");
    workspace
        .write_file("course/answers.py", "def breadthFirstSearch(problem): ...")
        .write_file("course/extraTestClasses.py", "");
    run_init(&workspace).assert_exit_code(0);
    let names: Vec<_> = read_files(&workspace.resolve_path("project/course")).into_keys().collect();
    assert_eq!(names, ["game.py", "layout.py", "pacman.py", "util.py"].map(std::path::Path::new));
}
