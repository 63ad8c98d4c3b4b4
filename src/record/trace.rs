//! The step-by-step trace of a search.

use serde::{Deserialize, Serialize};

use super::Label;

/// The first steps of a search, up to the requested length.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Trace {
    /// The states in expansion order.
    pub order: Vec<Label>,
    /// The bounds of IDA*, one for each iteration.
    pub bounds: Vec<f64>,
    /// One step for each state removed from the frontier.
    pub steps: Vec<TraceStep>,
    /// Whether the search continued after the last recorded step.
    #[serde(rename = "cut_short")]
    pub is_truncated: bool,
}

/// The direction of one half of a bidirectional search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Direction {
    /// From the start.
    Forward,
    /// From the goals.
    Backward,
}

/// The removal of one state from the frontier.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TraceStep {
    /// The removed state.
    #[serde(rename = "taken")]
    pub state: Label,
    /// The g and h values of `state`.
    pub g_h: [f64; 2],
    /// Whether `state` is a goal, which ends the search.
    #[serde(rename = "goal")]
    pub is_goal: bool,
    /// In a bidirectional search, the direction of this step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// In IDA*, the current bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<f64>,
    /// The successors of `state`, except a non-improving move back to its parent.
    #[serde(rename = "candidates")]
    pub successors: Vec<TracedSuccessor>,
    /// The first non-stale frontier entries after this step, with their priorities, in removal order.
    pub frontier: Vec<(Label, f64)>,
    /// The g and h values of each entry in `frontier`.
    pub frontier_g_h: Vec<[f64; 2]>,
    /// The total number of non-stale frontier entries.
    pub frontier_size: usize,
}

/// A generated successor, and how the search handled it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TracedSuccessor<T = Label> {
    /// The successor.
    pub state: T,
    /// The cost of the path to `state`.
    pub g: f64,
    /// The unweighted heuristic value.
    pub h: f64,
    /// The priority.
    pub f: f64,
    /// How the search handled the successor.
    #[serde(rename = "fate")]
    pub status: SuccessorStatus,
}

/// How a search handles a generated successor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SuccessorStatus {
    /// It was inserted into the frontier.
    Queued,
    /// It had been expanded, and was inserted again.
    Reopened,
    /// It was discarded because a path with a lower or equal cost is known.
    NoImprovement,
    /// It was discarded because it had been expanded and the algorithm does not reopen states.
    Closed,
    /// It was pruned because its f exceeds the IDA* bound.
    BeyondBound,
    /// It was pruned because it is on the current IDA* path.
    OnPath,
}

impl SuccessorStatus {
    /// Returns true if the successor was inserted into the frontier.
    pub fn is_queued(self) -> bool {
        matches!(self, Self::Queued | Self::Reopened)
    }
}
