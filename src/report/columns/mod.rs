//! The machine-readable outputs: the columns of each CSV file, and the fields of each JSON object.

mod json;
mod tables;

pub use json::{format_checks_json, format_solution_json};
pub use tables::{build_answer_key_table, build_checks_table, build_solution_table};
pub(super) use tables::{
    build_dominance_table, build_expectations_table, build_runs_table, build_summary_table,
    build_times_table, build_witnesses_table,
};
