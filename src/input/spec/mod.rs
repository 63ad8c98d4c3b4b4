//! The TOML tables that experiments and assignments share: maps, heuristics and Python settings.

pub mod maps;
pub mod schema;
mod tables;
mod values;

pub use tables::{HeuristicTable, MapTable, PythonTable};
pub use values::{Entry, NameOrTable, OneOrMany, OptionalSpanned, as_number, format_state};
