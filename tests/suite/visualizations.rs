//! Generated HTML pages and images. `tests/system` tests the pages in a browser.

use crate::harness::{TestWorkspace, read_files};

/// Returns the `[row, column]` cells that each path of the grid image `svg` covers, for the paths that match `predicate`.
fn list_covered_cells(
    svg: &str,
    predicate: impl Fn(&roxmltree::Node) -> bool,
) -> Vec<Vec<[i64; 2]>> {
    let parse_cells = |path: roxmltree::Node| {
        let mut cursor = [0, 0];
        let mut cells = Vec::new();
        for segment in path.attribute("d").unwrap().split('m').skip(1) {
            let numbers: Vec<i64> =
                segment.split([' ', 'h']).map(|number| number.parse().unwrap()).collect();
            cells.extend(
                (0..numbers[2])
                    .map(|offset| [cursor[1] + numbers[1], cursor[0] + numbers[0] + offset]),
            );
            cursor = [cursor[0] + numbers[0] + numbers[2], cursor[1] + numbers[1]];
        }
        cells
    };
    roxmltree::Document::parse(svg)
        .unwrap()
        .descendants()
        .filter(predicate)
        .map(parse_cells)
        .collect()
}

#[test]
fn image_shows_exactly_the_walls_and_expanded_cells() {
    let workspace = TestWorkspace::new();
    // Pacman layouts count rows from the bottom, but the image must not be flipped.
    workspace.write_file("up.lay", "%%%%%%\n%.%  %\n% %P %\n%    %\n%%%%%%\n");
    for (problem, has_bottom_origin) in [("trap.txt", false), ("up.lay", true)] {
        let result = workspace.run_solve(&format!("{problem} --trace --picture out.svg"));
        let svg = workspace.read_file("out.svg");
        let walls = &list_covered_cells(&svg, |node| {
            node.parent().and_then(|group| group.attribute("id")) == Some("map-walls")
        })[0];
        let map_text = workspace.read_file(problem);
        let expected_walls = (0..).zip(map_text.lines()).flat_map(|(row, line)| {
            (0..)
                .zip(line.chars())
                .filter(|(_, symbol)| "#%".contains(*symbol))
                .map(move |(column, _)| [row, column])
        });
        assert_eq!(*walls, expected_walls.collect::<Vec<_>>());
        let mut order: Vec<[i64; 2]> = serde_json::from_value(result["order"].clone()).unwrap();
        if has_bottom_origin {
            order = order.into_iter().map(|[x, y]| [4 - y, x]).collect();
        }
        order.sort_unstable();
        let mut expanded =
            list_covered_cells(&svg, |node| node.attribute("class") == Some("cells")).remove(1);
        expanded.retain(|cell| !walls.contains(cell));
        assert_eq!(expanded, order);
    }
}

#[test]
fn heatmap_hatches_exactly_the_overestimates() {
    let workspace = TestWorkspace::new();
    workspace.write_file("bend.txt", "S.#G\n....\n");
    let check = workspace.run_check("bend.txt --heuristic '1.5*manhattan' --picture out.svg");
    let mut hatched = list_covered_cells(&workspace.read_file("out.svg"), |node| {
        node.attribute("stroke") == Some("url(#map-hatch)")
    })
    .remove(0);
    hatched.retain(|cell| *cell != [0, 2]);
    assert_eq!(hatched, [[1, 0], [1, 1], [1, 2], [1, 3]]);
    assert_eq!(check["overestimates"], 4);
}

#[test]
fn every_problem_kind_can_be_rendered() {
    let workspace = TestWorkspace::new();
    workspace
        .write_file("odd.csv", "a,a,1\na,b,1\na,b,2\nb,a,3\nc,d,0\n")
        .write_file("one.txt", "SG\n")
        .write_file("walled.txt", "S#G\n");
    let problems = [
        "lecture.toml",
        "warehouse.txt",
        "tiles:1230",
        "tiles:213456780",
        "one.txt --goal 0,0",
        "walled.txt",
        "odd.csv --directed --start a --goal d",
    ];
    for problem in problems {
        for command in ["solve", "check --heuristic zero --require admissible"] {
            workspace
                .run_hstar(&format!(
                    "{command} {problem} --picture p.svg --picture p.PNG --picture p.html"
                ))
                .assert_exit_code(0);
            roxmltree::Document::parse(&workspace.read_file("p.svg")).unwrap();
            assert!(
                std::fs::read(workspace.resolve_path("p.PNG")).unwrap().starts_with(b"\x89PNG")
            );
            assert!(workspace.read_file("p.html").contains("<figure"), "{problem}");
        }
    }
}

#[test]
fn image_never_overwrites_user_file() {
    let workspace = TestWorkspace::new();
    workspace.write_file("mine.svg", "<svg/>");
    workspace
        .run_hstar("solve trap.txt --picture mine.svg")
        .assert_exit_code(2)
        .assert_output_contains(&["`mine.svg` exists"]);
    workspace
        .run_hstar("solve trap.txt --picture p.gif")
        .assert_exit_code(2)
        .assert_output_contains(&["`.html`, `.svg` or `.png`"]);
    assert_eq!(workspace.read_file("mine.svg"), "<svg/>");
}

#[test]
fn png_warns_about_missing_glyph() {
    let workspace = TestWorkspace::new();
    workspace.write_file("names.csv", "北京,\u{10fffd},1\n");
    let command = "solve names.csv --directed --start 北京 --goal \u{10fffd} --picture";
    workspace
        .run_hstar(&format!("{command} p.png"))
        .assert_exit_code(0)
        .assert_output_contains(&["no installed font has"]);
    workspace.run_hstar(&format!("{command} p.svg")).assert_exit_code(0);
    assert!(workspace.read_file("p.svg").contains(">北京<"));
}

#[test]
fn report_regenerates_identical_pages_from_stored_results() {
    let workspace = TestWorkspace::new();
    workspace.copy_directory("experiments", "experiments");
    workspace.write_file("walled.txt", "S#G\n").write_file(
        "spec.toml",
        "maps = ['trap.txt', 'walled.txt', 'tiles:123405786']\nheuristics = ['3*manhattan', '0/0']",
    );
    workspace.run_hstar("run spec.toml --out out/run").assert_exit_code(0);
    workspace.run_hstar(
        "grade experiments/assignment/assignment.toml experiments/assignment/class --out out/grades",
    )
    .assert_exit_code(0);
    let before = read_files(&workspace.resolve_path("out"));
    for path in
        before.keys().filter(|path| path.extension().is_some_and(|extension| extension == "html"))
    {
        std::fs::remove_file(workspace.resolve_path("out").join(path)).unwrap();
    }
    std::fs::remove_dir_all(workspace.resolve_path("experiments")).unwrap();
    std::fs::remove_file(workspace.resolve_path("trap.txt")).unwrap();
    workspace
        .run_hstar("report out")
        .assert_exit_code(0)
        .assert_output_contains(&["out/run/report.html", "out/grades/report.html"]);
    assert!(read_files(&workspace.resolve_path("out")) == before, "the files differ");
}

#[test]
fn feedback_page_does_not_leak_hidden_map() {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "class/ada/h.py",
        "def h(state, goal):\n    return 4321 if state == (0, 13) else 0\n",
    );
    workspace.write_file("class/bob/h.py", "def h(state, goal):\n    return 77\n");
    workspace.write_file("open.txt", "S.G\n").write_file("secret.txt", "S..............G\n");
    workspace.write_file("assignment.toml", "[[tasks]]\nname = 'h'\nheuristic = 'h.py:h'\nmaps = ['open.txt']\nhidden_maps = ['secret.txt']\npoints = 5");
    workspace.run_hstar("grade assignment.toml class --out out").assert_exit_code(0);
    let [ada, bob] =
        ["ada", "bob"].map(|name| workspace.read_file(&format!("out/feedback/{name}.html")));
    assert!(ada.contains("inadmissible") && ada.contains("hidden map"));
    for secret in ["secret", "4321", "(0, 13)", "<svg", "bob"] {
        assert!(!ada.contains(secret), "{secret}");
    }
    assert!(bob.contains("<svg") && bob.contains("open.txt"));
}
