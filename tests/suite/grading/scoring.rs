//! Task preconditions, penalties, custom messages, languages, adapters and support files.

use super::{ASTAR_TASK, read_solution};
use crate::harness::{TestWorkspace, assert_contains, read_files};

fn write_class(faults: &[&str]) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    for fault in faults {
        workspace.write_submission(fault, read_solution("astar", fault));
    }
    workspace
}

#[test]
fn fault_excluded_by_preconditions_has_no_penalty() {
    let faults = ["no-reopening", "unreachable-goal", "tie-crash", "falsy-state", "unit-costs"];
    let workspace = write_class(&faults);
    workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
    let scores: Vec<String> =
        faults.iter().map(|fault| workspace.read_grades()[*fault].0.clone()).collect();
    assert_eq!(scores, ["7.5", "9", "9", "9.5", "5"]);
    workspace.run_grade(&format!("{ASTAR_TASK}assume = 'consistent'\nsolvable = true\nstates = ['tuples', 'strings']\ncosts = 'unit'")).assert_exit_code(0);
    workspace.assert_grades(&faults.map(|fault| (fault, "10")));
    for fault in &faults[..4] {
        assert_contains(&workspace.read_feedback(fault), &[&format!("{fault} (no penalty")]);
    }
    let rubric = workspace.run_hstar("rubric assignment.toml");
    rubric.assert_exit_code(0).assert_output_contains(&[
        "is consistent",
        "A path always exists",
        "Every step costs 1",
        "-5: early-goal-test",
    ]);
    assert!(!rubric.stdout.contains("no-reopening") && !rubric.stdout.contains("unreachable-goal"));
    assert_eq!(rubric.stdout, workspace.read_file("out/rubric.txt"));
}

#[test]
fn penalties_messages_and_language_are_configurable() {
    let workspace =
        write_class(&["no-reopening", "tie-crash", "start-is-goal", "syntax-error", "crash"]);
    let task_penalties = "faults.no-reopening = { points = 8, text = 'See slide 12.' }\n";
    let assignment_penalties = "[faults]\ntie-crash.percent = 0\nno-reopening.percent = 10\nsyntax-error.percent = 50\ncrash.percent = 10\ninadmissible.points = 1";
    workspace
        .run_grade(&format!("language = 'zh'\n{ASTAR_TASK}{task_penalties}{assignment_penalties}"))
        .assert_exit_code(0);
    let expected = [
        ("no-reopening", "2 no-reopening"),
        ("tie-crash", "10"),
        ("start-is-goal", "9.5 start-is-goal"),
        ("syntax-error", "5 syntax-error"),
        ("crash", "0 crash"),
    ];
    workspace.assert_grades(&expected);
    assert_contains(
        &workspace.read_feedback("no-reopening"),
        &["See slide 12.", "第一个错误的步骤"],
    );
    assert_contains(&workspace.read_feedback("start-is-goal"), &["起点本身就是目标"]);
    assert_contains(&workspace.read_file("out/rubric.txt"), &["-8：no-reopening"]);
}

#[test]
fn grades_are_deterministic_for_any_job_count() {
    let workspace = write_class(&["no-duplicate-check", "timeout", "state-leak", "unexplained"]);
    let nondeterministic = read_solution("astar", "correct").replace(
        "new = g + cost",
        "new = g + cost * (1 + __import__('random').random() + hash(str(cost)) % 2)",
    );
    workspace
        .write_submission("nondeterministic", nondeterministic)
        .write_file("assignment.toml", ASTAR_TASK);
    let before = read_files(&workspace.resolve_path("class"));
    workspace.run_hstar("grade assignment.toml class --out one --jobs 1").assert_exit_code(0);
    workspace.run_hstar("grade assignment.toml class --out out --jobs 3").assert_exit_code(0);
    assert_eq!(
        read_files(&workspace.resolve_path("one")),
        read_files(&workspace.resolve_path("out"))
    );
    assert_eq!(
        workspace.read_review_reason("timeout"),
        "",
        "the line limit must stop it before the time limit"
    );
    assert_eq!(read_files(&workspace.resolve_path("class")), before);
}

#[test]
fn failing_top_level_statement_has_no_penalty() {
    let workspace = TestWorkspace::new();
    let correct = read_solution("astar", "correct");
    let demos = [
        ("file", "maze = open('maze.txt').read()"),
        ("input", "name = input('Map? ')"),
        ("exit", "import sys\nsys.exit(1)"),
        ("module", "import pygame"),
        ("hard-exit", "import os\nos._exit(0)"),
    ];
    for (student, demo) in demos {
        workspace.write_submission(&format!("{student}-after"), format!("{correct}\n{demo}\n"));
        workspace.write_submission(&format!("{student}-before"), format!("{demo}\n{correct}"));
    }
    workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
    for (student, (score, _)) in workspace.read_grades() {
        assert_eq!(score, "10", "{student}");
        assert_contains(&workspace.read_feedback(&student), &["and was skipped"]);
    }
    assert_contains(
        &workspace.read_feedback("file-before"),
        &["search.py:1", "Put demonstration code under", "FileNotFoundError"],
    );
    assert_contains(
        &workspace.read_feedback("module-before"),
        &["The import at search.py:1 fails"],
    );
}

#[test]
fn support_files_override_student_files_and_adapters_convert_signatures() {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("experiments/assignment", "course");
    workspace
        .write_file("course/util.py", "from heapq import heappop, heappush\n")
        .write_file("course/data/note.txt", "kept");
    let code = read_solution("astar", "correct")
        .replace("from heapq", "assert open('data/note.txt').read() == 'kept'\nfrom util")
        .replace("for child, cost in", "for child, action, cost in")
        .replace("path[::-1]", "path[-2::-1]");
    workspace
        .write_submission("correct", &code)
        .write_file("class/correct/util.py", "raise ValueError");
    workspace.write_submission("faulty", code.replace("new < best[child]", "False"));
    workspace.run_grade(&format!(
        "support = ['course/ut*.py', 'course/data']\n{ASTAR_TASK}adapter = 'course/adapters.py:triples'"
    ))
    .assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("faulty", "5 no-relaxation")]);
    assert!(!workspace.read_feedback("correct").contains("Remarks"));
    assert_contains(
        &workspace.read_feedback("faulty"),
        &["from adapters import triples as adapter", "adapter(astar_search, "],
    );
}

#[test]
fn example_assignment_and_templates_give_expected_grades() {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("experiments", "experiments");
    workspace
        .run_hstar(
            "grade experiments/assignment/assignment.toml experiments/assignment/class --out out",
        )
        .assert_exit_code(0)
        .assert_output_contains(&["no-reopening", "s02, s05"]);
    workspace.assert_grades(&[
        ("s01", "20"),
        ("s02", "16.5 no-reopening weak-heuristic"),
        ("s03", "9 early-goal-test illegal-move inadmissible"),
        ("s04", "17.5 tie-crash unexplained"),
        ("s05", "17.5 no-reopening"),
    ]);
    assert!(workspace.read_file("out/grades.csv").starts_with(
        "student,score,max_score,astar,moves,maze,puzzle,review\ns01,20,20,10,2,3,5,\n"
    ));
    assert_eq!(workspace.read_feedback("s05").matches("FileNotFoundError").count(), 1);
    workspace
        .run_hstar("init plain p")
        .assert_exit_code(0)
        .assert_output_contains(&["hstar grade p/assignment.toml p/submissions"]);
    std::fs::remove_dir_all(workspace.resolve_path("out")).unwrap();
    workspace.run_hstar("grade p/assignment.toml p/submissions --out out").assert_exit_code(0);
    workspace.assert_grades(&[("correct", "15"), ("faulty", "7.5 no-reopening inadmissible")]);
    workspace.run_hstar("init answers a").assert_exit_code(0);
    std::fs::remove_dir_all(workspace.resolve_path("out")).unwrap();
    workspace.run_hstar("grade a/assignment.toml a/answers.csv --out out").assert_exit_code(0);
    assert_eq!(
        workspace.read_grades().values().map(|(score, _)| score.as_str()).collect::<Vec<_>>(),
        ["10", "10", "0"]
    );
}

#[test]
fn successor_functions_may_use_any_order_and_format() {
    let workspace = TestWorkspace::new();
    let puzzle_successors = "def moves(board):\n    at = board.index(0)\n    for to in sorted(range(9), key=lambda to: -to):\n        if abs(to // 3 - at // 3) + abs(to % 3 - at % 3) == 1:\n            new = list(board)\n            new[at], new[to] = new[to], 0\n            yield tuple(new)\n";
    workspace
        .write_submission("without-costs", puzzle_successors)
        .write_submission("with-costs", puzzle_successors.replace("tuple(new)", "new, 1.0"));
    workspace.write_submission(
        "wraps",
        puzzle_successors.replace(
            "abs(to // 3 - at // 3) + abs(to % 3 - at % 3) == 1",
            "abs(to - at) in (1, 3)",
        ),
    );
    workspace
        .write_submission("stub", "def moves(board):\n    pass\n")
        .write_submission("exits", "import os\ndef moves(board):\n    os._exit(3)\n");
    let task = "[[tasks]]\nname = 'moves'\nsuccessors = 'search.py:moves'\npoints = 10\n";
    workspace
        .run_grade(&format!("{task}maps = [{{ board = '724506831', goal = '012345678' }}]"))
        .assert_exit_code(0);
    workspace.assert_grades(&[
        ("without-costs", "10"),
        ("with-costs", "10"),
        ("wraps", "5 illegal-move"),
        ("stub", "0 not-implemented"),
        ("exits", "0 crash"),
    ]);

    let workspace = TestWorkspace::new();
    let correct = read_solution("maze", "correct");
    workspace.write_file("terrain.txt", "S~.\n#.G\n").write_submission("unit-costs", &correct);
    let with_costs = correct.replace("(r, c), 1", "(r, c), 4 if grid[r][c] == '~' else 1");
    workspace.write_submission("with-costs", &with_costs).write_submission(
        "grid-first",
        with_costs.replace("(state, grid)", "(maze, state)").replace("grid", "maze"),
    );
    workspace
        .run_grade(&format!("{task}maps = [{{ file = 'terrain.txt', terrain = {{ '~' = 4 }} }}]"))
        .assert_exit_code(0);
    workspace.assert_grades(&[
        ("unit-costs", "7 wrong-cost"),
        ("with-costs", "10"),
        ("grid-first", "10"),
    ]);
    assert_contains(&workspace.read_file("out/rubric.txt"), &["A step onto `~` costs 4."]);

    let workspace = TestWorkspace::new();
    workspace
        .write_file("square.txt", "###\n#S#\n#G#\n")
        .write_submission("square", correct.replace("len(grid[0])", "len(grid)"));
    workspace
        .write_submission("correct", &correct)
        .run_grade(&format!("{task}maps = ['square.txt']"))
        .assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("square", "5 rows-columns-swapped")]);
}

#[test]
fn error_in_course_file_withholds_score() {
    let workspace = write_class(&["correct"]);
    workspace
        .write_file("adapter.py", "def adapt(search, *arguments):\n    return serch(*arguments)\n")
        .write_file("util.py", "def (");
    workspace
        .run_grade(&format!("{ASTAR_TASK}adapter = 'adapter.py:adapt'"))
        .assert_exit_code(3)
        .assert_output_contains(&["a file of the course", "NameError", "adapter.py"]);
    workspace.write_submission(
        "correct",
        read_solution("astar", "correct").replace("from heapq", "from util"),
    );
    workspace
        .run_grade(&format!("support = ['util.py']\n{ASTAR_TASK}"))
        .assert_exit_code(3)
        .assert_output_contains(&["a file of the course", "SyntaxError", "util.py"]);
}

#[test]
fn builtin_mazes_use_move_rules_of_task_maps() {
    let workspace = TestWorkspace::new();
    let code = "def solve(grid, start, goal):\n    free = lambda r, c: 0 <= r < len(grid) and 0 <= c < len(grid[0]) and grid[r][c] != '#'\n    paths, seen = [[list(start)]], {start}\n    for path in paths:\n        r, c = path[-1]\n        if (r, c) == goal:\n            return path\n        for y, x in {(r + a, c + b) for a in (-1, 0, 1) for b in (-1, 0, 1)} - seen:\n            if free(y, x) and free(r, x) and free(y, c):\n                seen.add((y, x))\n                paths.append(path + [[y, x]])\n";
    workspace.write_submission("eight", code).write_submission(
        "four",
        code.replace("if free(y, x)", "if (y == r or x == c) and free(y, x)"),
    );
    workspace.run_grade("[[tasks]]\nname = 't'\nsearch = 'search.py:solve'\nalgorithm = 'bfs'\narguments = ['grid', 'start', 'goal']\nmaps = [{ file = 'open-field.txt', moves = 8 }]\npoints = 10").assert_exit_code(0);
    workspace.assert_grades(&[("eight", "10"), ("four", "5 unexplained")]);
    assert_contains(&workspace.read_file("out/rubric.txt"), &["costs sqrt(2) times"]);
}
