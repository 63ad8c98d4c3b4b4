//! The session that evaluates any external heuristic: in batches, within a time budget.

use std::sync::Mutex;
use std::time::Duration;

use super::budget::TimeBudget;
use crate::batch::lock_ignoring_poison;
use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::heuristic::HeuristicSession;
use crate::space::PackedState;

/// After this many timeouts in a [`TimeoutLog`], the heuristic is not called again.
const MAX_TIMEOUTS: usize = 3;

/// The operations on external code that a [`BatchSession`] needs.
pub trait BatchHeuristic {
    /// The resources of one session, such as its process.
    type Connection;

    /// The maximum number of states in one call to [`Self::evaluate_batch`].
    const MAX_BATCH_SIZE: usize;

    /// Returns the time budget of one session.
    fn get_total_timeout(&self) -> Duration;

    /// Prepares the code to estimate costs to `goals`, and deducts the used time from `budget`.
    fn connect(
        &self,
        goals: &[PackedState],
        budget: &mut TimeBudget,
    ) -> Result<Self::Connection, ExecutionError>;

    /// Returns true if `connection` can evaluate another batch.
    fn is_connected(&self, _connection: &Self::Connection) -> bool {
        true
    }

    /// Appends to `values` the values of `states` that precede any error, and deducts the used time from `budget`.
    fn evaluate_batch(
        &self,
        connection: &mut Self::Connection,
        states: &[PackedState],
        budget: &mut TimeBudget,
        values: &mut Vec<f64>,
    ) -> Result<(), ExecutionError>;

    /// Releases the `connection` of a session that has ended.
    fn disconnect(&self, _connection: Self::Connection) {}
}

/// The calls that timed out in the sessions of one heuristic. Such a call is not repeated.
#[derive(Default)]
pub struct TimeoutLog(Mutex<Vec<TimedOutCall>>);

struct TimedOutCall {
    /// Identifies the arguments other than `state`.
    key: String,
    state: PackedState,
    error: ExecutionError,
}

impl TimeoutLog {
    /// Returns the index and the error of the first of `states` that has timed out under `key`.
    /// Returns `Err` if the log has [`MAX_TIMEOUTS`] entries.
    fn find_first_timeout(
        &self,
        key: &str,
        states: &[PackedState],
    ) -> Result<Option<(usize, ExecutionError)>, ExecutionError> {
        let calls = lock_ignoring_poison(&self.0);
        if calls.len() >= MAX_TIMEOUTS {
            let message =
                format!("it was not called, because it has timed out {MAX_TIMEOUTS} times");
            return Err(ExecutionError::new(
                ErrorSource::Course,
                ErrorKind::BudgetExhausted,
                message,
            ));
        }
        let matches = calls.iter().filter(|call| call.key == key).filter_map(|call| {
            Some((states.iter().position(|&state| state == call.state)?, call.error.clone()))
        });
        Ok(matches.min_by_key(|(index, _)| *index))
    }
}

/// A session that connects on first use, and reconnects after its process has ended.
pub struct BatchSession<'a, H: BatchHeuristic> {
    heuristic: &'a H,
    goals: Vec<PackedState>,
    connection: Option<H::Connection>,
    budget: TimeBudget,
    /// The shared log, and this session's key in it.
    timeout_log: Option<(&'a TimeoutLog, String)>,
}

impl<'a, H: BatchHeuristic> BatchSession<'a, H> {
    /// Creates a session of `heuristic` that estimates costs to `goals`.
    pub fn new(heuristic: &'a H, goals: &[PackedState]) -> Self {
        Self {
            heuristic,
            goals: goals.to_vec(),
            connection: None,
            budget: TimeBudget::new(heuristic.get_total_timeout()),
            timeout_log: None,
        }
    }

    /// Records timeouts in `log` under `key`, and does not repeat the calls that `log` has for `key`.
    pub(super) fn with_timeout_log(mut self, log: &'a TimeoutLog, key: String) -> Self {
        self.timeout_log = Some((log, key));
        self
    }

    fn evaluate_in_batches(
        &mut self,
        states: &[PackedState],
        values: &mut Vec<f64>,
    ) -> Result<(), ExecutionError> {
        let heuristic = self.heuristic;
        let connection = match self.connection.take() {
            Some(connection) if heuristic.is_connected(&connection) => connection,
            _ => heuristic.connect(&self.goals, &mut self.budget)?,
        };
        let connection = self.connection.insert(connection);
        states.chunks(H::MAX_BATCH_SIZE).try_for_each(|batch| {
            heuristic.evaluate_batch(connection, batch, &mut self.budget, values)
        })
    }
}

impl<H: BatchHeuristic> HeuristicSession for BatchSession<'_, H> {
    fn evaluate_states(
        &mut self,
        states: &[PackedState],
        values: &mut Vec<f64>,
    ) -> Result<(), ExecutionError> {
        let known_timeout = match &self.timeout_log {
            Some((log, key)) => log.find_first_timeout(key, states)?,
            None => None,
        };
        let end_index = known_timeout.as_ref().map_or(states.len(), |(index, _)| *index);
        let initial_count = values.len();
        let Err(error) = self.evaluate_in_batches(&states[..end_index], values) else {
            return known_timeout.map_or(Ok(()), |(_, error)| Err(error));
        };
        if error.kind == ErrorKind::Timeout
            && let Some((log, key)) = &self.timeout_log
            && let Some(&state) = states.get(values.len() - initial_count)
        {
            let call = TimedOutCall { key: key.clone(), state, error: error.clone() };
            lock_ignoring_poison(&log.0).push(call);
        }
        Err(error)
    }
}

impl<H: BatchHeuristic> Drop for BatchSession<'_, H> {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            self.heuristic.disconnect(connection);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};

    use super::*;

    /// Returns each state as its value. A state of 100 or more times out and ends the connection.
    #[derive(Default)]
    struct MockHeuristic {
        connection_count: Cell<usize>,
        evaluated_states: RefCell<Vec<PackedState>>,
    }

    impl BatchHeuristic for MockHeuristic {
        type Connection = bool;

        const MAX_BATCH_SIZE: usize = 2;

        fn get_total_timeout(&self) -> Duration {
            Duration::from_secs(1)
        }

        fn connect(&self, _: &[PackedState], _: &mut TimeBudget) -> Result<bool, ExecutionError> {
            self.connection_count.update(|count| count + 1);
            Ok(true)
        }

        fn is_connected(&self, is_alive: &bool) -> bool {
            *is_alive
        }

        fn evaluate_batch(
            &self,
            is_alive: &mut bool,
            states: &[PackedState],
            _: &mut TimeBudget,
            values: &mut Vec<f64>,
        ) -> Result<(), ExecutionError> {
            assert!(states.len() <= Self::MAX_BATCH_SIZE);
            for &state in states {
                self.evaluated_states.borrow_mut().push(state);
                if state >= 100 {
                    *is_alive = false;
                    return Err(ExecutionError::from_student(ErrorKind::Timeout, ""));
                }
                values.push(state as f64);
            }
            Ok(())
        }
    }

    #[test]
    fn session_reconnects_only_after_its_process_ends() {
        let heuristic = MockHeuristic::default();
        let mut session = BatchSession::new(&heuristic, &[]);
        let mut values = Vec::new();
        session.evaluate_states(&[1, 2, 3], &mut values).unwrap();
        session.evaluate_states(&[4, 100, 5], &mut values).unwrap_err();
        assert_eq!(heuristic.connection_count.get(), 1);
        session.evaluate_states(&[6], &mut values).unwrap();
        assert_eq!(heuristic.connection_count.get(), 2);
        assert_eq!(values, [1.0, 2.0, 3.0, 4.0, 6.0]);
    }

    #[test]
    fn timed_out_call_is_repeated_only_under_another_key() {
        let heuristic = MockHeuristic::default();
        let log = TimeoutLog::default();
        let get_error_kind = |key: &str, states: &[PackedState]| {
            let mut session =
                BatchSession::new(&heuristic, &[]).with_timeout_log(&log, key.to_owned());
            session.evaluate_states(states, &mut Vec::new()).unwrap_err().kind
        };
        assert_eq!(get_error_kind("a", &[1, 100]), ErrorKind::Timeout);
        assert_eq!(get_error_kind("a", &[2, 100, 3]), ErrorKind::Timeout);
        assert_eq!(get_error_kind("b", &[100]), ErrorKind::Timeout);
        assert_eq!(get_error_kind("b", &[101]), ErrorKind::Timeout);
        assert_eq!(get_error_kind("c", &[4]), ErrorKind::BudgetExhausted);
        assert_eq!(*heuristic.evaluated_states.borrow(), [1, 100, 2, 100, 101]);
    }
}
