//! Infers the priority function of a submission from its order on trees, where duplicate detection has no effect.

use super::contract::SearchContract;
use super::rules::{FaultMatch, MatchContext, Matcher, find_matching_fault, iter_matchers};
use super::simulator::{CostTerm, OrderViolation, PriorityFunction, find_order_violation};
use super::test_case::TestCase;
use super::verdict::TestResult;
use crate::record::{Fault, MessageId, message};
use crate::search::algorithm::Strategy;
use crate::text::{format_cost, format_significant};

/// With fewer trees than this, a priority function could fit by chance.
const MIN_TREE_COUNT: usize = 12;
const MAX_BISECTION_STEPS: usize = 80;

pub enum PriorityMatch {
    Correct,
    Faults(Vec<FaultMatch>),
    Unknown,
}

/// The order in which a submission selected states on each tree.
struct TreeOrders<'a>(Vec<(&'a TestCase, Vec<u32>)>);

impl<'a> TreeOrders<'a> {
    /// Collects the expansions of `results`, each followed by the returned goal if `includes_goal` is true.
    fn new(results: &[&'a TestResult], includes_goal: bool) -> Self {
        let get_order =
            |result: &&'a TestResult| (&*result.case, result.list_selected_states(includes_goal));
        Self(results.iter().map(get_order).collect())
    }

    /// Returns the first violation of `priority` and its tree, or `None` if `priority` fits every order.
    fn find_violation(&self, priority: PriorityFunction) -> Option<(&'a TestCase, OrderViolation)> {
        self.0.iter().find_map(|&(case, ref order)| {
            Some((case, find_order_violation(case, order, priority, false)?))
        })
    }

    /// Returns a weight w with few digits for which g + w h fits every order, or `None` if there is none.
    /// Bisects from the weight of `correct`: each violation gives a lower or an upper bound on w.
    fn infer_weight(&self, correct: PriorityFunction) -> Option<f64> {
        let mut lower_bound = 0.0;
        let mut upper_bound = f64::INFINITY;
        let mut h_weight = correct.h_weight;
        for _ in 0..MAX_BISECTION_STEPS {
            let Some((case, OrderViolation { selected, preferred, .. })) =
                self.find_violation(PriorityFunction { h_weight, ..correct })
            else {
                return Some(h_weight);
            };
            let h_difference = case.h[preferred.state as usize] - case.h[selected.state as usize];
            let tie_weight = (selected.g - preferred.g) / h_difference;
            if h_difference > 0.0 {
                lower_bound = tie_weight.max(h_weight);
            } else {
                upper_bound = tie_weight.min(h_weight);
            }
            let midpoint = if upper_bound.is_finite() {
                f64::midpoint(lower_bound, upper_bound)
            } else {
                2.0 * lower_bound.max(0.5)
            };
            h_weight = (1..12)
                .filter_map(|digit_count| format_significant(midpoint, digit_count).parse().ok())
                .find(|weight| {
                    (lower_bound..=upper_bound).contains(weight) && *weight != h_weight
                })?;
        }
        None
    }

    /// Compares the orders with the correct priority of `contract`, and then with those of the fault rules.
    fn match_priority(&self, contract: &SearchContract) -> PriorityMatch {
        let correct = contract.get_priority();
        if self.find_violation(correct).is_none() {
            return PriorityMatch::Correct;
        }
        for (fault, matcher) in iter_matchers() {
            let Matcher::Priority(get_faulty_priority, hint) = matcher else { continue };
            let Some(mut faulty_priority) = get_faulty_priority(correct) else { continue };
            // With pathmax, the depth-first priority is constant and fits every order.
            faulty_priority.uses_pathmax =
                correct.uses_pathmax && faulty_priority.cost_term != CostTerm::NegativeDepth;
            if self.find_violation(faulty_priority).is_none() {
                let hint = hint.map(|hint| message!(hint));
                return PriorityMatch::Faults(vec![FaultMatch { fault, hint }]);
            }
        }
        if correct.uses_g_and_h()
            && let Some(weight) = self.infer_weight(correct)
        {
            let fault = find_matching_fault(
                |matcher| matches!(matcher, Matcher::Weight(is_match) if is_match(contract, weight)),
            );
            let hint = Some(message!(MessageId::HintWeight, weight = format_cost(weight)));
            let fault = fault.unwrap_or(Fault::Unexplained);
            return PriorityMatch::Faults(vec![FaultMatch { fault, hint }]);
        }
        PriorityMatch::Unknown
    }
}

/// Infers the priority function, and the time of the goal test, from the small trees in `context`.
pub fn infer_priority(context: MatchContext) -> PriorityMatch {
    let contract = context.contract;
    let is_tree = |result: &&TestResult| {
        result.case.is_tree() || (contract.is_undirected() && result.case.is_undirected_tree())
    };
    let results: Vec<&TestResult> = context.iter_small_results().filter(is_tree).collect();
    if contract.get_spec().strategy == Strategy::Bidirectional
        || results.len() < MIN_TREE_COUNT
        || results.iter().any(|result| result.get_valid_path().is_none())
    {
        return PriorityMatch::Unknown;
    }
    // A search whose priority does not use g may return a goal as soon as it generates one.
    let includes_goal = contract.get_priority().uses_g();
    let priority_match = TreeOrders::new(&results, includes_goal).match_priority(contract);
    if !includes_goal || !matches!(priority_match, PriorityMatch::Unknown) {
        return priority_match;
    }
    let tree_context = MatchContext::new(contract, &results);
    let Some(termination_fault) = find_matching_fault(
        |matcher| matches!(matcher, Matcher::EarlyTermination(is_match) if is_match(tree_context)),
    ) else {
        return PriorityMatch::Unknown;
    };
    let mut faults = vec![termination_fault.into()];
    match TreeOrders::new(&results, false).match_priority(contract) {
        PriorityMatch::Correct => {}
        PriorityMatch::Faults(priority_faults) => faults.extend(priority_faults),
        PriorityMatch::Unknown => return PriorityMatch::Unknown,
    }
    PriorityMatch::Faults(faults)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{create_contract, create_result};
    use super::*;
    use crate::search::Algorithm;

    /// Returns the faults and the hint keys that are inferred for `algorithm` from `order` and `path` on `tree`.
    fn format_inference(algorithm: Algorithm, tree: &str, order: &str, path: &str) -> String {
        let contract = create_contract(algorithm);
        let result = create_result(tree, order, path, &contract);
        match infer_priority(MatchContext::new(&contract, &[&result; MIN_TREE_COUNT])) {
            PriorityMatch::Correct => "correct".into(),
            PriorityMatch::Unknown => "unknown".into(),
            PriorityMatch::Faults(faults) => {
                let format_fault = |matched: FaultMatch| match matched.hint {
                    Some(hint) => format!("{} {}", matched.fault, hint.key),
                    None => matched.fault.to_string(),
                };
                faults.into_iter().map(format_fault).collect::<Vec<_>>().join(", ")
            }
        }
    }

    #[test]
    fn breadth_first_and_depth_first_orders_are_distinguished() {
        for (algorithm, order, expected) in [
            (Algorithm::Bfs, "SABC", "correct"),
            (Algorithm::Bfs, "SACB", "wrong-algorithm hint.depth-first"),
            (Algorithm::Dfs, "SACB", "correct"),
            (Algorithm::Dfs, "SABC", "wrong-algorithm hint.breadth-first"),
        ] {
            assert_eq!(format_inference(algorithm, "SA:1 SB:1 AC:1 BG:1", order, "SBG"), expected);
        }
    }

    #[test]
    fn missing_term_of_f_is_identified() {
        let tree = "SA:1 SB:5 BG:1 A=9 B=1";
        assert_eq!(format_inference(Algorithm::Astar, tree, "SAB", "SBG"), "ignores-h");
        let tree = "SA:1 SB:5 BG:1 A=2 B=1";
        assert_eq!(format_inference(Algorithm::Astar, tree, "SB", "SBG"), "ignores-g");
    }
}
