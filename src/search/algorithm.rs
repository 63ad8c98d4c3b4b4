//! The search algorithms, their specifications and their settings.

use std::fmt::Write;

use super::{RelaxationRule, SearchPolicy, TieBreak};
use crate::error::{Error, Result};
use crate::record::{Guarantee, MessageId, SearchSettings};
use crate::text::format_number;

/// A search algorithm.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Algorithm {
    /// f = g + h, with reopening.
    Astar,
    /// f = g.
    Ucs,
    /// f = h.
    Greedy,
    /// f = g + w h.
    WeightedAstar,
    /// Depth-first search under an increasing bound on g + h.
    #[strum(to_string = "ida-star", serialize = "idastar")]
    IdaStar,
    /// A* from both the start and the goals.
    BidirectionalAstar,
    /// First in, first out.
    Bfs,
    /// Last in, first out.
    Dfs,
    /// A* that never reopens.
    AstarClosed,
    /// A* with no duplicate detection.
    AstarTree,
}

/// The control structure of an algorithm.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// One search with one frontier.
    BestFirst,
    /// Repeated depth-first searches with an increasing bound on the priority.
    IterativeDeepening,
    /// A forward and a backward best-first search.
    Bidirectional,
}

/// The value by which an algorithm orders its nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    /// g + w h, or g for an uninformed algorithm.
    PathCost,
    /// h.
    HeuristicOnly,
    /// The depth.
    ShallowestFirst,
    /// The negative depth.
    DeepestFirst,
}

/// The rule by which a variant of an algorithm handles a second path to a state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DuplicateHandling {
    /// Discards it.
    KeepFirst,
    /// Discards it, and applies the goal test when a state is generated.
    KeepFirstWithEarlyGoalTest,
    /// Accepts it if the state is open.
    ReplaceOpen,
    /// Accepts it if it is cheaper and the state is open.
    RelaxOpen,
    /// Accepts it if it is cheaper, and reopens a closed state.
    RelaxAndReopen,
    /// Keeps both paths, as in tree search.
    KeepAll,
    /// Keeps both paths unless the new one contains a cycle.
    PruneCycles,
}

/// Whether an algorithm expands a closed state again when it finds a cheaper path to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reopening {
    /// Closed states are reopened.
    Always,
    /// Closed states are never reopened.
    Never,
    /// The `reopen` setting decides.
    Optional,
    /// The algorithm never finds a cheaper path to a closed state.
    Unnecessary,
}

/// The property of the expansion order that every correct implementation has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OrderCheck {
    /// Each step selects a node with the best priority.
    Priority,
    /// As `Priority`, but only on trees, because variants differ on other graphs.
    PriorityOnTrees,
    /// No state with f > C* is expanded. If h is consistent, every state with f < C* is.
    ExpansionBounds,
    /// No state with f > C* is expanded.
    UpperBound,
    /// A dead end with a very large f is not expanded before the first states of the optimal path.
    DeadEnd,
}

/// The defining properties of an algorithm.
#[derive(Debug, Clone, Copy)]
pub struct AlgorithmSpec {
    pub strategy: Strategy,
    /// The order of the nodes.
    pub priority: Priority,
    /// True if the priority includes h.
    pub is_informed: bool,
    /// The variants that textbooks give. hstar implements the first.
    pub variants: &'static [DuplicateHandling],
    pub reopening: Reopening,
    /// The guarantee with a consistent heuristic.
    pub guarantee: Guarantee,
    /// The check of a submission's expansion order.
    pub order_check: OrderCheck,
    /// The sentence that describes the algorithm in a rubric, or `None` if it is only for experiments.
    pub requirement: Option<MessageId>,
}

impl AlgorithmSpec {
    const ASTAR: Self = Self {
        strategy: Strategy::BestFirst,
        priority: Priority::PathCost,
        is_informed: true,
        variants: &[DuplicateHandling::RelaxAndReopen],
        reopening: Reopening::Always,
        guarantee: Guarantee::Optimal,
        order_check: OrderCheck::ExpansionBounds,
        requirement: Some(MessageId::ContractAstar),
    };

    /// Returns true if the algorithm takes a weight for h.
    pub fn is_weighted(&self) -> bool {
        self.guarantee == Guarantee::WithinWeight
    }

    /// Returns true if the algorithm has no duplicate detection at all.
    pub fn is_tree_search(&self) -> bool {
        self.variants[0] == DuplicateHandling::KeepAll
    }

    /// Returns true for DFS and IDA*, whose number of expansions has no useful bound on a graph.
    pub fn is_depth_first(&self) -> bool {
        self.priority == Priority::DeepestFirst || self.strategy == Strategy::IterativeDeepening
    }

    /// Returns true if the algorithm orders a single frontier by g + w h.
    pub fn is_cost_ordered_best_first(&self) -> bool {
        self.strategy == Strategy::BestFirst && self.priority == Priority::PathCost
    }

    fn supports_tie_break(&self) -> bool {
        !self.is_depth_first() && self.priority != Priority::ShallowestFirst
    }
}

impl Algorithm {
    pub fn get_spec(self) -> AlgorithmSpec {
        use DuplicateHandling::{
            KeepAll, KeepFirst, KeepFirstWithEarlyGoalTest, PruneCycles, RelaxAndReopen, RelaxOpen,
            ReplaceOpen,
        };
        let astar = AlgorithmSpec::ASTAR;
        match self {
            Self::Astar => astar,
            Self::Ucs => AlgorithmSpec {
                is_informed: false,
                reopening: Reopening::Unnecessary,
                requirement: Some(MessageId::ContractUcs),
                ..astar
            },
            Self::Greedy => AlgorithmSpec {
                priority: Priority::HeuristicOnly,
                variants: &[RelaxOpen, KeepFirst],
                reopening: Reopening::Optional,
                guarantee: Guarantee::AnyPath,
                order_check: OrderCheck::Priority,
                requirement: Some(MessageId::ContractGreedy),
                ..astar
            },
            Self::WeightedAstar => AlgorithmSpec {
                variants: &[RelaxOpen, RelaxAndReopen],
                reopening: Reopening::Optional,
                guarantee: Guarantee::WithinWeight,
                order_check: OrderCheck::PriorityOnTrees,
                requirement: Some(MessageId::ContractWeightedAstar),
                ..astar
            },
            Self::IdaStar => AlgorithmSpec {
                strategy: Strategy::IterativeDeepening,
                variants: &[PruneCycles],
                order_check: OrderCheck::UpperBound,
                requirement: Some(MessageId::ContractIdaStar),
                ..astar
            },
            Self::BidirectionalAstar => AlgorithmSpec {
                strategy: Strategy::Bidirectional,
                order_check: OrderCheck::DeadEnd,
                requirement: Some(MessageId::ContractBidirectionalAstar),
                ..astar
            },
            Self::Bfs => AlgorithmSpec {
                strategy: Strategy::BestFirst,
                priority: Priority::ShallowestFirst,
                is_informed: false,
                variants: &[KeepFirst, KeepFirstWithEarlyGoalTest],
                reopening: Reopening::Never,
                guarantee: Guarantee::FewestSteps,
                order_check: OrderCheck::Priority,
                requirement: Some(MessageId::ContractBfs),
            },
            Self::Dfs => AlgorithmSpec {
                strategy: Strategy::BestFirst,
                priority: Priority::DeepestFirst,
                is_informed: false,
                variants: &[ReplaceOpen, KeepFirst],
                reopening: Reopening::Never,
                guarantee: Guarantee::AnyPath,
                order_check: OrderCheck::PriorityOnTrees,
                requirement: Some(MessageId::ContractDfs),
            },
            Self::AstarClosed => AlgorithmSpec {
                variants: &[RelaxOpen],
                reopening: Reopening::Never,
                requirement: None,
                ..astar
            },
            Self::AstarTree => AlgorithmSpec { variants: &[KeepAll], requirement: None, ..astar },
        }
    }

    /// Returns true if the algorithm uses a heuristic.
    pub fn is_informed(self) -> bool {
        self.get_spec().is_informed
    }
}

/// An algorithm with validated settings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SearchConfig {
    pub algorithm: Algorithm,
    weight: f64,
    tie_break: TieBreak,
    reopen: bool,
}

impl SearchConfig {
    /// The default weight of weighted A*.
    pub const DEFAULT_WEIGHT: f64 = 1.5;

    /// Returns the default configuration of `algorithm`.
    pub fn new(algorithm: Algorithm) -> Self {
        let weight = if algorithm.get_spec().is_weighted() { Self::DEFAULT_WEIGHT } else { 1.0 };
        Self { algorithm, weight, tie_break: TieBreak::default(), reopen: false }
    }

    /// Sets the weight of weighted A*. Fails if `weight` is out of range or the algorithm takes none.
    pub fn with_weight(self, weight: f64) -> Result<Self> {
        if !self.algorithm.get_spec().is_weighted() && weight != 1.0 {
            return Err(Error::new(format!("`{}` takes no weight", self.algorithm))
                .with_help("use the algorithm `weighted-astar`, or omit the weight"));
        }
        if !(0.0..=1e9).contains(&weight) {
            return Err(Error::new(format!(
                "the weight {} is not between 0 and 1e9",
                format_number(weight)
            ))
            .with_help("1 is plain A*; courses use up to about 3"));
        }
        Ok(Self { weight, ..self })
    }

    /// Sets `tie_break`. Fails if the algorithm has no priorities.
    pub fn with_tie_break(self, tie_break: TieBreak) -> Result<Self> {
        if !self.algorithm.get_spec().supports_tie_break() && tie_break != TieBreak::default() {
            return Err(Error::new(format!(
                "`{}` has no priorities, so it has no ties to break",
                self.algorithm
            ))
            .with_help("omit the tie-break"));
        }
        Ok(Self { tie_break, ..self })
    }

    /// Sets whether greedy search or weighted A* reopens nodes. Fails if `reopen` contradicts another algorithm.
    pub fn with_reopen(self, reopen: bool) -> Result<Self> {
        if self.algorithm.get_spec().reopening == Reopening::Optional {
            return Ok(Self { reopen, ..self });
        }
        if reopen == self.reopens_nodes() {
            return Ok(self);
        }
        Err(Error::new(format!("reopening is not a setting of `{}`", self.algorithm)).with_help(
            "only `greedy` and `weighted-astar` have this setting; A* without reopening is `astar-closed`",
        ))
    }

    /// Returns the factor of h in the priority.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// Returns true if an expanded state is expanded again when a cheaper path to it is found.
    pub fn reopens_nodes(&self) -> bool {
        self.reopen || self.algorithm.get_spec().reopening == Reopening::Always
    }

    /// Returns the settings with which the best-first loop implements this algorithm.
    pub fn to_policy(self) -> SearchPolicy {
        let spec = self.algorithm.get_spec();
        let is_lifo = spec.priority == Priority::DeepestFirst;
        SearchPolicy {
            g_weight: f64::from(spec.priority == Priority::PathCost),
            h_weight: self.weight,
            quantizes_g: false,
            tie_break: if is_lifo { TieBreak::LastIn } else { self.tie_break },
            relaxation: match spec.variants[0] {
                DuplicateHandling::KeepFirst => RelaxationRule::Never,
                DuplicateHandling::ReplaceOpen => RelaxationRule::Always,
                _ => RelaxationRule::CheaperBeyondTolerance,
            },
            // An algorithm that never needs to reopen can share the specialized loop of A*.
            reopen: self.reopens_nodes() || spec.reopening == Reopening::Unnecessary,
        }
    }

    /// Returns the record of this configuration with the heuristic named `heuristic`.
    pub fn to_settings(self, heuristic: &str) -> SearchSettings {
        let spec = self.algorithm.get_spec();
        let weight = spec.is_weighted().then_some(self.weight);
        let mut variant = self.algorithm.to_string();
        if let Some(weight) = weight {
            let _ = write!(variant, " w={}", format_number(weight));
        }
        if self.tie_break != TieBreak::default() {
            let _ = write!(variant, " {}", self.tie_break);
        }
        if self.reopen {
            variant.push_str(" reopening");
        }
        let is_informed = spec.is_informed;
        SearchSettings {
            algorithm: self.algorithm.to_string(),
            variant,
            heuristic: if is_informed { heuristic } else { "zero" }.to_owned(),
            is_informed,
            weight,
            tie_break: spec.supports_tie_break().then(|| self.tie_break.to_string()),
            reopen: (spec.reopening == Reopening::Optional).then_some(self.reopen),
            is_baseline: self == Self::new(Algorithm::Astar) && heuristic == "zero",
        }
    }
}
