//! Formats the states of one map for feedback on a heuristic.

use std::fmt::Write;

use super::evidence::EvidenceFormatter;
use crate::executor::{BoardFormat, states};
use crate::grade::entry_point::EntryPoint;
use crate::grade::program_feedback::build_heuristic_repro;
use crate::grade::task_map::TaskMap;
use crate::record::{Evidence, Figure, Label, MessageId, Witness, message};
use crate::space::{AnySpace, Grid, PackedState};

/// The feedback lists at most this many goals.
const MAX_GOALS: usize = 20;

/// Formats the evidence for the instances of `task_map` that have these `goals`.
pub struct MapFormatter<'a> {
    pub task_map: &'a TaskMap,
    pub goals: &'a [PackedState],
    pub board_format: BoardFormat,
    pub entry_point: &'a EntryPoint,
    /// The number of arguments that the function takes, out of the state, the goal and the grid.
    pub argument_count: usize,
}

impl MapFormatter<'_> {
    /// Returns the goals that are passed to the function, as Python literals.
    fn format_goals(&self) -> Vec<String> {
        let any_space = &self.task_map.map.space;
        if matches!(**any_space, AnySpace::Tour(_)) {
            return vec!["None".to_owned()];
        }
        self.goals
            .iter()
            .take(MAX_GOALS)
            .map(|&goal| self.format_state(&any_space.get_label(goal)))
            .collect()
    }
}

impl EvidenceFormatter for MapFormatter<'_> {
    fn is_hidden(&self) -> bool {
        self.task_map.is_hidden
    }

    fn format_state(&self, state: &Label) -> String {
        let map = &self.task_map.map;
        let text = state.to_string();
        map.space
            .parse_state(&text)
            .ok()
            .filter(|_| !map.is_python_problem())
            .map_or(text, |state| states::format_literal(&map.space, state, self.board_format))
    }

    fn build_repro(&self, calls: &[(&Label, String)]) -> Vec<Evidence> {
        let map = &self.task_map.map;
        let goals = self.format_goals();
        if let Some(program) = &self.entry_point.program {
            return build_heuristic_repro(program, &map.space, self.goals[0], calls);
        }
        let rows = states::get_grid(&map.space)
            .filter(|_| self.argument_count == 3)
            .map_or_default(Grid::render_rows);
        if map.is_python_problem() || goals.len() == MAX_GOALS {
            return Vec::new();
        }
        let Some(mut code) = self.entry_point.format_preamble(&rows) else { return Vec::new() };
        for (state, comment) in calls {
            let format_call = |goal: &str| {
                self.entry_point.format_call(
                    &[self.format_state(state), goal.to_owned(), "grid".to_owned()]
                        [..self.argument_count],
                )
            };
            let value = if let [goal] = &goals[..] {
                format_call(goal)
            } else {
                format!("min({} for goal in [{}])", format_call("goal"), goals.join(", "))
            };
            let _ = writeln!(code, "print({value}){comment}");
        }
        vec![message!(MessageId::Repro).into(), Evidence::Verbatim(code)]
    }

    fn describe_input(&self, witness: &Witness) -> Vec<Evidence> {
        let map = &self.task_map.map;
        let goals: Vec<Label> = self.goals.iter().map(|&goal| map.space.get_label(goal)).collect();
        let mut evidence = vec![match self.format_goals().join(", ") {
            goal if goal == "None" => message!(MessageId::InputFromMap, map = map.name).into(),
            goal => message!(MessageId::HeuristicMap, map = map.name, goal = goal).into(),
        }];
        let goal_markers = goals
            .iter()
            .filter(|_| !matches!(*map.space, AnySpace::Tour(_)))
            .take(MAX_GOALS)
            .map(|goal| (goal, 'G'));
        let witness_markers = [(&witness.state, 'X')]
            .into_iter()
            .chain(witness.edge.as_ref().map(|(next, ..)| (next, 'Y')));
        let letter_markers: Vec<(&Label, char)> = goal_markers.chain(witness_markers).collect();
        let markers: Vec<(&Label, char)> =
            witness.path.iter().map(|state| (state, '*')).chain(letter_markers.clone()).collect();
        let drawing = states::get_grid(&map.space).and_then(|_| map.space.draw_ascii(&markers));
        if drawing.is_some() {
            let legend_id = if witness.edge.is_some() {
                MessageId::HeuristicEdgeMarkers
            } else {
                MessageId::HeuristicStateMarker
            };
            evidence.push(message!(legend_id).into());
        }
        let figure = Figure::new(
            map.space.build_geometry(&markers),
            letter_markers.into_iter().map(|(state, letter)| (state.clone(), letter)),
        );
        evidence.push(Evidence::Figure(
            Box::new(Figure { expected_path: witness.path.clone(), ..figure }),
            drawing,
        ));
        evidence
    }
}
