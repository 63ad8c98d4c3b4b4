//! The grader for a heuristic on graphs, grids, tours and sliding puzzles.

use indexmap::IndexMap;

use super::evaluator::{HeuristicEvaluator, HeuristicResults};
use super::map_formatter::MapFormatter;
use crate::execution::ExecutionError;
use crate::executor::{BoardFormat, Executor, HeuristicFunction, states};
use crate::grade::entry_point::EntryPoint;
use crate::grade::grader::{FaultySearch, Grader};
use crate::grade::task_map::{TaskMap, describe_board_format, describe_maps, describe_moves};
use crate::heuristic::{Heuristic, HeuristicDefinition};
use crate::input::{Instance, Map, detect_board_format};
use crate::record::{Criterion, Fault, Finding, Message, MessageId, Severity, TaskResult, message};
use crate::space::{AnySpace, with_space};

/// Tests a student's heuristic on the maps of a task.
pub struct HeuristicGrader {
    pub maps: Vec<TaskMap>,
    pub evaluator: HeuristicEvaluator,
    /// `None` if the assignment specifies no format, in which case no format is penalized.
    pub board_format: Option<BoardFormat>,
}

impl HeuristicGrader {
    fn find_puzzle_map(&self) -> Option<&TaskMap> {
        self.maps.iter().find(|task_map| task_map.map.space.is_sliding_puzzle())
    }

    /// Returns the board format for `function`: the configured one, unless it works only with another.
    /// In that case a finding is added to `result`.
    fn select_board_format(
        &self,
        function: &dyn HeuristicFunction,
        result: &mut TaskResult,
    ) -> BoardFormat {
        let configured = self.board_format.unwrap_or_default();
        let puzzle_map = self.find_puzzle_map().filter(|_| function.supports_board_formats());
        let Some(detected) = puzzle_map
            .and_then(|task_map| detect_board_format(function, &task_map.map, configured))
        else {
            return configured;
        };
        let detected_id = match detected {
            BoardFormat::Tuple => MessageId::HeuristicExpectsTuple,
            BoardFormat::List => MessageId::HeuristicExpectsList,
            BoardFormat::String => MessageId::HeuristicExpectsString,
            BoardFormat::Rows => MessageId::HeuristicExpectsRows,
        };
        let summary = vec![message!(detected_id), describe_board_format(configured)];
        let severity = if self.board_format.is_some() {
            Severity::Standard
        } else {
            result.review_flags.push(message!(MessageId::FlagBoardFormat, format = detected));
            Severity::OutsideContract
        };
        result.findings.push(Finding::new(Fault::WrongBoardFormat, severity, summary, Vec::new()));
        detected
    }

    /// Returns the rubric's sentence about the form in which `entry_point` receives a state of `map`.
    fn describe_state_format(&self, map: &Map, entry_point: &EntryPoint) -> Message {
        message!(match &*map.space {
            _ if entry_point.is_program() => MessageId::ContractProgramHeuristic,
            AnySpace::Graph(_) if map.is_python_problem() => MessageId::ContractCustomStates,
            AnySpace::Graph(_) => MessageId::ContractNames,
            AnySpace::Grid(_) => MessageId::ContractCells,
            AnySpace::Tour(_) => MessageId::ContractTours,
            _ => return describe_board_format(self.board_format.unwrap_or_default()),
        })
    }

    fn evaluate_on_maps(
        &self,
        function: &dyn HeuristicFunction,
        entry_point: &EntryPoint,
        board_format: BoardFormat,
    ) -> Result<HeuristicResults, ExecutionError> {
        let mut results = HeuristicResults::default();
        for (map_index, task_map) in self.maps.iter().enumerate() {
            let map = &task_map.map;
            let Some(external) = map.bind_heuristic(function, board_format) else {
                continue;
            };
            let heuristic = Heuristic {
                name: "h".to_owned(),
                definition: HeuristicDefinition::External(external),
            };
            let max_argument_count = if states::get_grid(&map.space).is_some() { 3 } else { 2 };
            let argument_count = function.get_parameter_count().min(max_argument_count);
            let mut instances_by_goals: IndexMap<_, Vec<&Instance>> = IndexMap::new();
            for instance in &map.instances {
                instances_by_goals.entry(&instance.goals).or_default().push(instance);
            }
            for (goals, instances) in instances_by_goals {
                if results.is_final() {
                    return Ok(results);
                }
                let formatter =
                    MapFormatter { task_map, goals, board_format, entry_point, argument_count };
                with_space!(&*map.space, |space| self.evaluator.evaluate_instances(
                    space,
                    map_index,
                    &instances,
                    &heuristic,
                    &formatter,
                    &mut results
                ))?;
            }
        }
        Ok(results)
    }
}

impl Grader for HeuristicGrader {
    fn build_criteria(&self, points: f64) -> Vec<Criterion> {
        let format_penalty = self.board_format.map(|_| (Fault::WrongBoardFormat, 20.0));
        self.evaluator.build_criteria(points, format_penalty)
    }

    fn list_public_thresholds(&self) -> Vec<Option<u64>> {
        let is_hidden: Vec<bool> = self.maps.iter().map(|task_map| task_map.is_hidden).collect();
        self.evaluator.list_public_thresholds(&is_hidden)
    }

    fn describe_requirements(&self, entry_point: &EntryPoint) -> Vec<Message> {
        let mut messages = vec![entry_point.describe_requirements(&["state", "goal"])];
        for TaskMap { map, .. } in &self.maps {
            messages.push(self.describe_state_format(map, entry_point));
            if entry_point.has_native_signature() && states::get_grid(&map.space).is_some() {
                messages.push(message!(MessageId::ContractThirdArgument));
            }
            messages.extend(describe_moves(&map.space));
        }
        messages.extend(describe_maps(&self.maps.iter().map(TaskMap::get_name_and_hidden_flag)));
        messages.extend(self.evaluator.describe_requirements());
        messages
    }

    fn grade_submission(
        &self,
        executor: Box<dyn Executor>,
        entry_point: &EntryPoint,
        _faulty_searches: &[FaultySearch],
        result: &mut TaskResult,
    ) -> Result<(), ExecutionError> {
        let function = &*executor.into_heuristic()?;
        let board_format = self.select_board_format(function, result);
        // Format detection has passed a hidden board to the process, which could leak it later.
        if self.find_puzzle_map().is_some_and(|task_map| task_map.is_hidden) {
            function.end_processes();
        }
        let results = self.evaluate_on_maps(function, entry_point, board_format)?;
        self.evaluator.write_result(results, result);
        Ok(())
    }
}
