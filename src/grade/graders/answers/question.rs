//! Compares a student's answer with the answer key.

use std::collections::BTreeSet;

use super::answer_key::{AnswerKey, CostedPath, compute_answer_key};
use super::config::{QuestionConfig, QuestionKind};
use super::parsing::{StateNames, is_no_path_answer, parse_number_candidates, parse_verdict};
use crate::error::Result;
use crate::record::{Fault, Finding, Message, MessageId, Severity, TaskResult, message};
use crate::space::{AnySpace, PackedState, Space, State, with_space};
use crate::text::{format_elided, format_list, format_number};

/// The feedback quotes at most this many characters of an answer, and this many states of a path.
const MAX_QUOTED_CHARACTERS: usize = 300;
const MAX_QUOTED_STATES: usize = 30;

/// The result of checking an answer that could be parsed.
enum Correctness {
    Correct,
    /// With a hint about the error, if there is one.
    Incorrect(Option<Message>),
}

impl Correctness {
    fn from_bool(is_correct: bool) -> Self {
        if is_correct { Self::Correct } else { Self::Incorrect(None) }
    }

    fn from_error(error: Option<Message>) -> Self {
        error.map_or(Self::Correct, |hint| Self::Incorrect(Some(hint)))
    }
}

/// A written question with its answer key.
pub struct Question {
    pub config: QuestionConfig,
    /// Its column in the answer sheet, if that differs from the task's name.
    pub column: Option<String>,
    state_names: StateNames,
    answer_key: AnswerKey,
}

fn compute_path_cost<S: Space>(space: &S, path: &[PackedState]) -> Option<f64> {
    space
        .compute_path_cost(&path.iter().map(|&state| State::from_packed(state)).collect::<Vec<_>>())
}

fn describe_counts(counts: &BTreeSet<u64>) -> Message {
    if let (Some(min_count), Some(max_count)) = (counts.first(), counts.last())
        && counts.len() > 2
        && max_count - min_count + 1 == counts.len() as u64
    {
        return message!(MessageId::AnswerCountsBetween, low = min_count, high = max_count);
    }
    let id = if counts.len() == 1 { MessageId::AnswerCount } else { MessageId::AnswerCounts };
    message!(id, counts = format_list(counts))
}

impl Question {
    /// Creates the question for `config`. Returns `Err` if its correct answers cannot be determined.
    pub fn new(config: QuestionConfig, column: Option<String>) -> Result<Self> {
        Ok(Self {
            answer_key: compute_answer_key(&config)?,
            state_names: StateNames::from_space(&config.task_map.map.space),
            config,
            column,
        })
    }

    fn get_space(&self) -> &AnySpace {
        &self.config.task_map.map.space
    }

    fn format_states(&self, states: &[PackedState], separator: &str) -> String {
        format_elided(states, MAX_QUOTED_STATES, separator, |&state| {
            self.get_space().get_label(state).to_string()
        })
    }

    fn get_correct_paths(&self) -> &[CostedPath] {
        match &self.answer_key {
            AnswerKey::OptimalPath(path) => std::slice::from_ref(path),
            AnswerKey::Paths(paths) => paths,
            _ => &[],
        }
    }

    /// Returns a message with one correct answer, or with all correct counts.
    fn describe_correct_answer(&self) -> Message {
        match (&self.answer_key, self.get_correct_paths().first()) {
            (_, Some((path, _))) if path.is_empty() => message!(MessageId::AnswerNoPath),
            (_, Some((path, cost))) => message!(
                MessageId::AnswerPath,
                path = self.format_states(path, " -> "),
                cost = format_number(*cost)
            ),
            (AnswerKey::Order(order), _) => {
                message!(MessageId::AnswerOrder, order = self.format_states(order, ", "))
            }
            (AnswerKey::Counts(counts), _) => describe_counts(counts),
            (AnswerKey::Verdict(Some(counterexample)), _) => counterexample.clone(),
            _ if self.config.kind == QuestionKind::Admissible => {
                message!(MessageId::AnswerIsAdmissible)
            }
            _ => message!(MessageId::AnswerIsConsistent),
        }
    }

    /// Returns the reason why `path` is incorrect, or `None` if it is correct.
    fn find_path_error(&self, path: &[PackedState]) -> Option<Message> {
        let any_space = self.get_space();
        let instance = &self.config.task_map.map.instances[0];
        let compute_cost =
            |path: &[PackedState]| with_space!(any_space, |space| compute_path_cost(space, path));
        if let Some(pair) = path.windows(2).find(|pair| compute_cost(pair).is_none()) {
            return Some(message!(
                MessageId::AnswerMissingEdge,
                from = any_space.get_label(pair[0]),
                to = any_space.get_label(pair[1])
            ));
        }
        if path.first() != instance.start.as_ref()
            || path.last().is_none_or(|last| !instance.goals.contains(last))
        {
            return Some(message!(MessageId::AnswerWrongEndpoints));
        }
        let cost = compute_cost(path).unwrap_or_default();
        let id = match &self.answer_key {
            _ if self.get_correct_paths().iter().any(|(expected, _)| expected == path) => {
                return None;
            }
            AnswerKey::OptimalPath((_, optimal_cost)) => any_space
                .get_tolerance()
                .is_less(*optimal_cost, cost)
                .then_some(MessageId::AnswerSuboptimal)?,
            _ => MessageId::AnswerOtherPath,
        };
        Some(message!(id, cost = format_number(cost)))
    }

    /// Returns true if the cost `actual` is within the question's tolerance of `expected`.
    fn is_within_tolerance(&self, actual: f64, expected: f64) -> bool {
        let tolerance = self.get_space().get_tolerance();
        let needs_rounding = !tolerance.is_equal((expected * 100.0).round() / 100.0, expected);
        let max_error = self.config.tolerance.unwrap_or(if needs_rounding { 0.01 } else { 0.0 });
        !tolerance.is_less(expected + max_error, actual)
            && !tolerance.is_less(actual + max_error, expected)
    }

    /// Returns whether `answer` is correct, or `None` if it cannot be parsed.
    fn check_answer(&self, answer: &str) -> Option<Correctness> {
        let kind = self.config.kind;
        let parse_states = || self.state_names.parse_states(self.get_space(), answer);
        let correct_paths = self.get_correct_paths();
        let is_correct = match &self.answer_key {
            AnswerKey::Verdict(counterexample) => {
                parse_verdict(answer, kind.get_property()?)? == counterexample.is_none()
            }
            AnswerKey::Counts(counts) => parse_number_candidates(answer)?.iter().any(|&count| {
                count.fract() == 0.0 && count >= 0.0 && counts.contains(&(count as u64))
            }),
            AnswerKey::Order(_) => {
                let error = self.config.build_enumerator().find_first_wrong_step(&parse_states()?);
                return Some(Correctness::from_error(error));
            }
            _ if kind == QuestionKind::Path
                && let Some(path) = parse_states() =>
            {
                return Some(Correctness::from_error(self.find_path_error(&path)));
            }
            _ if is_no_path_answer(answer) => correct_paths.iter().any(|(path, _)| path.is_empty()),
            _ if kind == QuestionKind::Path => return None,
            _ => parse_number_candidates(answer)?.iter().any(|&cost| {
                correct_paths.iter().any(|&(_, expected)| self.is_within_tolerance(cost, expected))
            }),
        };
        Some(Correctness::from_bool(is_correct))
    }

    /// Returns the findings for `answer`, without a score. An unreadable answer is flagged for review.
    pub fn grade_answer(&self, answer: &str) -> TaskResult {
        let excerpt: String = answer.chars().take(MAX_QUOTED_CHARACTERS).collect();
        let answer_message = message!(MessageId::AnswerSubmitted, answer = excerpt);
        let mut result = TaskResult::default();
        let (fault, mut summary) = match self.check_answer(answer) {
            _ if answer.is_empty() => (Fault::MissingAnswer, Vec::new()),
            Some(Correctness::Correct) => return result,
            Some(Correctness::Incorrect(hint)) => {
                let is_cost = self.config.kind == QuestionKind::Cost;
                let fault = if is_cost { Fault::WrongCost } else { Fault::WrongAnswer };
                (fault, [answer_message].into_iter().chain(hint).collect())
            }
            None => {
                result.review_flags.push(message!(MessageId::FlagUnreadable, answer = excerpt));
                (Fault::WrongAnswer, vec![answer_message, message!(MessageId::AnswerUnreadable)])
            }
        };
        summary.push(self.describe_correct_answer());
        result.findings.push(Finding {
            is_hidden: self.config.task_map.is_hidden,
            ..Finding::new(fault, Severity::Standard, summary, Vec::new())
        });
        result
    }
}
