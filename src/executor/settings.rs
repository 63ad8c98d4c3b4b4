//! The settings with which external code runs.

use std::path::PathBuf;
use std::time::Duration;

use super::states::BoardFormat;
use crate::error::{Error, Result};

/// The interpreter, the limits and the file access of external code.
#[derive(Debug, Clone)]
pub struct ExecutorSettings {
    /// The Python interpreter. The default is `python3`.
    pub interpreter: Option<PathBuf>,
    /// The format in which a heuristic receives a board.
    pub board_format: BoardFormat,
    /// The CPU time and blocked time that one call, or one top-level statement, may use.
    pub call_timeout: Duration,
    /// The CPU time and blocked time that all calls of one check, search or exploration may use.
    pub total_timeout: Duration,
    /// The memory limit of one process, in megabytes.
    pub memory_mb: u64,
    /// The maximum number of states to explore in a Python problem.
    pub max_states: u64,
    /// Additional files and directories that the code may read.
    pub readable_paths: Vec<PathBuf>,
    /// Files that the code must not be able to read, such as an answer key.
    pub secrets: Vec<PathBuf>,
}

impl Default for ExecutorSettings {
    fn default() -> Self {
        Self {
            interpreter: None,
            board_format: BoardFormat::default(),
            call_timeout: Duration::from_secs(7),
            total_timeout: Duration::from_secs(120),
            memory_mb: 2048,
            max_states: crate::space::MAX_ENUMERATED_STATES,
            readable_paths: Vec::new(),
            secrets: Vec::new(),
        }
    }
}

/// Converts a time limit in `seconds` to a duration. Returns an error if it is out of range.
pub fn parse_timeout(seconds: f64) -> Result<Duration> {
    if (0.01..=1e7).contains(&seconds) {
        return Ok(Duration::from_secs_f64(seconds));
    }
    Err(Error::new(format!("{seconds} is not a valid number of seconds"))
        .with_help("use a value from 0.01 to 10000000"))
}
