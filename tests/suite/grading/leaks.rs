//! Kits and support files never contain hidden maps or reference solutions.

use super::{ASTAR_TASK, HEURISTIC_TASK, read_solution};
use crate::harness::{TestWorkspace, assert_contains, read_files};

const HIDDEN_MAZE: &str = "S..#\n.#.G\n....\n";
const REFERENCE_HEURISTIC: &str =
    "import util\nfrom lib import tables\n\n\ndef best(state, goal):\n    return 0\n";
const PYTHON_PROBLEMS: &str = "import util\n\n\nclass easy:\n    start = 0\n    \
    is_goal = lambda self, state: state == 2\n    \
    successors = lambda self, state: [(min(state + 1, 2), 1)]\n\n\n\
    class hard(easy):\n    start = 1\n";

/// Returns a workspace with public course files, and with a hidden map of each format under `private`.
fn create_course() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    let scenario =
        "version 1\n0\tarena.map\t3\t1\t0\t0\t2\t0\t2\n0\tarena.map\t3\t1\t1\t0\t2\t0\t1\n";
    workspace
        .write_submission("correct", read_solution("astar", "correct"))
        .write_file("public.txt", "S.\n.G\n")
        .write_file("util.py", "SIDE = 3\n")
        .write_file("lib/__init__.py", "")
        .write_file("lib/tables.py", "DISTANCES = {}\n")
        .write_file("ref.py", REFERENCE_HEURISTIC)
        .write_file("problems.py", PYTHON_PROBLEMS)
        .write_file("private/maze.txt", HIDDEN_MAZE)
        .write_file("private/edges.csv", "from,to,cost\nA,B,1\nB,C,1\n")
        .write_file("private/estimates.csv", "state,h\nA,2\nB,1\nC,0\n")
        .write_file("private/arena.map", "type octile\nheight 1\nwidth 3\nmap\n...\n")
        .write_file("private/arena.scen", scenario)
        .write_file("private/road.gr", "p sp 2 1\na 1 2 5\n")
        .write_file("private/road.co", "p aux sp co 2\nv 1 0 0\nv 2 3 4\n");
    workspace
}

/// Asserts that `grade` and `kit` both reject `assignment`, with a message that contains `message_parts`.
#[track_caller]
fn assert_rejected(workspace: &TestWorkspace, assignment: &str, message_parts: &[&str]) {
    workspace.run_grade(assignment).assert_exit_code(2).assert_output_contains(message_parts);
    workspace
        .run_hstar("kit assignment.toml kit")
        .assert_exit_code(2)
        .assert_output_contains(message_parts);
    assert!(!workspace.resolve_path("kit").exists() && !workspace.resolve_path("out").exists());
}

/// Builds a kit for `assignment`. Returns the paths in its `assignment` directory, except `assignment.toml`.
#[track_caller]
fn list_kit_files(workspace: &TestWorkspace, assignment: &str) -> Vec<String> {
    let _ = std::fs::remove_dir_all(workspace.resolve_path("kit"));
    workspace
        .write_file("assignment.toml", assignment)
        .run_hstar("kit assignment.toml kit")
        .assert_exit_code(0);
    let paths = read_files(&workspace.resolve_path("kit/assignment")).into_keys();
    paths.map(|path| path.display().to_string()).filter(|name| name != "assignment.toml").collect()
}

fn format_threshold_task(heuristic: &str) -> String {
    format!("{HEURISTIC_TASK}maps = ['public.txt']\nthresholds = [{{ heuristic = '{heuristic}' }}]")
}

#[test]
fn regression_kits_contain_no_hidden_files() {
    for (name, file) in [("kit-hidden-map", "hidden.txt"), ("kit-reference-heuristic", "ref.py")] {
        let workspace = TestWorkspace::new();
        workspace.copy_directory(&format!("tests/regressions/grading/{name}"), "case");
        workspace
            .run_hstar("kit case/assignment.toml kit")
            .assert_exit_code(2)
            .assert_output_contains(&["could read", file]);
    }
    let workspace = TestWorkspace::new();
    workspace.copy_directory("tests/regressions/grading/control-kit", "");
    assert_eq!(list_kit_files(&workspace, &workspace.read_file("assignment.toml")), ["util.py"]);
    let texts = workspace.read_file("kit/README.txt")
        + &workspace.read_file("kit/assignment/assignment.toml");
    assert!(!texts.contains("hidden.txt") && !texts.contains("ref.py"), "{texts}");
}

#[test]
fn glob_cannot_match_a_file_that_a_hidden_map_reads() {
    let workspace = create_course();
    workspace.write_file("copies/windows.txt", HIDDEN_MAZE.replace('\n', "\r\n"));
    let graph = "hidden_maps = [{ file = 'private/edges.csv', directed = true, start = 'A', \
        goal = 'C', heuristics = ['private/estimates.csv'] }]";
    let road = "hidden_maps = [{ file = 'private/road.gr', start = 1, goal = 2 }]";
    let cases = [
        ("private/*.txt", "hidden = true\nmaps = ['private/maze.txt']", "maze.txt"),
        ("private/maze.txt", "hidden_maps = [{ file = 'private/maze.txt' }]", "maze.txt"),
        ("copies", "hidden_maps = ['private/maze.txt']", "a copy of `private/maze.txt`"),
        ("private/ed*", graph, "edges.csv"),
        ("private/es*", graph, "estimates.csv"),
        ("private/*.map", "hidden_maps = ['private/arena.scen']", "arena.map"),
        ("private/*.co", road, "road.co"),
        ("prob*.py", "hidden_maps = ['problems.py:hard']", "problems.py"),
        ("ut*.py", "hidden_maps = ['problems.py:hard']", "util.py"),
    ];
    for (pattern, maps, file) in cases {
        let assignment = format!("support = ['{pattern}']\n{ASTAR_TASK}{maps}");
        assert_rejected(&workspace, &assignment, &["could read", file]);
    }
    let assignment = format!("python.allow_read = ['private']\n{ASTAR_TASK}{graph}");
    assert_rejected(&workspace, &assignment, &["`allow_read`", "edges.csv"]);
    let assignment =
        format!("{ASTAR_TASK}maps = ['p*/*.txt']\nhidden_maps = [{{ file = 'private/maze.txt' }}]");
    assert_rejected(&workspace, &assignment, &["this shows", "maze.txt"]);
}

#[cfg(unix)]
#[test]
fn symlink_to_hidden_layout_is_rejected() {
    let workspace = create_course();
    workspace.write_file("private/food.lay", "%%%%\n%P.%\n%%%%\n");
    std::os::unix::fs::symlink("private/food.lay", workspace.resolve_path("link.lay")).unwrap();
    let assignment = format!(
        "interface = 'pacman'\nsupport = ['*.lay']\n{HEURISTIC_TASK}\
         problem = 'FoodSearchProblem'\nhidden = true\nmaps = ['private/food.lay']"
    );
    assert_rejected(&workspace, &assignment, &["link.lay", "hidden map"]);
}

#[test]
fn reference_heuristic_and_its_imports_are_not_support_files() {
    let workspace = create_course();
    let task = format_threshold_task("ref.py:best");
    assert_rejected(&workspace, &format!("support = ['r*.py']\n{task}"), &["ref.py", "reference"]);
    assert_rejected(
        &workspace,
        &format!("support = ['lib']\n{task}"),
        &["tables.py", "its own path"],
    );
    workspace.write_file("both.py", "def adapt(f, *a): ...\ndef h(state, goal):\n    return 0\n");
    let task = format_threshold_task("both.py:h");
    assert_rejected(
        &workspace,
        &format!("{task}\nadapter = 'both.py:adapt'"),
        &["move the adapter"],
    );
    assert_rejected(
        &workspace,
        &format!("support = ['both.py']\n{task}"),
        &["both.py", "reference"],
    );
}

#[test]
fn results_and_solutions_in_support_directory_are_rejected() {
    let cases = [
        ("data/solution.py", read_solution("astar", "correct"), "what a task grades"),
        ("data/doe_1_2_search-1.py", read_solution("astar", "crash"), "what a task grades"),
        ("data/class.zip", "PK".to_owned(), "an archive"),
        ("data/changes.csv", "student,task,points,reason\n".to_owned(), "grades, results"),
        ("data/class.csv", "Student,ID,SIS Login ID,Homework (501)\n".to_owned(), "gradebook"),
        ("data/key.csv", "map,instance,start,goals,status\n".to_owned(), "answer key"),
    ];
    for (file, content, reason) in cases {
        let workspace = create_course();
        workspace.write_file(file, content);
        assert_rejected(&workspace, &format!("support = ['data']\n{ASTAR_TASK}"), &[file, reason]);
    }
    let workspace = create_course();
    workspace
        .write_file("assignment.toml", ASTAR_TASK)
        .run_hstar("grade assignment.toml class --out data")
        .assert_exit_code(0);
    let assignment = format!("support = ['data/feedback']\n{ASTAR_TASK}");
    assert_rejected(&workspace, &assignment, &["feedback/correct", "grades, results"]);
    workspace.write_file("starter/solution.cpp", "int main() {}");
    let assignment = "interface = 'program'\nsupport = ['starter']\nprogram.file = 'search.cpp'\n";
    let assignment =
        assignment.to_owned() + &ASTAR_TASK.replace("search.py:astar_search", "./a.out");
    assert_rejected(&workspace, &assignment, &["solution.cpp", "what a task grades"]);
}

#[test]
fn kit_rejects_file_with_public_and_hidden_problems() {
    let workspace = create_course();
    let cases = [
        ("maps = ['problems.py:easy']\nhidden_maps = ['problems.py:hard']", "problems.py"),
        (
            "maps = [{ file = 'private/arena.scen', instances = [1] }]\n\
             hidden_maps = [{ file = 'private/arena.scen', instances = [2] }]",
            "arena.scen",
        ),
    ];
    for (maps, file) in cases {
        workspace.write_file("assignment.toml", format!("{ASTAR_TASK}{maps}"));
        workspace.run_hstar("rubric assignment.toml").assert_exit_code(0);
        workspace
            .run_hstar("kit assignment.toml kit")
            .assert_exit_code(2)
            .assert_output_contains(&["the kit needs", file]);
    }
}

#[test]
fn file_with_public_and_hidden_uses_stays_public() {
    let workspace = create_course();
    let task = format_threshold_task("ref.py:best");
    assert_eq!(
        list_kit_files(&workspace, &format!("support = ['util.py', 'lib/__*.py']\n{task}")),
        ["lib/__init__.py", "public.txt", "util.py"]
    );
    workspace
        .write_file("assignment.toml", format!("python.allow_read = ['lib/tables.py']\n{task}"));
    workspace.run_hstar("rubric assignment.toml").assert_exit_code(0);
    let other_endpoints = "hidden_maps = [{ file = 'public.txt', start = [0, 1], goal = [1, 0] }]";
    for assignment in [
        format!("support = ['pub*.txt']\n{ASTAR_TASK}maps = ['public.txt']\n{other_endpoints}"),
        format!("support = ['public.txt']\n{ASTAR_TASK}{other_endpoints}"),
    ] {
        assert_eq!(list_kit_files(&workspace, &assignment), ["public.txt"]);
        assert!(!workspace.read_file("kit/assignment/assignment.toml").contains("start"));
    }
}

#[test]
fn threshold_on_a_table_becomes_a_number() {
    let workspace = create_course();
    let assignment = format!(
        "{HEURISTIC_TASK}maps = [{{ file = 'private/edges.csv', directed = true, start = 'A', \
         goal = 'C' }}]\nthresholds = [{{ heuristic = 'private/estimates.csv' }}]"
    );
    assert_eq!(list_kit_files(&workspace, &assignment), ["private/edges.csv"]);
    assert_contains(&workspace.read_file("kit/assignment/assignment.toml"), &["expanded = 2"]);
    assert!(!workspace.read_file("kit/README.txt").contains("estimates"));
}
