//! A Python function as a heuristic.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::json;

use super::import_scanner::SourceFiles;
use super::problem::Pickles;
use super::process::{Driver, MAX_BATCH_SIZE, convert_load_error};
use super::protocol::append_frame;
use super::states::{add_state_format, encode_states};
use super::submission::{PythonSubmission, start_driver};
use crate::batch::lock_ignoring_poison;
use crate::error::Error;
use crate::execution::ExecutionError;
use crate::executor::budget::TimeBudget;
use crate::executor::heuristic::HeuristicFunction;
use crate::executor::session::{BatchHeuristic, BatchSession, TimeoutLog};
use crate::executor::settings::ExecutorSettings;
use crate::executor::states::{BoardFormat, get_grid};
use crate::heuristic::{ExternalHeuristic, HeuristicSession};
use crate::space::{AnySpace, Grid, PackedState};

/// A heuristic function in a Python file, with a pool of idle driver processes.
pub struct PythonHeuristic {
    label: String,
    /// The request that loads the function.
    request: serde_json::Value,
    is_submission: bool,
    files: SourceFiles,
    settings: ExecutorSettings,
    /// The number of parameters that the function takes from `state`, `goal` and `grid`.
    parameter_count: u8,
    /// Processes that contain only `files`, and can therefore serve any built-in domain.
    idle_drivers: Mutex<Vec<Driver>>,
    timeout_log: TimeoutLog,
}

impl PythonHeuristic {
    /// Loads the function `name` from `file`, so that a load error is reported before any job runs.
    pub fn load(file: &Path, name: &str, settings: &ExecutorSettings) -> Result<Arc<Self>, Error> {
        let label = format!("{}:{name}", file.display());
        let files = SourceFiles::collect(file, &settings.secrets)?;
        let mut driver = Driver::start(&[&files], settings)?;
        let request = json!({
            "method": "load_heuristic", "file": files.main_file_name(), "name": name, "problem": null, "grid": null,
        });
        let reply = driver
            .send_request(
                &request,
                &[],
                &mut TimeBudget::new(2 * settings.call_timeout + settings.total_timeout),
            )
            .map_err(|error| convert_load_error(&label, &error))?;
        Ok(Arc::new(Self {
            label,
            request,
            is_submission: false,
            files,
            settings: settings.clone(),
            parameter_count: reply.first().copied().unwrap_or(2),
            idle_drivers: Mutex::new(vec![driver]),
            timeout_log: TimeoutLog::default(),
        }))
    }

    /// Creates a heuristic from a `submission` that is already loaded.
    pub(super) fn from_submission(
        mut submission: PythonSubmission,
    ) -> Result<Arc<Self>, ExecutionError> {
        let mut request = submission.load_request.clone();
        request["method"] = json!("load_heuristic");
        request["problem"] = json!(null);
        request["grid"] = json!(null);
        let reply = submission.send_request(&request, &[])?;
        Ok(Arc::new(Self {
            label: String::new(),
            request,
            is_submission: true,
            files: submission.files,
            settings: submission.settings,
            parameter_count: reply.first().copied().unwrap_or(2),
            idle_drivers: Mutex::new(submission.driver.into_iter().collect()),
            timeout_log: TimeoutLog::default(),
        }))
    }

    fn lock_idle_drivers(&self) -> MutexGuard<'_, Vec<Driver>> {
        lock_ignoring_poison(&self.idle_drivers)
    }
}

impl HeuristicFunction for Arc<PythonHeuristic> {
    fn bind_to_map(
        &self,
        space: &Arc<AnySpace>,
        pickles: Option<&Arc<Pickles>>,
        format: BoardFormat,
    ) -> Option<Arc<dyn ExternalHeuristic>> {
        let grid = get_grid(space);
        let mut request = self.request.clone();
        add_state_format(space, format, &mut request);
        if let Some(pickles) = pickles {
            request["state_format"] = json!("pickle");
            request["problem"] = json!(pickles.files.main_file_name());
            if let Some(course_files) =
                request.get_mut("course_files").and_then(|files| files.as_array_mut())
            {
                course_files
                    .extend(pickles.files.0.keys().map(|name| json!(name.to_string_lossy())));
            }
        }
        if self.parameter_count == 3 && grid.is_none() && !self.is_submission {
            return None;
        }
        request["grid"] = json!(grid.filter(|_| self.parameter_count == 3).map(Grid::render_rows));

        Some(Arc::new(BoundHeuristic {
            function: Arc::clone(self),
            space: Arc::clone(space),
            pickles: pickles.cloned(),
            request,
            format,
        }))
    }

    fn get_parameter_count(&self) -> usize {
        self.parameter_count.into()
    }

    fn supports_board_formats(&self) -> bool {
        true
    }

    fn end_processes(&self) {
        self.lock_idle_drivers().clear();
    }
}

/// A Python heuristic on one map.
struct BoundHeuristic {
    function: Arc<PythonHeuristic>,
    space: Arc<AnySpace>,
    pickles: Option<Arc<Pickles>>,
    request: serde_json::Value,
    format: BoardFormat,
}

impl std::fmt::Debug for BoundHeuristic {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} ({})", self.function.label, self.format)
    }
}

impl BoundHeuristic {
    /// Encodes `states` for the driver.
    fn encode_states(&self, states: &[PackedState]) -> Vec<u8> {
        let Some(pickles) = &self.pickles else {
            return encode_states(&self.space, states);
        };
        let mut bytes = Vec::new();
        for &state in states {
            append_frame(&mut bytes, &pickles.states[state as usize]);
        }
        bytes
    }

    /// Encodes `goals` for the driver. A tour has no `goal` argument, and a Python problem has its own.
    fn encode_goals(&self, goals: &[PackedState]) -> Vec<u8> {
        let mut bytes = Vec::new();
        match (&*self.space, &self.pickles) {
            (_, Some(pickles)) => {
                pickles.goals.iter().for_each(|goal| append_frame(&mut bytes, goal));
            }
            (AnySpace::Tour(_), _) => {}
            _ => bytes = self.encode_states(goals),
        }
        bytes
    }
}

impl ExternalHeuristic for BoundHeuristic {
    fn hash_definition(&self, hasher: &mut blake3::Hasher) {
        let ExecutorSettings { call_timeout, total_timeout, memory_mb, .. } =
            self.function.settings;
        hasher.update(
            format!("{} {:?}", self.request, (call_timeout, total_timeout, memory_mb)).as_bytes(),
        );
        for files in self.pickles.iter().map(|pickles| &pickles.files).chain([&self.function.files])
        {
            let sorted: std::collections::BTreeMap<_, _> =
                files.0.iter().map(|(name, bytes)| (name, blake3::hash(bytes))).collect();
            hasher.update(format!("{sorted:?}").as_bytes());
        }
    }

    fn open_session(&self, goals: &[PackedState]) -> Box<dyn HeuristicSession + '_> {
        let key = format!("{} {:?}", self.request, self.encode_goals(goals));
        Box::new(BatchSession::new(self, goals).with_timeout_log(&self.function.timeout_log, key))
    }
}

impl BatchHeuristic for BoundHeuristic {
    type Connection = Driver;

    const MAX_BATCH_SIZE: usize = MAX_BATCH_SIZE;

    fn get_total_timeout(&self) -> Duration {
        self.function.settings.total_timeout
    }

    /// Returns a driver process that has just loaded or reloaded the file.
    fn connect(
        &self,
        goals: &[PackedState],
        budget: &mut TimeBudget,
    ) -> Result<Driver, ExecutionError> {
        let function = &self.function;
        let mut files = vec![&function.files];
        let mut idle_driver = None;
        match &self.pickles {
            // Later files replace earlier ones, and the course's problem must replace a student's file.
            Some(pickles) => files.insert(usize::from(function.is_submission), &pickles.files),
            None => idle_driver = function.lock_idle_drivers().pop().filter(Driver::is_reusable),
        }
        let mut driver = match idle_driver {
            Some(driver) => driver,
            None if function.is_submission => start_driver(&files, &function.settings)?,
            None => Driver::start(&files, &function.settings)
                .map_err(|error| ExecutionError::from_system(error.cause()))?,
        };
        driver.send_request(&self.request, &self.encode_goals(goals), budget)?;
        Ok(driver)
    }

    fn is_connected(&self, driver: &Driver) -> bool {
        driver.is_alive()
    }

    fn evaluate_batch(
        &self,
        driver: &mut Driver,
        states: &[PackedState],
        budget: &mut TimeBudget,
        values: &mut Vec<f64>,
    ) -> Result<(), ExecutionError> {
        driver.evaluate_heuristic(states.len(), &self.encode_states(states), budget, values)
    }

    fn disconnect(&self, driver: Driver) {
        if driver.is_reusable() && self.pickles.is_none() {
            self.function.lock_idle_drivers().push(driver);
        }
    }
}
