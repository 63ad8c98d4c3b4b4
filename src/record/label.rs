//! The names of states.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A state in the notation of its input file.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Label {
    /// A node's name, or a board's tiles.
    Name(String),
    /// A cell's coordinates.
    Cell([i32; 2]),
    /// A state of a problem in which every target must be visited.
    Tour {
        /// The current cell.
        cell: [i32; 2],
        /// The targets that have not been visited.
        #[serde(rename = "left")]
        remaining_targets: Vec<[i32; 2]>,
    },
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => formatter.write_str(name),
            Self::Cell([first, second]) => write!(formatter, "({first}, {second})"),
            Self::Tour { cell, remaining_targets } => {
                let targets: Vec<Self> =
                    remaining_targets.iter().copied().map(Self::Cell).collect();
                write!(
                    formatter,
                    "{} with {} left",
                    Self::Cell(*cell),
                    if targets.is_empty() { "none".to_owned() } else { join_labels(&targets, " ") }
                )
            }
        }
    }
}

/// Returns `labels` as text, with `separator` between them.
pub fn join_labels(labels: &[Label], separator: &str) -> String {
    labels.iter().map(Label::to_string).collect::<Vec<_>>().join(separator)
}
