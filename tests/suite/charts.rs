//! No text in a rendered chart is clipped or overlaps other text.

use std::path::Path;
use std::sync::Arc;

use resvg::usvg::{self, fontdb};

use crate::harness::{REPOSITORY_ROOT, TestWorkspace, read_files};

/// Appends the content and the bounding box of each text element under `group` to `text_boxes`.
fn collect_text_boxes(group: &usvg::Group, text_boxes: &mut Vec<(String, usvg::Rect)>) {
    for node in group.children() {
        match node {
            usvg::Node::Group(group) => collect_text_boxes(group, text_boxes),
            usvg::Node::Text(text) => {
                let bounding_box = text
                    .flattened()
                    .bounding_box()
                    .unwrap()
                    .transform(text.abs_transform())
                    .unwrap();
                text_boxes.push((text.chunks()[0].text().to_owned(), bounding_box));
            }
            _ => {}
        }
    }
}

/// Asserts that no text is clipped or overlaps in any SVG file under `directory`. Returns the file names.
fn assert_legible(directory: &Path) -> Vec<String> {
    let font_resolver = usvg::FontdbResolver::new(|| {
        let mut fonts = fontdb::Database::new();
        for bytes in [dejavu::sans::regular(), dejavu::sans::bold()] {
            fonts.load_font_source(fontdb::Source::Binary(Arc::new(bytes)));
        }
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts
    });
    let mut names = Vec::new();
    for (path, svg) in read_files(directory)
        .iter()
        .filter(|(path, _)| path.extension().is_some_and(|extension| extension == "svg"))
    {
        let tree = usvg::Tree::from_data(
            svg,
            &usvg::Options::default(),
            &usvg::Resolvers { font: &font_resolver, ..Default::default() },
        )
        .unwrap();
        let name = path.display().to_string();
        let mut text_boxes = Vec::new();
        collect_text_boxes(tree.root(), &mut text_boxes);
        assert!(text_boxes.len() >= 5, "{name}");
        for (index, (text, bounds)) in text_boxes.iter().enumerate() {
            assert!(
                bounds.left() >= 0.0
                    && bounds.top() >= 0.0
                    && bounds.right() <= tree.size().width()
                    && bounds.bottom() <= tree.size().height(),
                "{name}: `{text}` is clipped"
            );
            for (other_text, other_bounds) in &text_boxes[..index] {
                assert!(
                    bounds.intersect(other_bounds).is_none(),
                    "{name}: `{text}` lies on `{other_text}`"
                );
            }
        }
        names.push(name);
    }
    names
}

#[test]
fn committed_charts_are_legible() {
    assert!(assert_legible(&Path::new(REPOSITORY_ROOT).join("results")).len() >= 14);
}

#[test]
fn chart_of_zero_expansions_is_legible() {
    let workspace = TestWorkspace::new();
    workspace.run_experiment(
        "maps = ['tiles:1230']\nalgorithms = [{ algorithm = 'weighted-astar', weight = [1, 2] }]",
    )
    .assert_exit_code(0);
    assert_eq!(assert_legible(&workspace.resolve_path("out")), ["nodes.svg", "weights.svg"]);
    assert!(
        std::fs::read(workspace.resolve_path("out/nodes.png")).unwrap().starts_with(b"\x89PNG")
    );
}

#[test]
fn charts_of_two_thousand_instances_are_legible() {
    let workspace = TestWorkspace::new();
    workspace.run_experiment("maps = [{ generate = 'obstacles', sizes = [5, 6, 7, 8, 9, 10, 11, 40], count = 250 }]\nheuristics = ['manhattan', '9*dx']").assert_exit_code(0);
    assert!(
        assert_legible(&workspace.resolve_path("out")).contains(&"growth-obstacles.svg".to_owned())
    );
    assert!((2000..=10_000).contains(&workspace.read_csv("out/witnesses.csv").len()));
    for number in 0..300 {
        workspace.write_file(&format!("many/{number}.txt"), format!("..S{}G", ".".repeat(number)));
    }
    let output = workspace.run_experiment("maps = ['many/*']");
    assert!(output.assert_exit_code(0).stdout.lines().count() < 20);
    assert_eq!(
        assert_legible(&workspace.resolve_path("out")),
        ["growth-all-maps.svg", "nodes.svg"]
    );
}

#[test]
fn charts_with_long_names_and_many_series_are_legible() {
    let workspace = TestWorkspace::new();
    let long_name = "Wide WWW name ".repeat(12);
    workspace.run_experiment(&format!(
        "title = '{long_name}'
         maps = [{{ generate = 'maze', name = '{long_name}', sizes = [5, 6, 300] }}, 'lecture.toml']
         heuristics = ['manhattan', 'lecture', {{ name = '{long_name}', formula = 'dx' }}]
         algorithms = ['astar', 'dfs', 'ida-star', {{ algorithm = 'weighted-astar', weight = [1, 1.001, 1.01, 2, 500], tie_break = ['last-in', 'larger-g'] }}]
         limits.expanded = 20000"
    ))
    .assert_exit_code(0);
    assert!(assert_legible(&workspace.resolve_path("out")).len() > 6);
}
