//! Parses delimited tables, typed by hand or exported from a spreadsheet.
//!
//! The result does not depend on the separator, a title, the presence or order of a header, comments, or empty rows
//! and columns. A line is never dropped if it could be data.

mod arrange;
mod heading;
mod number;
mod punctuation;
mod row;
mod table;

pub(super) use heading::normalize_heading;
pub(super) use number::{NumberFormat, is_numeric};
pub use row::{ColumnLayout, Row};
pub use table::DelimitedTable;
