//! The registry of problem file formats. To add a format, write its reader and add a row to [`REGISTRY`].

mod adjacency_dict;
mod adjacency_matrix;
pub mod boards;
mod dimacs;
mod edge_list;
mod graph_toml;
mod grid_toml;
mod maze;
mod moving_ai;
pub mod python;

use super::choice::{make_unknown_choice_error, normalize_choice};
use super::format::InputFormat;
use super::{Options, Source, dict_literal};
use crate::error::Result;

/// Returns true if a file is in a certain format.
type Detector = fn(&Source, &Options) -> bool;

/// Every format with its detector. The first row that matches determines the format of a file, so a format has
/// several rows if its detectors have different precedence.
static REGISTRY: &[(&InputFormat, Detector)] = &[
    (&moving_ai::SCENARIO_FORMAT, |source, _| source.has_extension("scen")),
    (&dimacs::FORMAT, |source, _| source.has_extension("gr")),
    (&grid_toml::FORMAT, |source, _| grid_toml::is_grid_file(source)),
    (&graph_toml::FORMAT, |source, _| source.has_extension("toml")),
    (&maze::PACMAN_FORMAT, |source, _| source.has_extension("lay")),
    (&moving_ai::MAP_FORMAT, |source, _| moving_ai::is_map(source)),
    (&moving_ai::SCENARIO_FORMAT, |source, _| moving_ai::is_scenario(source)),
    (&dimacs::FORMAT, |source, _| source.has_header_line("p sp ")),
    (&graph_toml::FORMAT, |source, _| {
        source.has_header_line("edges =") || source.has_header_line("edges=")
    }),
    (&adjacency_dict::FORMAT, |source, _| dict_literal::is_dict(source)),
    (&boards::FORMAT, |source, _| boards::is_board_file(source)),
    (&maze::MATRIX_FORMAT, |source, _| maze::is_binary_matrix(source)),
    (&maze::COURSE_FORMAT, maze::has_only_custom_terrain),
    (&adjacency_matrix::FORMAT, |source, _| adjacency_matrix::is_matrix(source)),
    (&edge_list::FORMAT, |source, _| edge_list::is_edge_list(source)),
    (&edge_list::FORMAT, edge_list::is_implied_by_options),
    (&maze::PACMAN_FORMAT, |source, _| maze::is_pacman_layout(source)),
    (&maze::CS50_FORMAT, |source, _| maze::is_cs50_maze(source)),
    (&maze::COURSE_FORMAT, |source, _| maze::is_course_maze(source)),
    // A Python problem is detected by its path, before the file is read.
    (&python::FORMAT, |_, _| false),
];

/// Returns the names of all formats in alphabetical order.
pub fn list_format_names() -> Vec<&'static str> {
    let mut names: Vec<&str> = REGISTRY.iter().map(|(format, _)| format.name).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Returns the format called `name`, or an error if there is none.
pub fn find_format(name: &str) -> Result<&'static InputFormat> {
    let normalized_name = normalize_choice(name);
    REGISTRY
        .iter()
        .map(|&(format, _)| format)
        .find(|format| format.name.eq_ignore_ascii_case(&normalized_name))
        .ok_or_else(|| make_unknown_choice_error("dialect", name, &list_format_names()))
}

/// Returns the format of `source`, based on its extension, its contents and `options`.
pub fn detect_format(source: &Source, options: &Options) -> Result<&'static InputFormat> {
    let row = REGISTRY.iter().find(|(_, is_match)| is_match(source, options));
    row.map(|&(format, _)| format).ok_or_else(|| {
        source.make_error("cannot detect the format of this file").with_help(format!(
            "set its format with `--dialect`, or `dialect = ...` in the spec: {}",
            list_format_names().join(", ")
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_registered_name_selects_its_format() {
        for &(format, _) in REGISTRY {
            let spelling = format.name.to_uppercase().replace('-', "_");
            assert!(std::ptr::eq(find_format(&spelling).unwrap(), format), "{spelling}");
        }
        assert!(find_format("graphml").is_err());
    }

    #[test]
    fn format_is_detected_from_extension_or_contents() {
        for (path, text, expected) in [
            ("a.SCEN", "0", "scenario"),
            ("a.toml", "grid = 'SG'", "grid"),
            ("a.toml", "edges = []", "graph"),
            ("a", "Version 1", "scenario"),
            ("a", "type octile\nHeight 1\nwidth 1\nmap\n.", "moving-ai"),
            ("a", "c road\np sp 2 1\na 1 2 3", "dimacs"),
            ("a", "{'A': {'B': 1}}", "dict"),
            ("a", "7 2 4 5 0 6 8 3 1", "boards"),
            ("a", "A,B,5\nB,C,2", "edge-list"),
            ("a", "%%%%\n%P.%\n%%%%", "pacman"),
            ("a", "####\n#AB#\n####", "cs50"),
            ("a", "S.#\n..G", "maze"),
        ] {
            let source = Source { path: path.into(), text: text.to_owned() };
            let format = detect_format(&source, &Options::default()).unwrap();
            assert_eq!(format.name, expected, "{text}");
        }
    }
}
