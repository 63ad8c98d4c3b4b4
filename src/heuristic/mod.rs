//! Heuristics: built-ins, formulas over them, lookup tables, and external code.
//!
//! A [`Heuristic`] is the user's specification and is independent of any map. Binding it to a space and
//! its goals yields a [`BoundHeuristic`], which searches and checks evaluate.

mod bound;
mod builtin;
mod definition;
mod domain;
mod external;
mod formula;
mod formula_cache;
mod incremental;
mod pattern_database;
mod planar;
mod tile_heuristic;
mod tiles;
mod tour;

pub use bound::{BoundHeuristic, HeuristicFunction, ZeroHeuristic};
pub use builtin::BuiltinHeuristic;
pub use definition::{Heuristic, HeuristicDefinition, HeuristicTable, list_supported_builtins};
pub use domain::Domain;
pub use external::{ExternalHeuristic, HeuristicSession};
pub use formula::Formula;
pub use incremental::IncrementalHeuristic;
pub use pattern_database::PatternDatabase;
pub use tile_heuristic::TileHeuristic;
