//! Detects the syntax of a text maze.

use super::split::{SEPARATORS, is_title};
use crate::input::{Options, Source};

/// Returns the lines of `source` after any title.
fn iter_grid_lines(source: &Source) -> impl Iterator<Item = &str> + Clone {
    source.text.lines().skip_while(|line| line.trim().is_empty() || is_title(line))
}

/// Returns true if `source` looks like a maze of zeros and ones.
pub fn is_binary_matrix(source: &Source) -> bool {
    let iter_symbols = || {
        iter_grid_lines(source)
            .take(60)
            .flat_map(str::chars)
            .filter(|&c| c != '|' && !SEPARATORS.contains(&c))
    };
    // Rows of three cells below a header, or a single line such as `S G 1`, are edges.
    let is_edge_list = iter_grid_lines(source).all(|line| {
        line.split(SEPARATORS).filter(|cell| !cell.is_empty()).count() % 3 == 0 && line.len() < 8
    }) && (source.iter_lines().next().is_some_and(is_title)
        || source.iter_lines().count() == 1);
    iter_symbols().all(|c| "01SG".contains(c))
        && iter_symbols().any(|c| "01".contains(c))
        && !is_edge_list
}

/// Returns true if the grid in `source` contains one of `symbols`.
fn has_any_symbol(source: &Source, symbols: &[char]) -> bool {
    iter_grid_lines(source).any(|line| line.contains(symbols))
}

/// Returns true if `source` has the symbols of a Pacman layout.
pub fn is_pacman_layout(source: &Source) -> bool {
    has_any_symbol(source, &['%']) && !has_any_symbol(source, &['#', 'S'])
}

/// Returns true if `source` has the symbols of a CS50 maze.
pub fn is_cs50_maze(source: &Source) -> bool {
    has_any_symbol(source, &['A'])
        && has_any_symbol(source, &['B'])
        && !has_any_symbol(source, &['S', 'G', '.'])
}

/// Returns true if `source` has a symbol of a course maze, or a row of digits.
pub fn is_course_maze(source: &Source) -> bool {
    has_any_symbol(source, &['.', '#', '█', 'S'])
        || iter_grid_lines(source).any(|line| line.trim().parse::<u128>().is_ok())
}

/// Returns true if `options` define terrain and `source` has none of the standard maze symbols.
pub fn has_only_custom_terrain(source: &Source, options: &Options) -> bool {
    !(options.terrain.is_empty()
        || is_pacman_layout(source)
        || is_cs50_maze(source)
        || is_course_maze(source))
}
