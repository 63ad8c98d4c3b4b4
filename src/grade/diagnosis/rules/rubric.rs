//! Builds the rubric of a search task from the fault rules.

use super::rule::Category;
use super::table::FAULT_RULES;
use crate::grade::diagnosis::contract::SearchContract;
use crate::grade::scoring::build_criterion;
use crate::record::{Criterion, MessageId};

/// Each criterion with its title and its percentage of the task's points.
const CRITERIA: [(Category, MessageId, f64); 4] = [
    (Category::Path, MessageId::CriterionPath, 20.0),
    (Category::Search, MessageId::CriterionSearch, 50.0),
    (Category::Termination, MessageId::CriterionTermination, 15.0),
    (Category::EdgeCase, MessageId::CriterionSpecial, 15.0),
];

/// Returns the criteria of a task of `points`, each with the faults that apply to `contract`.
pub fn build_criteria(contract: &SearchContract, points: f64) -> Vec<Criterion> {
    let mut penalties: Vec<_> = FAULT_RULES
        .iter()
        .filter(|rule| (rule.applies_to)(contract))
        .filter_map(|rule| Some((rule.fault, rule.penalty?)))
        .collect();
    penalties.sort_by_key(|(_, penalty)| penalty.rubric_position);
    let build_category_criterion = |(category, title, percent)| {
        let faults: Vec<_> = penalties
            .iter()
            .filter(|(_, penalty)| penalty.category == category)
            .map(|(fault, penalty)| (*fault, penalty.percent))
            .collect();
        build_criterion(title, points, percent, &faults)
    };
    CRITERIA.map(build_category_criterion).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grade::diagnosis::testing::create_contract;
    use crate::search::Algorithm;

    fn format_search_faults(contract: &SearchContract) -> String {
        let criteria = build_criteria(contract, 100.0);
        let faults =
            criteria[1].penalties.iter().map(|(fault, points)| format!("{fault}:{points}"));
        faults.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn rubric_lists_only_the_faults_of_the_algorithm() {
        assert_eq!(
            format_search_faults(&create_contract(Algorithm::Ucs)),
            "early-goal-test:50 no-relaxation:50 stale-priority:35 step-cost-only:50 unit-costs:50 \
             unexplained:50 crash:50 timeout:50 out-of-memory:50"
        );
        assert_eq!(
            format_search_faults(&create_contract(Algorithm::Bfs)),
            "wrong-algorithm:50 unexplained:50 crash:50 timeout:50 out-of-memory:50"
        );
    }

    #[test]
    fn consistent_heuristic_makes_reopening_optional_except_for_ida_star() {
        for (algorithm, guarantees_consistency, expected) in [
            (Algorithm::Astar, false, true),
            (Algorithm::Astar, true, false),
            (Algorithm::IdaStar, true, true),
            (Algorithm::WeightedAstar, false, false),
        ] {
            let contract = SearchContract { guarantees_consistency, ..create_contract(algorithm) };
            assert_eq!(
                format_search_faults(&contract).contains("no-reopening"),
                expected,
                "{algorithm}"
            );
        }
    }
}
