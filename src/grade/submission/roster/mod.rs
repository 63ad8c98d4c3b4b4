//! Parses a roster, and matches submissions to the students on it.

mod index;
mod matching;
mod parser;

pub use matching::Roster;
