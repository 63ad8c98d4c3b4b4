//! Checks a student's heuristic and counts its expansions, independently of the interface.

use std::collections::BTreeMap;

use super::evidence::{EvidenceFormatter, build_error_finding, build_value_finding};
use super::thresholds::{self, Threshold};
use crate::check::{CheckOptions, HeuristicAnalysis, KnownErrors};
use crate::execution::ExecutionError;
use crate::grade::attribution::{find_fault, quote_error};
use crate::grade::property::Property;
use crate::grade::scoring::build_criterion;
use crate::heuristic::Heuristic;
use crate::input::Instance;
use crate::record::{
    CheckResult, Criterion, Fault, Finding, Message, MessageId, Severity, TaskResult, WitnessKind,
    message,
};
use crate::text::format_thousands;

/// A search continues for this many expansions past the highest threshold, so that the feedback can report the count.
const EXPANSION_MARGIN: u64 = 20_000;

/// The requirements on a student's heuristic.
pub struct HeuristicEvaluator {
    pub required_property: Property,
    pub thresholds: Vec<Threshold>,
}

/// The accumulated results of one student's heuristic on a task's maps.
#[derive(Default)]
pub struct HeuristicResults {
    /// The first finding of each fault, from the first map on which it occurs.
    pub findings: Vec<Finding>,
    /// The number of expansions, by map index.
    expanded_by_map: BTreeMap<usize, u64>,
    /// The number of checked states on maps that were not checked exhaustively, if there are any.
    sampled_state_count: Option<u64>,
    has_nonzero_value: bool,
}

impl HeuristicResults {
    fn has_fault(&self, fault: Fault) -> bool {
        self.findings.iter().any(|finding| finding.fault == fault)
    }

    /// Returns true if no further map could change the score.
    pub fn is_final(&self) -> bool {
        self.findings.iter().any(|finding| finding.fault != Fault::Inconsistent)
    }
}

impl HeuristicEvaluator {
    /// Returns the criteria of a task that is worth `points`. `extra_penalty` is a fault that is specific
    /// to the task, with its penalty in percent.
    pub fn build_criteria(
        &self,
        points: f64,
        extra_penalty: Option<(Fault, f64)>,
    ) -> Vec<Criterion> {
        use Fault::{Crash, ImpureHeuristic, Inadmissible, OutOfMemory, Timeout};
        let mut correctness_penalties =
            [Inadmissible, ImpureHeuristic, Crash, Timeout, OutOfMemory]
                .map(|fault| (fault, 100.0))
                .to_vec();
        if self.required_property == Property::Consistent {
            correctness_penalties.push((Fault::Inconsistent, 50.0));
        }
        correctness_penalties.extend(extra_penalty);
        let mut criteria = vec![build_criterion(
            MessageId::CriterionProperty,
            points,
            100.0,
            &correctness_penalties,
        )];
        let threshold_points: f64 = self.thresholds.iter().map(|threshold| threshold.points).sum();
        let percent = 100.0 * threshold_points / points;
        if percent > 0.0 {
            let penalties = [(Fault::WeakHeuristic, percent)];
            criteria.push(build_criterion(
                MessageId::CriterionInformed,
                points,
                percent,
                &penalties,
            ));
        }
        criteria
    }

    /// Returns true if a threshold applies to the map with the index `map_index`.
    pub fn has_threshold_for_map(&self, map_index: usize) -> bool {
        self.thresholds.iter().any(|threshold| threshold.applies_to_map(map_index))
    }

    /// Returns each threshold's expansion limit, or `None` if it applies to a hidden map.
    /// `is_hidden` is indexed by map.
    pub fn list_public_thresholds(&self, is_hidden: &[bool]) -> Vec<Option<u64>> {
        let is_public = |threshold: &Threshold| {
            (0..is_hidden.len())
                .all(|map_index| !is_hidden[map_index] || !threshold.applies_to_map(map_index))
        };
        self.thresholds
            .iter()
            .map(|threshold| is_public(threshold).then_some(threshold.max_expanded))
            .collect()
    }

    /// Returns the rubric's sentences about the required property and the thresholds.
    pub fn describe_requirements(&self) -> Vec<Message> {
        let mut messages = vec![message!(match self.required_property {
            Property::Admissible => MessageId::ContractMustBeAdmissible,
            Property::Consistent => MessageId::ContractMustBeConsistent,
        })];
        if !self.thresholds.is_empty() {
            messages.push(message!(MessageId::ContractCounted));
        }
        messages.extend(self.thresholds.iter().flat_map(Threshold::describe_requirements));
        messages
    }

    /// Returns the number of expansions at which the search on one map is stopped.
    fn get_expansion_limit(&self) -> u64 {
        self.thresholds
            .iter()
            .map(|threshold| threshold.max_expanded.saturating_add(EXPANSION_MARGIN))
            .max()
            .unwrap_or(0)
    }

    /// Adds the findings from `check`, and from the `error` of the heuristic's code, to `results`.
    /// Returns `Err` if the check is incomplete and the student is not responsible.
    fn record_check(
        &self,
        check: &CheckResult,
        error: Option<&ExecutionError>,
        formatter: &dyn EvidenceFormatter,
        results: &mut HeuristicResults,
    ) -> Result<(), ExecutionError> {
        let value_witness = check
            .find_witness(WitnessKind::InvalidValue)
            .or(check.find_witness(WitnessKind::Overestimate));
        let student_error =
            check.find_execution_failure().zip(error.filter(|error| error.is_student_fault()));
        results.has_nonzero_value |= check.informedness != Some(0.0);
        let finding = match (student_error, value_witness) {
            (Some((witness, error)), _)
                if witness.kind.is_refutation() || value_witness.is_none() =>
            {
                Some(build_error_finding(formatter, witness, error, check))
            }
            (_, Some(witness)) => {
                Some(build_value_finding(formatter, Fault::Inadmissible, witness, check))
            }
            (_, None) => {
                let edge_witness = check
                    .find_witness(WitnessKind::InconsistentEdge)
                    .filter(|_| !results.has_fault(Fault::Inconsistent));
                let severity = if self.required_property == Property::Consistent {
                    Severity::Standard
                } else {
                    Severity::OutsideContract
                };
                edge_witness.map(|witness| Finding {
                    severity,
                    ..build_value_finding(formatter, Fault::Inconsistent, witness, check)
                })
            }
        };
        results.findings.extend(finding);
        error.filter(|_| !results.is_final()).cloned().map_or(Ok(()), Err)
    }

    /// Checks `heuristic` on `instances`, which have the same goals, of the map with the index `map_index`.
    /// Returns `Err` if the check is incomplete and the student is not responsible.
    pub fn evaluate_instances<S: KnownErrors>(
        &self,
        space: &S,
        map_index: usize,
        instances: &[&Instance],
        heuristic: &Heuristic,
        formatter: &dyn EvidenceFormatter,
        results: &mut HeuristicResults,
    ) -> Result<(), ExecutionError> {
        let starts: Vec<S::State> =
            instances.iter().map(|instance| instance.to_query().start).collect();
        let options = CheckOptions { is_reachable_only: true, ..CheckOptions::default() };
        let analysis = HeuristicAnalysis::new(
            space,
            instances[0].to_query().goals(),
            &starts,
            std::slice::from_ref(heuristic),
            options,
        );
        let check = &analysis.checks[0];
        if !analysis.distances.is_complete() || check.find_execution_failure().is_some() {
            *results.sampled_state_count.get_or_insert(0) += check.state_count;
        }
        self.record_check(check, analysis.errors[0].as_ref(), formatter, results)
            .map_err(|error| error.hide_if(formatter.is_hidden()))?;
        let heuristic = analysis.get_fastest_form(heuristic);
        if !self.has_threshold_for_map(map_index) {
            return Ok(());
        }
        for instance in instances {
            let previous_count = results.expanded_by_map.get(&map_index).copied().unwrap_or(0);
            if results.is_final() || previous_count > self.get_expansion_limit() {
                break;
            }
            let remaining_expansions = self.get_expansion_limit() - previous_count;
            let (expanded_count, error) =
                thresholds::count_expansions(space, instance, heuristic, remaining_expansions);
            results.expanded_by_map.insert(map_index, previous_count + expanded_count);
            if let Some(error) = error {
                let error = error.hide_if(formatter.is_hidden()).require_student_fault()?;
                let summary =
                    vec![message!(MessageId::HeuristicFailsInSearch, error = error.last_line())];
                let evidence = vec![quote_error(&error)];
                results.findings.push(Finding {
                    is_hidden: formatter.is_hidden(),
                    ..Finding::new(find_fault(&error), Severity::Standard, summary, evidence)
                });
            }
        }
        Ok(())
    }

    /// Adds the findings in `results`, and any missed thresholds, to `task_result`.
    pub fn write_result(&self, mut results: HeuristicResults, task_result: &mut TaskResult) {
        if results.is_final() {
            // An inadmissible heuristic is also inconsistent, which is not penalized separately.
            results.findings.retain(|finding| finding.fault != Fault::Inconsistent);
            task_result.findings.extend(results.findings);
            return;
        }
        let threshold_finding = thresholds::find_missed_thresholds(
            &self.thresholds,
            &results.expanded_by_map,
            self.get_expansion_limit(),
        );
        if !self.thresholds.is_empty() && threshold_finding.is_none() {
            let expanded = format_thousands(results.expanded_by_map.values().sum());
            task_result
                .remarks
                .push(message!(MessageId::RemarkExpanded, expanded = expanded).into());
        }
        if let Some(state_count) = results.sampled_state_count {
            let states = format_thousands(state_count);
            task_result.remarks.push(message!(MessageId::RemarkPartial, states = states).into());
        }
        if !results.has_nonzero_value && self.thresholds.is_empty() {
            task_result.review_flags.push(message!(MessageId::FlagZero));
        }
        task_result.findings.extend(results.findings.into_iter().chain(threshold_finding));
    }
}
