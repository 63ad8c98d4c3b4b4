//! Heuristics that are defined in Python.

use crate::harness::{TestWorkspace, assert_json_fields};

const BOARD: &str = "tiles:724506831 --goal 012345678";

/// Returns a workspace with `h.py`, which defines `h(state, goal)` with the statements `body`.
pub fn create_heuristic_workspace(body: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    let body: String = body.lines().flat_map(|line| ["    ", line, "\n"]).collect();
    workspace.write_file(
        "h.py",
        format!("import os, sys, time\ncalls = []\ndef h(state, goal):\n{body}"),
    );
    workspace
}

const MANHATTAN: &str = "return abs(state[0] - goal[0]) + abs(state[1] - goal[1])";

#[test]
fn function_that_prints_works_in_check_solve_and_run() {
    let workspace = create_heuristic_workspace(&format!(
        "print('x' * 9999)\nos.write(1, b'o')\nprint(state, file=sys.stderr)\n{MANHATTAN}"
    ));
    assert_json_fields!(workspace.run_check("trap.txt --heuristic h.py:h"), {"consistent": "yes", "states": 81});
    assert_json_fields!(workspace.run_solve("trap.txt --heuristic h.py:h"), {"cost": 22, "expanded": 45});
    assert_json_fields!(workspace.run_solve("trap.txt --heuristic h.py:h --algorithm ida-star --goal 0,16 --goal 7,0"), {"cost": 4});
    workspace
        .run_experiment("maps = ['trap.txt']\nheuristics = ['h.py:h', 'manhattan']")
        .assert_exit_code(0);
    assert_eq!(workspace.read_csv("out/runs.csv")[1]["expanded"], "45");
    assert_eq!(workspace.read_csv("out/dominance.csv")[0]["relation"], "equal");
}

#[test]
fn states_are_passed_in_documented_formats() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("a.map", "type octile\nheight 2\nwidth 3\nmap\n..T\n...\n")
        .write_file("n.txt", "1 2 5\n2 3 5\n");
    workspace.write_file(
        "f.py",
        "def cell(state, goal, *, grid):\n    assert goal == (1, 2) and grid == ['..#', '...'] and grid[state[0]][state[1]] == '.'\n    return 0
def name(state, goal):\n    assert goal == 'K' and state in 'ABCDEFGHIJKL'\n    return 0
def number(state):\n    return 3 - state",
    );
    for problem in [
        "a.map --goal 2,1 --heuristic f.py:cell",
        "lecture.toml --heuristic f.py:name",
        "n.txt --directed --goal 3 --heuristic f.py:number",
    ] {
        assert_json_fields!(workspace.run_check(problem), {"consistent": "yes"});
    }
    workspace
        .run_hstar("check lecture.toml --heuristic f.py:cell")
        .assert_exit_code(2)
        .assert_output_contains(&["requires a grid"]);
}

const PUZZLE_HEURISTICS: &str = "
def distance(a, b):
    return abs(a // 3 - b // 3) + abs(a % 3 - b % 3)
def manhattan(state, goal):
    return sum(distance(cell, goal.index(tile)) for cell, tile in enumerate(state) if tile != 0)
def with_blank(state, goal):
    return manhattan(state, goal) + distance(state.index(0), goal.index(0))
def misplaced_with_blank(state, goal):
    return sum(a != b for a, b in zip(state, goal))
def pairs(state, goal):
    lines = [state[0:3], state[3:6], state[6:9], state[0::3], state[1::3], state[2::3]]
    goal_lines = [goal[0:3], goal[3:6], goal[6:9], goal[0::3], goal[1::3], goal[2::3]]
    indices = [[goal_line.index(tile) for tile in line if tile and tile in goal_line] for line, goal_line in zip(lines, goal_lines)]
    return manhattan(state, goal) + 2 * sum(a > b for line in indices for i, a in enumerate(line) for b in line[i:])
def on_strings(state, goal):
    return sum(a != b and a != '0' for a, b in zip(state, goal))
def on_rows(state, goal):
    return sum(state[r][c] not in (0, goal[r][c]) for r in range(3) for c in range(3))
def on_lists(state, goal):
    return 0 if state == [0, 1, 2, 3, 4, 5, 6, 7, 8] else 1
";

#[test]
fn eight_puzzle_errors_get_verdicts_and_hints() {
    let workspace = TestWorkspace::new();
    workspace.write_file("p.py", PUZZLE_HEURISTICS);
    let blank = workspace.run_check(&format!("{BOARD} --heuristic p.py:with_blank"));
    assert_json_fields!(blank, {"overestimates": 4650, "inconsistent_edges": 136_080, "safe_factor": 0.5});
    assert!(blank["advice"].as_str().unwrap().contains("blank counted"));
    let pairs = workspace.run_check(&format!("{BOARD} --heuristic p.py:pairs"));
    assert_json_fields!(pairs, {"overestimates": 7, "inconsistent_edges": 1800});
    assert!(pairs["advice"].as_str().unwrap().contains("each pair"));
    let misplaced = workspace.run_check("tiles:724506831 --heuristic p.py:misplaced_with_blank");
    assert_json_fields!(misplaced["witnesses"][0], {"kind": "overestimate", "h": 2, "h_star": 1});
}

#[test]
fn board_format_mismatch_is_not_reported_as_inadmissible() {
    let workspace = TestWorkspace::new();
    workspace.write_file("p.py", PUZZLE_HEURISTICS);
    for (function, board_format) in
        [("on_strings", "string"), ("on_rows", "rows"), ("on_lists", "list")]
    {
        let problem = format!("{BOARD} --heuristic p.py:{function}");
        workspace
            .run_hstar(&format!("check {problem}"))
            .assert_exit_code(2)
            .assert_output_contains(&[&format!("--board-format {board_format}")]);
        assert_json_fields!(workspace.run_check(&format!("{problem} --board-format {board_format}")), {"consistent": "yes"});
    }
    workspace.run_experiment("maps = ['tiles:123456078']\nheuristics = [{ function = 'p.py:on_rows', board_format = 'rows' }]").assert_exit_code(0);
}

#[test]
fn failure_is_reported_with_state_and_source_line() {
    let cases: &[(&str, i32, &[&str])] = &[
        (
            "return 1 // 0",
            1,
            &["File \"h.py\", line 5, in h", "return 1 // 0", "ZeroDivisionError"],
        ),
        ("return None", 1, &["returned None, which is not a number"]),
        ("return '3'", 1, &["returned '3'"]),
        ("return float('nan')", 1, &["NaN"]),
        ("return input()", 1, &["EOFError"]),
        ("sys.exit(0)", 1, &["SystemExit"]),
        ("os._exit(7)", 1, &["Python ended", "7"]),
        ("return h(state, goal)", 1, &["RecursionError"]),
        ("import ctypes; ctypes.string_at(0)", 1, &["Python ended", "h.py\", line 5"]),
        ("time.sleep(99)", 3, &["did not return", "line 5"]),
        ("return 9 ** 9 ** 9", 3, &["did not return", "line 5"]),
        (
            "while True:\n        try: [0 for _ in range(10**6)]\n        except BaseException: pass",
            3,
            &["did not return"],
        ),
    ];
    for (code, exit_code, expected_messages) in cases {
        let workspace =
            create_heuristic_workspace(&format!("if state == (0, 7):\n    {code}\nreturn 0"));
        let output = workspace.run_hstar("check trap.txt --heuristic h.py:h --call-seconds 1");
        output
            .assert_exit_code(*exit_code)
            .assert_output_contains(expected_messages)
            .assert_output_contains(&["(0, 7)"]);
        assert!(!output.stdout.contains("hstar_"), "{}", output.stdout);
    }
    let workspace = create_heuristic_workspace("return 1 // (state != (0, 7)) * 0");
    workspace
        .run_hstar("solve trap.txt --heuristic h.py:h")
        .assert_exit_code(2)
        .assert_output_contains(&["(0, 7)", "ZeroDivisionError"]);
    assert_json_fields!(workspace.run_solve("trap.txt --heuristic h.py:h --goal 2,0"), {"cost": 1});
    workspace
        .run_experiment("maps = ['trap.txt']\nheuristics = ['h.py:h']")
        .assert_exit_code(0)
        .assert_output_contains(&["heuristic error: `h.py:h`", "ZeroDivisionError"]);
    assert_eq!(workspace.read_csv("out/runs.csv")[1]["status"], "invalid-heuristic");
}

#[test]
fn function_is_skipped_after_repeated_timeouts() {
    let workspace = create_heuristic_workspace("time.sleep(99)");
    workspace.run_experiment("maps = [{ generate = 'maze', sizes = [5, 7, 9, 11, 13, 15, 17, 19] }]\nheuristics = ['h.py:h']\npython.call_seconds = 0.5").assert_exit_code(0);
    let kinds: Vec<String> = workspace
        .read_csv("out/witnesses.csv")
        .into_iter()
        .map(|row| row["kind"].clone())
        .collect();
    assert_eq!(kinds.len(), 8);
    assert!(workspace.read_csv("out/checks.csv").iter().all(|row| row["admissible"] == "unknown"));
    // With many cores all eight jobs can time out concurrently, so the count is deterministic only with `--jobs 1`.
    workspace.run_hstar("run spec.toml --out one --jobs 1").assert_exit_code(0);
    assert_eq!(
        workspace
            .read_csv("one/witnesses.csv")
            .iter()
            .filter(|row| row["kind"] == "timeout")
            .count(),
        3
    );
}

#[test]
fn slow_function_exceeds_time_budget_and_gets_unknown_verdict() {
    let check = create_heuristic_workspace("time.sleep(0.05)\nreturn 0")
        .run_check("trap.txt --heuristic h.py:h --max-seconds 1");
    assert_json_fields!(check, {"consistent": "unknown", "all_states": 81});
    assert_json_fields!(check["witnesses"][0], {"kind": "out-of-time"});
    assert!(check["states"].as_u64().unwrap() < 81);
}

#[test]
fn impure_function_is_reported_but_memoization_is_not() {
    let impure_bodies = [
        "calls.append(state)\nreturn 0 if state == goal else 1 / len(calls)",
        "calls.append(state)\nreturn 0 if state == goal or calls[0] != goal else 1",
    ];
    for body in impure_bodies {
        let check = create_heuristic_workspace(body).run_check("trap.txt --heuristic h.py:h");
        assert_json_fields!(check, {"admissible": "no"});
        assert_json_fields!(check["witnesses"][0], {"kind": "impure"});
    }
    let workspace = TestWorkspace::new();
    workspace.write_file("h.py", "import functools\n@functools.lru_cache(None)\ndef h(state, goal):\n    return abs(state[0] - goal[0])");
    assert_json_fields!(workspace.run_check("trap.txt --heuristic h.py:h"), {"consistent": "yes"});
}

#[test]
fn unloadable_file_is_rejected() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("a.py", "def estimate(state, goal):\n    return 0")
        .write_file("b.py", "def h(state, goal)\n    return 0")
        .write_file("c.py", "import absent_module");
    workspace
        .run_hstar("check trap.txt --heuristic a.py:estimat")
        .assert_exit_code(2)
        .assert_output_contains(&["`estimate`?"]);
    workspace
        .run_hstar("check trap.txt --heuristic a.py")
        .assert_exit_code(2)
        .assert_output_contains(&["file.py:function"]);
    workspace
        .run_hstar("check trap.txt --heuristic gone.py:h")
        .assert_exit_code(2)
        .assert_output_contains(&["gone.py"]);
    workspace
        .run_hstar("check trap.txt --heuristic b.py:h")
        .assert_exit_code(2)
        .assert_output_contains(&["b.py\", line 1", "SyntaxError"]);
    workspace
        .run_hstar("check trap.txt --heuristic c.py:h")
        .assert_exit_code(2)
        .assert_output_contains(&["absent_module", "--python"]);
    workspace
        .run_hstar("check trap.txt --heuristic a.py:estimate --python no-such-python")
        .assert_exit_code(2)
        .assert_output_contains(&["no-such-python"]);
}

#[test]
fn helper_modules_data_files_and_virtual_environments_work() {
    let workspace = TestWorkspace::new();
    let venv_status = std::process::Command::new("python3")
        .args(["-m", "venv", "--without-pip"])
        .arg(workspace.resolve_path("env"))
        .status();
    assert!(venv_status.unwrap().success());
    let packages =
        glob::glob(&format!("{}/[lL]ib/**/site-packages", workspace.resolve_path("env").display()))
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
    std::fs::write(packages.join("installed.py"), "ONE = 1").unwrap();
    workspace.write_file("code/tools/__init__.py", "").write_file(
        "code/tools/rows.py",
        "from . import sign\ndef rows(a, b):\n    return sign.size(a[0] - b[0])",
    );
    workspace
        .write_file("code/tools/sign.py", "size = abs")
        .write_file("code/data/factor.txt", "3");
    workspace.write_file("code/h.py", "\u{feff}from installed import ONE\nfrom tools.rows import rows\nimport os\nF = int(open(os.path.join('data', 'factor.txt')).read())\ndef h(a, b):\n    return ONE * F * rows(a, b)");
    assert_json_fields!(workspace.run_check("trap.txt --heuristic code/h.py:h --python env"), {"admissible": "no"});
    workspace
        .run_hstar("check trap.txt --heuristic code/h.py:h")
        .assert_exit_code(2)
        .assert_output_contains(&["installed"]);
}

#[test]
fn builtin_heuristics_do_not_need_python() {
    let workspace = TestWorkspace::new();
    workspace.run_hstar("init experiment mine").assert_exit_code(0);
    assert!(workspace.build_command("run mine").env("PATH", "").output().unwrap().status.success());
}
