//! The properties of test graphs that a task can restrict.

/// The maximum edge cost under `CostKind::Whole`. It is low enough for a bucket queue.
pub const MAX_INTEGER_COST: f64 = 1000.0;

/// The type of a problem's states.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum StateType {
    Strings,
    Tuples,
    Integers,
    Objects,
}

/// The precondition on edge costs. Each variant is stricter than the previous one.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum CostKind {
    /// Any non-negative cost.
    #[default]
    Any,
    Positive,
    /// Positive integers up to `MAX_INTEGER_COST`.
    Whole,
    Unit,
}

impl CostKind {
    /// Returns the strictest kind that allows `cost`.
    pub fn from_cost(cost: f64) -> Self {
        match cost {
            0.0 => Self::Any,
            1.0 => Self::Unit,
            _ if cost.fract() == 0.0 && cost <= MAX_INTEGER_COST => Self::Whole,
            _ => Self::Positive,
        }
    }
}

/// A feature that test graphs have only if the task allows it.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum GraphFeature {
    ParallelEdges,
    SelfLoops,
    IsolatedStates,
}
