//! Checks the result of one test case against the properties that hold under every tie-break.

use std::sync::Arc;

use super::contract::SearchContract;
use super::simulator::find_order_violation;
use super::test_case::TestCase;
use super::test_graph::CaseOrigin;
use crate::execution::ErrorKind;
use crate::executor::{Limit, SearchOutcome, SearchTrace};
use crate::record::Guarantee;
use crate::search::algorithm::OrderCheck;
use crate::space::Space;

/// How a result is wrong, independent of the fault that caused it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Violation {
    /// The search failed with an error of this kind and, in Python, an exception of this name.
    Crash(ErrorKind, Option<String>),
    LimitExceeded(Limit),
    /// The return value is not a path from the start state to a goal.
    InvalidPath,
    /// The search returned no path, although one exists.
    MissedPath,
    /// The cost or the length of the path violates the algorithm's guarantee.
    SuboptimalPath,
    /// The search expanded this state, although g* + h > C*.
    ExtraExpansion(u32),
    /// The search did not expand this state, although g* + h < C*.
    MissingExpansion(u32),
    /// The reported cost differs from the cost of the path.
    WrongCost,
    /// The action of the node at this index of the path does not lead to that node.
    WrongAction(usize),
    /// The search selected a state while the frontier held one with a better priority.
    OutOfOrder,
}

impl Violation {
    /// Returns true if `self` equals `other`, ignoring the state or index that they refer to.
    pub fn is_same_kind(&self, other: &Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::ExtraExpansion(_), Self::ExtraExpansion(_))
                    | (Self::MissingExpansion(_), Self::MissingExpansion(_))
                    | (Self::WrongAction(_), Self::WrongAction(_))
            )
    }

    /// Returns true if the path is correct and only the expansions are wrong.
    pub fn is_expansion_violation(&self) -> bool {
        matches!(self, Self::ExtraExpansion(_) | Self::MissingExpansion(_) | Self::OutOfOrder)
    }
}

/// The trace of a search on one test case, and its first violation.
#[derive(Clone)]
pub struct TestResult {
    pub case: Arc<TestCase>,
    pub trace: SearchTrace,
    pub violation: Option<Violation>,
}

impl TestResult {
    pub fn new(case: Arc<TestCase>, trace: SearchTrace, contract: &SearchContract) -> Self {
        let mut result = Self { case, trace, violation: None };
        result.violation = result
            .check_outcome(contract)
            .or_else(|| result.check_expansions(contract))
            .or_else(|| result.check_report());
        result
    }

    pub fn is_failure(&self) -> bool {
        self.violation.is_some()
    }

    pub fn has_violation(&self, violation: &Violation) -> bool {
        self.violation.as_ref() == Some(violation)
    }

    /// Returns true if the search exceeded the time or memory limit.
    pub fn has_exhausted_resources(&self) -> bool {
        matches!(self.violation, Some(Violation::LimitExceeded(Limit::Timeout | Limit::Memory)))
    }

    /// Returns the path and its cost, or `None` if the search returned no valid path from the start state to a goal.
    pub fn get_valid_path(&self) -> Option<(&[u32], f64)> {
        let SearchOutcome::Path(path) = &self.trace.outcome else { return None };
        if self.trace.is_cost_only && self.has_violation(&Violation::WrongCost) {
            return None;
        }
        let has_correct_endpoints =
            path[0] == self.case.start && self.case.is_goal(path[path.len() - 1]);
        Some((
            path.as_slice(),
            self.case.compute_path_cost(path).filter(|_| has_correct_endpoints)?,
        ))
    }

    /// Returns all logged expansions of one direction.
    pub fn iter_logged_expansions(&self, is_backward: bool) -> impl Iterator<Item = u32> {
        let expansions = self.trace.expansions.iter();
        expansions.filter_map(move |&(state, was_backward)| {
            (was_backward == is_backward).then_some(state)
        })
    }

    /// Returns the forward expansions in order, without goals and without consecutive duplicates.
    pub fn list_expansions(&self) -> Vec<u32> {
        let mut states: Vec<u32> =
            self.iter_logged_expansions(false).filter(|&state| !self.case.is_goal(state)).collect();
        states.dedup();
        states
    }

    /// Returns the forward expansions, followed by the goal of the returned path if `includes_goal` is true.
    pub fn list_selected_states(&self, includes_goal: bool) -> Vec<u32> {
        let mut states = self.list_expansions();
        if includes_goal && let Some((path, _)) = self.get_valid_path() {
            states.extend(path.last());
        }
        states
    }

    /// Returns the expanded states in the order of their first expansion.
    pub fn list_first_expansions(&self) -> Vec<u32> {
        self.list_expansions().into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Checks that the search returned a valid path that satisfies the guarantee of the algorithm, if a path exists.
    fn check_outcome(&self, contract: &SearchContract) -> Option<Violation> {
        let case = &self.case;
        let (path, cost) = match (&self.trace.outcome, self.get_valid_path()) {
            (_, Some(path)) => path,
            (SearchOutcome::Crashed(error), _) => {
                return Some(Violation::Crash(error.kind, error.exception.clone()));
            }
            (SearchOutcome::LimitExceeded(limit, _), _) => {
                return Some(Violation::LimitExceeded(*limit));
            }
            (SearchOutcome::NoPath(_), _) => {
                return case.is_solvable().then_some(Violation::MissedPath);
            }
            _ => return Some(Violation::InvalidPath),
        };
        let exceeds_optimum =
            |factor| case.get_tolerance().is_less(factor * case.get_optimal_cost(), cost);
        let is_suboptimal = match contract.get_guarantee(case) {
            Guarantee::AnyPath => false,
            Guarantee::FewestSteps => Some(path.len() - 1) != case.min_step_count,
            Guarantee::WithinWeight => exceeds_optimum(contract.config.weight()),
            Guarantee::Optimal => exceeds_optimum(1.0),
        };
        is_suboptimal.then_some(Violation::SuboptimalPath)
    }

    /// Checks the actions and the cost that were reported with a valid path.
    fn check_report(&self) -> Option<Violation> {
        let (path, cost) = self.get_valid_path()?;
        let has_wrong_cost =
            self.trace.reported_cost.is_some_and(|(reported_cost, rounding_error)| {
                let tolerance = self.case.get_tolerance();
                !tolerance.is_equal(reported_cost, cost)
                    && (reported_cost.is_nan()
                        || tolerance.is_less(rounding_error, (reported_cost - cost).abs()))
            });
        let wrong_action_index =
            self.trace.wrong_action_index.filter(|index| (1..path.len()).contains(index));
        wrong_action_index
            .map(Violation::WrongAction)
            .or(has_wrong_cost.then_some(Violation::WrongCost))
    }

    /// Returns true if the search and its path are correct, and only a reported action or cost is wrong.
    pub fn has_wrong_report(&self) -> bool {
        matches!(self.violation, Some(Violation::WrongCost | Violation::WrongAction(_)))
            && !self.trace.is_cost_only
    }

    /// Detects a forward expansion with h > 10 C* before the expansion of the third state of the optimal path.
    /// Every variant of bidirectional A* prefers that path, regardless of its priority and its stopping condition.
    fn find_early_dead_end(&self) -> Option<Violation> {
        let case = &self.case;
        let third_state = *case.optimal_path.get(2).filter(|_| case.optimal_path.len() > 6)?;
        let mut early_expansions =
            self.trace.expansions.iter().take_while(|(state, _)| *state != third_state);
        early_expansions
            .find(|&&(state, is_backward)| {
                !is_backward && case.h[state as usize] > 10.0 * case.get_optimal_cost()
            })
            .map(|&(state, _)| Violation::ExtraExpansion(state))
    }

    /// Applies the order check of the algorithm, if the expansions are observable.
    fn check_expansions(&self, contract: &SearchContract) -> Option<Violation> {
        let case = &self.case;
        match contract.get_spec().order_check {
            _ if !contract.has_observable_order() => None,
            OrderCheck::PriorityOnTrees if !case.is_tree() => None,
            OrderCheck::Priority | OrderCheck::PriorityOnTrees => {
                let priority = contract.get_priority();
                let selected_states = self.list_selected_states(priority.uses_g());
                find_order_violation(case, &selected_states, priority, false)
                    .map(|_| Violation::OutOfOrder)
            }
            OrderCheck::ExpansionBounds => self.check_expansion_bounds(case.is_consistent),
            OrderCheck::UpperBound => self.check_expansion_bounds(false),
            OrderCheck::DeadEnd if matches!(case.origin, CaseOrigin::DeadEnd) => {
                self.find_early_dead_end()
            }
            OrderCheck::DeadEnd => None,
        }
    }

    /// Checks that no state with f > C* was expanded and, if `has_lower_bound` is true, that all with f < C* were.
    fn check_expansion_bounds(&self, has_lower_bound: bool) -> Option<Violation> {
        let case = &self.case;
        let tolerance = case.get_tolerance();
        let f = |state| case.get_optimal_f(state);
        let mut is_expanded = vec![false; case.out_edges.len()];
        for state in self.list_expansions() {
            is_expanded[state as usize] = true;
            if tolerance.is_less(case.get_optimal_cost(), f(state)) {
                return Some(Violation::ExtraExpansion(state));
            }
        }
        let unexpanded_states = case.iter_states().filter(|&state| {
            !is_expanded[state as usize] && tolerance.is_less(f(state), case.get_optimal_cost())
        });
        unexpanded_states
            .min_by(|&a, &b| f(a).total_cmp(&f(b)))
            .filter(|_| has_lower_bound && case.is_solvable())
            .map(Violation::MissingExpansion)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{create_contract, create_result};
    use super::*;
    use crate::search::Algorithm;

    #[test]
    fn path_is_checked_against_the_guarantee_of_the_algorithm() {
        for (algorithm, graph, is_suboptimal) in [
            (Algorithm::Astar, "SG:3 SA:1 AG:1", true),
            (Algorithm::Bfs, "SG:3 SA:1 AG:1", false),
            (Algorithm::Dfs, "SG:9 SA:1 AG:1", false),
            (Algorithm::WeightedAstar, "SG:3 SA:1 AG:1", false),
            (Algorithm::WeightedAstar, "SG:4 SA:1 AG:1", true),
            (Algorithm::WeightedAstar, "SG:4 SA:1 AG:1 S=2", false),
        ] {
            let result = create_result(graph, "S", "SG", &create_contract(algorithm));
            let expected = is_suboptimal.then_some(Violation::SuboptimalPath);
            assert_eq!(result.violation, expected, "{algorithm} on {graph}");
        }
    }

    #[test]
    fn astar_must_expand_the_states_below_the_optimal_cost_and_none_above() {
        let contract = create_contract(Algorithm::Astar);
        for (order, expected) in [
            ("SA", None),
            ("SAB", None),
            ("S", Some(Violation::MissingExpansion(1))),
            ("SAC", Some(Violation::ExtraExpansion(3))),
        ] {
            let result = create_result("SA:1 SB:2 SC:3 SG:2", order, "SG", &contract);
            assert_eq!(result.violation, expected, "{order}");
        }
    }
}
