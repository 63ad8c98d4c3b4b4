//! The `aima` interface.

use crate::harness::TestWorkspace;

#[test]
fn aima_searches_problems_and_heuristics_are_graded() {
    let workspace = TestWorkspace::new();
    workspace.run_hstar("init aima hw").assert_exit_code(0);
    let correct = workspace.read_file("hw/submissions/correct/search.py");
    let mutations = [
        (
            "own-h",
            "def astar_search(problem, h=None):\n    h, order, closed = h or problem.h",
            "def astar_search(problem):\n    h, order, closed = problem.h",
        ),
        (
            "blank-only",
            "    def h(",
            "    def goal_test(self, state):\n        return state.index(0) == self.goal.index(0)\n\n    def h(",
        ),
        ("states", "            return node\n", "            return [node.state]\n"),
        (
            "last-step",
            "    def h(",
            "    def path_cost(self, so_far, state, action, child):\n        return 1\n\n    def h(",
        ),
        (
            "fixed-goal",
            "    def h(",
            "    def goal_test(self, state):\n        return state == tuple(range(9))\n\n    def h(",
        ),
    ];
    for (student, old, new) in mutations {
        assert!(correct.contains(old));
        workspace
            .write_file(&format!("hw/submissions/{student}/search.py"), correct.replace(old, new));
    }
    workspace.run_hstar("grade hw/assignment.toml hw/submissions --out out").assert_exit_code(0);
    workspace.assert_grades(&[
        ("correct", "20"),
        ("own-h", "20"),
        ("faulty", "7.5 ignores-g broken-problem inadmissible"),
        ("states", "10 broken-path"),
        ("last-step", "17.5 broken-problem"),
        ("fixed-goal", "15 broken-problem"),
        ("blank-only", "15 broken-problem"),
    ]);
    let workspace = TestWorkspace::new();
    workspace
        .write_submission("a", "def h(node):\n    return 16 - node.state[1]\n")
        .write_submission("b", "def h(node, goal):\n    return 2 * abs(goal[1] - node.state[1])\n");
    workspace.run_grade("interface = 'aima'\n[[tasks]]\nname = 'h'\nheuristic = 'search.py:h'\nmaps = ['trap.txt']\npoints = 1").assert_exit_code(0);
    workspace.assert_grades(&[("a", "1"), ("b", "0 inadmissible")]);
}
