//! Stores the grades of a run, so that the next run can report which grades changed and why.

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::batch::{Coverage, SNAPSHOT_FILE_NAME};
use crate::grade::assignment::Assignment;
use crate::grade::submission::SubmissionSet;
use crate::record::{ChangeReason, GradeChange, StudentResult};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize, Default, Clone)]
struct TaskSnapshot {
    points: Option<f64>,
    regrade: Option<(f64, String)>,
    faults: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StudentSnapshot {
    #[serde(rename = "work")]
    submission_hash: String,
    tasks: IndexMap<String, TaskSnapshot>,
}

/// The grades of one run, and the versions of hstar and of the assignment that produced them.
#[derive(Serialize, Deserialize)]
pub struct GradeSnapshot {
    #[serde(rename = "format")]
    format_version: u32,
    #[serde(rename = "hstar")]
    hstar_version: String,
    #[serde(rename = "assignment")]
    assignment_fingerprint: String,
    students: IndexMap<String, StudentSnapshot>,
}

impl StudentSnapshot {
    /// Returns false for a student who was only on the roster, and whose submission hash is that of no files.
    fn has_submitted(&self) -> bool {
        self.submission_hash != blake3::hash(b"").to_hex()[..16]
    }
}

impl TaskSnapshot {
    fn get_score(&self) -> Option<f64> {
        self.regrade.as_ref().map(|(points, _)| *points).or(self.points)
    }
}

impl GradeSnapshot {
    /// Creates the snapshot of `results`, which were graded with `assignment`.
    pub fn new(assignment: &Assignment, results: &[StudentResult]) -> Self {
        let build_entry = |result: &StudentResult| {
            let task_snapshots = result.task_results.iter().map(|task_result| TaskSnapshot {
                points: task_result.points,
                regrade: task_result.regrade.clone(),
                faults: task_result
                    .iter_penalized_findings()
                    .map(|finding| finding.fault.to_string())
                    .collect(),
            });
            let tasks = assignment
                .rubric
                .tasks
                .iter()
                .map(|task| task.name.clone())
                .zip(task_snapshots)
                .collect();
            (
                result.student.clone(),
                StudentSnapshot { submission_hash: result.submission_hash.clone(), tasks },
            )
        };
        Self {
            format_version: FORMAT_VERSION,
            hstar_version: env!("CARGO_PKG_VERSION").to_owned(),
            assignment_fingerprint: assignment.fingerprint.clone(),
            students: results.iter().map(build_entry).collect(),
        }
    }

    /// Reads the snapshot in `output_directory`. Returns `None` if there is none in a known format.
    pub fn from_directory(output_directory: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(output_directory.join(SNAPSHOT_FILE_NAME)).ok()?)
            .ok()
            .filter(|snapshot: &Self| snapshot.format_version == FORMAT_VERSION)
    }

    /// Returns true if the snapshot was made with exactly this revision of `assignment`.
    pub fn matches_assignment(&self, assignment: &Assignment) -> bool {
        self.assignment_fingerprint == assignment.fingerprint
    }

    /// Compares the students who submitted in this snapshot with those who submitted in `submission_set`.
    pub fn measure_coverage(&self, submission_set: &SubmissionSet) -> Coverage {
        let submitters = submission_set.students.iter().filter(|student| student.has_submitted());
        let names: hashbrown::HashSet<&String> = submitters.map(|student| &student.name).collect();
        let stored = self.students.iter().filter(|(_, student)| student.has_submitted());
        let stored = stored.map(|(name, _)| name);
        Coverage {
            stored_count: stored.clone().count(),
            missing: stored.filter(|name| !names.contains(name)).cloned().collect(),
        }
    }

    /// Returns the students whose grade in `previous` this run would discard without regrading it.
    /// `has_same_paths` is true if both runs read the same assignment and submissions paths.
    pub fn list_discarded_students<'a>(
        &self,
        previous: &'a Self,
        has_same_paths: bool,
    ) -> Vec<&'a str> {
        let is_discarded = |name: &String, old: &StudentSnapshot| {
            let Some(new) = self.students.get(name) else { return true };
            let scores = old.tasks.iter().filter_map(|(task, snapshot)| {
                Some((snapshot.get_score()?, new.tasks.get(task).and_then(TaskSnapshot::get_score)))
            });
            let is_same_submission = new.submission_hash == old.submission_hash;
            // A different submission with a different assignment or path may belong to another homework.
            let is_regrade = has_same_paths
                && (is_same_submission
                    || self.assignment_fingerprint == previous.assignment_fingerprint);
            let is_unchanged =
                is_same_submission && scores.clone().all(|(old, new)| new == Some(old));
            scores.clone().any(|(_, new)| new.is_none())
                || (old.has_submitted() && !(new.has_submitted() && (is_regrade || is_unchanged)))
        };
        let discarded = previous.students.iter().filter(|(name, old)| is_discarded(name, old));
        discarded.map(|(name, _)| name.as_str()).collect()
    }

    /// Returns the contents of the file [`SNAPSHOT_FILE_NAME`].
    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec_pretty(self).unwrap_or_default()
    }

    /// Returns the reasons why a task's score changed from `old`, in `previous`, to `new`.
    fn list_change_reasons(
        &self,
        previous: &Self,
        is_same_submission: bool,
        [old, new]: [&TaskSnapshot; 2],
    ) -> Vec<ChangeReason> {
        if let Some((_, comment)) = &new.regrade {
            return vec![ChangeReason::Regraded(comment.clone())];
        }
        let causes = [
            (!is_same_submission, ChangeReason::Submission),
            (
                self.assignment_fingerprint != previous.assignment_fingerprint,
                ChangeReason::Assignment,
            ),
            (self.hstar_version != previous.hstar_version, ChangeReason::Version),
        ];
        let mut reasons: Vec<ChangeReason> = causes
            .into_iter()
            .filter(|(applies, _)| *applies && old.points != new.points)
            .map(|(_, reason)| reason)
            .collect();
        if old.regrade.is_some() {
            reasons.push(ChangeReason::RegradeRemoved);
        }
        if reasons.is_empty() { vec![ChangeReason::Infrastructure] } else { reasons }
    }

    /// Returns the differences from `previous`.
    pub fn list_changes(&self, previous: &Self) -> Vec<GradeChange> {
        let mut changes = Vec::new();
        let missing_task = TaskSnapshot::default();
        for (name, student) in &self.students {
            let Some(previous_student) = previous.students.get(name) else {
                changes.push(GradeChange::Added(name.clone()));
                continue;
            };
            for task in student.tasks.keys().chain(
                previous_student.tasks.keys().filter(|task| !student.tasks.contains_key(*task)),
            ) {
                let snapshots = [previous_student, student]
                    .map(|entry| entry.tasks.get(task).unwrap_or(&missing_task));
                if snapshots[0].get_score() != snapshots[1].get_score() {
                    changes.push(GradeChange::Modified {
                        student: name.clone(),
                        task: task.clone(),
                        points: snapshots.map(TaskSnapshot::get_score),
                        faults: snapshots.map(|snapshot| snapshot.faults.clone()),
                        reasons: self.list_change_reasons(
                            previous,
                            student.submission_hash == previous_student.submission_hash,
                            snapshots,
                        ),
                    });
                }
            }
        }
        changes.extend(
            previous
                .students
                .keys()
                .filter(|name| !self.students.contains_key(*name))
                .cloned()
                .map(GradeChange::Removed),
        );
        changes
    }
}
