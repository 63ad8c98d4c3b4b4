//! Reads an answer sheet, with one row per student (wide format) or one row per answer (long format).

mod columns;
mod identity;
mod reader;

pub use columns::{AnswerSheetLayout, TaskColumn};
pub use reader::read_answer_sheet;
