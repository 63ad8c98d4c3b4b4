//! A file in an alternative notation gives the same result as the canonical file, or an error that names the cause.

use crate::harness::{TestWorkspace, assert_json_fields};

const A_TO_C: &str = "--start A --goal C";
const EDGES: [[&str; 3]; 3] = [["A", "B", "5"], ["B", "C", "2"], ["C", "A", "9"]];

/// Returns one line of `template` for each of `rows`, with `%0`, `%1` and `%2` replaced by the row's cells.
fn format_lines<const N: usize>(template: &str, rows: &[[&str; N]]) -> String {
    let format_line = |row: &[&str; N]| {
        let cells = row.iter().enumerate();
        cells.fold(format!("{template}\n"), |line, (i, cell)| line.replace(&format!("%{i}"), cell))
    };
    rows.iter().map(format_line).collect()
}

#[track_caller]
fn assert_cost(workspace: &TestWorkspace, text: &str, options: &str, expected: f64) {
    let output = workspace
        .write_file("map.txt", text)
        .run_hstar(&format!("solve map.txt {options} --format json"));
    assert_eq!(output.exit_code, 0, "{text}\n{}", output.stderr);
    assert_eq!(output.parse_json()["cost"].as_f64(), Some(expected), "{text}");
}

#[track_caller]
fn assert_rejected(
    workspace: &TestWorkspace,
    text: &str,
    options: &str,
    expected_messages: &[&str],
) {
    workspace
        .write_file("map.txt", text)
        .run_hstar(&format!("solve map.txt {options}"))
        .assert_exit_code(2)
        .assert_output_contains(expected_messages);
}

#[test]
fn regression_maps_give_their_expected_results() {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("tests/regressions/files/maps", "");
    for name in [
        "control.txt",
        "arrow-colon.txt",
        "source-colon.txt",
        "target-colon.txt",
        "unicode-forms.csv",
    ] {
        assert_json_fields!(workspace.run_solve(&format!("{name} --undirected {A_TO_C}")), {"cost": 7});
    }
    assert_json_fields!(workspace.run_solve(&format!("german-header.csv --directed {A_TO_C}")), {"cost": 7});
    assert_json_fields!(workspace.run_solve("joined-maze.txt"), {"cost": 8});
    assert_json_fields!(workspace.run_solve("blank-last-row.txt"), {"cost": 6});
    workspace
        .run_hstar(&format!("solve thousands.csv --undirected {A_TO_C}"))
        .assert_exit_code(2)
        .assert_output_contains(&["thousands.csv:1", "`1.200`", "write `1200`"]);
}

#[test]
fn punctuation_around_names_is_not_part_of_them() {
    let workspace = TestWorkspace::new();
    let directed = format!("--directed {A_TO_C}");
    for template in [
        "%0->%1:%2",
        "%0 -> %1, %2",
        "%0 → %1 (%2)",
        "%1 <- %0 = %2",
        "%0 - %1 - %2",
        "%0-%1 %2",
        "%0, %1: %2",
        "%0: %1, %2",
        "%0, %1 %2",
        "%0 %1 %2;",
        "%0 %1:%2",
        "(%0, %1, %2)",
        "('%0', '%1', %2),",
        "'%0','%1',%2",
        "[\"%0\", \"%1\", %2],",
        "(%0, %1): %2",
        "%0：%1 %2",
        "%0 -> %1 [weight=%2];",
        "%0 %1 {'weight': %2}",
        "- %0 => %1: %2",
        "%0:,%1,%2",
    ] {
        assert_cost(&workspace, &format_lines(template, &EDGES), &directed, 7.0);
        assert_json_fields!(workspace.run_check(&format!("map.txt {directed} --heuristic zero")), {"states": 3});
    }
    for template in ["%0->%1", "%0:%1"] {
        assert_cost(&workspace, &format_lines(template, &EDGES), &directed, 2.0);
    }
    assert_cost(&workspace, "A -> New York: 1,5\nNew York -> C: 2\n", &directed, 3.5);
    assert_cost(&workspace, "   A B C\nA: 0 5 0\nB: 0 0 2\nC: 9 0 0\n", &directed, 7.0);
    assert_cost(&workspace, "A,x->y,5\nx->y,A',1\nA',C,1\n", &directed, 7.0);
}

#[test]
fn punctuation_that_cannot_be_resolved_is_an_error() {
    let workspace = TestWorkspace::new();
    let directed = format!("--directed {A_TO_C}");
    let cases: [(&str, &[&str]); 10] = [
        ("A! B 5\nB! C 2", &["`B!` and `B`"]),
        ("A -> B cost 5\nB -> C cost 2", &["`B cost` and `B`"]),
        ("A/B/5\nB/C/2", &["map.txt:1", "not an edge"]),
        ("A B 5\nB, C 2\nC A 9\nC D 1", &["map.txt:2", "`B,` and `B`"]),
        ("{'A': {'B;': 5}, 'B': {'C': 2}}", &["`B;` and `B`"]),
        ("A B/5\nB C/2\nC A/9", &["map.txt:1", "two names and a cost"]),
        ("A/B 5\nB/C 2", &["map.txt:1", "two names and a cost"]),
        ("A -> B: 5\nC <-> B: 2", &["map.txt:2", "is a bidirectional edge"]),
        ("1: 2 3\n2: 1 3\n3: 1 2", &["`3` could be a cost or a second successor"]),
        ("A,B,5\nB\u{200b},C,2", &["map.txt:2", "spacing"]),
    ];
    for (text, expected_messages) in cases {
        assert_rejected(&workspace, text, &directed, expected_messages);
    }
}

#[test]
fn heuristic_tables_and_positions_allow_the_same_punctuation() {
    let workspace = TestWorkspace::new();
    workspace.write_file("g.csv", format_lines("%0,%1,%2", &EDGES));
    let check = "g.csv --directed --goal C --heuristic";
    for template in ["%0:%1", "%0=%1", "%0 -> %1", "'%0': %1,", "(%0, %1)", "%0 (%1)", "h(%0) = %1"]
    {
        workspace
            .write_file("h.txt", format_lines(template, &[["A", "7"], ["B", "3"], ["C", "0"]]));
        assert_json_fields!(workspace.run_check(&format!("{check} h.txt")), {"overestimates": 1});
    }
    for text in ["A: (7, 90)\nB: (2, 50)\nC: (0, 0)", "Punkt;Y;X\nA;90;7\nB;50;2\nC;0;0"] {
        workspace.write_file("xy.txt", text);
        assert_json_fields!(workspace.run_check(&format!("{check} dx --positions xy.txt")), {"consistent": "yes"});
    }
}

#[test]
fn thousands_separator_is_resolved_or_reported_in_every_table() {
    let workspace = TestWorkspace::new();
    let directed = format!("--directed {A_TO_C}");
    for text in [
        "A,B,1.200\nB,C,350",
        "A B 1.234\nB C 350",
        "A -> B: 1.200\nB -> C: 3",
        ";A;B;C\nA;;1.200;\nB;;;350\nC;;;",
    ] {
        assert_rejected(&workspace, text, &directed, &["`1.2", "thousands separator"]);
    }
    assert_cost(&workspace, "A;B;1.200\nB;C;1.350,5", &directed, 2550.5);
    assert_cost(&workspace, "A;B;1 200\nB;C;350", &directed, 1550.0);
    assert_cost(&workspace, "A,B,1.125\nB,C,2", &directed, 3.125);
    assert_cost(&workspace, "A,B,1.500\nB,C,350\nC,A,0.5", &directed, 351.5);
    assert_cost(&workspace, r#"{"A": {"B": 1.500}, "B": {"C": 350}}"#, &directed, 351.5);
    workspace
        .write_file("h.csv", "Knoten;h1\nA;1.550\nB;350\nC;0")
        .write_file("xy.csv", "A,1.550,0\nB,350,0\nC,0,0");
    for option in ["--heuristic h.csv", "--heuristic h.csv:h1", "--positions xy.csv"] {
        assert_rejected(
            &workspace,
            "A,B,1200\nB,C,350",
            &format!("{directed} {option}"),
            &["`1.550`"],
        );
    }
    workspace
        .write_file(
            "g.toml",
            "directed = true\nstart = 'A'\ngoal = 'B'\nedges = [['A', 'B', 1.414]]",
        )
        .write_file("long.txt", format!("S{}G", ".".repeat(349)))
        .write_file("spec.toml", "maps = ['g.toml', 'long.txt']");
    workspace.run_hstar("key spec.toml").assert_exit_code(0);
    workspace
        .run_hstar("run spec.toml")
        .assert_exit_code(0)
        .assert_output_contains(&["Reference costs: 2 of 2"]);
}

#[test]
fn header_determines_edge_direction_or_is_rejected() {
    let workspace = TestWorkspace::new();
    let directed = format!("--directed {A_TO_C}");
    let reversed = format_lines("%1,%0,%2", &EDGES);
    for header in [
        "Ziel,Start,km",
        "Vers,De,Coût",
        "destino,origen,costo",
        "终点,起点,代价",
        "Куда,Откуда,Вес",
        "to_city,from_city,km",
        "Town 2,Town 1,km",
        "# to,from,cost",
    ] {
        assert_cost(&workspace, &format!("{header}\n{reversed}"), &directed, 7.0);
    }
    let unknown_header_text = format!("Minne,Mistä,Hinta\n{reversed}");
    for text in [
        unknown_header_text.clone(),
        unknown_header_text.replace("Hinta", ""),
        format!("# {unknown_header_text}"),
        unknown_header_text.replace(',', " "),
        format!("Minne,Mistä\n{}", format_lines("%1,%0", &EDGES)),
    ] {
        assert_rejected(
            &workspace,
            &text,
            &directed,
            &["map.txt:1", "the direction of the edges", "`from`"],
        );
    }
    assert_cost(&workspace, &unknown_header_text, &format!("--undirected {A_TO_C}"), 7.0);
    assert_rejected(
        &workspace,
        "Hinta,Mistä,Minne\n5,1,2\n7,2,3",
        "--undirected",
        &["the state columns"],
    );
    assert_cost(&workspace, "to\\from,A,B,C\nA,0,0,9\nB,5,0,0\nC,0,2,0", &directed, 7.0);
    assert_cost(
        &workspace,
        &format!("Roads from here to there\n{}", format_lines("%0 %1 %2", &EDGES)),
        &directed,
        7.0,
    );
}

#[test]
fn grid_table_uses_coordinate_order_of_header() {
    let workspace = TestWorkspace::new();
    workspace.write_file("m.txt", "SG\n..\n");
    let cells = [["0", "0", "1"], ["0", "1", "0"], ["1", "0", "2"], ["1", "1", "1"]];
    workspace.write_file("h.csv", format!("col,row,h\n{}", format_lines("%1,%0,%2", &cells)));
    for table in ["h.csv", "h.csv:h"] {
        assert_json_fields!(workspace.run_check(&format!("m.txt --heuristic {table}")), {"consistent": "yes"});
    }
    workspace.write_file("h.csv", format!("x,y,h\n{}", format_lines("%1,%0,%2", &cells)));
    workspace
        .run_hstar("check m.txt --heuristic h.csv")
        .assert_exit_code(2)
        .assert_output_contains(&["h.csv:1", "`row` and `col`"]);
}

#[test]
fn unicode_forms_of_name_denote_same_state() {
    let workspace = TestWorkspace::new();
    for [first, second] in [["Zürich", "Zu\u{308}rich"], ["Zu\u{308}rich", "Zürich"]] {
        let endpoint_options = format!("--directed --start {second} --goal C");
        workspace
            .write_file("h.csv", format!("{second},2\nC,0"))
            .write_file("xy.csv", format!("{second},0,2\nC,0,0"));
        let options = format!("{endpoint_options} --heuristic h.csv --positions xy.csv");
        assert_cost(&workspace, &format!("{first},C,2"), &options, 2.0);
        assert_cost(
            &workspace,
            &format!(",{first},C\n{second},0,2\nC,0,0"),
            &endpoint_options,
            2.0,
        );
        let dict = format!("{{'A': {{'{first}': 5}}, '{second}': {{'C': 2}}}}");
        assert_cost(&workspace, &dict, &format!("--directed {A_TO_C}"), 7.0);
        workspace.write_file("g.toml", format!("directed = true\nstart = '{second}'\ngoal = 'C'\nedges = [['{first}', 'C', 2]]\npositions = {{ '{second}' = [0, 2], C = [0, 0] }}\nheuristics.h = {{ '{second}' = 2, C = 0 }}"));
        assert_json_fields!(workspace.run_check("g.toml --heuristic h"), {"states": 2, "consistent": "yes"});
    }
}

#[test]
fn maze_may_have_cell_separators() {
    let workspace = TestWorkspace::new();
    let base_maze = "#######\n#S#  G#\n# # # #\n#     #\n#######";
    let mazes = [
        (base_maze.to_owned(), 8.0),
        (base_maze.replace(' ', "."), 8.0),
        (base_maze.replace('#', "█").replace('S', "A").replace('G', "B"), 8.0),
        (base_maze.replace('#', "%").replace('S', ".").replace('G', "P"), 6.0),
    ];
    for (maze, cost) in mazes {
        for [prefix, separator, suffix] in [
            ["", " ", ""],
            ["", "  ", " "],
            ["", "|", ""],
            ["| ", " | ", " |"],
            ["['", "', '", "'],"],
        ] {
            let format_row = |row: &str| {
                format!(
                    "{prefix}{}{suffix}\n",
                    row.chars().map(String::from).collect::<Vec<_>>().join(separator)
                )
            };
            assert_cost(&workspace, &maze.lines().map(format_row).collect::<String>(), "", cost);
        }
    }
    assert_cost(&workspace, "[['S', '#', 'G'], ['.', '.', '.']]", "", 4.0);
    let ambiguous_maze = "     \nS # G\n  #  \n";
    assert_rejected(&workspace, ambiguous_maze, "", &["map.txt:2", "separators or free cells"]);
    assert_cost(&workspace, ambiguous_maze, "--terrain ' =1'", 6.0);
}

#[test]
fn blank_maze_row_is_free_cells_or_rejected() {
    let workspace = TestWorkspace::new();
    for (maze, cost) in [
        ("   \n.#.\nS#G\n", 6.0),
        ("S#G\n   \n.#.\n", 4.0),
        ("S # G\n. # .\n     \n", 6.0),
        ("  S#G\n  .#.\n     \n", 6.0),
        ("S#G\n # \n...\n", 6.0),
        ("S \n# \nG \n", 4.0),
        ("#####\n\n#S G#\n\n#####\n", 2.0),
    ] {
        assert_cost(&workspace, maze, "", cost);
    }
    for maze in ["S#G\n\n # \n", "S#G\n     \n.#.\n"] {
        assert_rejected(&workspace, maze, "", &["map.txt:2", "empty row"]);
    }
    assert_rejected(&workspace, "\n # \nS#G\n", "", &["map.txt:1", "empty row"]);
    assert_rejected(&workspace, "S#G\n # \n\n", "", &["map.txt:3", "empty row"]);
    assert_cost(&workspace, "\nS  \n## \nG  \n\n", "", 6.0);
    assert_rejected(&workspace, "S,#,G\n.,#,.\n , , \n", "", &["map.txt:3", "empty cell"]);
    assert_cost(&workspace, "sep=;\nS;#;G\n.;.;.\n", "", 4.0);
}
