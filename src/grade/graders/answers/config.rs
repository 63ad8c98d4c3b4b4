//! The resolved settings of a written question, and their description in the rubric.

use super::tie_enumerator::{TieBreakRule, TieEnumerator};
use crate::grade::property::Property;
use crate::grade::task_map::TaskMap;
use crate::heuristic::Heuristic;
use crate::record::{Message, MessageId, message};
use crate::search::{Algorithm, SearchConfig};
use crate::text::{format_list, format_number};

/// What a question asks for.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum QuestionKind {
    Cost,
    Path,
    Order,
    Expanded,
    Generated,
    Popped,
    Admissible,
    Consistent,
}

impl QuestionKind {
    /// Returns the property of the heuristic that the question is about, or `None` if it is about a search.
    pub fn get_property(self) -> Option<Property> {
        match self {
            Self::Admissible => Some(Property::Admissible),
            Self::Consistent => Some(Property::Consistent),
            _ => None,
        }
    }

    /// Returns true if the question asks for the path that a search finds, or for its cost.
    pub fn is_about_solution(self) -> bool {
        matches!(self, Self::Cost | Self::Path)
    }

    fn get_message_id(self) -> MessageId {
        match self {
            Self::Cost => MessageId::QuestionCost,
            Self::Path => MessageId::QuestionPath,
            Self::Order => MessageId::QuestionOrder,
            Self::Expanded => MessageId::QuestionExpanded,
            Self::Generated => MessageId::QuestionGenerated,
            Self::Popped => MessageId::QuestionPopped,
            Self::Admissible => MessageId::QuestionAdmissible,
            Self::Consistent => MessageId::QuestionConsistent,
        }
    }
}

/// The settings that determine the correct answers to a question.
pub struct QuestionConfig {
    pub kind: QuestionKind,
    /// A map with exactly one instance.
    pub task_map: TaskMap,
    /// `None` if the answer does not depend on an algorithm.
    pub search: Option<SearchConfig>,
    pub heuristic: Heuristic,
    /// `None` if every tie-breaking rule is accepted.
    pub tie_break: Option<TieBreakRule>,
    /// True if the goal counts as an expanded state.
    pub counts_goal: bool,
    /// The largest accepted error of a cost. `None` accepts rounding to two decimals.
    pub tolerance: Option<f64>,
}

fn describe_tie_break(rule: Option<TieBreakRule>) -> Message {
    message!(match rule {
        None => MessageId::QuestionAnyTies,
        Some(TieBreakRule::FirstIn) => MessageId::QuestionTiesFirstIn,
        Some(TieBreakRule::LastIn) => MessageId::QuestionTiesLastIn,
        Some(TieBreakRule::LargerG) => MessageId::QuestionTiesLargerG,
        Some(TieBreakRule::Alphabetical) => MessageId::QuestionTiesAlphabetical,
    })
}

impl QuestionConfig {
    /// Returns an enumerator of the valid runs of the question's search, which is UCS by default.
    pub(super) fn build_enumerator(&self) -> TieEnumerator<'_> {
        TieEnumerator {
            map: &self.task_map.map,
            heuristic: &self.heuristic,
            config: self.search.unwrap_or(SearchConfig::new(Algorithm::Ucs)),
            tie_break: self.tie_break,
        }
    }

    fn describe_search(&self) -> Vec<Message> {
        let Some(search) = self.search else { return vec![message!(MessageId::QuestionCheapest)] };
        let settings = search.to_settings(&self.heuristic.name);
        let id = if settings.is_informed {
            MessageId::QuestionInformed
        } else {
            MessageId::QuestionUninformed
        };
        vec![
            message!(id, algorithm = settings.variant, heuristic = settings.heuristic),
            describe_tie_break(self.tie_break),
        ]
    }

    /// Returns the rubric's sentences that state the question.
    pub fn describe_requirements(&self) -> Vec<Message> {
        let map = &self.task_map.map;
        let mut messages =
            vec![message!(self.kind.get_message_id(), heuristic = self.heuristic.name)];
        if self.kind == QuestionKind::Expanded {
            let id = if self.counts_goal {
                MessageId::QuestionWithGoal
            } else {
                MessageId::QuestionWithoutGoal
            };
            messages.push(message!(id));
        }
        if !self.task_map.is_hidden {
            let problem = map.identify_instance(&map.instances[0]);
            messages.push(message!(
                MessageId::QuestionProblem,
                map = map.name,
                start = format_list(&problem.start),
                goal = format_list(&problem.goals)
            ));
        }
        if self.kind.get_property().is_none() {
            messages.extend(self.describe_search());
        }
        if self.kind == QuestionKind::Cost {
            messages.push(self.tolerance.map_or_else(
                || message!(MessageId::QuestionRounding),
                |tolerance| {
                    message!(MessageId::QuestionTolerance, tolerance = format_number(tolerance))
                },
            ));
        }
        messages
    }
}
