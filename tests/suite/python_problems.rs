//! Search problems that are defined in Python.

use crate::harness::{TestWorkspace, assert_json_fields};

#[test]
fn word_ladder_is_solved_and_checked() {
    let workspace = TestWorkspace::new();
    for algorithm in ["astar", "ida-star", "bidirectional-astar", "bfs"] {
        let ladder = workspace.run_solve(&format!(
            "word_ladder.py --heuristic word_ladder.py:letters_apart --algorithm {algorithm}"
        ));
        assert_json_fields!(ladder, {"cost": 4, "start": "cold", "goals": ["warm"]});
    }
    assert_json_fields!(workspace.run_check("word_ladder.py --goal tail --heuristic word_ladder.py:letters_apart"), {"consistent": "yes"});
    assert_json_fields!(workspace.run_solve("word_ladder.py --goal zzzz"), {"status": "no-path"});
}

/// Each state is two counters from 0 to 2. The Python functions `make` and `read` construct and unpack it.
#[test]
fn states_need_not_be_hashable() {
    let plain_class = "class P:\n    def __init__(self, a, b): self.a, self.b = a, b\n";
    let class_with_custom_equality = "class P:\n    count = 0\n    def __init__(self, a, b):\n        P.count += 1\n        self.a, self.b, self.serial = a, b, P.count\n    def __eq__(self, other): return (self.a, self.b) == (other.a, other.b)\n";
    let representations = [
        ("", "[a, b]", "s"),
        ("", "[[a], {'b': b}]", "s[0][0], s[1]['b']"),
        ("", "{('a', a), ('b', b)}", "dict(s)['a'], dict(s)['b']"),
        ("", "{'b': b, 'a': a} if a else {'a': a, 'b': b}", "s['a'], s['b']"),
        (plain_class, "P(a, b)", "s.a, s.b"),
        (class_with_custom_equality, "P(a, b)", "s.a, s.b"),
        (
            "import dataclasses\n@dataclasses.dataclass\nclass P:\n    a: int\n    b: list\n",
            "P(a, [b])",
            "s.a, s.b[0]",
        ),
    ];
    let workspace = TestWorkspace::new();
    for (classes, constructor, accessor) in representations {
        workspace.write_file(
            "p.py",
            format!(
                "{classes}def make(a, b): return {constructor}\ndef read(s): return {accessor}\nstart = make(0, 0)\ngoal = make(2, 2)
def successors(state):\n    a, b = read(state)\n    return [(make((a + 1) % 3, b), 1), (make(a, (b + 1) % 3), 2)]
def h(state, goal): return sum(read(goal)) - sum(read(state))"
            ),
        );
        assert_json_fields!(workspace.run_check("p.py --heuristic p.py:h"), {"consistent": "yes", "states": 9, "edges": 18, "deepest": 6});
    }
}

#[test]
fn state_objects_keep_their_identity() {
    let workspace = TestWorkspace::new();
    let rooms = "class Room: pass\na, b, c = Room(), Room(), Room()\nH = {a: 2, b: 1, c: 0}\ndef h(state): return H[state]\n";
    let linked_objects = "a.next, b.next, c.next = [b], [a, c], []\nstart, goal = a, c\ndef successors(room): return [(other, 1) for other in room.next]";
    let adjacency_dict = "E = {a: [b], b: [a, c], c: []}\nstart = a\ndef goal_test(room): return room is c\ndef successors(room): return [(other, 1) for other in E[room]]";
    for definition in [linked_objects, adjacency_dict] {
        workspace.write_file("p.py", format!("{rooms}{definition}"));
        assert_json_fields!(workspace.run_check("p.py --heuristic p.py:h"), {"consistent": "yes", "states": 3, "informedness": 1});
        assert!(
            !workspace
                .run_hstar("solve p.py")
                .assert_exit_code(0)
                .assert_output_contains(&["cost 2"])
                .stdout
                .contains("0x")
        );
    }
}

#[test]
fn goal_option_overrides_problem_goal() {
    let workspace = TestWorkspace::new();
    workspace.write_file("p.py", "start, goal = 0, 3\ndef successors(n): return [((n + 1) % 6, 1)]\ndef h(n): return (goal - n) % 6");
    assert_json_fields!(workspace.run_check("p.py --goal 5 --heuristic p.py:h"), {"consistent": "yes", "informedness": 1});
    workspace
        .run_hstar("check p.py --goal 9 --heuristic zero")
        .assert_output_contains(&["no goal was reached"]);
}

#[test]
fn problem_class_may_mutate_and_yield_same_list() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "p.py",
        "class Sort:\n    start = [3, 2, 1]\n    def goal_test(self, state): return state == sorted(state)
    def successors(self, state):\n        for i in range(2):\n            state[i], state[i + 1] = state[i + 1], state[i]
            yield state, 1\n            state[i], state[i + 1] = state[i + 1], state[i]",
    );
    assert_json_fields!(workspace.run_solve("p.py:Sort"), {"cost": 3, "goals": ["[1, 2, 3]"]});
    assert_json_fields!(workspace.run_solve("p.py:Sort --start [2,1,3]"), {"cost": 1});
}

#[test]
fn infinite_problem_never_reports_yes_or_no_path() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "p.py",
        "start, goal = 1, 10\ndef successors(n): return [(n + 1, 1), (2 * n, 1)]
def admissible(n, goal): return int(n != goal)\ndef inadmissible(n, goal): return abs(goal - n)",
    );
    let problem = "p.py --max-states 500";
    assert_json_fields!(workspace.run_solve(&format!("{problem} --heuristic p.py:admissible")), {"cost": 4});
    assert_json_fields!(workspace.run_check(&format!("{problem} --heuristic p.py:admissible")), {"admissible": "unknown", "all_states": null});
    let inadmissible = workspace.run_check(&format!("{problem} --heuristic p.py:inadmissible"));
    assert_json_fields!(inadmissible["witnesses"][0], {"state": "5", "h": 5, "h_star_at_most": 1});
    for algorithm in ["astar", "ida-star", "bidirectional-astar", "bfs", "dfs"] {
        workspace
            .run_hstar(&format!("solve {problem} --goal 0 --algorithm {algorithm}"))
            .assert_exit_code(3)
            .assert_output_contains(&["--max-states"]);
    }
    workspace.run_experiment("maps = ['p.py']\nalgorithms = ['astar', 'bfs', 'dfs', 'bidirectional-astar']\nlimits.checked_states = 500").assert_exit_code(0);
    assert_eq!(workspace.read_csv("out/runs.csv")[0]["optimal_cost"], "4");
}

#[test]
fn invalid_python_problem_is_rejected() {
    let cases = [
        ("goal = 1\ndef successors(n): return []", "no `start`"),
        ("start, goal = 0, 1\ndef successors(n): return [n + 1]", "pairs (next_state, cost)"),
        (
            "start, goal = (0, 0), (1, 1)\ndef successors(s): return [(s[0] + 1, s[1])]",
            "pairs (next_state, cost)",
        ),
        ("start, goal = 0, 1\ndef successors(n): return [(1, -1)]", "costs -1"),
        ("start, goal = 2, 9\ndef successors(n): return [(n - 1, 1 / n)]", "on the state 0"),
        ("start, goal = 0, 1\ndef successors(n):\n    while True: pass", "line 3"),
    ];
    let workspace = TestWorkspace::new();
    for (code, message) in cases {
        workspace
            .write_file("p.py", code)
            .run_hstar("solve p.py --call-seconds 1")
            .assert_exit_code(2)
            .assert_output_contains(&[message]);
    }
}
