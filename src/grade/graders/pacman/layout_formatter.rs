//! Formats the states of a layout for feedback: as figures, and as code that reaches them in the student's class.

use std::sync::Arc;

use super::heuristic::PacmanHeuristic;
use super::layout::{Cell, Layout, build_game_state_code, draw_layout, replace_symbols};
use super::state_graph::{Mismatch, StateGraph};
use crate::batch::lock_ignoring_poison;
use crate::check::{CheckOptions, HeuristicAnalysis};
use crate::execution::ExecutionError;
use crate::executor::ACTIONS;
use crate::executor::states::{format_python_string, format_python_tuple};
use crate::grade::attribution::{find_fault, quote_error};
use crate::grade::entry_point::EntryPoint;
use crate::grade::graders::heuristic::EvidenceFormatter;
use crate::heuristic::{Heuristic, HeuristicDefinition};
use crate::record::{
    CheckResult, Evidence, Fault, Finding, Label, Message, MessageId, Severity, Witness, message,
};
use crate::space::{PackedState, Tour, iter_set_bits};

/// Python code that defines `apply_actions`, which applies actions to the start state of `problem`.
const APPLY_ACTIONS_CODE: &str = r#"successors = getattr(problem, "expand", None) or problem.getSuccessors

def apply_actions(actions):
    state = problem.getStartState()
    for action in actions.split():
        problem.isGoalState(state)
        state = next(child for child, child_action, _ in successors(state) if child_action == action)
    return state

"#;

/// Formats the evidence for the states of `graph`, which belongs to `layout`.
pub struct LayoutFormatter<'a> {
    pub layout: &'a Layout,
    pub graph: &'a StateGraph,
    pub entry_point: &'a EntryPoint,
    pub class_name: &'a str,
    /// The student's heuristic, if the task grades one.
    pub heuristic: Option<&'a PacmanHeuristic>,
}

/// Converts `error`, which occurred on `layout`, to a finding. Returns `Err` unless the student is responsible.
pub fn convert_error_to_finding(
    error: ExecutionError,
    layout: &Layout,
) -> Result<Finding, ExecutionError> {
    let error = error.hide_if(layout.is_hidden).require_student_fault()?;
    let summary =
        vec![message!(MessageId::PacmanFails, map = layout.name, error = error.last_line())];
    Ok(Finding {
        is_hidden: layout.is_hidden,
        ..Finding::new(find_fault(&error), Severity::Total, summary, vec![quote_error(&error)])
    })
}

fn parse_state_index(state: &Label) -> u32 {
    state.to_string().parse().unwrap_or(0)
}

fn format_actions(actions: &[usize]) -> String {
    actions.iter().map(|&action| ACTIONS[action].0).collect::<Vec<_>>().join(" ")
}

impl LayoutFormatter<'_> {
    fn get_model_state(&self, state: &Label) -> PackedState {
        self.graph.states.get(parse_state_index(state) as usize).copied().unwrap_or_default()
    }

    fn list_remaining_dots(&self, state: PackedState) -> Vec<Cell> {
        let dots = self.layout.list_targets();
        iter_set_bits(Tour::unpack_state(state).1).map(|dot| dots[dot]).collect()
    }

    fn draw_state(&self, state: PackedState) -> Vec<Evidence> {
        let position = self.layout.get_position(state);
        let remaining_dots = self.list_remaining_dots(state);
        let rows = replace_symbols(&self.layout.rows, |cell, symbol| match symbol {
            _ if cell == position => 'P',
            '%' => '%',
            _ if remaining_dots.contains(&cell) => '.',
            _ => ' ',
        });
        vec![
            message!(MessageId::PacmanPicture, map = self.layout.name).into(),
            Evidence::Figure(Box::new(draw_layout(&rows)), Some(rows.join("\n"))),
        ]
    }

    /// Returns Python code that creates the problem, followed by [`APPLY_ACTIONS_CODE`].
    fn build_preamble(&self) -> String {
        let module = self.entry_point.function.file.trim_end_matches(".py").replace('/', ".");
        let class_import = if self.class_name == self.entry_point.function.name {
            String::new()
        } else {
            format!("from {module} import {}\n", self.class_name)
        };
        format!(
            "{}{class_import}{}problem = {}(game)\n{APPLY_ACTIONS_CODE}",
            self.entry_point.format_imports(),
            build_game_state_code(&self.layout.rows),
            self.class_name
        )
    }

    /// Returns the finding for a problem class with `mismatch`.
    pub fn build_mismatch_finding(&self, mismatch: &Mismatch) -> Finding {
        let actions = format_actions(&mismatch.actions);
        let location = if actions.is_empty() {
            message!(MessageId::PacmanAtStart)
        } else {
            message!(MessageId::PacmanAfter, actions = actions)
        };
        let code = format!(
            "{}state = apply_actions({})\nprint(state, problem.isGoalState(state), successors(state))\n",
            self.build_preamble(),
            format_python_string(&actions)
        );
        let evidence = vec![message!(MessageId::Repro).into(), Evidence::Verbatim(code)];
        let severity = if mismatch.is_cost_only { Severity::Standard } else { Severity::Total };
        Finding {
            input: self.draw_state(mismatch.state),
            is_hidden: self.layout.is_hidden,
            ..Finding::new(
                Fault::BrokenProblem,
                severity,
                vec![location, mismatch.summary.clone()],
                evidence,
            )
        }
    }
}

impl EvidenceFormatter for LayoutFormatter<'_> {
    fn is_hidden(&self) -> bool {
        self.layout.is_hidden
    }

    fn format_state(&self, state: &Label) -> String {
        let remaining_dots: Vec<String> = self
            .list_remaining_dots(self.get_model_state(state))
            .into_iter()
            .map(format_python_tuple)
            .collect();
        format!("({}, [{}])", self.format_path_state(state), remaining_dots.join(", "))
    }

    fn format_path_state(&self, state: &Label) -> String {
        format_python_tuple(self.layout.get_position(self.get_model_state(state)))
    }

    fn describe_input(&self, witness: &Witness) -> Vec<Evidence> {
        self.draw_state(self.get_model_state(&witness.state))
    }

    fn build_repro(&self, calls: &[(&Label, String)]) -> Vec<Evidence> {
        let format_call = |actions: &str| {
            self.entry_point.format_call(&[
                format!("apply_actions({})", format_python_string(actions)),
                "problem".to_owned(),
            ])
        };
        let lines = calls.iter().map(|(state, comment)| {
            format!(
                "print({}){comment}\n",
                format_call(&format_actions(&self.graph.find_actions_to(parse_state_index(state))))
            )
        });
        vec![
            message!(MessageId::Repro).into(),
            Evidence::Verbatim(
                [self.build_preamble(), format_call("") + "\n"].into_iter().chain(lines).collect(),
            ),
        ]
    }

    /// Matches known errors on the tour, because the state graph has no information about dots.
    fn get_hint(&self, _check: &CheckResult) -> Option<Message> {
        let tour = self.layout.get_tour().filter(|_| self.graph.is_complete)?;
        let table = lock_ignoring_poison(&self.heuristic?.cached_values)
            .iter()
            .map(|(&index, &h)| (self.graph.states[index as usize], h))
            .collect();
        let heuristic = Heuristic {
            name: String::new(),
            definition: HeuristicDefinition::Table(Arc::new(table)),
        };
        let goals = tour.list_goal_states();
        let heuristics = [heuristic];
        let analysis =
            HeuristicAnalysis::new(tour, &goals, &[], &heuristics, CheckOptions::default());
        analysis.checks[0].hint.clone()
    }
}
