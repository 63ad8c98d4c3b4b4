//! Applies the fault rules to the results of a submission, and reports each fault at most once.

use std::borrow::Cow;

use super::contract::SearchContract;
use super::path_repair::PathRepair;
use super::policy_inference::{find_fault_from_paths, find_policy_fault};
use super::priority_inference::{PriorityMatch, infer_priority};
use super::rules::{
    FaultMatch, FaultTrait, MatchContext, Matcher, TriggerStage, find_matching_fault, has_trait,
    iter_matchers,
};
use super::verdict::{TestResult, Violation};
use crate::executor::{Limit, SearchTrace};
use crate::record::{Fault, Message, Severity, message};
use crate::search::algorithm::OrderCheck;

/// A fault of a submission and its evidence.
pub struct Diagnosis {
    pub fault: Fault,
    pub severity: Severity,
    pub hints: Vec<Message>,
    /// The simplest result that shows the fault.
    pub counterexample: TestResult,
    /// The repair that was applied to the path of `counterexample`.
    pub repair: PathRepair,
}

impl Diagnosis {
    pub fn new(fault: Fault, counterexample: &TestResult) -> Self {
        Self {
            fault,
            severity: Severity::Standard,
            hints: Vec::new(),
            counterexample: counterexample.clone(),
            repair: PathRepair::default(),
        }
    }
}

/// Returns true if one of `diagnoses` affects ordinary inputs, so that further test cases would only fail again.
pub fn has_general_fault(diagnoses: &[Diagnosis]) -> bool {
    diagnoses.iter().any(|diagnosis| !has_trait(diagnosis.fault, FaultTrait::SpecialInputsOnly))
}

pub fn contains_fault(diagnoses: &[Diagnosis], fault: Fault) -> bool {
    diagnoses.iter().any(|diagnosis| diagnosis.fault == fault)
}

/// Returns the failure in `results` that is easiest to understand. In this order, it prefers a map that is not hidden,
/// a search that finished, a wrong path to a wrong order, and a small case.
fn select_simplest_failure<'a>(
    results: impl IntoIterator<Item = &'a TestResult>,
) -> Option<&'a TestResult> {
    results.into_iter().filter(|result| result.is_failure()).min_by_key(|result| {
        let has_wrong_expansions = result.violation.as_ref().is_some_and(|violation| {
            violation.is_expansion_violation()
                || *violation == Violation::LimitExceeded(Limit::Expansions)
        });
        (
            result.case.is_hidden(),
            result.has_exhausted_resources(),
            has_wrong_expansions,
            result.case.get_complexity(),
        )
    })
}

/// Returns the fault that describes the violation of `result` without naming a cause.
fn get_generic_fault(result: &TestResult) -> Fault {
    let fault = find_matching_fault(
        |matcher| matches!(matcher, Matcher::Violation(is_match) if result.violation.as_ref().is_some_and(is_match)),
    );
    fault.unwrap_or(Fault::Unexplained)
}

/// Returns the faults whose models or patterns explain the failures in `context`.
fn match_models(context: MatchContext) -> Vec<FaultMatch> {
    let contract = context.contract;
    let spec = contract.get_spec();
    let fault = if contract.has_observable_order() {
        let has_correct_priority = match infer_priority(context) {
            PriorityMatch::Faults(faults) => return faults,
            PriorityMatch::Correct => true,
            PriorityMatch::Unknown => false,
        };
        let context = MatchContext { has_correct_priority, ..context };
        let policy_fault =
            if spec.is_cost_ordered_best_first() { find_policy_fault(context) } else { None };
        policy_fault.or_else(|| {
            find_matching_fault(
                |matcher| matches!(matcher, Matcher::Pattern(is_match) if is_match(context)),
            )
        })
    } else if spec.order_check == OrderCheck::ExpansionBounds && !contract.takes_grid() {
        find_fault_from_paths(context)
    } else {
        None
    };
    fault.into_iter().map(FaultMatch::from).collect()
}

struct Classifier<'a> {
    contract: &'a SearchContract,
    /// The results that no reported fault affects.
    remaining_results: Vec<&'a TestResult>,
    /// The repair that was applied to `remaining_results`.
    repair: PathRepair,
    diagnoses: Vec<Diagnosis>,
}

impl<'a> Classifier<'a> {
    fn report_fault(
        &mut self,
        matched: FaultMatch,
        severity: Severity,
        counterexample: &TestResult,
    ) {
        self.diagnoses.push(Diagnosis {
            severity,
            hints: matched.hint.into_iter().collect(),
            repair: self.repair.clone(),
            ..Diagnosis::new(matched.fault, counterexample)
        });
    }

    fn iter_remaining_results(&self) -> impl Iterator<Item = &'a TestResult> {
        self.remaining_results.iter().copied()
    }

    /// Reports one fault for a submission that solves no case.
    fn classify_total_failure(&mut self) {
        let long_path_results =
            self.iter_remaining_results().filter(|result| result.case.optimal_path.len() > 2);
        let Some(counterexample) = select_simplest_failure(long_path_results)
            .or_else(|| select_simplest_failure(self.iter_remaining_results()))
        else {
            return;
        };
        let context = MatchContext::new(self.contract, &self.remaining_results);
        let matched = iter_matchers().find_map(|(fault, matcher)| match matcher {
            Matcher::TotalFailure(is_match, hint) if is_match(context, counterexample) => {
                Some(FaultMatch { fault, hint: hint.map(|hint| message!(hint)) })
            }
            _ => None,
        });
        let matched = matched.unwrap_or_else(|| get_generic_fault(counterexample).into());
        self.report_fault(matched, Severity::Total, counterexample);
    }

    /// Reports the faults whose triggers of `current_stage` match, and removes the results that they affect.
    fn apply_triggers(&mut self, current_stage: TriggerStage) {
        let results = self.remaining_results.clone();
        let explains_start_is_goal =
            |diagnosis: &Diagnosis| has_trait(diagnosis.fault, FaultTrait::ExplainsStartIsGoal);
        let context = MatchContext {
            has_general_fault: has_general_fault(&self.diagnoses),
            is_start_is_goal_explained: !self.repair.is_empty()
                || self.diagnoses.iter().any(explains_start_is_goal),
            ..MatchContext::new(self.contract, &results)
        };
        for (fault, matcher) in iter_matchers() {
            if let Matcher::Trigger { stage, is_evidence, is_affected } = matcher
                && stage == current_stage
                && let Some(counterexample) = select_simplest_failure(
                    self.iter_remaining_results()
                        .filter(|result| result.is_failure() && is_evidence(context, result)),
                )
            {
                self.report_fault(fault.into(), Severity::Standard, counterexample);
                self.remaining_results.retain(|result| !is_affected(context, result));
            }
        }
    }

    /// Reports the fault of the search itself, from the cases that have a nontrivial path.
    fn classify_main_fault(&mut self) {
        let results: Vec<&TestResult> = self
            .iter_remaining_results()
            .filter(|result| result.case.has_nontrivial_path())
            .collect();
        let context = MatchContext::new(self.contract, &results);
        for (fault, matcher) in iter_matchers() {
            if let Matcher::OtherAlgorithm(find_result, hint) = matcher
                && let Some(result) = find_result(context)
            {
                let matched = FaultMatch { fault, hint: Some(message!(hint)) };
                return self.report_fault(matched, Severity::Standard, result);
            }
        }
        let Some(mut counterexample) = select_simplest_failure(context.iter_results()) else {
            return;
        };
        let mut faults = match_models(context);
        if faults.is_empty() {
            let fault = find_matching_fault(
                |matcher| matches!(matcher, Matcher::Fallback(is_match) if is_match(context)),
            );
            faults.push(fault.unwrap_or_else(|| get_generic_fault(counterexample)).into());
            // The same violation on a special input has the same cause.
            self.remaining_results.retain(|result| {
                !context.iter_failures().any(|failure| failure.violation == result.violation)
            });
        }
        if let [matched] = &faults[..]
            && has_trait(matched.fault, FaultTrait::NeedsConsistentCounterexample)
        {
            let consistent_results =
                context.iter_results().filter(|result| result.case.is_consistent);
            counterexample = select_simplest_failure(consistent_results).unwrap_or(counterexample);
        }
        let unsolved_count =
            results.iter().filter(|result| result.get_valid_path().is_none()).count();
        let severity =
            if 2 * unsolved_count > results.len() { Severity::Major } else { Severity::Standard };
        for matched in faults {
            if !contains_fault(&self.diagnoses, matched.fault) {
                self.report_fault(matched, severity, counterexample);
            }
        }
    }
}

/// Returns the faults that explain the paths and the expansions in `results`.
fn diagnose_search(results: &[&TestResult], contract: &SearchContract) -> Vec<Diagnosis> {
    let repair = PathRepair::infer_from_results(results, contract);
    let mut repaired_results = Vec::new();
    let remaining_results = if repair.is_empty() {
        results.to_vec()
    } else {
        repaired_results
            .extend(results.iter().map(|result| repair.repair_result(result, contract)));
        repaired_results.iter().collect()
    };
    let mut classifier = Classifier { contract, remaining_results, repair, diagnoses: Vec::new() };
    // A submission that does not search can guess a path of one edge.
    let solves_long_path = |result: &TestResult| {
        result.get_valid_path().is_some_and(|(path, _)| path.len() > 2)
            && result.case.optimal_path.len() > 2
    };
    if !classifier.iter_remaining_results().any(solves_long_path) {
        classifier.classify_total_failure();
        return classifier.diagnoses;
    }
    let repairable_results =
        results.iter().zip(&repaired_results).filter_map(|(&result, repaired)| {
            let is_invalid =
                result.case.optimal_path.len() > 1 && result.get_valid_path().is_none();
            (is_invalid && !repaired.is_failure()).then_some(result)
        });
    if let Some(counterexample) = select_simplest_failure(repairable_results) {
        let hints = classifier.repair.list_hints();
        classifier
            .diagnoses
            .push(Diagnosis { hints, ..Diagnosis::new(Fault::BrokenPath, counterexample) });
    }
    classifier.apply_triggers(TriggerStage::Exception);
    classifier.apply_triggers(TriggerStage::BeforeMainFault);
    classifier.classify_main_fault();
    classifier.apply_triggers(TriggerStage::AfterMainFault);
    if classifier.diagnoses.is_empty()
        && let Some(failure) = select_simplest_failure(classifier.iter_remaining_results())
    {
        classifier.report_fault(get_generic_fault(failure).into(), Severity::Standard, failure);
    }
    classifier.diagnoses
}

/// Returns `result` without the cost and the actions that the submission reported beside its path.
fn remove_report(result: &TestResult) -> Cow<'_, TestResult> {
    let trace = &result.trace;
    if trace.is_cost_only || (trace.reported_cost.is_none() && trace.wrong_action_index.is_none()) {
        return Cow::Borrowed(result);
    }
    Cow::Owned(TestResult {
        case: result.case.clone(),
        trace: SearchTrace { reported_cost: None, wrong_action_index: None, ..trace.clone() },
        violation: result.violation.clone().filter(|_| !result.has_wrong_report()),
    })
}

/// Returns the faults that explain the failures in `results`.
pub fn diagnose_results(results: &[&TestResult], contract: &SearchContract) -> Vec<Diagnosis> {
    // A wrong action or cost beside a correct path is not evidence about the search.
    let without_reports: Vec<_> = results.iter().map(|&result| remove_report(result)).collect();
    let all_results: Vec<&TestResult> = without_reports.iter().map(AsRef::as_ref).collect();
    let ordinary_results: Vec<&TestResult> =
        all_results.iter().copied().filter(|result| !result.case.is_extreme()).collect();
    let mut diagnoses = diagnose_search(&ordinary_results, contract);
    let is_search_correct = !has_general_fault(&diagnoses);
    let is_new_extreme_fault = |diagnosis: &Diagnosis| {
        diagnosis.counterexample.case.is_extreme() && !contains_fault(&diagnoses, diagnosis.fault)
    };
    if is_search_correct
        && all_results.iter().any(|result| result.case.is_extreme() && result.is_failure())
        && let Some(mut diagnosis) =
            diagnose_search(&all_results, contract).into_iter().find(is_new_extreme_fault)
    {
        if !has_trait(diagnosis.fault, FaultTrait::MagnifiedByExtremeInput) {
            diagnosis.fault = Fault::ExtremeInput;
            diagnosis.severity = Severity::Standard;
        }
        diagnoses.push(diagnosis);
    }
    let wrong_reports = results.iter().copied().filter(|result| result.has_wrong_report());
    if let Some(counterexample) = select_simplest_failure(wrong_reports) {
        let fault = get_generic_fault(counterexample);
        // A search that computes a wrong g also reports a wrong cost, which is not a second fault.
        let is_explained =
            !is_search_correct && counterexample.has_violation(&Violation::WrongCost);
        if !is_explained && !contains_fault(&diagnoses, fault) {
            diagnoses.push(Diagnosis::new(fault, counterexample));
        }
    }
    diagnoses
}

#[cfg(test)]
mod tests {
    use super::super::testing::{create_contract, create_result};
    use super::*;
    use crate::search::Algorithm;

    /// Diagnoses an A* from `searches`, each of which is a graph, an expansion order and a path.
    fn diagnose_searches(searches: &[[&str; 3]]) -> Vec<(Fault, Severity)> {
        let contract = create_contract(Algorithm::Astar);
        let results: Vec<_> = searches
            .iter()
            .map(|[graph, order, path]| create_result(graph, order, path, &contract))
            .collect();
        let diagnoses = diagnose_results(&results.iter().collect::<Vec<_>>(), &contract);
        diagnoses.iter().map(|diagnosis| (diagnosis.fault, diagnosis.severity)).collect()
    }

    const CORRECT_SEARCH: [&str; 3] = ["SA:1 AG:1", "SA", "SAG"];

    #[test]
    fn correct_results_have_no_fault() {
        assert_eq!(diagnose_searches(&[CORRECT_SEARCH, ["SA:1", "SA", ""]]), []);
    }

    #[test]
    fn duplicate_policy_names_the_fault() {
        for (search, fault) in [
            (["SA:3 SB:1 BA:1 AG:3 B=4", "SAB", "SAG"], Fault::NoReopening),
            (["SA:5 SB:1 BA:1 AG:1", "SBA", "SAG"], Fault::NoRelaxation),
        ] {
            assert_eq!(diagnose_searches(&[CORRECT_SEARCH, search]), [(fault, Severity::Standard)]);
        }
    }

    #[test]
    fn total_failure_distinguishes_a_stub_from_a_discarded_path() {
        for (order, fault) in [("", Fault::NotImplemented), ("SA", Fault::BrokenPath)] {
            assert_eq!(
                diagnose_searches(&[["SA:1 SB:5 AG:1", order, ""]]),
                [(fault, Severity::Total)]
            );
        }
    }

    #[test]
    fn path_to_an_unreachable_goal_is_an_edge_case_fault() {
        let faults = diagnose_searches(&[CORRECT_SEARCH, ["SA:1", "SA", "SA"]]);
        assert_eq!(faults, [(Fault::UnreachableGoal, Severity::Standard)]);
    }

    #[test]
    fn failure_only_with_huge_costs_is_an_extreme_input() {
        let faults = diagnose_searches(&[CORRECT_SEARCH, ["SA:3000000000 AG:1", "S", ""]]);
        assert_eq!(faults, [(Fault::ExtremeInput, Severity::Standard)]);
    }
}
