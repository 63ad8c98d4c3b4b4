//! Formats records as tables, CSV, charts, pages and text. It computes no verdict.

mod aggregate;
mod chart;
pub mod check;
mod check_summary;
pub mod columns;
mod dominance;
mod experiment_files;
mod failures;
mod figure;
mod format;
pub mod grading;
mod html;
mod messages;
mod output;
mod search_table;
pub mod solution;
pub mod summary;
mod table;
mod text_table;
mod trace_table;
mod witness;

pub use experiment_files::{
    render_experiment_files, render_experiment_page, render_image, render_timing_files,
};
pub use messages::render_paragraph;
pub use output::{GENERATOR_MARKER, ImageFormat, PAGE_FILE_NAME};
pub use table::Table;
