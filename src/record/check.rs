//! The results of a heuristic check.

use serde::{Deserialize, Serialize};

use super::{Label, Message};

/// The result of testing a heuristic for admissibility or for consistency.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Verdict {
    /// Every state or edge was checked, and none violates the property.
    Yes,
    /// A state or an edge violates the property.
    No,
    /// No violation was found, but not every state or edge was checked.
    Unknown,
}

impl From<Option<bool>> for Verdict {
    fn from(result: Option<bool>) -> Self {
        result.map_or(Self::Unknown, |is_true| if is_true { Self::Yes } else { Self::No })
    }
}

/// The result of checking one heuristic on one map with one set of goals.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CheckResult {
    /// The heuristic's name.
    pub heuristic: String,
    /// Whether 0 <= h <= h* on every state.
    pub admissible: Verdict,
    /// Whether h(n) <= c(n, n') + h(n') on every edge, and h = 0 on the goals.
    pub consistent: Verdict,
    /// The number of states checked.
    #[serde(rename = "states")]
    pub state_count: u64,
    /// The number of directed edges checked.
    #[serde(rename = "edges")]
    pub edge_count: u64,
    /// The number of checked states that were sampled by random walks and searches, outside the region near the goals.
    #[serde(rename = "sampled")]
    pub sampled_state_count: u64,
    /// Whether every state was checked.
    #[serde(rename = "complete")]
    pub is_exhaustive: bool,
    /// The size of the state space, if it is known.
    #[serde(rename = "all_states")]
    pub total_state_count: Option<u128>,
    /// The number of states with h > h*.
    #[serde(rename = "overestimates")]
    pub overestimate_count: u64,
    /// The number of edges along which h decreases by more than the edge cost.
    #[serde(rename = "inconsistent_edges")]
    pub inconsistent_edge_count: u64,
    /// The number of states whose h is negative or NaN.
    #[serde(rename = "invalid_values")]
    pub invalid_value_count: u64,
    /// The mean of h/h* over the states with a positive, finite h*.
    pub informedness: Option<f64>,
    /// The largest finite h* among the checked states.
    #[serde(rename = "deepest")]
    pub max_h_star: f64,
    /// The largest factor k for which k * h is admissible. It is an upper bound unless `is_exhaustive` is true.
    #[serde(rename = "safe_factor")]
    pub max_admissible_factor: Option<f64>,
    /// A description of the known error that matches the heuristic's values.
    #[serde(rename = "advice")]
    pub hint: Option<Message>,
    /// An example in which A* with this heuristic returns a suboptimal path.
    #[serde(rename = "detour")]
    pub suboptimal_path: Option<SuboptimalPath>,
    /// A bounded number of violations of each kind, the simplest first.
    pub witnesses: Vec<Witness>,
}

impl CheckResult {
    /// Returns the witness of a failure to execute the heuristic, or `None` if it returned a value for every state.
    pub fn find_execution_failure(&self) -> Option<&Witness> {
        self.witnesses.first().filter(|witness| witness.message.is_some())
    }

    /// Returns the first state with an invalid value, or else the first overestimate.
    pub fn find_state_witness(&self) -> Option<&Witness> {
        self.find_witness(WitnessKind::InvalidValue)
            .or_else(|| self.find_witness(WitnessKind::Overestimate))
    }

    /// Returns the first witness of `kind`, which is the simplest.
    pub fn find_witness(&self, kind: WitnessKind) -> Option<&Witness> {
        self.witnesses.iter().find(|witness| witness.kind == kind)
    }
}

/// A suboptimal path and a lower-cost path from the same start state.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SuboptimalPath {
    /// The cost and the states of the path that A* returns.
    pub found: (f64, Vec<Label>),
    /// The cost and the states of a path with a lower cost.
    pub cheaper: (f64, Vec<Label>),
}

/// The kinds of heuristic failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum WitnessKind {
    /// h is negative or NaN.
    InvalidValue,
    /// h is greater than h*.
    Overestimate,
    /// h decreases along an edge by more than the edge cost.
    InconsistentEdge,
    /// The heuristic raised an exception, returned a non-numeric value, or terminated its process.
    Error,
    /// The heuristic returned two different values for one state.
    Impure,
    /// One call exceeded the timeout.
    Timeout,
    /// All calls together exceeded the total time limit.
    OutOfTime,
    /// An infrastructure error interrupted the evaluation.
    Unavailable,
    /// The heuristic exceeded the memory limit.
    OutOfMemory,
}

impl WitnessKind {
    /// Returns true if this kind proves the heuristic incorrect, and false for a limit or an infrastructure error.
    pub fn is_refutation(self) -> bool {
        !matches!(self, Self::Timeout | Self::OutOfTime | Self::Unavailable | Self::OutOfMemory)
    }
}

/// A state or an edge on which a heuristic fails.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Witness {
    /// The kind of failure.
    pub kind: WitnessKind,
    /// The state, or the source state of the edge.
    pub state: Label,
    /// The heuristic value of `state`.
    pub h: f64,
    /// The cost of the best known path from `state` to a goal.
    pub distance: f64,
    /// True if `distance` is h*, and false if it is only an upper bound on h*.
    #[serde(rename = "exact")]
    pub is_exact: bool,
    /// The error message, if the heuristic failed to execute on `state`.
    pub message: Option<String>,
    /// For an inconsistent edge: the target state, the edge cost, and the heuristic value of the target state.
    pub edge: Option<(Label, f64, f64)>,
    /// For the first overestimate: an optimal path from `state` to a goal.
    pub path: Vec<Label>,
}

/// The comparison of two admissible heuristics.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Dominance {
    /// The names of the heuristics. If one dominates the other, it is the first.
    #[serde(rename = "pair")]
    pub heuristics: [String; 2],
    /// The relation of the first heuristic to the second.
    pub relation: DominanceRelation,
    /// For each heuristic, the state on which it exceeds the other by the largest amount, if any.
    #[serde(rename = "leads")]
    pub witnesses: [Option<DominanceWitness>; 2],
}

/// The dominance relation of one heuristic to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum DominanceRelation {
    /// Greater or equal on every state, and greater on at least one.
    Dominates,
    /// Equal on every state.
    Equal,
    /// Each is greater on at least one state.
    Neither,
    /// Greater or equal on every checked state, but not every state was checked.
    Unknown,
}

/// A state on which one heuristic is greater than another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DominanceWitness {
    /// The state.
    pub state: Label,
    /// The larger heuristic value.
    #[serde(rename = "ahead")]
    pub larger_h: f64,
    /// The smaller heuristic value.
    #[serde(rename = "behind")]
    pub smaller_h: f64,
}
