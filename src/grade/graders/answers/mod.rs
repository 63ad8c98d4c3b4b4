//! Grades written answers: costs, paths, expansion orders, counts and verdicts.

mod answer_key;
mod config;
mod expansion_counts;
mod parsing;
mod question;
mod tie_enumerator;

pub use config::{QuestionConfig, QuestionKind};
pub use question::Question;
pub use tie_enumerator::TieBreakRule;
