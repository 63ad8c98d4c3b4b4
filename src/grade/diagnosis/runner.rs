//! Runs the search of one submission on the test cases.

use std::time::{Duration, Instant};

use super::case_selection::{select_size, should_skip_case};
use super::contract::SearchContract;
use super::scale_cases::FAN_SIZES;
use super::test_case::TestCase;
use super::test_graph::{CaseOrigin, GraphFamily};
use super::test_suite::SuiteEntry;
use super::verdict::{TestResult, Violation};
use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::executor::{Executor, Limit, SearchArgument, SearchRequest};

/// The base limit on Python lines executed between two expansions. A term for the problem size is added to it.
pub const BASE_LINE_LIMIT: u64 = 1_000_000;
/// The maximum number of known failures that are rerun after a reload, to detect a state leak.
const MAX_RETRIES: usize = 5;
/// The expansion limit for a submission that calls `successors` along a path to compute its cost.
const MAX_PATH_RETRAVERSAL_EXPANSIONS: u64 = 300_000;
/// A failed case is rerun if system load delayed it by more than this, because the submission may time itself out.
const MAX_DELAY: Duration = Duration::from_secs(1);
/// The maximum factor by which the run time of a polynomial search grows when the problem size doubles.
const MAX_SLOWDOWN_FACTOR: u32 = 16;
/// The number of expansions that are kept from a large case that passed.
const MAX_STORED_EXPANSIONS: usize = 1000;

/// A call that fails only because of state that persists from an earlier call.
pub struct StateLeak {
    /// The earlier case that triggers the failure, or `None` if no single case reproduces it.
    pub previous_entry: Option<SuiteEntry>,
    pub result: TestResult,
}

/// Behaviors of a submission that are slow but correct.
#[derive(Default)]
pub struct Inefficiencies {
    /// The submission calls `successors` along a path to compute its cost.
    retraverses_paths: bool,
    /// The submission terminates on cycles, but expands a state once for each optimal path to it.
    pub reexpands_on_equal_cost: bool,
}

/// The reasons why the results do not cover the whole test suite.
#[derive(Default)]
pub struct Omissions {
    /// A large case was ignored, because a correct submission can exceed its limit.
    pub has_inconclusive_case: bool,
    /// A required case was skipped because of earlier failures.
    pub has_skipped_case: bool,
}

/// Runs test cases on one submission, and collects their results.
pub struct TestRunner<'a> {
    executor: &'a mut dyn Executor,
    contract: &'a SearchContract,
    pub arguments: Vec<SearchArgument>,
    pub results: Vec<TestResult>,
    /// After a leak is found, the submission is reloaded before each call.
    pub state_leak: Option<StateLeak>,
    pub inefficiencies: Inefficiencies,
    pub omissions: Omissions,
    /// True if the last call was on a hidden map.
    was_last_case_hidden: bool,
    /// False after a call for shrinking has exceeded a limit.
    can_shrink: bool,
    retry_count: usize,
}

impl<'a> TestRunner<'a> {
    pub fn new(executor: &'a mut dyn Executor, contract: &'a SearchContract) -> Self {
        let arguments = contract.resolve_arguments(&executor.get_signature());
        Self {
            executor,
            contract,
            arguments,
            results: Vec::new(),
            state_leak: None,
            inefficiencies: Inefficiencies::default(),
            omissions: Omissions::default(),
            was_last_case_hidden: false,
            can_shrink: true,
            retry_count: 0,
        }
    }

    /// Returns the request that runs the submission on `case` with a limit of `max_expansions`.
    pub fn build_request<'p>(&self, case: &'p TestCase, max_expansions: u64) -> SearchRequest<'p> {
        let mut directions = vec![(case.out_edges.as_slice(), case.h.as_slice())];
        if self.arguments.iter().any(|argument| {
            matches!(argument, SearchArgument::Predecessors | SearchArgument::BackwardHeuristic)
        }) {
            directions.push((&case.in_edges, &case.backward_h));
        }
        let size = case.count_cells().max(case.out_edges.len()) as u64;
        // After one infinite loop, a lower limit detects the next one sooner.
        let line_limit = if self
            .results
            .iter()
            .any(|result| result.has_violation(&Violation::LimitExceeded(Limit::Lines)))
        {
            BASE_LINE_LIMIT / 5
        } else {
            BASE_LINE_LIMIT
        };
        SearchRequest {
            values: &case.values,
            directions,
            start: case.start,
            goals: &case.goals,
            optimal_path: &case.optimal_path,
            grid: case.maze.as_ref().map(|maze| maze.rows.as_slice()),
            weight: self.contract.config.weight(),
            arguments: self.arguments.clone(),
            counts_lines: matches!(case.origin, CaseOrigin::Family(GraphFamily::Fan, n) if n == FAN_SIZES[0]),
            max_expansions,
            max_lines: line_limit
                + size * size * if self.contract.has_observable_order() { 10 } else { 100 },
        }
    }

    /// Runs the submission on `entry`, after a reload if `needs_reload` is true.
    fn run_case(
        &mut self,
        entry: &SuiteEntry,
        needs_reload: bool,
    ) -> Result<TestResult, ExecutionError> {
        let case = &entry.case;
        if std::mem::replace(&mut self.was_last_case_hidden, case.is_hidden()) && !case.is_hidden()
        {
            self.executor.reset_state()?;
        }
        let retraversal_limit = (entry.max_expansions * (10 + case.optimal_path.len() as u64))
            .min(MAX_PATH_RETRAVERSAL_EXPANSIONS);
        let max_expansions = match self.inefficiencies {
            Inefficiencies { retraverses_paths: true, .. } => {
                retraversal_limit.max(entry.max_expansions)
            }
            // Exceeding the limit deducts no points in this case, so a lower limit saves time.
            Inefficiencies { reexpands_on_equal_cost: true, .. }
                if !self.contract.get_spec().is_depth_first() =>
            {
                entry.max_expansions.min(1000 + 2 * case.out_edges.len() as u64)
            }
            _ => entry.max_expansions,
        };
        let request = self.build_request(case, max_expansions);
        let mut run_once = || {
            if needs_reload {
                self.executor.reload()?;
            }
            let start_time = Instant::now();
            let initial_used_time = self.executor.get_used_time();
            let result =
                TestResult::new(case.clone(), self.executor.run_search(&request)?, self.contract);
            let delay = start_time
                .elapsed()
                .saturating_sub(self.executor.get_used_time().saturating_sub(initial_used_time));
            Ok((result, delay))
        };
        let outcome = run_once().and_then(|(result, delay)| {
            let may_be_internal_timeout = matches!(
                result.violation,
                Some(
                    Violation::MissedPath
                        | Violation::Crash(..)
                        | Violation::InvalidPath
                        | Violation::SuboptimalPath
                )
            );
            if may_be_internal_timeout && delay > MAX_DELAY {
                Ok(run_once()?.0)
            } else {
                Ok(result)
            }
        });
        outcome.map_err(|error: ExecutionError| error.hide_if(case.is_hidden()))
    }

    /// Runs `entry` for shrinking. Returns `None` if the submission cannot be run any more.
    pub fn rerun_case(&mut self, entry: &SuiteEntry) -> Option<TestResult> {
        let needs_reload = self.state_leak.is_some();
        let result = self.can_shrink.then(|| self.run_case(entry, needs_reload).ok()).flatten();
        self.can_shrink &= result.as_ref().is_some_and(|result| !result.has_exhausted_resources());
        result
    }

    /// Returns the state leak that explains `failure`, or `None` if `entry` also fails after a reload.
    /// Tries `entry` itself and then `earlier_entries` as the call that leaks.
    fn find_state_leak(
        &mut self,
        entry: &SuiteEntry,
        failure: &TestResult,
        earlier_entries: &[SuiteEntry],
    ) -> Result<Option<StateLeak>, ExecutionError> {
        let is_new_violation = !self.results.iter().any(|result| {
            result
                .violation
                .as_ref()
                .zip(failure.violation.as_ref())
                .is_some_and(|(a, b)| a.is_same_kind(b))
        });
        if self.contract.capabilities.runs_in_fresh_process
            || failure.has_exhausted_resources()
            || self.results.is_empty()
            || (self.retry_count >= MAX_RETRIES && !is_new_violation)
        {
            return Ok(None);
        }
        self.retry_count += 1;
        if self.run_case(entry, true)?.is_failure() {
            return Ok(None);
        }
        for previous_entry in [entry].into_iter().chain(
            earlier_entries
                .iter()
                .filter(|previous_entry| !previous_entry.case.is_hidden())
                .rev()
                .take(30),
        ) {
            self.run_case(previous_entry, true)?;
            let result = self.run_case(entry, false)?;
            if result.is_failure() {
                return Ok(Some(StateLeak {
                    previous_entry: Some(previous_entry.clone()),
                    result,
                }));
            }
        }
        Ok(Some(StateLeak { previous_entry: None, result: failure.clone() }))
    }

    /// Runs `entries` in order and appends to `self.results`, up to the first failure if `stops_at_failure` is true.
    /// Returns `Err` if a required case gave no result for a reason other than a student error.
    pub fn run_cases(
        &mut self,
        entries: &[SuiteEntry],
        stops_at_failure: bool,
    ) -> Result<(), ExecutionError> {
        let first_result_index = self.results.len();
        for (index, entry) in entries.iter().enumerate() {
            let is_required = self.contract.is_required_case(&entry.case);
            if should_skip_case(&self.results, &entry.case, self.contract) {
                self.omissions.has_skipped_case |= is_required;
                continue;
            }
            let constants = self.executor.get_size_constants();
            let Some(entry) = select_size(
                entry,
                &self.results,
                self.inefficiencies.retraverses_paths,
                constants,
                self.contract,
            ) else {
                continue;
            };
            let result = self.run_case(&entry, self.state_leak.is_some())?;
            if result.is_failure() && self.state_leak.is_none() {
                self.state_leak = self.find_state_leak(&entry, &result, &entries[..index])?;
                if self.state_leak.is_some() {
                    // The leak may also have affected the earlier results.
                    self.results.truncate(first_result_index);
                    return self.run_cases(entries, stops_at_failure);
                }
            }
            self.record_inefficiencies(&result);
            let mut result = match self.validate_result(result) {
                Ok(Some(result)) => result,
                Err(error) if is_required => return Err(error.hide_if(entry.case.is_hidden())),
                Ok(None) | Err(_) => continue,
            };
            let should_stop = stops_at_failure
                && result.is_failure()
                && is_required
                && !result.case.is_extreme()
                && !matches!(result.violation, Some(Violation::Crash(..)));
            if !result.is_failure() && !result.case.is_small() {
                result.trace.expansions.truncate(MAX_STORED_EXPANSIONS);
            }
            self.results.push(result);
            if should_stop {
                break;
            }
        }
        self.executor.validate_output().map_err(|error| error.hide_if(self.was_last_case_hidden))
    }

    /// Updates `self.inefficiencies` with the behavior in `result`.
    fn record_inefficiencies(&mut self, result: &TestResult) {
        self.inefficiencies.retraverses_paths |= !self.contract.get_spec().is_depth_first()
            && !result.is_failure()
            && result.case.is_tree()
            && result.list_expansions().len() > result.list_first_expansions().len();
        let exceeds_expansions = |result: &TestResult| {
            result.has_violation(&Violation::LimitExceeded(Limit::Expansions))
        };
        self.inefficiencies.reexpands_on_equal_cost |=
            matches!(result.case.origin, CaseOrigin::EqualCostPaths)
                && exceeds_expansions(result)
                && !self.results.iter().any(exceeds_expansions);
    }

    /// Returns `result` if it is valid evidence about the submission, `None` if a correct submission can fail in the
    /// same way, and `Err` if the failure cannot be attributed to the student.
    fn validate_result(
        &mut self,
        result: TestResult,
    ) -> Result<Option<TestResult>, ExecutionError> {
        let case = &result.case;
        if let Some(error) = result.trace.outcome.error().filter(|error| !error.is_student_fault())
        {
            // The student's loop pops the course's queue after the frontier is exhausted.
            if error.kind != ErrorKind::IndexOutOfRange || case.is_solvable() {
                return Err(error.clone());
            }
        }
        if result.has_violation(&Violation::LimitExceeded(Limit::Expansions)) {
            let is_tiny = case.out_edges.len() <= 10;
            if self.inefficiencies.reexpands_on_equal_cost && !is_tiny {
                return Ok(None);
            }
            // A depth-first search on a map, and a search that retraverses paths, have no useful expansion bound.
            if (self.contract.get_spec().is_depth_first()
                && matches!(case.origin, CaseOrigin::Map { .. }))
                || (self.inefficiencies.retraverses_paths
                    && !is_tiny
                    && !matches!(case.origin, CaseOrigin::DuplicateStates))
            {
                self.omissions.has_inconclusive_case = true;
                return Ok(None);
            }
        }
        if result.has_exhausted_resources() && !case.is_small() {
            return self.run_smaller_case(&result).map(Some);
        }
        let has_intermediate_state =
            result.get_valid_path().is_some_and(|(path, _)| path.len() > 2);
        if self.contract.has_observable_order()
            && has_intermediate_state
            && result.trace.expansions.is_empty()
        {
            let message = "it returned a path, and no expansion was logged";
            return Err(ExecutionError::new(ErrorSource::Course, ErrorKind::EmptyCallLog, message));
        }
        Ok(Some(result))
    }

    /// Replaces `result`, a large case that exceeded the time or memory limit, by the largest case of its family that
    /// finishes. Returns `Err` unless the run time of that case explains the timeout.
    fn run_smaller_case(&mut self, result: &TestResult) -> Result<TestResult, ExecutionError> {
        let mut last_result = result.clone();
        while let CaseOrigin::Family(family, n) = last_result.case.origin
            && last_result.has_violation(&Violation::LimitExceeded(Limit::Timeout))
            && let Some(timeout) = self.executor.get_search_timeout()
            && !last_result.case.is_small()
            && let graph =
                family.build_graph(family.get_half_size(n), last_result.case.get_state_type())
            && let Some(entry) = SuiteEntry::new(graph, self.contract)
        {
            let initial_used_time = self.executor.get_used_time();
            last_result = self.run_case(&entry, false)?;
            let used_time = self.executor.get_used_time().saturating_sub(initial_used_time);
            if last_result.trace.outcome.error().is_none()
                && used_time * MAX_SLOWDOWN_FACTOR >= timeout
            {
                self.omissions.has_inconclusive_case = true;
                return Ok(last_result);
            }
        }
        let cause = result.trace.outcome.error().map_or("", |error| &error.message);
        let message = format!("on a problem of {} states, {cause}", result.case.out_edges.len());
        Err(ExecutionError::new(ErrorSource::Course, ErrorKind::BudgetExhausted, message))
    }
}
