//! The result of one search.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Label, Trace};

/// The termination status of a search.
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
pub enum Status {
    /// The search found a path.
    Solved,
    /// The search proved that there is no path.
    NoPath,
    /// The search reached the expansion limit.
    NodeLimit,
    /// The search reached the memory limit.
    MemoryLimit,
    /// A Python heuristic exceeded its time limit.
    TimeLimit,
    /// The heuristic failed, or returned NaN, which cannot be ordered.
    InvalidHeuristic,
    /// The heuristic is not defined on this map, so the search did not run.
    NotApplicable,
}

impl Status {
    /// Returns true if the search found a path or proved that there is none.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Solved | Self::NoPath)
    }

    /// Returns true if an expansion, memory or time limit stopped the search.
    pub fn is_limit_exceeded(self) -> bool {
        matches!(self, Self::NodeLimit | Self::MemoryLimit | Self::TimeLimit)
    }
}

/// The counters of a search.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchCounts {
    /// The number of times that a state's successors were generated. The goal and stale entries are excluded.
    pub expanded: u64,
    /// The number of successors generated, including duplicates.
    pub generated: u64,
    /// The number of entries removed from the frontier, including the goal and stale entries.
    pub popped: u64,
    /// The number of re-expansions. `None` if counting them would need more memory than the IDA* search itself.
    pub reopened: Option<u64>,
    /// The maximum frontier size, including stale entries. For IDA*, it counts the nodes on the stack and on the
    /// current path.
    pub peak_frontier: u64,
}

impl SearchCounts {
    /// Returns the number of distinct states expanded, or `None` if re-expansions were not counted.
    pub fn count_distinct_expanded(&self) -> Option<u64> {
        self.reopened.map(|reopened| self.expanded - reopened)
    }
}

/// An algorithm with its settings and its heuristic.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SearchSettings {
    /// The algorithm's name.
    pub algorithm: String,
    /// The algorithm's name with its non-default settings, or the name from the spec.
    pub variant: String,
    /// The heuristic's name; `zero` for an uninformed algorithm.
    pub heuristic: String,
    /// Whether the algorithm uses a heuristic.
    #[serde(rename = "informed")]
    pub is_informed: bool,
    /// The weight of weighted A*.
    pub weight: Option<f64>,
    /// The tie-breaking rule, if the algorithm has one.
    pub tie_break: Option<String>,
    /// Whether closed states are reopened, if the algorithm has that setting.
    pub reopen: Option<bool>,
    /// Whether this is A* with h = 0 and default settings.
    #[serde(rename = "baseline")]
    pub is_baseline: bool,
}

impl SearchSettings {
    /// Returns true if the frontier is ordered by priority, and false if it is a queue or a stack.
    pub fn has_priorities(&self) -> bool {
        self.is_informed || self.tie_break.is_some()
    }

    /// Returns the name of this search in tables and charts.
    pub fn format_label(&self) -> String {
        if self.is_baseline {
            "baseline (h = 0)".to_owned()
        } else if self.is_informed {
            format!("{}, {}", self.variant, self.heuristic)
        } else {
            self.variant.clone()
        }
    }
}

/// The theoretical guarantee of an algorithm with a given heuristic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum Guarantee {
    /// The path is optimal.
    Optimal,
    /// The cost is at most the weight times the optimal cost.
    WithinWeight,
    /// The path has the minimum number of edges.
    FewestSteps,
    /// The path is valid, and is found if one exists.
    AnyPath,
}

/// Bounds on the number of distinct states that A* expands with any tie-breaking rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExpansionBounds {
    /// The number of states that A* must expand.
    #[serde(rename = "low")]
    pub lower: u64,
    /// The number of states that A* may expand.
    #[serde(rename = "high")]
    pub upper: u64,
}

/// The comparison of a run with the optimum and with its guarantee. `None` means unknown.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct RunEvaluation {
    /// Whether the cost equals the optimal cost.
    #[serde(rename = "optimal")]
    pub is_optimal: Option<bool>,
    /// The cost divided by the optimal cost.
    pub cost_ratio: Option<f64>,
    /// The guarantee that applies.
    pub guarantee: Guarantee,
    /// Whether the run meets `guarantee`. `Some(false)` indicates a bug in hstar.
    #[serde(rename = "guarantee_held")]
    pub meets_guarantee: Option<bool>,
    /// The expansion bounds, for A* with an admissible heuristic.
    #[serde(rename = "band")]
    pub expansion_bounds: Option<ExpansionBounds>,
    /// Whether A* expanded more distinct states than is possible with h = 0, which proves that h is incorrect.
    pub exceeds_baseline: Option<bool>,
}

/// One search on one instance.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    /// The algorithm, its settings and its heuristic.
    #[serde(rename = "setup")]
    pub settings: Arc<SearchSettings>,
    /// The termination status.
    pub status: Status,
    /// The cost of the path found.
    pub cost: Option<f64>,
    /// The number of edges in the path.
    #[serde(rename = "steps")]
    pub path_length: Option<usize>,
    /// The search counters.
    pub counts: SearchCounts,
    /// The effective branching factor: b of a uniform tree with the path's depth and as many nodes as were generated.
    pub branching_factor: Option<f64>,
    /// The path, if it was requested.
    pub path: Option<Vec<Label>>,
    /// The trace, if it was requested.
    pub trace: Option<Box<Trace>>,
    /// The state on which a Python heuristic failed, and the error message.
    pub failure: Option<(Label, String)>,
    /// The comparison with the optimum. Only experiments set it.
    #[serde(rename = "judgement")]
    pub evaluation: Option<RunEvaluation>,
    /// The wall-clock time, which reproducible outputs omit.
    #[serde(skip)]
    pub duration: Duration,
}

impl Run {
    /// Creates the record of a search with `settings` whose heuristic is not defined on the map.
    pub fn new_not_applicable(settings: Arc<SearchSettings>) -> Self {
        Self {
            settings,
            status: Status::NotApplicable,
            cost: None,
            path_length: None,
            counts: SearchCounts::default(),
            branching_factor: None,
            path: None,
            trace: None,
            failure: None,
            evaluation: None,
            duration: Duration::ZERO,
        }
    }

    /// Returns false if the search was skipped as not applicable.
    pub fn was_executed(&self) -> bool {
        self.status != Status::NotApplicable
    }

    /// Returns whether the cost is optimal, or `None` if that is unknown.
    pub fn is_optimal(&self) -> Option<bool> {
        self.evaluation?.is_optimal
    }

    /// Returns the cost divided by the optimal cost, or `None` if that is unknown.
    pub fn get_cost_ratio(&self) -> Option<f64> {
        self.evaluation?.cost_ratio
    }
}
