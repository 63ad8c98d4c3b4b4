//! Correct and faulty priority functions.

use super::node::Node;
use super::problem::SimulatedProblem;
use crate::search::SearchConfig;
use crate::search::algorithm::{Priority, Strategy};

/// The term that a priority function adds to its multiple of h.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CostTerm {
    Zero,
    Depth,
    NegativeDepth,
    /// The correct g.
    PathCost,
    /// The correct g plus the h of the parent.
    PathCostPlusParentH,
    /// A g that is the f of the parent plus the edge cost.
    AccumulatedParentH,
    /// A g that is the g of the parent plus the edge cost and the h of the node.
    AccumulatedNodeH,
    /// A g that is only the cost of the last edge.
    LastEdgeCost,
    /// A g that increases by 1 along every edge.
    EdgeCount,
}

/// The priority `cost_term` + `h_weight` * h.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PriorityFunction {
    pub cost_term: CostTerm,
    pub h_weight: f64,
    /// True if the priority of a node is at least that of its parent. IDA* first reaches states in this order.
    pub uses_pathmax: bool,
}

impl PriorityFunction {
    pub const fn new(cost_term: CostTerm, h_weight: f64) -> Self {
        Self { cost_term, h_weight, uses_pathmax: false }
    }

    /// Returns the priority by which a correct search with `config` orders its first expansions.
    pub fn from_config(config: &SearchConfig) -> Self {
        let spec = config.algorithm.get_spec();
        let cost_term = match spec.priority {
            Priority::PathCost => CostTerm::PathCost,
            Priority::HeuristicOnly => CostTerm::Zero,
            Priority::ShallowestFirst => CostTerm::Depth,
            Priority::DeepestFirst => CostTerm::NegativeDepth,
        };
        Self {
            cost_term,
            h_weight: if spec.is_informed { config.weight() } else { 0.0 },
            uses_pathmax: spec.strategy == Strategy::IterativeDeepening,
        }
    }

    pub fn with_cost_term(self, cost_term: CostTerm) -> Self {
        Self { cost_term, ..self }
    }

    /// Returns true if the priority is g + w h with the correct g.
    pub fn uses_g(self) -> bool {
        self.cost_term == CostTerm::PathCost
    }

    /// Returns true if the priority is g + w h with the correct g and w > 0.
    pub fn uses_g_and_h(self) -> bool {
        self.uses_g() && self.h_weight > 0.0
    }

    /// Returns `h_weight` * h(`state`). A weight of 0 gives 0 even if h is infinite.
    pub(super) fn compute_weighted_h<P: SimulatedProblem>(
        self,
        problem: &P,
        state: P::State,
    ) -> f64 {
        if self.h_weight == 0.0 { 0.0 } else { self.h_weight * problem.get_h(state) }
    }

    /// Returns the g of `state` when it is reached from `parent` by an edge of `edge_cost`.
    pub(super) fn compute_g<P: SimulatedProblem>(
        self,
        problem: &P,
        parent: &Node<P::State>,
        state: P::State,
        edge_cost: f64,
    ) -> f64 {
        match self.cost_term {
            CostTerm::AccumulatedParentH => {
                parent.g + self.compute_weighted_h(problem, parent.state) + edge_cost
            }
            CostTerm::AccumulatedNodeH => {
                parent.g + edge_cost + self.compute_weighted_h(problem, state)
            }
            CostTerm::LastEdgeCost => edge_cost,
            CostTerm::EdgeCount => parent.g + 1.0,
            _ => parent.g + edge_cost,
        }
    }

    /// Returns the priority of `state` with cost `g`. `parent` is `None` for the start state.
    pub(super) fn compute_priority<P: SimulatedProblem>(
        self,
        problem: &P,
        parent: Option<&Node<P::State>>,
        state: P::State,
        g: f64,
    ) -> f64 {
        let weighted_h = self.compute_weighted_h(problem, state);
        let Some(parent) = parent else {
            // This g does not include h(start), so pathmax must not propagate it.
            return if self.cost_term == CostTerm::AccumulatedNodeH { 0.0 } else { weighted_h };
        };
        let cost = match self.cost_term {
            CostTerm::Zero => 0.0,
            CostTerm::Depth => f64::from(parent.depth + 1),
            CostTerm::NegativeDepth => -f64::from(parent.depth + 1),
            CostTerm::PathCostPlusParentH => g + problem.get_h(parent.state),
            _ => g,
        };
        let priority = cost + weighted_h;
        if self.uses_pathmax { priority.max(parent.priority) } else { priority }
    }
}
