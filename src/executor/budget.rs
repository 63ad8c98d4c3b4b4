//! The total time limit for all calls of one job.

use std::time::Duration;

use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::text::format_cost;

/// A budget of CPU time and blocked time, which may span several processes.
#[derive(Debug, Clone, Copy)]
pub struct TimeBudget {
    limit: Duration,
    used: Duration,
}

impl TimeBudget {
    /// Returns an unused budget of `limit`.
    pub fn new(limit: Duration) -> Self {
        Self { limit, used: Duration::ZERO }
    }

    /// Returns the time that has been used.
    pub fn used(&self) -> Duration {
        self.used
    }

    /// Returns the time that remains.
    pub fn get_remaining_time(&self) -> Duration {
        self.limit.saturating_sub(self.used)
    }

    /// Adds `time` to the used time.
    pub fn consume_time(&mut self, time: Duration) {
        self.used += time;
    }

    /// Returns an error if no time remains. The error's source is the course, because the budget is a course setting.
    pub fn check_remaining_time(&self) -> Result<(), ExecutionError> {
        if !self.get_remaining_time().is_zero() {
            return Ok(());
        }
        let message = format!(
            "its calls took more than {} s in total",
            format_cost(self.limit.as_secs_f64())
        );
        Err(ExecutionError::new(ErrorSource::Course, ErrorKind::BudgetExhausted, message))
    }
}
