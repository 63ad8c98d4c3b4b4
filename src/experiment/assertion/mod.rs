//! Assertions on the results of an experiment, from the `[[expect]]` tables of its spec.

mod evaluation;
mod parser;

use std::ops::RangeInclusive;

pub use parser::parse_assertions;

use super::planned_map::PlannedMap;
use crate::record::{SearchSettings, Status, Verdict};
use crate::text::format_number;

/// How a condition is aggregated over the selected results.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Aggregation {
    Each,
    Some,
    Mean,
}

/// A numeric field of the record of a search or a check.
#[derive(Debug, Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Quantity {
    Cost,
    CostRatio,
    Expanded,
    Generated,
    Popped,
    Reopened,
    PeakFrontier,
    BranchingFactor,
    Overestimates,
    InconsistentEdges,
}

/// A requirement on one search or heuristic check.
#[derive(Debug, Clone)]
pub enum Condition {
    InRange(Quantity, RangeInclusive<f64>),
    Status(Status),
    Optimal(Verdict),
    Path(Vec<String>),
    Order(Vec<String>),
    IdaStarBounds(Vec<f64>),
    ExpansionBounds([u64; 2]),
    /// Fewer expansions than the selected searches, optionally by at least this factor.
    FewerExpansions(Selector, Option<f64>),
    Admissible(Verdict),
    Consistent(Verdict),
    Dominates(String),
}

impl Condition {
    /// Returns true if the condition applies to a heuristic check, and false if it applies to a search.
    pub fn is_check_condition(&self) -> bool {
        use Quantity::{InconsistentEdges, Overestimates};
        matches!(
            self,
            Self::Admissible(_)
                | Self::Consistent(_)
                | Self::Dominates(_)
                | Self::InRange(Overestimates | InconsistentEdges, _)
        )
    }
}

/// Selects searches by their settings. An unset field matches every search.
#[derive(Debug, Clone, Default)]
pub struct Selector {
    algorithm: Option<String>,
    heuristic: Option<String>,
    weight: Option<f64>,
    tie_break: Option<String>,
}

impl Selector {
    /// Returns the indices of the selected searches in `planned_map.searches`. The implicit baseline is included only
    /// if it is the only match, or if the selector names a heuristic.
    pub fn select_searches(&self, planned_map: &PlannedMap) -> Vec<usize> {
        let is_match = |settings: &SearchSettings| {
            self.algorithm
                .as_ref()
                .is_none_or(|name| *name == settings.algorithm || *name == settings.variant)
                && self.heuristic.as_ref().is_none_or(|name| {
                    *name == settings.heuristic
                        || (!settings.is_informed && self.algorithm.is_some())
                })
                && self.weight.is_none_or(|weight| Some(weight) == settings.weight)
                && self
                    .tie_break
                    .as_ref()
                    .is_none_or(|name| Some(name) == settings.tie_break.as_ref())
        };
        let searches = planned_map.searches.iter().enumerate();
        let mut indices: Vec<usize> = searches
            .filter(|(_, search)| search.heuristic.is_some() && is_match(&search.settings))
            .map(|(index, _)| index)
            .collect();
        if indices.len() > 1 && self.heuristic.is_none() {
            indices.retain(|&index| index != 0);
        }
        indices
    }

    /// Returns the indices of the selected heuristics in `planned_map.heuristics`.
    pub fn select_heuristics(&self, planned_map: &PlannedMap) -> Vec<usize> {
        (0..planned_map.heuristics.len())
            .filter(|&index| {
                self.heuristic
                    .as_ref()
                    .is_none_or(|name| *name == planned_map.heuristics[index].name)
            })
            .collect()
    }

    pub fn format_description(&self) -> String {
        if (self.algorithm.as_deref(), self.heuristic.as_deref()) == (Some("astar"), Some("zero")) {
            return "the baseline".to_owned();
        }
        let parts = [
            self.algorithm.clone(),
            self.weight.map(|weight| format!("w={}", format_number(weight))),
            self.tie_break.clone(),
            self.heuristic.clone(),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// One condition on the selected results.
pub struct Assertion {
    pub line_number: usize,
    pub claim: Option<String>,
    pub is_negated: bool,
    pub aggregation: Aggregation,
    /// The value of `map` in the spec.
    pub map_pattern: Option<String>,
    /// The sorted indices of the selected maps in the plan.
    pub map_indices: Vec<usize>,
    pub instance_number: Option<usize>,
    pub selector: Selector,
    pub condition: Condition,
}
