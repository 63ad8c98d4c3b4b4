//! The `program` interface, with real compilers.

use crate::harness::{CommandOutput, TestWorkspace, assert_contains};

fn create_template_workspace() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.run_hstar("init program hw").assert_exit_code(0);
    workspace
}

/// Writes one submission for each `(student, old, new)` in `mutations`: the correct C++ with `old` replaced by `new`.
fn write_mutations(workspace: &TestWorkspace, mutations: &[(&str, &str, &str)]) {
    let correct = workspace.read_file("hw/submissions/correct/search.cpp");
    for (student, old, new) in mutations {
        assert!(correct.contains(old), "{student}");
        workspace.write_file(&format!("class/{student}/search.cpp"), correct.replace(old, new));
    }
}

const CPP_ASSIGNMENT: &str = "interface = 'program'\npython.call_seconds = 3\n[[tasks]]\nname = 't'\nsearch = './search astar {map}'\nalgorithm = 'astar'\npoints = 10\n[program]\nfile = 'search.cpp'\nbuild = 'g++ -o search search.cpp'\n";

#[test]
fn cpp_and_java_templates_give_expected_grades() {
    let workspace = create_template_workspace();
    workspace.run_hstar("grade hw/assignment.toml hw/submissions --out out").assert_exit_code(0);
    workspace.assert_grades(&[("correct", "15"), ("faulty", "5 no-relaxation inadmissible")]);
    assert_contains(
        &workspace.read_feedback("faulty"),
        &["cat > map.txt <<'END'", "./search astar map.txt", "blank counted"],
    );
    workspace.write_file("hw/submissions/broken/Search.java", "class Search { int x = ; }");
    std::fs::remove_dir_all(workspace.resolve_path("out")).unwrap();
    workspace.run_hstar("grade hw/java.toml hw/submissions --out out").assert_exit_code(0);
    workspace.assert_grades(&[
        ("correct", "15"),
        ("faulty", "10 inflated-h"),
        ("broken", "0 syntax-error syntax-error"),
    ]);
    assert_contains(&workspace.read_feedback("broken"), &["Search.java:1: error"]);
}

#[test]
fn faults_are_diagnosed_from_paths_only() {
    let workspace = create_template_workspace();
    write_mutations(
        &workspace,
        &[
            ("correct", "", ""),
            ("no-relaxation", " || g + cost < best[child]", ""),
            ("ignores-g", "{g + cost + h[child],", "{h[child],"),
            ("wrong-cost", "\"cost \" << g", "\"cost \" << g + 1"),
            ("syntax-error", "frontier.pop();", "frontier.pop()"),
            ("unreachable-goal", "cout << \"no path\\n\";", "abort();"),
        ],
    );
    workspace.run_grade(CPP_ASSIGNMENT).assert_exit_code(0);
    for (student, (_, faults)) in workspace.read_grades() {
        assert_eq!(faults.concat(), student.replace("correct", ""));
    }
    assert_contains(
        &workspace.read_feedback("syntax-error"),
        &["search.cpp:27", "error: expected"],
    );
}

#[test]
fn priority_faults_are_diagnosed_on_undirected_graphs() {
    let workspace = create_template_workspace();
    let undirected_code = workspace.read_file("hw/submissions/correct/search.cpp").replace(
        "steps[a].push_back({b, cost});",
        "steps[a].push_back({b, cost}), steps[b].push_back({a, cost});",
    );
    workspace
        .write_file("class/a/search.cpp", &undirected_code)
        .write_file("class/b/search.cpp", undirected_code.replace(" + h[child]", ""));
    workspace
        .run_grade(&format!("{CPP_ASSIGNMENT}directed = false\norder = '^expand (.*)'"))
        .assert_exit_code(0);
    workspace.assert_grades(&[("a", "10"), ("b", "6.5 ignores-h")]);
}

#[test]
fn run_command_that_forks_withholds_score() {
    let workspace = create_template_workspace();
    write_mutations(&workspace, &[("a", "", "")]);
    workspace
        .run_grade(
            &CPP_ASSIGNMENT.replace("./search astar {map}", "sh -c \"./search astar {map}; true\""),
        )
        .assert_exit_code(3);
    assert_contains(&workspace.read_review_reason("a"), &["sandbox denied", "fork"]);
}

#[test]
fn custom_input_and_output_formats_are_graded() {
    let workspace = TestWorkspace::new();
    let route_program = "import sys, heapq\n_, file, start, goal = sys.argv\nedges = {}\nfor line in open(file):\n    if line.strip() != 'END OF INPUT':\n        a, b, cost = line.split()\n        edges.setdefault(a, []).append((b, int(cost)))\n        edges.setdefault(b, []).append((a, int(cost)))\n\
        queue, closed = [(0, [start])], set()\nwhile queue:\n    g, path = heapq.heappop(queue)\n    if path[-1] == goal:\n        print(f'distance: {g}.0 km')\n        for a, b in zip(path, path[1:]): print(a, 'to', b)\n        sys.exit()\n    if path[-1] not in closed:\n        closed.add(path[-1])\n        for b, cost in edges[path[-1]]: heapq.heappush(queue, (g + cost, path + [b]))\nprint('distance: infinity')\n";
    workspace.write_file("class/correct.py", route_program).write_file(
        "class/one-way.py",
        route_program
            .replace("edges.setdefault(b, []).append((a, int(cost)))", "edges.setdefault(b, [])"),
    );
    workspace.run_grade(r#"
        interface = "program"
        tasks = [{ name = "t", search = "python3 -S route.py {map} {start} {goal}", algorithm = "ucs", points = 10 }]
        [program]
        file = "route.py"
        directed = false
        map = "{edge_lines}\nEND OF INPUT\n"
        cost = '^distance: (\S+)'
        path = '^(\S+) to (\S+)'
        none = 'infinity'
    "#).assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("one-way", "5 unexplained")]);

    let workspace = TestWorkspace::new();
    let maze_program = "#include <iostream>\n#include <deque>\n#include <tuple>\n#include <vector>\nusing namespace std;\nint main() { vector<string> m; deque<tuple<int, int, string>> q;\n\
        for (string row; getline(cin, row); m.push_back(row)) if (row.find('S') != row.npos) q.push_back({m.size(), row.find('S'), \"\"});\n\
        while (!q.empty()) { auto [r, c, path] = q.front(); q.pop_front();\n if (r < 0 || c < 0 || r >= (int)m.size() || c >= (int)m[0].size() || m[r][c] == '#') continue;\n\
        if (m[r][c] == 'G') { cout << \"cost \" << path.size() << \"\\npath \" << path; return 0; }\n m[r][c] = '#';\n\
        q.push_back({r - 1, c, path + 'U'}); q.push_back({r + 1, c, path + 'D'}); q.push_back({r, c - 1, path + 'L'}); q.push_back({r, c + 1, path + 'R'}); }\n cout << \"No solution\"; }";
    workspace.write_file("class/correct/search.cpp", maze_program).write_file(
        "class/stack/search.cpp",
        maze_program.replace("push_back({r", "push_front({r"),
    );
    workspace
        .run_grade(
            &(CPP_ASSIGNMENT.replace(" astar {map}", "").replace("'astar'", "'bfs'")
                + "input = 'maze'"),
        )
        .assert_exit_code(0);
    workspace.assert_grades(&[("correct", "10"), ("stack", "5 unexplained")]);
}

#[test]
fn builds_and_programs_are_sandboxed() {
    let workspace = create_template_workspace();
    write_mutations(&workspace, &[("correct", "", "")]);
    let classmate_path = workspace.resolve_path("class/correct/search.cpp").display().to_string();
    workspace.write_file("class/include/search.cpp", format!("#include \"{classmate_path}\""));
    let programs = [
        (
            "reads",
            format!("return fopen(\"{classmate_path}\", \"r\") ? printf(\"path S A G\") : 9;"),
        ),
        ("forks", "return fork() < 0 ? 9 : 0;".to_owned()),
        ("loops", "for (;;) pause();".to_owned()),
    ];
    for (student, body) in programs {
        workspace.write_file(
            &format!("class/{student}/search.cpp"),
            format!("#include <stdio.h>\n#include <unistd.h>\nint main() {{ {body} }}"),
        );
    }
    workspace.run_grade(CPP_ASSIGNMENT).assert_exit_code(3);
    workspace.assert_grades(&[
        ("correct", "10"),
        ("include", ""),
        ("reads", "0 crash"),
        ("forks", "0 crash"),
        ("loops", "0 timeout"),
    ]);
    assert_contains(&workspace.read_feedback("include"), &["Permission denied"]);
    assert_contains(
        &(workspace.read_feedback("reads") + &workspace.read_feedback("forks")).replacen(
            "exit status: 9",
            "",
            1,
        ),
        &["exit status: 9"],
    );
    let no_compiler: CommandOutput = workspace
        .build_command("grade assignment.toml class/correct")
        .env("PATH", "")
        .output()
        .unwrap()
        .into();
    no_compiler.assert_exit_code(3).assert_output_contains(&["`g++` is not installed"]);
}
