//! A submitted Python function, loaded so that a failing top-level statement does not prevent grading.

use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::function_path::{FunctionPath, split_python_path};
use super::import_scanner::SourceFiles;
use super::interpreter::Interpreter;
use super::process::Driver;
use super::protocol::{make_protocol_error, parse_report, split_frames};
use crate::execution::ExecutionError;
use crate::executor::budget::TimeBudget;
use crate::executor::settings::ExecutorSettings;

/// The maximum number of top-level statements that may time out or end the process before the load fails.
const MAX_SKIPPED_STATEMENTS: usize = 2;

/// A top-level statement that failed while a file was imported.
#[derive(Debug, Clone)]
pub struct ImportFailure {
    /// The statement's file and line.
    pub location: String,
    /// Whether the statement is an `import`. A failed import leaves names unbound, but cannot leave data partly initialized.
    pub is_import: bool,
    /// The statement's error.
    pub error: ExecutionError,
}

/// The positional parameters of a function.
#[derive(Debug, Clone, Default)]
pub struct Signature {
    /// The parameter names.
    pub names: Vec<String>,
    /// The number of parameters without a default value.
    pub required_count: usize,
    /// Whether the function has a `*args` parameter.
    pub is_variadic: bool,
}

/// One function of a submission, and the process that has loaded it.
pub struct PythonSubmission {
    pub(super) files: SourceFiles,
    pub(super) settings: ExecutorSettings,
    /// The request that loads the function.
    pub(super) load_request: Value,
    pub(super) driver: Option<Driver>,
    pub(super) budget: TimeBudget,
    /// The function's parameters, set by [`Self::load`].
    pub signature: Signature,
    /// The constants in the student's code that could limit the size of a search.
    pub size_constants: Vec<u32>,
    /// The unused functions in the file that could be the solution, if the required function is missing or a stub.
    pub unused_functions: Vec<String>,
    /// The statements that failed in the first load.
    pub import_failures: Vec<ImportFailure>,
}

/// Starts a driver process with copies of `files`, and waits until it is ready. Every error is an infrastructure error.
pub(super) fn start_driver(
    files: &[&SourceFiles],
    settings: &ExecutorSettings,
) -> Result<Driver, ExecutionError> {
    // The interpreter's startup has its own budget, because the call timeout may be shorter.
    let startup_budget = &mut TimeBudget::new(Duration::from_secs(60));
    let mut driver = Driver::start(files, settings)
        .map_err(|error| ExecutionError::from_system(error.cause()))?;
    driver.send_request(&json!({ "method": "prepare_grading" }), &[], startup_budget).map_err(
        |error| ExecutionError::from_system(format!("Python did not start: {}", error.message)),
    )?;
    Ok(driver)
}

/// Adds to `files` the bytecode of each module that satisfies `is_course_file`, so that it is compiled only once.
pub fn precompile_course_modules(
    files: &mut IndexMap<PathBuf, Vec<u8>>,
    is_course_file: &dyn Fn(&str) -> bool,
    settings: &ExecutorSettings,
) {
    let Ok(interpreter) = Interpreter::find(settings.interpreter.as_deref()) else {
        return;
    };
    let modules = files.iter().filter(|(name, _)| {
        name.to_str().is_some_and(|name| split_python_path(name).is_some() && is_course_file(name))
    });
    let bytecode_files: Vec<_> = modules
        .filter_map(|(name, source)| interpreter.get_cached_bytecode(name, source))
        .collect();
    files.extend(bytecode_files);
}

impl PythonSubmission {
    /// Creates a submission without starting a process. `adapter` is called with `function` and its arguments.
    pub fn new(
        files: IndexMap<PathBuf, Vec<u8>>,
        function: &FunctionPath,
        adapter: Option<&FunctionPath>,
        settings: &ExecutorSettings,
    ) -> Self {
        let adapter = adapter.map(|adapter| [&adapter.file, &adapter.name]);
        let load_request = json!({
            "method": "describe_function", "file": function.file, "name": function.name, "adapter": adapter,
            "skip": {}, "course_files": [], "task_functions": [],
        });
        Self {
            files: SourceFiles(files),
            settings: settings.clone(),
            load_request,
            driver: None,
            budget: TimeBudget::new(settings.total_timeout),
            signature: Signature::default(),
            size_constants: Vec::new(),
            unused_functions: Vec::new(),
            import_failures: Vec::new(),
        }
    }

    /// Sets the `course_files`, whose errors are not the student's, and the `task_functions` that the assignment grades.
    #[must_use]
    pub fn with_course(mut self, course_files: &[String], task_functions: &[&str]) -> Self {
        self.load_request["course_files"] = json!(course_files);
        self.load_request["task_functions"] = json!(task_functions);
        self
    }

    /// Loads the file for the first time, and skips any statement that times out or ends the process.
    pub fn load(&mut self) -> Result<(), ExecutionError> {
        let reply = loop {
            let error = match self.execute_file() {
                Ok(reply) => break reply,
                Err(error) => error.require_student_fault()?,
            };
            let location = self.driver.take().map_or_default(|driver| driver.location);
            if location.is_empty() || self.import_failures.len() == MAX_SKIPPED_STATEMENTS {
                return Err(error);
            }
            self.load_request["skip"][&location] =
                json!([error.source.to_string(), error.kind.to_string(), "", error.message]);
            self.import_failures.push(ImportFailure { location, is_import: false, error });
        };
        self.budget = TimeBudget::new(self.settings.total_timeout);
        self.parse_description(&reply).unwrap_or_else(|| Err(make_protocol_error()))
    }

    /// Stores the function's description from the driver's `reply`. Returns `None` if `reply` is malformed.
    fn parse_description(&mut self, reply: &[u8]) -> Option<Result<(), ExecutionError>> {
        let frames: Vec<&[u8]> = split_frames(reply).collect();
        let ([status, unused_functions, details @ ..], failures) =
            frames.as_chunks::<6>().0.split_first()?;
        for [location, is_import, report @ ..] in failures {
            self.import_failures.push(ImportFailure {
                location: String::from_utf8_lossy(location).into_owned(),
                is_import: !is_import.is_empty(),
                error: parse_report(report)?,
            });
        }
        let split_words = |bytes| str::from_utf8(bytes).map(str::split_whitespace).ok();
        self.unused_functions = split_words(unused_functions)?.map(str::to_owned).collect();
        if *status != b"found" {
            return Some(Err(parse_report(details)?));
        }
        let mut words = split_words(details[0])?;
        self.signature = Signature {
            required_count: words.next()?.parse().ok()?,
            names: words.filter(|word| *word != "*").map(str::to_owned).collect(),
            is_variadic: details[0].ends_with(b"*"),
        };
        self.size_constants = split_words(details[1])?.flat_map(str::parse).collect();
        Some(Ok(()))
    }

    /// Executes the file, which discards the state that earlier calls stored in its modules. Returns the reply.
    pub(super) fn execute_file(&mut self) -> Result<Vec<u8>, ExecutionError> {
        let driver = match self.driver.take().filter(Driver::is_alive) {
            Some(driver) => self.driver.insert(driver),
            None => self.driver.insert(start_driver(&[&self.files], &self.settings)?),
        };
        driver.send_request(&self.load_request, &[], &mut self.budget)
    }

    /// Ends the process and removes its scratch directory, so that no state persists to a later call.
    pub fn end_process(&mut self) {
        self.driver = None;
    }

    /// Returns the time budget of one job.
    pub fn total_timeout(&self) -> Duration {
        self.settings.total_timeout
    }

    /// Returns true if the process can accept another request.
    pub fn is_running(&self) -> bool {
        self.driver.as_ref().is_some_and(Driver::is_alive)
    }

    /// Sends `request` and `data` to a process that has loaded the function, and returns the reply.
    pub(super) fn send_request(
        &mut self,
        request: &Value,
        data: &[u8],
    ) -> Result<Vec<u8>, ExecutionError> {
        if !self.is_running() {
            self.execute_file()?;
        }
        let driver = self.driver.as_mut().ok_or_else(make_protocol_error)?;
        driver.send_request(request, data, &mut self.budget)
    }
}
