//! Evaluates an assertion on the records of an experiment.

use std::ops::RangeInclusive;

use super::{Aggregation, Assertion, Condition, Quantity};
use crate::experiment::planned_map::{InstanceId, PlannedMap};
use crate::record::{
    CheckResult, DominanceRelation, ExpectationResult, InstanceRecord, Label, Run, Verdict,
    join_labels,
};
use crate::space::{AnySpace, CostScale, Tolerance};
use crate::text::{format_cost, format_count, format_number, format_significant, format_thousands};

/// The result of a condition on one search or check.
struct Observation {
    is_satisfied: bool,
    /// False if a limit stopped the search, so that the condition is neither confirmed nor refuted.
    is_conclusive: bool,
    actual: String,
    /// The measured value and that of the comparison search, for computing means.
    values: Option<(f64, f64)>,
}

impl Observation {
    /// Returns a conclusive observation without numeric values.
    fn new(is_satisfied: bool, actual: String) -> Self {
        Self { is_satisfied, is_conclusive: true, actual, values: None }
    }

    fn from_equality<T: PartialEq + ToString>(actual: &T, expected: &T) -> Self {
        Self::new(actual == expected, actual.to_string())
    }

    fn from_failure(actual: impl Into<String>) -> Self {
        Self::new(false, actual.into())
    }

    fn from_stopped_search(actual: &str) -> Self {
        Self {
            is_conclusive: false,
            ..Self::from_failure(format!("{actual}, but a limit stopped the search"))
        }
    }

    fn from_range(value: f64, range: &RangeInclusive<f64>, tolerance: Tolerance) -> Self {
        let is_satisfied =
            !tolerance.is_less(value, *range.start()) && !tolerance.is_less(*range.end(), value);
        // A value that is slightly out of range must not be rounded to the expected value.
        let actual = if !is_satisfied
            && [range.start(), range.end()]
                .iter()
                .any(|&&bound| format_cost(bound) == format_cost(value))
        {
            format_number(value)
        } else {
            format_cost(value)
        };
        Self { is_conclusive: true, is_satisfied, actual, values: Some((value, 0.0)) }
    }

    fn from_expansion_counts(value: f64, comparison: f64, factor: Option<f64>) -> Self {
        let factor_text = if value > 0.0 {
            format!(", a factor of {}", format_significant(comparison / value, 3))
        } else {
            String::new()
        };
        Self {
            is_conclusive: true,
            is_satisfied: factor.map_or(value < comparison, |factor| value * factor <= comparison),
            actual: format!(
                "{} versus {}{factor_text}",
                format_thousands(value.round() as u64),
                format_thousands(comparison.round() as u64)
            ),
            values: Some((value, comparison)),
        }
    }

    fn from_states(actual: &[Label], expected: &[String], space: &AnySpace) -> Self {
        let expected: Vec<Label> = expected
            .iter()
            .filter_map(|text| Some(space.get_label(space.parse_state(text).ok()?)))
            .collect();
        Self::new(actual == expected, join_labels(actual, ", "))
    }
}

impl Assertion {
    /// Evaluates the assertion on `records`, which are the results of the instances of `maps` in plan order.
    pub fn evaluate_records(
        &self,
        maps: &[PlannedMap],
        records: &[(InstanceId, InstanceRecord)],
    ) -> ExpectationResult {
        let mut observations = Vec::new();
        for (id, record) in records {
            let planned_map = &maps[id.map_index];
            let number = planned_map.map.instances[id.instance_index].number;
            if self.map_indices.binary_search(&id.map_index).is_ok()
                && self.instance_number.is_none_or(|selected| selected == number)
            {
                observations.extend(
                    self.observe_instance(planned_map, record)
                        .into_iter()
                        .map(|(label, observation)| (record, label, observation)),
                );
            }
        }
        let satisfied_count =
            observations.iter().filter(|(.., observation)| observation.is_satisfied).count();
        let summary = format!(
            "true in {} of {}",
            format_thousands(satisfied_count as u64),
            format_count(observations.len(), "case")
        );
        let describe_example = |is_satisfied: bool| {
            let case = observations.iter().find(|(.., observation)| {
                observation.is_satisfied == is_satisfied
                    && (self.aggregation != Aggregation::Mean || observation.values.is_none())
            });
            case.map(|(record, label, observation)| {
                format!(
                    "{} ({}, instance {}: {label})",
                    observation.actual, record.descriptor.map, record.descriptor.instance
                )
            })
        };
        let values: Option<Vec<(f64, f64)>> =
            observations.iter().map(|(.., observation)| observation.values).collect();
        let (is_satisfied, actual) = match (self.aggregation, observations.as_slice()) {
            (_, []) => (false, "no matching result".to_owned()),
            (_, [(.., only_observation)]) => {
                (only_observation.is_satisfied, only_observation.actual.clone())
            }
            (Aggregation::Each, _) => (
                satisfied_count == observations.len(),
                describe_example(false)
                    .map_or(summary.clone(), |case| format!("{summary}; found {case}")),
            ),
            (Aggregation::Some, _) => (
                satisfied_count > 0,
                describe_example(satisfied_count > 0)
                    .map_or(summary.clone(), |case| format!("{summary}; for example, {case}")),
            ),
            (Aggregation::Mean, _) => values.map_or_else(
                || (false, describe_example(false).unwrap_or_default()),
                |values| self.evaluate_mean(&values),
            ),
        };
        ExpectationResult {
            line: self.line_number,
            claim: self.claim.clone(),
            expected: self.format_description(),
            actual,
            is_negated: self.is_negated,
            has_passed: is_satisfied != self.is_negated
                && (is_satisfied
                    || observations.iter().all(|(.., observation)| observation.is_conclusive)),
        }
    }

    /// Evaluates the condition on the means of `values`. Returns whether it is satisfied, and the actual value as text.
    fn evaluate_mean(&self, values: &[(f64, f64)]) -> (bool, String) {
        let (value, comparison) =
            values.iter().fold((0.0, 0.0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1));
        let count = values.len() as f64;
        let mean = match &self.condition {
            Condition::InRange(_, range) => Observation::from_range(
                value / count,
                range,
                CostScale::new_identity([f64::MIN_POSITIVE]).get_tolerance(),
            ),
            Condition::FewerExpansions(_, factor) => {
                Observation::from_expansion_counts(value / count, comparison / count, *factor)
            }
            _ => Observation::from_failure("no mean"),
        };
        (mean.is_satisfied, format!("{} over {}", mean.actual, format_count(values.len(), "case")))
    }

    /// Returns an observation, with a label, for each selected search or check in `record`.
    fn observe_instance(
        &self,
        planned_map: &PlannedMap,
        record: &InstanceRecord,
    ) -> Vec<(String, Observation)> {
        let space = &planned_map.map.space;
        if self.condition.is_check_condition() {
            let checks = self
                .selector
                .select_heuristics(planned_map)
                .into_iter()
                .map(|index| &record.checks[index].0);
            return checks
                .filter_map(|check| {
                    Some((check.heuristic.clone(), self.observe_check(check, record, space)?))
                })
                .collect();
        }
        let runs = self
            .selector
            .select_searches(planned_map)
            .into_iter()
            .map(|index| (index, &record.runs[index]));
        let Condition::FewerExpansions(comparison_selector, factor) = &self.condition else {
            return runs
                .map(|(_, run)| {
                    (
                        run.settings.format_label(),
                        self.observe_run(run, space).unwrap_or_else(|| {
                            Observation::from_failure(format!("none, with status {}", run.status))
                        }),
                    )
                })
                .collect();
        };
        let compare_run = |(index, run): (usize, &Run)| {
            let comparison_runs = comparison_selector
                .select_searches(planned_map)
                .into_iter()
                .filter(|&other| other != index)
                .map(|other| &record.runs[other]);
            // A comparison search that a limit stopped would have expanded even more states.
            let observe_comparison = |comparison_run: &Run| {
                let observation = Observation::from_expansion_counts(
                    run.counts.expanded as f64,
                    comparison_run.counts.expanded as f64,
                    *factor,
                );
                let is_conclusive = run.status.is_finished()
                    && (comparison_run.status.is_finished()
                        || (comparison_run.status.is_limit_exceeded() && observation.is_satisfied));
                if is_conclusive {
                    observation
                } else {
                    Observation::from_stopped_search(&observation.actual)
                }
            };
            comparison_runs
                .map(|comparison_run| {
                    (run.settings.format_label(), observe_comparison(comparison_run))
                })
                .collect::<Vec<_>>()
        };
        runs.flat_map(compare_run).collect()
    }

    /// Returns the observation for `check` of `record`, or `None` if the condition does not apply to it.
    fn observe_check(
        &self,
        check: &CheckResult,
        record: &InstanceRecord,
        space: &AnySpace,
    ) -> Option<Observation> {
        Some(match &self.condition {
            Condition::Admissible(verdict) => {
                Observation::from_equality(&check.admissible, verdict)
            }
            Condition::Consistent(verdict) => {
                Observation::from_equality(&check.consistent, verdict)
            }
            Condition::InRange(Quantity::Overestimates, range) => Observation::from_range(
                check.overestimate_count as f64,
                range,
                space.get_tolerance(),
            ),
            Condition::InRange(_, range) => Observation::from_range(
                check.inconsistent_edge_count as f64,
                range,
                space.get_tolerance(),
            ),
            Condition::Dominates(other)
                if *other != check.heuristic
                    && record.checks.iter().any(|(check, _)| check.heuristic == *other) =>
            {
                match record.dominance.iter().find(|dominance| {
                    dominance.heuristics.contains(other)
                        && dominance.heuristics.contains(&check.heuristic)
                }) {
                    None => {
                        Observation::from_failure("one of the two heuristics is not admissible")
                    }
                    Some(dominance)
                        if dominance.relation == DominanceRelation::Dominates
                            && dominance.heuristics[0] == *other =>
                    {
                        Observation::from_failure(format!("{other} dominates"))
                    }
                    Some(dominance) => Observation::new(
                        matches!(
                            dominance.relation,
                            DominanceRelation::Dominates | DominanceRelation::Equal
                        ),
                        dominance.relation.to_string(),
                    ),
                }
            }
            _ => return None,
        })
    }

    /// Returns the observation for `run`, or `None` if `run` does not have the value that the condition tests.
    fn observe_run(&self, run: &Run, space: &AnySpace) -> Option<Observation> {
        let tolerance = space.get_tolerance();
        // The counts of a stopped search are lower bounds, and it has no other results.
        let has_no_upper_bound =
            matches!(&self.condition, Condition::InRange(_, range) if range.end().is_infinite());
        if run.status.is_limit_exceeded()
            && !has_no_upper_bound
            && !matches!(
                self.condition,
                Condition::Status(_) | Condition::Optimal(Verdict::Unknown)
            )
        {
            return Some(Observation::from_stopped_search(&format!("status {}", run.status)));
        }
        Some(match &self.condition {
            Condition::Status(status) => Observation::from_equality(&run.status, status),
            Condition::Optimal(verdict) => {
                Observation::from_equality(&Verdict::from(run.is_optimal()), verdict)
            }
            Condition::Path(states) => Observation::from_states(run.path.as_ref()?, states, space),
            Condition::Order(states) => {
                Observation::from_states(&run.trace.as_ref()?.order, states, space)
            }
            Condition::IdaStarBounds(expected) => {
                let bounds = &run.trace.as_ref()?.bounds;
                let is_satisfied = bounds.len() == expected.len()
                    && bounds.iter().zip(expected).all(|(&a, &b)| tolerance.is_equal(a, b));
                Observation::new(is_satisfied, format_numbers(bounds))
            }
            Condition::ExpansionBounds([lower, upper]) => {
                let bounds = run.evaluation?.expansion_bounds?;
                Observation::from_equality(
                    &format!("{} to {}", bounds.lower, bounds.upper),
                    &format!("{lower} to {upper}"),
                )
            }
            Condition::InRange(quantity, range) => {
                let counts = run.counts;
                let value = match quantity {
                    Quantity::Cost => run.cost?,
                    Quantity::CostRatio => run.get_cost_ratio()?,
                    Quantity::BranchingFactor => run.branching_factor?,
                    Quantity::Expanded => counts.expanded as f64,
                    Quantity::Generated => counts.generated as f64,
                    Quantity::Popped => counts.popped as f64,
                    Quantity::Reopened => counts.reopened? as f64,
                    Quantity::PeakFrontier => counts.peak_frontier as f64,
                    Quantity::Overestimates | Quantity::InconsistentEdges => return None,
                };
                Observation::from_range(value, range, tolerance)
            }
            _ => return None,
        })
    }

    /// Returns the assertion as text for reports.
    fn format_description(&self) -> String {
        let condition = match &self.condition {
            Condition::InRange(quantity, range) => match (*range.start(), *range.end()) {
                (lower, upper) if lower == upper => {
                    format!("{quantity} is {}", format_number(lower))
                }
                (f64::NEG_INFINITY, upper) => {
                    format!("{quantity} is at most {}", format_number(upper))
                }
                (lower, f64::INFINITY) => {
                    format!("{quantity} is at least {}", format_number(lower))
                }
                (lower, upper) => {
                    format!(
                        "{quantity} is from {} to {}",
                        format_number(lower),
                        format_number(upper)
                    )
                }
            },
            Condition::Status(status) => format!("status is {status}"),
            Condition::Optimal(verdict) => format!("optimal is {verdict}"),
            Condition::Admissible(verdict) => format!("admissible is {verdict}"),
            Condition::Consistent(verdict) => format!("consistent is {verdict}"),
            Condition::Path(states) => format!("path is {}", states.join(", ")),
            Condition::Order(states) => format!("order is {}", states.join(", ")),
            Condition::IdaStarBounds(bounds) => {
                format!("IDA* bounds are {}", format_numbers(bounds))
            }
            Condition::ExpansionBounds([lower, upper]) => {
                format!("expansion bounds are {lower} to {upper}")
            }
            Condition::FewerExpansions(comparison, None) => {
                format!("expands fewer states than {}", comparison.format_description())
            }
            Condition::FewerExpansions(comparison, Some(factor)) => format!(
                "expands at least {} times fewer states than {}",
                format_number(*factor),
                comparison.format_description()
            ),
            Condition::Dominates(other) => format!("dominates {other}"),
        };
        let map = self.map_pattern.as_ref().map(|map| format!("on {map}"));
        let subject = [
            Some(self.selector.format_description()),
            map,
            self.instance_number.map(|number| format!("(instance {number})")),
        ];
        let subject = subject
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" ");
        let aggregation = match self.aggregation {
            Aggregation::Each => "",
            Aggregation::Some => " in some case",
            Aggregation::Mean => " on average",
        };
        format!("{subject}{}{condition}{aggregation}", if subject.is_empty() { "" } else { ": " })
    }
}

fn format_numbers(values: &[f64]) -> String {
    values.iter().map(|&value| format_number(value)).collect::<Vec<_>>().join(", ")
}
