//! One task of an assignment: its grader and its scoring rules.

use super::entry_point::EntryPoint;
use super::grader::Grader;
use super::graders::answers::Question;
use super::loading::SubmissionLoader;
use super::scoring::ScoringRules;
use crate::record::{
    Fault, Finding, Message, MessageId, Severity, TaskResult, TaskRubric, message,
};

/// What students submit for a task, and how it is tested.
pub enum TaskKind {
    Code(Box<EntryPoint>, Box<dyn Grader>),
    Question(Box<Question>),
}

/// One separately scored part of an assignment.
pub struct Task {
    pub name: String,
    pub kind: TaskKind,
    pub scoring: ScoringRules,
}

/// Returns `messages` without duplicates. A sentence that qualifies the preceding threshold is always kept.
fn deduplicate_requirements(messages: Vec<Message>) -> Vec<Message> {
    let qualifier_keys = [MessageId::ContractOnMap.key(), MessageId::ContractOnHiddenMap.key()];
    let mut unique_messages = Vec::new();
    for message in messages {
        if qualifier_keys.contains(&message.key.as_str()) || !unique_messages.contains(&message) {
            unique_messages.push(message);
        }
    }
    unique_messages
}

impl Task {
    /// Returns the function or command that is graded, or `None` for a written question.
    pub fn entry_point(&self) -> Option<&EntryPoint> {
        if let TaskKind::Code(entry_point, _) = &self.kind { Some(entry_point) } else { None }
    }

    /// Returns the written question, or `None` for a task that grades code.
    pub fn question(&self) -> Option<&Question> {
        if let TaskKind::Question(question) = &self.kind { Some(question) } else { None }
    }

    /// Returns the requirements and penalties that are published to students.
    pub fn build_rubric(&self) -> TaskRubric {
        let requirements = match &self.kind {
            TaskKind::Code(entry_point, grader) => grader.describe_requirements(entry_point),
            TaskKind::Question(question) => question.config.describe_requirements(),
        };
        TaskRubric {
            name: self.name.clone(),
            points: self.scoring.points,
            requirements: deduplicate_requirements(requirements),
            criteria: self.scoring.criteria.clone(),
        }
    }

    /// See [`Grader::list_public_thresholds`].
    pub fn list_public_thresholds(&self) -> Vec<Option<u64>> {
        if let TaskKind::Code(_, grader) = &self.kind {
            grader.list_public_thresholds()
        } else {
            Vec::new()
        }
    }

    /// Returns the result of a student who submitted nothing.
    pub fn grade_missing_submission(&self) -> TaskResult {
        let fault =
            if self.entry_point().is_some() { Fault::MissingFile } else { Fault::MissingAnswer };
        self.scoring.apply_penalties(TaskResult {
            findings: vec![Finding::new(
                fault,
                Severity::Total,
                vec![message!(MessageId::FlagAbsent)],
                Vec::new(),
            )],
            ..TaskResult::default()
        })
    }

    /// Returns the result for the written `answer`.
    pub fn grade_answer(&self, answer: &str) -> TaskResult {
        self.scoring.apply_penalties(
            self.question().map_or_default(|question| question.grade_answer(answer)),
        )
    }

    /// Returns the result for the submission in `loader`.
    pub fn grade_code(&self, loader: &SubmissionLoader) -> TaskResult {
        let TaskKind::Code(entry_point, grader) = &self.kind else { return TaskResult::default() };
        loader.grade_task(entry_point, &**grader, &self.scoring)
    }
}
