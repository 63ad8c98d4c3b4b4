//! Invalid input exits with code 2 before any job runs, and the error gives the location, the cause and a fix.

use crate::harness::TestWorkspace;

#[test]
fn invalid_spec_is_rejected() {
    let cases: &[(&str, &[&str])] = &[
        ("heuristcs = ['zero']", &["spec.toml:2", "unknown key `heuristcs`", "`heuristics`?"]),
        ("heuristics = [\n'manhatan']", &["spec.toml:3", "`manhattan`?"]),
        ("heuristics = ['2*(dx']", &["spec.toml:2", "needs a `)`"]),
        ("heuristics = ['misplaced']", &["does not apply to trap.txt", "sliding-tile"]),
        ("heuristics = ['dx', 'dx']", &["twice"]),
        ("heuristics = [{ name = 'zero', formula = 'dx' }]", &["baseline"]),
        ("heuristics = [“dx”]", &["spec.toml:2", "curly"]),
        ("algorithms = ['a-starr']", &["spec.toml:2", "`astar`?"]),
        (
            "algorithms = [{ algorithm = 'astar', weight = 2 }]",
            &["takes no weight", "weighted-astar"],
        ),
        ("algorithms = [{ algorithm = 'weighted-astar', wieght = 2 }]", &["`weight`?"]),
        ("algorithms = [{ algorithm = 'weighted-astar', weight = -1 }]", &["weight -1"]),
        ("algorithms = [{ algorithm = 'astar', tie_break = 'larger_h' }]", &["`larger-g`?"]),
        ("[limits]\nexpanded = -5", &["spec.toml:3"]),
        ("reference = 'absent.csv'", &["absent.csv", "hstar key"]),
        ("[[expect]]\nmap = 'trp.txt'\ncost = 1", &["spec.toml:3", "`trap.txt`?"]),
        ("[[expect]]\nalgorithm = 'greedy'\ncost = 1", &["runs no algorithm `greedy`"]),
        ("[[expect]]\nweight = 2\ncost = 1", &["no search or check"]),
        ("[[expect]]\nclaim = 'x'", &["has no condition"]),
        ("[[expect]]\npath = [[1, 1]]", &["spec.toml:3", "is a wall"]),
    ];
    for (text, expected_messages) in cases {
        let workspace = TestWorkspace::new();
        workspace
            .run_experiment(&format!("maps = ['trap.txt']\n{text}\n"))
            .assert_exit_code(2)
            .assert_output_contains(expected_messages);
        assert!(!workspace.resolve_path("out").exists());
    }
}

#[test]
fn invalid_map_entry_is_rejected() {
    let cases: &[(&str, &[&str])] = &[
        ("", &["no maps"]),
        ("'mazes/*.txt'", &["spec.toml:1", "no file matches"]),
        ("'trap.text'", &["spec.toml:1", "`trap.txt`?"]),
        ("{ file = 'trap.txt', mvoes = 8 }", &["`moves`?"]),
        ("{ file = 'trap.txt', moves = 6 }", &["use 4 or 8"]),
        ("{ file = 'trap.txt', start = [8, 0] }", &["spec.toml:1", "outside the map"]),
        ("{ file = 'trap.txt', diagonal_cost = 1 }", &["moves = 8"]),
        ("{ file = 'trap.txt', seed = 1 }", &["generated"]),
        ("{ file = 'park.txt', terrain = { g = -2 } }", &["negative"]),
        ("{ file = 'lecture.toml', moves = 8 }", &["applies only to grids"]),
        (
            "{ file = 'romania.csv', directed = false, start = 'Arad', goal = 'Bukarest' }",
            &["`Bucharest`?"],
        ),
        ("{ generate = 'mazes', sizes = 9 }", &["`maze`?"]),
        ("{ generate = 'maze', sizes = 1000000 }", &["out of range"]),
        ("{ generate = 'obstacles', sizes = 9, density = 25 }", &["use a fraction"]),
        ("{ generate = 'boards', depths = 32 }", &["up to 31"]),
        ("'tiles:724506833'", &["3 occurs twice", "1 is missing"]),
        ("{ board = '724506831', goal = '0123' }", &["same size"]),
    ];
    let workspace = TestWorkspace::new();
    for (map, expected_messages) in cases {
        workspace
            .run_experiment(&format!("maps = [{map}]"))
            .assert_exit_code(2)
            .assert_output_contains(expected_messages);
    }
}

#[test]
fn invalid_problem_file_is_rejected() {
    let graph = "directed = true\nstart = 'S'\ngoals = ['Goal']\n";
    let cases: &[(&str, &str, &[&str])] = &[
        ("m.txt", "S.#\n.S.\n..G", &["m.txt:2:2", "two starts"]),
        ("m.txt", "..#\n..G", &["does not specify a start", "--start"]),
        ("m.txt", "S..\n.~.\n..G", &["m.txt:2:2", "`~`", "--terrain"]),
        ("m.txt", "S..\n..\n..G", &["m.txt:2", "2 cells"]),
        ("m.txt", "0 1 0 0\n0 0 0 1", &["either digit"]),
        ("m.txt", " \n", &["empty"]),
        ("e.csv", "from,to,cost\nA,B,1\n\nB,C,-2", &["e.csv:4", "negative"]),
        ("e.csv", "A,B,1O\nB,C,2\nC,A,3", &["e.csv:1", "`1O` is not a number"]),
        ("e.csv", "A,B\nB,C,2\nC,A,3", &["e.csv:1", "missing"]),
        ("e.csv", "A B 5\nB,C,3\nA,C,9", &["e.csv:1", "not an edge"]),
        ("e.txt", "0 5 0\n5 0 3\n0 3 0", &["matrix"]),
        ("d.json", "{'A': {'B': 5}, 'A': {'C': 3}}", &["duplicate key"]),
        ("e.csv", "A,B,nan\nB,C,2", &["invalid"]),
        ("e.csv", "A;B;1,234\nB;C;2", &["`1,234`", "decimal"]),
        ("e.csv", "from,to,cost\nA,B,1,5", &["4 cells"]),
        ("e.csv", "Arad,Sibiu,1\nsibiu,Iasi,2", &["letter case"]),
        ("e.txt", "Arad Sibiu 140\nRimnicu Vilcea Sibiu 80", &["e.txt:2", "space"]),
        ("g.toml", &format!("{graph}edges = [\n['S','Goal',-1]]"), &["g.toml:5", "negative"]),
        ("g.toml", &format!("{graph}edges = [['S','Gaol',1]]"), &["g.toml:3", "`Gaol`?"]),
        ("g.toml", &format!("{graph}egdes = []"), &["`edges`?"]),
        (
            "g.toml",
            &format!("{graph}edges = [['S','Goal',1]]\nheuristics.h = {{ S = 1, goal = 0 }}"),
            &["g.toml:5", "no value for `Goal`", "it has the unknown state `goal`"],
        ),
        ("a.map", "type octile\nheight 2\nwidth 2\nmap\n..", &["1 row", "declares height 2"]),
        ("a.scen", "version 1\n0\tgone.map\t2\t2\t0\t0\t1\t1\t1.4", &["a.scen:2", "gone.map"]),
        ("r.gr", "p sp 2 2\na 1 2 5", &["declares 2 arcs"]),
        ("r.gr", "p sp 99999999999 1\na 1 2 5", &["at most"]),
        (
            "d.json",
            &format!("{{\"A\": {}", "[".repeat(100_000)),
            &["not valid in a JSON or Python dict"],
        ),
    ];
    let workspace = TestWorkspace::new();
    for (name, text, expected_messages) in cases {
        workspace
            .write_file(name, text)
            .run_hstar(&format!("solve {name}"))
            .assert_exit_code(2)
            .assert_output_contains(expected_messages);
    }
}

#[test]
fn invalid_arguments_are_rejected() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("short.csv", workspace.read_file("romania-h.csv").replace("Iasi", "Iassi"));
    workspace
        .run_hstar("check romania.csv --undirected --goal Bucharest --heuristic short.csv")
        .assert_exit_code(2)
        .assert_output_contains(&["short.csv", "`Iasi`", "`Iassi`"]);
    workspace
        .run_hstar("check lecture.toml --heuristic manhattan")
        .assert_exit_code(2)
        .assert_output_contains(&["positions", "lecture"]);
    workspace
        .run_hstar("check lecture.toml --heuristic lectur")
        .assert_exit_code(2)
        .assert_output_contains(&["`lecture`?"]);
    workspace
        .run_hstar(&format!("check trap.txt --heuristic {}1", "(".repeat(500)))
        .assert_exit_code(2)
        .assert_output_contains(&["nest"]);
    workspace
        .run_hstar("solve 724506831")
        .assert_exit_code(2)
        .assert_output_contains(&["tiles:724506831"]);
    workspace
        .run_hstar("run lecture.toml")
        .assert_exit_code(2)
        .assert_output_contains(&["hstar solve"]);
    workspace.run_hstar("run .").assert_exit_code(2).assert_output_contains(&["contains no spec"]);
    workspace
        .run_hstar("init experimnt here")
        .assert_exit_code(2)
        .assert_output_contains(&["`experiment`?"]);
    workspace
        .write_file("spec.toml", "maps = ['trap.txt']")
        .run_hstar("run spec.toml --out trap.txt")
        .assert_exit_code(2)
        .assert_output_contains(&["cannot write"]);
}
