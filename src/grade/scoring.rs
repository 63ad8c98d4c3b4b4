//! Converts faults to points.

use hashbrown::HashMap;

use crate::record::{
    Criterion, Fault, Finding, MessageId, Severity, TaskResult, message, round_points,
};

/// The faults that prevent the code from running.
const FATAL_FAULTS: [Fault; 4] =
    [Fault::MissingFile, Fault::SyntaxError, Fault::MissingFunction, Fault::NotImplemented];

/// Returns a criterion named `title`. Its limit `percent` and the penalties in `faults` are
/// percentages of `points`.
pub fn build_criterion(
    title: MessageId,
    points: f64,
    percent: f64,
    faults: &[(Fault, f64)],
) -> Criterion {
    let to_points = |percent: f64| round_points(points * percent / 100.0);
    Criterion {
        title: message!(title),
        points: to_points(percent),
        penalties: faults.iter().map(|&(fault, percent)| (fault, to_points(percent))).collect(),
    }
}

/// Returns `points`, scaled by `limit / sum` if `sum` exceeds `limit`.
fn scale_to_limit(points: f64, sum: f64, limit: f64) -> f64 {
    if sum > limit { points * limit / sum } else { points }
}

/// The penalty for one finding, before any limit is applied.
struct Penalty {
    points: f64,
    /// The index of the criterion whose limit applies, or `None` if only the task's limit does.
    criterion_index: Option<usize>,
}

/// The maximum score of a task, and the penalty for each fault.
pub struct ScoringRules {
    pub points: f64,
    pub criteria: Vec<Criterion>,
    custom_explanations: HashMap<Fault, String>,
}

impl ScoringRules {
    /// Returns the rules for code that is worth `points`: `criteria`, and one for the fatal faults.
    pub fn for_code(points: f64, mut criteria: Vec<Criterion>) -> Self {
        criteria.retain(|criterion| !criterion.penalties.is_empty());
        let fatal_penalties = FATAL_FAULTS.map(|fault| (fault, 100.0));
        criteria.push(build_criterion(MessageId::CriterionRuns, points, 100.0, &fatal_penalties));
        Self { points, criteria, custom_explanations: HashMap::new() }
    }

    /// Returns the rules for a written answer that is worth `points`, with no partial credit.
    pub fn for_answer(points: f64) -> Self {
        let faults = [Fault::WrongCost, Fault::WrongAnswer, Fault::MissingAnswer]
            .map(|fault| (fault, 100.0));
        let criteria = vec![build_criterion(MessageId::CriterionAnswer, points, 100.0, &faults)];
        Self { points, criteria, custom_explanations: HashMap::new() }
    }

    /// Returns the faults that the criteria list.
    pub fn list_faults(&self) -> impl Iterator<Item = Fault> {
        self.criteria.iter().flat_map(|criterion| &criterion.penalties).map(|&(fault, _)| fault)
    }

    /// Sets the penalty for `fault` to `points`, and raises its criterion's limit to at least that.
    /// Returns false if no criterion lists `fault`.
    pub fn set_penalty(&mut self, fault: Fault, points: f64) -> bool {
        for criterion in &mut self.criteria {
            if let Some(entry) = criterion.penalties.iter_mut().find(|(other, _)| *other == fault) {
                entry.1 = points;
                criterion.points = criterion.points.max(points);
                return true;
            }
        }
        false
    }

    /// Replaces the built-in explanation of `fault` with `text`.
    pub fn set_explanation(&mut self, fault: Fault, text: String) {
        self.custom_explanations.insert(fault, text);
    }

    /// Returns the index of the criterion that lists `fault`, and the fault's penalty.
    fn find_penalty(&self, fault: Fault) -> Option<(usize, f64)> {
        self.criteria.iter().enumerate().find_map(|(index, criterion)| {
            Some((index, criterion.penalties.iter().find(|(other, _)| *other == fault)?.1))
        })
    }

    fn compute_penalty(&self, finding: &Finding) -> Penalty {
        // The rubric does not list faults that are rare in this kind of task.
        let (index, points) = self
            .find_penalty(finding.fault)
            .or_else(|| self.find_penalty(Fault::Unexplained))
            .unwrap_or((0, self.points));
        match finding.severity {
            Severity::OutsideContract => Penalty { points: 0.0, criterion_index: None },
            Severity::Points(missed_points) if points > 0.0 => Penalty {
                points: missed_points * points / self.criteria[index].points,
                criterion_index: Some(index),
            },
            // A major fault fails both the path criterion and the search criterion.
            Severity::Major if points > 0.0 => {
                let other_fault = match finding.fault {
                    Fault::BrokenPath | Fault::WrongCost => Fault::Unexplained,
                    _ => Fault::BrokenPath,
                };
                let other_points = self.find_penalty(other_fault).map_or(0.0, |(_, points)| points);
                Penalty { points: points + other_points, criterion_index: None }
            }
            Severity::Total if !FATAL_FAULTS.contains(&finding.fault) => {
                Penalty { points: self.points, criterion_index: None }
            }
            _ => Penalty { points, criterion_index: Some(index) },
        }
    }

    /// Returns the points of `penalty`, scaled so that the `penalties` of its criterion do not
    /// exceed that criterion's limit.
    fn apply_criterion_limit(&self, penalty: &Penalty, penalties: &[Penalty]) -> f64 {
        let Some(index) = penalty.criterion_index else { return penalty.points };
        let same_criterion = penalties.iter().filter(|other| other.criterion_index == Some(index));
        let sum = same_criterion.map(|other| other.points).sum();
        scale_to_limit(penalty.points, sum, self.criteria[index].points)
    }

    /// Returns `result` with its score and each finding's deduction. Penalties whose sum exceeds the
    /// limit of their criterion or of the task are scaled proportionally.
    pub fn apply_penalties(&self, mut result: TaskResult) -> TaskResult {
        if let Some(total_failure_index) =
            result.findings.iter().position(|finding| finding.severity == Severity::Total)
        {
            result.findings = vec![result.findings.swap_remove(total_failure_index)];
        }
        let penalties: Vec<Penalty> =
            result.findings.iter().map(|finding| self.compute_penalty(finding)).collect();
        let deductions: Vec<f64> = penalties
            .iter()
            .map(|penalty| self.apply_criterion_limit(penalty, &penalties))
            .collect();
        let total_deduction: f64 = deductions.iter().sum();
        for (finding, deduction) in result.findings.iter_mut().zip(deductions) {
            finding.penalty = round_points(scale_to_limit(deduction, total_deduction, self.points));
            finding.custom_explanation = self.custom_explanations.get(&finding.fault).cloned();
        }
        result.findings.sort_by(|first, second| second.penalty.total_cmp(&first.penalty));
        TaskResult {
            points: Some(round_points((self.points - total_deduction).max(0.0))),
            ..result
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{ScoringRules, build_criterion};
    use crate::record::Fault::{
        BrokenPath, EarlyGoalTest, IllegalMove, NoReopening, SyntaxError, Unexplained,
        WeakHeuristic,
    };
    use crate::record::Severity::{Major, OutsideContract, Points, Standard, Total};
    use crate::record::{Fault, Finding, MessageId, Severity, TaskResult};

    /// Returns the rules of a 10-point task with 2 points for the path and 5 for the search.
    fn build_search_rules() -> ScoringRules {
        let search_faults = [(EarlyGoalTest, 50.0), (NoReopening, 25.0), (Unexplained, 40.0)];
        let criteria = vec![
            build_criterion(MessageId::CriterionPath, 10.0, 20.0, &[(BrokenPath, 20.0)]),
            build_criterion(MessageId::CriterionSearch, 10.0, 50.0, &search_faults),
        ];
        ScoringRules::for_code(10.0, criteria)
    }

    fn grade_faults(rules: &ScoringRules, faults: &[(Fault, Severity)]) -> TaskResult {
        let findings = faults
            .iter()
            .map(|&(fault, severity)| Finding::new(fault, severity, Vec::new(), Vec::new()))
            .collect();
        rules.apply_penalties(TaskResult { findings, ..TaskResult::default() })
    }

    fn list_deductions(result: &TaskResult) -> Vec<(Fault, f64)> {
        result.findings.iter().map(|finding| (finding.fault, finding.penalty)).collect()
    }

    #[test]
    fn severity_determines_the_deduction() {
        let cases = [
            (NoReopening, Standard, 7.5),
            (NoReopening, OutsideContract, 10.0),
            (NoReopening, Major, 5.5),
            (BrokenPath, Major, 4.0),
            (NoReopening, Total, 0.0),
        ];
        for (fault, severity, expected) in cases {
            let result = grade_faults(&build_search_rules(), &[(fault, severity)]);
            assert_eq!(result.points, Some(expected), "{fault} {severity:?}");
        }
    }

    #[test]
    fn unlisted_fault_has_the_penalty_of_unexplained() {
        assert_eq!(
            grade_faults(&build_search_rules(), &[(IllegalMove, Standard)]).points,
            Some(6.0)
        );
    }

    #[test]
    fn criterion_limit_scales_only_its_own_faults() {
        let faults = [(NoReopening, Standard), (BrokenPath, Standard), (EarlyGoalTest, Standard)];
        let result = grade_faults(&build_search_rules(), &faults);
        assert_eq!(result.points, Some(3.0));
        let expected = [(EarlyGoalTest, 3.3333), (BrokenPath, 2.0), (NoReopening, 1.6667)];
        assert_eq!(list_deductions(&result), expected);
    }

    #[test]
    fn task_limit_prevents_a_negative_score() {
        let result =
            grade_faults(&build_search_rules(), &[(EarlyGoalTest, Major), (BrokenPath, Major)]);
        assert_eq!(result.points, Some(0.0));
        assert_eq!(list_deductions(&result), [(EarlyGoalTest, 5.3846), (BrokenPath, 4.6154)]);
    }

    #[test]
    fn total_failure_replaces_other_findings() {
        let result =
            grade_faults(&build_search_rules(), &[(BrokenPath, Standard), (SyntaxError, Total)]);
        assert_eq!(list_deductions(&result), [(SyntaxError, 10.0)]);
    }

    #[test]
    fn overrides_change_penalties_and_raise_the_criterion_limit() {
        let mut rules = build_search_rules();
        assert!(rules.set_penalty(BrokenPath, 8.0));
        assert!(rules.set_penalty(NoReopening, 0.0));
        assert!(rules.set_penalty(SyntaxError, 6.0));
        assert!(!rules.set_penalty(IllegalMove, 1.0));
        rules.set_explanation(BrokenPath, "See lecture 3.".to_owned());
        let result = grade_faults(&rules, &[(BrokenPath, Standard), (NoReopening, Major)]);
        assert_eq!(list_deductions(&result), [(BrokenPath, 8.0), (NoReopening, 0.0)]);
        assert_eq!(result.findings[0].custom_explanation.as_deref(), Some("See lecture 3."));
        assert_eq!(grade_faults(&rules, &[(SyntaxError, Total)]).points, Some(4.0));
    }

    #[test]
    fn threshold_points_scale_with_the_overridden_penalty() {
        let criterion =
            build_criterion(MessageId::CriterionInformed, 10.0, 40.0, &[(WeakHeuristic, 40.0)]);
        let mut rules = ScoringRules::for_code(10.0, vec![criterion]);
        assert_eq!(grade_faults(&rules, &[(WeakHeuristic, Points(3.0))]).points, Some(7.0));
        rules.set_penalty(WeakHeuristic, 2.0);
        assert_eq!(grade_faults(&rules, &[(WeakHeuristic, Points(3.0))]).points, Some(8.5));
    }
}
