//! Reads problems from files, and generates them. `formats` has the reader of each file format.

mod board_format;
mod choice;
mod delimited;
mod dict_literal;
mod dimacs_lines;
mod explored_graph;
mod fast_parser;
mod file_pattern;
mod format;
mod formats;
pub mod generate;
mod graph_builder;
mod headings;
mod heuristic_request;
mod heuristic_table;
mod instance_selection;
mod load;
mod map;
mod options;
mod positions;
mod source;
pub(crate) mod spec;
mod spelling;
mod tour;

pub(crate) use board_format::detect_board_format;
pub use choice::parse_choice;
pub use delimited::{ColumnLayout, DelimitedTable, Row};
pub use explored_graph::build_explored_map;
pub use file_pattern::expand_glob;
pub use heuristic_request::{HeuristicRequest, HeuristicResolution};
pub use load::{load_maps, parse_map, parse_map_text};
pub use map::{Instance, Map};
pub use options::{Options, TerrainCost};
pub use source::Source;
pub use tour::build_tour_map;
