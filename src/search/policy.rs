//! The settings of the best-first loop.

/// Determines which of two entries with equal priority is popped first.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum TieBreak {
    /// The older entry.
    #[default]
    FirstIn,
    /// The newer entry.
    LastIn,
    /// The entry with the larger g, and then the older entry.
    LargerG,
}

/// Determines when a new path to an already reached state is pushed onto the frontier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RelaxationRule {
    /// If it is cheaper by more than rounding error.
    CheaperBeyondTolerance,
    /// If it is cheaper by any amount, so that rounding error does not accumulate along a path.
    StrictlyCheaper,
    /// Never: the first path is final.
    Never,
    /// Always: the latest path replaces the previous one.
    Always,
}

/// The settings that distinguish the best-first algorithms.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SearchPolicy {
    /// The factor of g in the priority.
    pub g_weight: f64,
    /// The factor of h in the priority.
    pub h_weight: f64,
    /// True if the priority rounds g to a multiple of the minimum edge cost. States with the same rounded g
    /// cannot improve each other, so the resulting costs are unchanged, and the frontier uses far fewer buckets.
    pub quantizes_g: bool,
    /// The order among equal priorities.
    pub tie_break: TieBreak,
    /// The rule for new paths to a reached state.
    pub relaxation: RelaxationRule,
    /// True if `relaxation` also applies to expanded states.
    pub reopen: bool,
}

impl SearchPolicy {
    /// A* and UCS with default settings. The loop is specialized for this policy.
    pub const ASTAR: Self = Self {
        g_weight: 1.0,
        h_weight: 1.0,
        quantizes_g: false,
        tie_break: TieBreak::FirstIn,
        relaxation: RelaxationRule::CheaperBeyondTolerance,
        reopen: true,
    };
}
