//! The grader for a successor function, and the classification of its first failure.

use super::successor_test::{Mismatch, SuccessorTest};
use super::test_map::{MAX_MAZE_SIDE, TestMap};
use crate::execution::ExecutionError;
use crate::executor::{BoardFormat, Executor};
use crate::grade::entry_point::EntryPoint;
use crate::grade::grader::{FaultySearch, Grader};
use crate::grade::graders::problem_class::build_class_criteria;
use crate::grade::scoring::build_criterion;
use crate::grade::task_map::{TaskMap, describe_board_format, describe_maps, describe_moves};
use crate::record::{Criterion, Fault, Message, MessageId, Severity, TaskResult, message};

/// Tests a student's successor function, or a problem class through its adapter.
pub struct SuccessorGrader {
    /// The generated mazes by size, and then the listed maps, with the hidden ones last.
    maps: Vec<TestMap>,
    board_format: BoardFormat,
    /// True for a problem class, whose faults are all reported as `BrokenProblem`.
    is_class: bool,
}

impl SuccessorGrader {
    /// Creates a grader for `task_maps`, which must not be empty, and for small mazes like the first.
    pub fn new(task_maps: Vec<TaskMap>, board_format: BoardFormat, is_class: bool) -> Self {
        let listed_maps: Vec<_> =
            task_maps.into_iter().map(|map| TestMap::new(map, true)).collect();
        let maps = listed_maps[0].generate_small_mazes().into_iter().chain(listed_maps).collect();
        Self { maps, board_format, is_class }
    }

    fn get_default_arguments(&self) -> &'static [&'static str] {
        if self.maps[0].rows.is_empty() { &["state"] } else { &["state", "grid"] }
    }
}

impl Grader for SuccessorGrader {
    fn build_criteria(&self, points: f64) -> Vec<Criterion> {
        use Fault::{
            BrokenProblem, Crash, IllegalMove, MissingMove, OutOfMemory, RowsColumnsSwapped,
            Timeout,
        };
        if self.is_class {
            return build_class_criteria(points);
        }
        let move_penalties = [
            MissingMove,
            IllegalMove,
            RowsColumnsSwapped,
            BrokenProblem,
            Crash,
            Timeout,
            OutOfMemory,
        ]
        .map(|fault| (fault, 50.0));
        vec![
            build_criterion(MessageId::CriterionMoves, points, 50.0, &move_penalties),
            build_criterion(MessageId::CriterionCosts, points, 30.0, &[(Fault::WrongCost, 30.0)]),
        ]
    }

    fn describe_requirements(&self, entry_point: &EntryPoint) -> Vec<Message> {
        let listed_maps = self.maps.iter().filter(|map| map.is_listed);
        let mut messages = vec![entry_point.describe_requirements(self.get_default_arguments())];
        if !self.is_class {
            messages.push(message!(MessageId::ContractSuccessors));
        }
        if self.maps[0].rows.is_empty() {
            messages.extend([
                describe_board_format(self.board_format),
                message!(MessageId::ContractSlides),
            ]);
        } else {
            messages.push(message!(MessageId::ContractMaze));
        }
        messages
            .extend(listed_maps.clone().flat_map(|map| describe_moves(&map.task_map.map.space)));
        messages
            .extend(describe_maps(&listed_maps.map(|map| map.task_map.get_name_and_hidden_flag())));
        if !self.maps[0].is_listed {
            messages.push(message!(MessageId::ContractSmallMazes));
        }
        messages
    }

    fn grade_submission(
        &self,
        mut executor: Box<dyn Executor>,
        entry_point: &EntryPoint,
        _faulty_searches: &[FaultySearch],
        result: &mut TaskResult,
    ) -> Result<(), ExecutionError> {
        let executor = &mut *executor;
        let signature = executor.get_signature();
        let is_maze_parameter = |name: &String| {
            ["grid", "maze", "map"].iter().any(|word| name.to_lowercase().contains(word))
        };
        let arguments: &[&str] = match &signature.names[..] {
            _ if self.maps[0].rows.is_empty() => &["state"],
            [first, _, ..] if is_maze_parameter(first) => &["grid", "state"],
            [_] if !signature.is_variadic => &["state"],
            _ => self.get_default_arguments(),
        };
        // A function that has no maze argument can only be correct on the course's mazes.
        let maps = self.maps.iter().filter(|map| map.is_listed || arguments.len() > 1);
        let tests: Vec<SuccessorTest> = maps
            .map(|map| SuccessorTest { map, board_format: self.board_format, arguments })
            .collect();
        let outcome = run_tests(&tests, executor, entry_point, result);
        if self.is_class {
            result.findings.drain(..result.findings.len().saturating_sub(1));
            for finding in &mut result.findings {
                if !matches!(
                    finding.fault,
                    Fault::NotImplemented | Fault::Timeout | Fault::OutOfMemory
                ) {
                    finding.fault = Fault::BrokenProblem;
                }
            }
        }
        outcome
    }
}

/// Runs `tests` on `executor`, and adds its first wrong cost and its first wrong move to `result`.
fn run_tests(
    tests: &[SuccessorTest],
    executor: &mut dyn Executor,
    entry_point: &EntryPoint,
    result: &mut TaskResult,
) -> Result<(), ExecutionError> {
    let mut has_successors = false;
    let mut first_failure = None;
    let mut failed_tests = Vec::new();
    let mut passed_tests = Vec::new();
    // The first test runs twice, to detect a function that keeps state between calls.
    for test in tests[..1].iter().chain(tests) {
        let mismatches = test.run_on_map(executor)?;
        has_successors |= mismatches.has_successors;
        if let Some(mismatch) = mismatches.costs
            && result.findings.is_empty()
        {
            result.findings.push(test.build_finding(mismatch, entry_point));
        }
        let Some(mismatch) = mismatches.moves else {
            passed_tests.push(test);
            continue;
        };
        let has_exited = mismatch.state.is_none();
        failed_tests.push(test);
        first_failure.get_or_insert((test, mismatch));
        if has_exited {
            break;
        }
    }
    let Some((test, mismatch)) = first_failure else { return Ok(()) };
    let is_stateful = has_successors && is_correct_after_restart(test, &mismatch, executor)?;
    let has_exited = mismatch.state.is_none();
    let mut finding = test.build_finding(mismatch, entry_point);
    let has_hidden_map = tests.iter().any(|test| test.map.task_map.is_hidden);
    if !has_successors {
        finding.severity = Severity::Total;
        if finding.fault == Fault::MissingMove {
            finding.fault = Fault::NotImplemented;
        }
    } else if is_stateful {
        finding.fault = Fault::BrokenProblem;
        finding.summary.insert(0, message!(MessageId::HintLaterCall));
    } else if !has_exited
        && !test.map.rows.is_empty()
        && has_swapped_axes(executor, &failed_tests, &passed_tests)
            .map_err(|error| error.hide_if(has_hidden_map))?
    {
        finding.fault = Fault::RowsColumnsSwapped;
    }
    result.findings.push(finding);
    Ok(())
}

/// Returns true if `executor` is correct on the state of `mismatch` in a new process.
fn is_correct_after_restart(
    test: &SuccessorTest,
    mismatch: &Mismatch,
    executor: &mut dyn Executor,
) -> Result<bool, ExecutionError> {
    executor.reset_state()?;
    mismatch.state.map_or(Ok(false), |state| {
        Ok(test.run_on_states(executor, &[state], &test.map.rows)?.moves.is_none())
    })
}

/// Returns the transpose of the maze `rows`.
fn transpose_rows(rows: &[String]) -> Vec<String> {
    let cells: Vec<Vec<char>> = rows.iter().map(|row| row.chars().collect()).collect();
    (0..cells.first().map_or(0, Vec::len))
        .map(|column| cells.iter().map(|row| row[column]).collect())
        .collect()
}

/// Returns true if `executor` fails only on mazes that are not square, or passes on the transpose of every maze.
fn has_swapped_axes(
    executor: &mut dyn Executor,
    failed_tests: &[&SuccessorTest],
    passed_tests: &[&SuccessorTest],
) -> Result<bool, ExecutionError> {
    if failed_tests.iter().all(|test| !test.map.is_square())
        && passed_tests.iter().filter(|test| test.map.is_square()).count() > MAX_MAZE_SIDE
    {
        return Ok(true);
    }
    for test in failed_tests.iter().chain(passed_tests) {
        if test
            .run_on_states(executor, &test.map.states, &transpose_rows(&test.map.rows))?
            .moves
            .is_some()
        {
            return Ok(false);
        }
    }
    Ok(true)
}
