//! A row of a text maze.

use std::borrow::Cow;

/// A row of a maze: its line in the file, and the symbols of its cells.
pub struct MazeRow<'a> {
    pub text: &'a str,
    pub symbols: Cow<'a, str>,
}

impl MazeRow<'_> {
    pub fn is_blank(&self) -> bool {
        self.symbols.trim().is_empty()
    }

    pub fn get_width(&self) -> usize {
        self.symbols.chars().count()
    }

    pub fn trim(&mut self) {
        match &mut self.symbols {
            Cow::Borrowed(symbols) => *symbols = symbols.trim(),
            Cow::Owned(symbols) => *symbols = symbols.trim().to_owned(),
        }
    }
}
