//! Only errors in the student's code cost points. Course and infrastructure errors withhold the grade.

use super::{
    ASTAR_STUB, ASTAR_TASK, insert_statement, read_regression_file, read_solution, replace_required,
};
use crate::harness::{CommandOutput, TestWorkspace, assert_contains};

const C_ASSIGNMENT: &str = "interface = 'program'\n[[tasks]]\nname = 'astar'\nsearch = './search'\nalgorithm = 'astar'\nstates = 'integers'\npoints = 10\n[program]\nfile = 'search.c'\nbuild = 'gcc -w -o search search.c'\n";

#[test]
fn correct_regression_cases_get_full_points() {
    for name in [
        "aima-lru-cache",
        "process-memory",
        "runpy-run-path",
        "node-program",
        "rust-program",
        "parallel-edges",
        "self-loop",
        "state-without-edges",
        "timer-thread",
    ] {
        let (workspace, output) = TestWorkspace::grade_regression_case(name);
        output.assert_exit_code(0);
        assert_eq!(
            workspace.read_grades()["correct"].0,
            "10",
            "{name}: {}",
            workspace.read_feedback("correct")
        );
    }
}

#[test]
fn student_errors_cost_points() {
    for (name, student, expected) in [
        ("control-plain", "index-error", "crash"),
        ("control-adapter", "index-error", "crash"),
        ("control-build", "syntax-error", "syntax-error"),
    ] {
        let (workspace, output) = TestWorkspace::grade_regression_case(name);
        output.assert_exit_code(0);
        assert_eq!(workspace.read_grades()["correct"].0, "10", "{name}");
        assert_eq!(
            workspace.read_grades()[student],
            ("0".to_owned(), vec![expected.to_owned()]),
            "{name}"
        );
    }
    assert_contains(
        &TestWorkspace::grade_regression_case("abort-signal").0.read_feedback("abort"),
        &["SIGABRT"],
    );
    let feedback = TestWorkspace::grade_regression_case("long-traceback").0.read_feedback("crash");
    assert_contains(&feedback, &["ZeroDivisionError", "File \"search.py\", line"]);
}

#[test]
fn course_errors_withhold_the_grade() {
    for (name, student, reason) in [
        ("adapter-index-error", "correct (101)", "IndexError"),
        ("build-wrong-path", "correct", "src/search.c"),
        ("empty-call-log", "correct", "could not be observed"),
    ] {
        let (workspace, output) = TestWorkspace::grade_regression_case(name);
        output.assert_exit_code(3);
        workspace.assert_withheld(student, reason);
    }
    TestWorkspace::grade_regression_case("program-board-map")
        .1
        .assert_exit_code(2)
        .assert_output_contains(&["is not a graph"]);
}

#[test]
fn withheld_grade_is_not_cached() {
    let workspace = TestWorkspace::new();
    workspace.write_submission(
        "a",
        format!("from hstar_test_package import UNUSED\n{}", insert_statement("UNUSED")),
    );
    std::fs::create_dir(workspace.resolve_path("packages")).unwrap();
    let assignment = format!("python.allow_read = ['packages']\n{ASTAR_TASK}");
    workspace.run_grade(&assignment).assert_exit_code(3);
    workspace.assert_withheld("a", "No module named 'hstar_test_package'");
    workspace
        .write_file("packages/hstar_test_package.py", "UNUSED = 1")
        .run_grade(&assignment)
        .assert_exit_code(0);
    workspace.assert_grades(&[("a", "10")]);
}

#[test]
fn environment_errors_withhold_the_grade() {
    let workspace = TestWorkspace::new();
    let correct = read_solution("astar", "correct");
    let submissions = [
        ("late-import", insert_statement("import absent_package"), "absent_package"),
        ("star-import", format!("from absent_package import *\n{}", insert_statement("Queue()")), "absent_package"),
        ("derived-name", format!("import absent_package as p\nSIZE = p.SIZE\n{}", insert_statement("SIZE")), "absent_package"),
        ("partial-table", format!("T = {{}}\nT[0] = open('absent.txt')\n{}", insert_statement("T[0]")), "absent.txt"),
        (
            "swallowed",
            "import absent_package\ndef astar_search(*arguments):\n    try: return absent_package.run()\n    except Exception: return None".to_owned(),
            "absent_package",
        ),
        (
            "caught-import",
            format!("try:\n    import absent_package\nexcept ImportError:\n    absent_package = None\n{}", insert_statement("absent_package.run()")),
            "absent_package",
        ),
        ("terminal", insert_statement("__import__('os').get_terminal_size()"), "sandbox denied"),
        ("locale", insert_statement("import locale; locale.setlocale(locale.LC_ALL, 'xx_XX')"), "locale"),
        ("notebook-command", format!("!pip install numpy\n{correct}"), "SyntaxError"),
        ("overwritten", format!("{correct}\n{ASTAR_STUB}"), "not implemented"),
        ("unused-next-to-stub", ASTAR_STUB.to_owned() + &replace_required(&correct, "def astar_search", "def my_astar"), "my_astar"),
        ("newer-library", insert_statement("__import__('itertools').absent_function"), "absent_function"),
        ("subprocess", insert_statement("__import__('os').fork()"), "sandbox denied"),
        ("other-signature", replace_required(&correct, "heuristic):", "heuristic, limit):"), "interface"),
        ("other-name", replace_required(&correct, "def astar_search", "def solve"), "solve"),
    ];
    for (student, code, _) in &submissions {
        workspace.write_submission(student, code);
    }
    workspace.run_grade(ASTAR_TASK).assert_exit_code(3);
    for (student, _, reason) in submissions {
        workspace.assert_withheld(student, reason);
    }
}

#[test]
fn function_of_another_task_is_not_candidate_for_missing_function() {
    let workspace = TestWorkspace::new();
    workspace.write_submission("a", read_solution("astar", "correct"));
    workspace.run_grade(&format!(
        "{ASTAR_TASK}[[tasks]]\nname = 'bfs'\nsearch = 'search.py:bfs'\nalgorithm = 'bfs'\npoints = 5"
    ))
    .assert_exit_code(0);
    workspace.assert_grades(&[("a", "10 missing-function")]);
}

#[test]
fn harmless_import_failure_hides_no_fault() {
    let workspace = TestWorkspace::new();
    let failing_statements = "import absent_package\nabsent_package.plot(open('maze.txt'))\n";
    workspace.write_submission(
        "correct",
        failing_statements.to_owned() + &read_solution("astar", "correct"),
    );
    workspace.write_submission(
        "faulty",
        failing_statements.to_owned() + &read_solution("astar", "early-goal-test"),
    );
    let annotated =
        "class Node:\n    def copy(self) -> Node: ...\n".to_owned() + &insert_statement("Node()");
    workspace.write_submission("forward-annotation", annotated);
    workspace.write_submission("user-name", insert_statement("__import__('getpass').getuser()"));
    workspace.write_submission("helper-syntax", "from helper import astar_search");
    workspace.write_file("class/helper-syntax/helper.py", "def astar_search(:");
    workspace.write_submission("relative", "from . import SEARCH as astar_search");
    workspace.write_file("class/relative/__init__.py", "from .core import astar_search as SEARCH");
    workspace.write_file("class/relative/core.py", read_solution("astar", "correct"));
    workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
    workspace.assert_grades(&[
        ("correct", "10"),
        ("faulty", "5 early-goal-test"),
        ("forward-annotation", "10"),
        ("helper-syntax", "0 syntax-error"),
        ("relative", "10"),
        ("user-name", "10"),
    ]);
}

#[test]
fn error_in_support_file_is_not_penalized() {
    let workspace = TestWorkspace::new();
    let uses_support = replace_required(
        &read_solution("astar", "correct"),
        "heappop(frontier)",
        "queues.pop(frontier)",
    );
    let correct = format!("import queues\n{uses_support}");
    workspace.write_submission("correct", &correct);
    workspace.write_submission(
        "pops-empty",
        replace_required(&correct, "while frontier:", "while True:"),
    );
    let assignment = format!("support = ['queues.py']\npython.call_seconds = 2\n{ASTAR_TASK}");
    let support = "import heapq\ndef pop(heap):\n    return heapq.heappop(heap)\n";
    workspace.write_file("queues.py", support).run_grade(&assignment).assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("pops-empty", "9 unreachable-goal")]);
    for defect in
        ["heap[len(heap)]", "if len(heap) > 2: 1 / 0", "while True: heap = heap[:]", "def broken(:"]
    {
        let broken = replace_required(support, "    return", &format!("    {defect}\n    return"));
        workspace.write_file("queues.py", broken).run_grade(&assignment).assert_exit_code(3);
        workspace.assert_withheld("correct", "file of the course");
    }
}

#[test]
fn adapter_errors_in_non_search_tasks_are_not_penalized() {
    let workspace = TestWorkspace::new();
    workspace.write_submission("a", "def h(state, goal):\n    return 0\n");
    for key in ["heuristic", "successors"] {
        for defect in ["state[5]", "while True: state = state[:]"] {
            workspace.write_file(
                "adapter.py",
                format!("def adapt(function, state, other):\n    {defect}\n"),
            );
            let task = format!(
                "python.call_seconds = 2\n[[tasks]]\nname = 't'\n{key} = 'search.py:h'\nadapter = 'adapter.py:adapt'\nmaps = ['trap.txt']\npoints = 1"
            );
            workspace.run_grade(&task).assert_exit_code(3);
            workspace.assert_withheld("a", "file of the course");
        }
    }
}

#[test]
fn wrong_program_settings_withhold_the_grade() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "class/a/search.c",
        read_regression_file("grading/control-build/class/correct/search.c"),
    );
    for (assignment, reason) in [
        (replace_required(C_ASSIGNMENT, "-w", "--no-such-option"), "Check the `build` command"),
        (
            replace_required(
                C_ASSIGNMENT,
                "search.c'\nbuild = 'gcc",
                "search.c'\nbuild = 'gcc -labsent",
            ),
            "-labsent",
        ),
        (replace_required(C_ASSIGNMENT, "-o search", "-o other"), "cannot start `./search`"),
        (replace_required(C_ASSIGNMENT, "'./search'", "'python3 absent.py'"), "absent.py"),
        (format!("{C_ASSIGNMENT}path = '^route (.*)'"), "`path` matches none"),
        (format!("{C_ASSIGNMENT}cost = '^distance (.*)'"), "`cost` matches none"),
        (format!("{C_ASSIGNMENT}none = '^unreachable'"), "`none` matches none"),
    ] {
        workspace.run_grade(&assignment).assert_exit_code(3);
        workspace.assert_withheld("a", reason);
    }
}

#[test]
fn class_wide_fault_is_withheld_until_one_submission_passes() {
    let workspace = TestWorkspace::new();
    let correct = read_solution("astar", "correct");
    workspace.write_submission("a", &correct);
    workspace.write_submission("b", insert_statement("pass"));
    for result in [
        "search(start, goal_test, successors, h) and None",
        "search(start, successors, goal_test, h)",
        "(search(start, goal_test, successors, h) or [0])[1:] or None",
        "search(start, goal_test, successors, lambda _: 0)",
        "None",
    ] {
        let adapter =
            format!("def adapt(search, start, goal_test, successors, h):\n    return {result}\n");
        workspace.write_file("adapter.py", adapter);
        workspace
            .run_grade(&format!("{ASTAR_TASK}adapter = 'adapter.py:adapt'"))
            .assert_exit_code(3);
        workspace.assert_withheld("a", "Every attempt in the class");
    }

    let workspace = TestWorkspace::new();
    workspace.write_submission("a", insert_statement("1 / 0"));
    workspace.write_submission("b", insert_statement("2 / 0"));
    workspace.write_submission("stub", ASTAR_STUB);
    workspace.run_grade(ASTAR_TASK).assert_exit_code(3);
    workspace.assert_grades(&[("a", ""), ("b", ""), ("stub", "0 not-implemented")]);
    assert_contains(&workspace.read_feedback("a"), &["ZeroDivisionError"]);
    workspace.write_submission("c", correct);
    workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
    workspace.assert_grades(&[
        ("a", "0 crash"),
        ("b", "0 crash"),
        ("c", "10"),
        ("stub", "0 not-implemented"),
    ]);
}

#[test]
fn other_lines_that_match_the_path_pattern_are_ignored() {
    let workspace = TestWorkspace::new();
    let correct = read_regression_file("grading/control-build/class/correct/search.c");
    let verbose = replace_required(&correct, "printf(\"cost", "printf(\"Path found!\\ncost");
    workspace.write_file("class/a/search.c", verbose).run_grade(C_ASSIGNMENT).assert_exit_code(0);
    workspace.assert_grades(&[("a", "10")]);
}

#[test]
fn nonzero_exit_code_with_valid_result_is_not_a_crash() {
    let workspace = TestWorkspace::new();
    let correct = read_regression_file("grading/control-build/class/correct/search.c");
    workspace.write_file("class/a/search.c", replace_required(&correct, "return 0;", "return 10;"));
    workspace.run_grade(C_ASSIGNMENT).assert_exit_code(0);
    workspace.assert_grades(&[("a", "10")]);
}

#[test]
fn make_and_cargo_can_build() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "class/a/search.c",
        read_regression_file("grading/control-build/class/correct/search.c"),
    );
    workspace.write_file(
        "class/a/Makefile",
        "search: search.o\n\tgcc -o search search.o && chmod +x search\n",
    );
    workspace
        .run_grade(&replace_required(C_ASSIGNMENT, "gcc -w -o search search.c", "make"))
        .assert_exit_code(0);
    workspace.assert_grades(&[("a", "10")]);

    let workspace = TestWorkspace::new();
    workspace.write_file(
        "class/a/src/main.rs",
        read_regression_file("grading/rust-program/class/correct/search.rs"),
    );
    workspace.write_file("class/a/Cargo.toml", "[package]\nname = 'search'\nedition = '2024'\n");
    let settings = "file = 'Cargo.toml'\nbuild = 'cargo build --offline'\n";
    let task = replace_required(
        C_ASSIGNMENT.split("file = ").next().unwrap(),
        "./search",
        "target/debug/search",
    );
    workspace.run_grade(&(task + settings)).assert_exit_code(0);
    workspace.assert_grades(&[("a", "10")]);
}

#[test]
fn decorated_aima_heuristics_work() {
    let workspace = TestWorkspace::new();
    let class_source = "class Puzzle:\n    def __init__(self, initial, goal): self.goal = goal\n    @DECORATOR\n    def h(self, node):\n        return sum(a not in (0, b) for a, b in zip(node.state, self.goal))\n";
    let plain_decorator =
        "def logged(function):\n    return lambda *arguments: function(*arguments)\n";
    workspace.write_submission(
        "cache",
        "import functools\n".to_owned()
            + &class_source.replace("DECORATOR", "functools.lru_cache(None)"),
    );
    workspace.write_submission(
        "wrapper",
        plain_decorator.to_owned() + &class_source.replace("DECORATOR", "logged"),
    );
    workspace.run_grade("interface = 'aima'\n[[tasks]]\nname = 'h'\nheuristic = 'search.py:Puzzle.h'\nmaps = [{ board = '1230', goal = '1230' }]\npoints = 1").assert_exit_code(0);
    workspace.assert_grades(&[("cache", "1"), ("wrapper", "1")]);
}

#[test]
fn unusual_graphs_cost_points_only_where_the_task_has_them() {
    let (workspace, _) = TestWorkspace::grade_regression_case("self-loop");
    assert_contains(&workspace.read_feedback("correct"), &["crash (no penalty"]);
    workspace.write_file(
        "loop.toml",
        "directed = true\nstart = 'S'\ngoals = ['G']\nedges = [['S', 'G', 1], ['G', 'G', 1]]",
    );
    for setting in ["allow = 'self-loops'", "maps = ['loop.toml']"] {
        workspace.run_grade(&format!("{ASTAR_TASK}{setting}")).assert_exit_code(0);
        workspace.assert_grades(&[("correct", "5 crash")]);
        assert_contains(&workspace.read_file("out/rubric.txt"), &["from a state to itself"]);
    }
    workspace
        .run_grade(&format!("{ASTAR_TASK}allow = ['parallel-edges', 'isolated-states']"))
        .assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10")]);
}

#[test]
fn unusable_temporary_directory_withholds_the_grade() {
    let workspace = TestWorkspace::new();
    workspace
        .write_submission("a", read_solution("astar", "correct"))
        .write_file("assignment.toml", ASTAR_TASK);
    let mut command = workspace.build_command("grade assignment.toml class --out out");
    CommandOutput::from(command.env("TMPDIR", workspace.resolve_path("absent")).output().unwrap())
        .assert_exit_code(3);
    workspace.assert_withheld("a", "grading machine");
    workspace.write_submission(
        "a",
        insert_statement("raise OSError(__import__('errno').ENOSPC, 'full')"),
    );
    workspace.run_grade(ASTAR_TASK).assert_exit_code(3);
    workspace.assert_withheld("a", "grading machine");
}

#[test]
fn feedback_does_not_leak_hidden_map() {
    let (workspace, _) = TestWorkspace::grade_regression_case("hidden-map-next-task");
    assert!(!workspace.read_feedback("prints-map").contains("HiddenStart"));

    // This program saves the hidden map to a file, and prints it while another fault's counterexample is being shrunk.
    let program = read_regression_file("grading/hidden-map-next-task/class/prints-map/search.py");
    let save_map_code = "\nimport os\ntext = open(sys.argv[1]).read()\nif 'Hidden' in text: open('saved-map', 'w').write(text)\nh = {";
    let program = replace_required(&program, "\nh = {", save_map_code);
    let program = replace_required(
        &program,
        "print(\"no path\")",
        "sys.exit(open('saved-map').read() if os.path.exists('saved-map') else 'error')",
    );
    workspace
        .write_submission("prints-map", program)
        .run_hstar("grade assignment.toml class --out out");
    assert_contains(&workspace.read_feedback("prints-map"), &["unreachable-goal"]);
    assert!(!workspace.read_feedback("prints-map").contains("HiddenStart"));

    // The feedback also contains the reason for a withheld grade.
    workspace.write_submission(
        "prints-map",
        insert_statement("if str(start).startswith('Hidden'): __import__(start)"),
    );
    workspace.run_grade(&format!("{ASTAR_TASK}hidden_maps = ['hidden.toml']")).assert_exit_code(3);
    workspace.assert_withheld("prints-map", "hidden map");
    assert!(!workspace.read_feedback("prints-map").contains("HiddenStart"));
}
