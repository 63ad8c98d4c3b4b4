//! Computes the score statistics and the fault frequencies of a class.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::format::format_points;
use crate::record::{Fault, Finding, Rubric, StudentResult, TaskRubric};
use crate::report::text_table::{Column, TextTable};
use crate::text::format_significant;

/// The statistics of a non-empty set of scores.
pub struct ScoreStatistics {
    pub score_count: usize,
    pub full_score_count: usize,
    pub mean: f64,
    pub median: f64,
    pub min_score: f64,
}

impl ScoreStatistics {
    /// Returns the statistics of `scores` out of `max_points`, or `None` if there are no scores.
    pub fn from_scores(scores: impl Iterator<Item = f64>, max_points: f64) -> Option<Self> {
        let mut scores: Vec<f64> = scores.collect();
        scores.sort_by(f64::total_cmp);
        let min_score = *scores.first()?;
        let score_count = scores.len();
        Some(Self {
            score_count,
            full_score_count: scores.iter().filter(|&&score| score >= max_points).count(),
            mean: scores.iter().sum::<f64>() / score_count as f64,
            median: f64::midpoint(scores[(score_count - 1) / 2], scores[score_count / 2]),
            min_score,
        })
    }
}

/// Returns the row of statistics for the task `name`, or `None` if `scores` is empty.
fn build_statistics_row(
    name: &str,
    max_points: f64,
    scores: impl Iterator<Item = f64>,
) -> Option<Vec<String>> {
    let statistics = ScoreStatistics::from_scores(scores, max_points)?;
    Some(vec![
        name.to_owned(),
        format_points(max_points),
        format_significant(statistics.mean, 3),
        format_points(statistics.median),
        format_points(statistics.min_score),
        format!("{} of {}", statistics.full_score_count, statistics.score_count),
    ])
}

/// Returns the score statistics of each task, and of the total if there are several tasks.
pub fn build_statistics_table(rubric: &Rubric, student_results: &[StudentResult]) -> TextTable {
    let mut rows = Vec::new();
    for (index, task) in rubric.tasks.iter().enumerate() {
        let scores =
            student_results.iter().filter_map(|result| result.task_results[index].get_score());
        rows.extend(build_statistics_row(&task.name, task.points, scores));
    }
    if rubric.tasks.len() > 1 {
        let scores = student_results.iter().filter_map(StudentResult::get_score);
        rows.extend(build_statistics_row("(all)", rubric.get_max_points(), scores));
    }
    let numeric_columns = ["points", "mean", "median", "lowest", "full score"].map(Column::Number);
    TextTable::new([Column::Text("task")].into_iter().chain(numeric_columns), rows)
}

/// Iterates over the findings of `student_result` with a penalty, except in tasks that were regraded to the
/// maximum score.
pub fn iter_penalized_findings<'a>(
    rubric: &'a Rubric,
    student_result: &'a StudentResult,
) -> impl Iterator<Item = (&'a TaskRubric, &'a Finding)> {
    let results = rubric.tasks.iter().zip(&student_result.task_results);
    results
        .filter(|(task, result)| {
            result.regrade.as_ref().is_none_or(|(points, _)| *points < task.points)
        })
        .flat_map(|(task, result)| {
            result.iter_penalized_findings().map(move |finding| (task, finding))
        })
}

/// The occurrences of one fault in one task.
pub struct FaultGroup<'a> {
    pub task_name: &'a str,
    /// The first finding, which has the fault and its explanation.
    pub first_finding: &'a Finding,
    /// The student of each occurrence.
    pub students: Vec<&'a StudentResult>,
}

/// Groups the penalized findings by task and fault, in task order and then by decreasing frequency.
pub fn group_findings_by_fault<'a>(
    rubric: &'a Rubric,
    student_results: &'a [StudentResult],
) -> Vec<FaultGroup<'a>> {
    let mut groups: IndexMap<(&str, Fault), FaultGroup> = IndexMap::new();
    for student_result in student_results {
        for (task, finding) in iter_penalized_findings(rubric, student_result) {
            let group = groups.entry((&task.name, finding.fault)).or_insert_with(|| FaultGroup {
                task_name: &task.name,
                first_finding: finding,
                students: Vec::new(),
            });
            group.students.push(student_result);
        }
    }
    groups.sort_by_cached_key(|&(task_name, fault), group| {
        let task_index = rubric.tasks.iter().position(|task| task.name == task_name);
        (task_index, Reverse(group.students.len()), fault)
    });
    groups.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn median_of_even_count_is_midpoint() {
        let statistics = ScoreStatistics::from_scores([10.0, 0.0, 4.0, 10.0].into_iter(), 10.0);
        let statistics = statistics.unwrap();
        assert_eq!([statistics.min_score, statistics.mean, statistics.median], [0.0, 6.0, 7.0]);
        assert_eq!(statistics.full_score_count, 2);
    }

    #[test]
    fn empty_scores_have_no_statistics() {
        assert!(ScoreStatistics::from_scores(std::iter::empty(), 10.0).is_none());
    }
}
