//! Every input format, both as specified and in the variants that editors and spreadsheets produce.

mod notation;

use crate::harness::{TestWorkspace, assert_json_fields};

#[test]
fn edge_list_variants_are_parsed() {
    let variants = [
        "from,to,cost\nNew York,B,1.5\nB,C,2\nNew York,C,9\n",
        "New York,B,1.5\nB,C,2\nNew York,C,9",
        "\u{feff}FROM;To;Cost\r\nNew York;B;1,5\r\n;;\r\nB;C;2\r\nNew York;C;9\r\n",
        "Roads of 2024\n\nSource\tTarget\tWeight\nNew York\tB\t1.5\nB\tC\t2\nNew York\tC\t9\n",
        "sep=;\ncost;to;from;note\n1.5;B;New York;slow\n2;C;B\n9;C;New York;\n",
        "# roads\n\"New York\" B 1.5\nB   C 2 # short\n\"New York\" C 9\nEND OF INPUT\nanything",
        ",,,\n,Town,Other town,km\n, New York , B , 1.5\n,B,C,2\n,New York,C,9\n",
        "| from | to | cost |\n|---|---|---|\n| New York | B | 1.5 |\n| B | C | 2 |\n| New York | C | 9 |\n",
        ",from,to,distance (km)\n0,New York,B,1.5\n1,B,C,2\n2,New York,C,9\n",
        ",New York,B,C\nNew York,0,1.5,9\nB,0,0,2\nC,0,0,0\n",
        "state;New York;B;C\nNew York;0;1.5;9\nB;-1;0;2\nC;-1;-1;0\n",
        ",c,new york,b\nNew York,9,0,1.5\nB,2,0,0\nC,0,0,0\n",
        r#"{"New York": {"B": 1.5, "C": 9}, "B": {"C": 2}}"#,
        "# graph\ngraph = {\n 'New York': [('B', 1.5), ('C', 9),],  # two\n 'B': [('C', 2)],\n}\n",
    ];
    let workspace = TestWorkspace::new();
    for variant in variants {
        workspace.write_file("edges.txt", variant);
        let problem = "edges.txt --directed --start 'New York' --goal C";
        assert_json_fields!(workspace.run_solve(problem), {"cost": 3.5, "path": ["New York", "B", "C"]});
        assert_json_fields!(workspace.run_check(&format!("{problem} --heuristic zero")), {"states": 3, "edges": 3});
    }
}

#[test]
fn asymmetric_edge_list_requires_direction_flag() {
    let workspace = TestWorkspace::new();
    workspace
        .run_hstar("solve romania.csv --start Arad --goal Bucharest")
        .assert_exit_code(2)
        .assert_output_contains(&["romania.csv", "--undirected"]);
    assert_json_fields!(workspace.run_solve("romania.csv --directed --start Arad --goal Bucharest"), {"status": "no-path"});
    workspace.write_file("both.csv", "A,B,2\nB,A,2\n");
    for flag in ["", "--directed", "--undirected"] {
        assert_json_fields!(workspace.run_check(&format!("both.csv --goal B --heuristic zero {flag}")), {"edges": 2});
    }
    workspace.write_file("pairs.txt", "A B\nB C\n");
    assert_json_fields!(workspace.run_solve("pairs.txt --undirected --start C --goal A"), {"cost": 2});
    workspace.write_file("numbers.txt", "0 1 4\n1 2 1\n0 2 7\n");
    assert_json_fields!(workspace.run_solve("numbers.txt --directed --start 0 --goal 2"), {"cost": 5});
}

#[test]
fn heuristic_table_variants_are_parsed() {
    let workspace = TestWorkspace::new();
    let original = workspace.read_file("romania-h.csv");
    let body = original.split_once('\n').unwrap().1;
    let swapped_columns: Vec<String> =
        original.lines().map(|line| line.rsplit(',').collect::<Vec<_>>().join("\t")).collect();
    for variant in [
        body.replace(',', " ") + "END OF INPUT",
        original.to_uppercase().replace(',', ";"),
        swapped_columns.join("\r\n"),
        body.replace(',', ": "),
        format!("h = {{'{}}}", body.trim().replace(',', "': ").replace('\n', ", '")),
        format!("Straight lines\nTown,km\n{body}"),
    ] {
        workspace.write_file("h.txt", variant);
        assert_json_fields!(workspace.run_solve("romania.csv --undirected --start Arad --goal Bucharest --heuristic h.txt"), {"expanded": 5});
    }
    workspace
        .write_file("row.txt", "S.G")
        .write_file("cells.csv", "state,h\n\"(0, 0)\",2\n\"(0, 1)\",3\n\"(0, 2)\",0\n");
    assert_json_fields!(workspace.run_check("row.txt --heuristic cells.csv"), {"overestimates": 1});
}

#[test]
fn ambiguous_input_produces_note() {
    let cases = [
        ("AB 5\nB C 3\nA C 9", "`AB 5` is read as a title"),
        ("3 2\nA -> B 5\nB -> C 3", "read as the number of states and edges"),
        ("from,to,time,distance\nA,B,1,5\nB,C,1,3", "`distance` is used"),
        ("A,B,5\nB,A,7\nB,C,1", "have different costs"),
        ("Ort,Nachbar\nA,B\nB,C", "`Ort,Nachbar` is read as an edge"),
        ("{'A': {'B': 1}, 'b': {'C': 1}}", "are read as two states"),
    ];
    let workspace = TestWorkspace::new();
    for (text, note) in cases {
        workspace
            .write_file("e.txt", text)
            .run_hstar("solve e.txt --undirected --start A --goal C")
            .assert_exit_code(0)
            .assert_output_contains(&[note]);
    }
    workspace
        .run_hstar(
            "solve romania.csv --undirected --start Arad --goal Craiova --heuristic romania-h.csv",
        )
        .assert_output_contains(&["not 0 on the goal"]);
}

#[test]
fn row_of_spaces_is_parsed_as_free_cells() {
    let workspace = TestWorkspace::new();
    for (maze, cost) in [
        ("S# #G\n ### \n     \n", 8),
        ("    \nS #G\n  # \n", 5),
        ("S#G\n. .\n", 4),
        ("S#G\n   \n", 4),
    ] {
        assert_json_fields!(workspace.write_file("m.txt", maze).run_solve("m.txt"), {"cost": cost});
    }
}

#[test]
fn utf16_and_gbk_are_decoded() {
    let workspace = TestWorkspace::new();
    let text = "北京,天津,120\n天津,济南,300\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    workspace.write_file("wide.csv", utf16).write_file("gbk.csv", encoding_rs::GBK.encode(text).0);
    let endpoint_options = "--directed --start 北京 --goal 济南";
    assert_json_fields!(workspace.run_solve(&format!("wide.csv {endpoint_options}")), {"cost": 420});
    workspace
        .run_hstar(&format!("solve gbk.csv {endpoint_options}"))
        .assert_exit_code(2)
        .assert_output_contains(&["not valid UTF-8", "--encoding gbk"]);
    assert_json_fields!(workspace.run_solve(&format!("gbk.csv {endpoint_options} --encoding gbk")), {"cost": 420});
}

#[test]
fn maze_variants_are_parsed() {
    let variants = [
        ("S.#\n#..\n##G\n", ""),
        ("Maze 1\r\n\r\n  S.#  \r\n  #..\r\n\r\n  ##G\r\n\r\n", ""),
        ("3 3\nS . #\n# . .\n# # G", ""),
        ("S,.,#\n#,.,.\n#,#,G", ""),
        ("```text\nS.#\n#..\n##G\n```\n", ""),
        ("s.#\n#..\n##g", ""),
        ("S #\n#\n##G", ""),
        ("A █\n█\n██B", ""),
        ("S.X\nX..\nXXG", "--terrain X=wall"),
        ("0 0 1\n1 0 0\n1 1 0", "--terrain 1=wall --start 0,0 --goal 2,2"),
        ("[[1,1,0],\n [0,1,1],\n [0,0,1]]", "--terrain 0=wall --start (0,0) --goal [2,2]"),
    ];
    let workspace = TestWorkspace::new();
    for (variant, flags) in variants {
        workspace.write_file("maze.txt", variant);
        assert_json_fields!(workspace.run_solve(&format!("maze.txt {flags}")), {"path": [[0, 0], [0, 1], [1, 1], [1, 2], [2, 2]]});
    }
}

#[test]
fn pacman_layout_origin_is_bottom_left() {
    let workspace = TestWorkspace::new();
    workspace.write_file("tiny.lay", "%%%%%\n%  P%\n% %G%\n%.% %\n%%%%%\n");
    assert_json_fields!(workspace.run_solve("tiny.lay"), {"path": [[3, 3], [2, 3], [1, 3], [1, 2], [1, 1]]});
    workspace
        .run_hstar("solve tiny.lay")
        .assert_output_contains(&["Pacman", "%**S%\n%*%G%\n%G% %"]);
}

const MAP: &str = "type octile\r\nheight 3\r\nwidth 5\r\nmap\r\n.G.@.\r\n.TST.\r\nWW.@O\r\n";

#[test]
fn moving_ai_maps_and_scenarios_are_parsed() {
    let workspace = TestWorkspace::new();
    workspace.write_file("a b.map", MAP);
    assert_json_fields!(workspace.run_solve("'a b.map' --start 0,1 --goal 2,2"), {"cost": 5, "goals": [[2, 2]]});
    assert_json_fields!(workspace.run_solve("'a b.map' --start 0,2 --goal 2,2"), {"cost": 2});
    assert_json_fields!(workspace.run_solve("'a b.map' --start 2,2 --goal 0,2 --algorithm bidirectional-astar"), {"status": "no-path"});
    // The second scenario has no path, and the third starts on a blocked cell (`T`).
    let scenarios = "version 1.0\r\n0 wrong/a b.map 5 3 0 1 2 2 5.00\r\n\r\n0 wrong/a b.map 5 3 0 0 4 0 0\r\n0 wrong/a b.map 5 3 1 1 0 0 1.41\r\n";
    let results = workspace
        .write_file("a.scen", scenarios)
        .run_hstar("solve a.scen --format json")
        .assert_exit_code(0)
        .parse_json_lines();
    assert_eq!(
        results.iter().map(|result| result["cost"].as_f64()).collect::<Vec<_>>(),
        [Some(5.0), None, None]
    );
    assert_json_fields!(workspace.run_solve("a.scen --instances 2"), {"instance": "2"});
    workspace
        .run_experiment("maps = ['*.scen']")
        .assert_exit_code(0)
        .assert_output_contains(&["Reference costs: 2 of 2 passed", "is a wall in 1 scenario"]);
    workspace.write_file("a.scen", scenarios.replace("5.00", "5.01"));
    workspace
        .run_experiment("maps = ['*.scen']")
        .assert_exit_code(1)
        .assert_output_contains(&["published cost is 5.01, and the optimum is 5"]);
    workspace
        .run_experiment("maps = [{ file = 'a.scen', moves = 4 }]")
        .assert_exit_code(0)
        .assert_output_contains(&["published lengths are not checked"]);
}

#[test]
fn dimacs_graphs_and_positions_are_parsed() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("r.gr", "c roads\np sp 4 3\na 1 2 5\na 2 3 5\na 1 3 11\n")
        .write_file("r.co", "p aux sp co 4\nv 1 0 0\nv 2 3 4\nv 3 6 8\nv 4 9 9\n");
    assert_json_fields!(workspace.run_solve("r.gr --start 1 --goal 3"), {"cost": 10, "heuristic": "euclidean"});
    assert_json_fields!(workspace.run_check("r.gr --goal 3 --heuristic manhattan"), {"states": 4, "overestimates": 2});
    workspace.write_file("e.csv", "A,B,5\n").write_file("xy.csv", "city,y,x\nA,0,0\nB,1,7\n");
    assert_json_fields!(workspace.run_check("e.csv --directed --goal B --positions xy.csv --heuristic dy"), {"consistent": "yes"});
    assert_json_fields!(workspace.run_check("e.csv --directed --goal B --positions xy.csv --heuristic dx"), {"consistent": "no"});
}

#[test]
fn board_file_variants_are_parsed() {
    let workspace = TestWorkspace::new();
    for variant in [
        "3\n 0 1 3\n 4 2 5\n 7 8 6\n",
        "0 1 3\n4 2 5\n7 8 6",
        "013425786\n",
        "Boards\n0,1,3,4,2,5,7,8,6\n",
        "#id\toptimal\ttiles\n9\t4\t0 1 3 4 2 5 7 8 6\n",
    ] {
        assert_json_fields!(workspace.write_file("boards.txt", variant).run_solve("boards.txt"), {"cost": 4, "start": "013425786"});
    }
    workspace
        .run_experiment("maps = ['boards.txt']")
        .assert_exit_code(0)
        .assert_output_contains(&["Reference costs: 1 of 1 passed"]);
}

#[test]
fn spreadsheet_maze_may_have_empty_free_cells() {
    let workspace = TestWorkspace::new();
    for separator in [",", ";", "\t", "，"] {
        let maze = "S,#,,G\n,#,,#\n,,,#\n".replace(',', separator);
        assert_json_fields!(workspace.write_file("maze.csv", maze).run_solve("maze.csv"), {"cost": 7});
        let corridor = "S,#,G\n,,\n#,#,#\n".replace(',', separator);
        assert_json_fields!(workspace.write_file("maze.csv", corridor).run_solve("maze.csv"), {"cost": 4});
    }
    let walled = "My own maze,,,,\n,,,,\n#,#,#,#,#\n#,S,,G,#\n\n#,#,#,#,#\n,,,,\n";
    assert_json_fields!(workspace.write_file("maze.csv", walled).run_solve("maze.csv"), {"cost": 2, "start": [1, 1]});
    workspace
        .write_file("maze.csv", ",,\nS,#,G\n")
        .run_hstar("solve maze.csv")
        .assert_exit_code(2)
        .assert_output_contains(&["empty row"]);
    workspace
        .write_file("maze.csv", "S,,.,G\n.,#,,#\n")
        .run_hstar("solve maze.csv")
        .assert_exit_code(2)
        .assert_output_contains(&["empty cell"]);
}

#[test]
fn heuristic_table_may_have_multiple_columns() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("g.csv", "A,B,5\nB,C,1\n")
        .write_file("h.csv", "Lecture 4\nNode,h1,h2\nA,6,7\nB,1,1\nC,0,0\n");
    let graph = "g.csv --directed --start A --goal C";
    assert_json_fields!(workspace.run_check(&format!("{graph} --heuristic h.csv:h1")), {"admissible": "yes"});
    assert_json_fields!(workspace.run_check(&format!("{graph} --heuristic h.csv:H2")), {"overestimates": 1});
    workspace
        .run_hstar(&format!("check {graph} --heuristic h.csv"))
        .assert_exit_code(2)
        .assert_output_contains(&["`h.csv:h1`"]);
    workspace
        .run_hstar(&format!("check {graph} --heuristic h.csv:h3"))
        .assert_exit_code(2)
        .assert_output_contains(&["no column `h3`"]);
    for algorithm in ["A*", "IDA*", "weighted_A*"] {
        assert_json_fields!(workspace.run_solve(&format!("{graph} --heuristic h.csv:h1 --algorithm {algorithm}")), {"cost": 6});
    }
}
