//! The driver: a sandboxed Python process that serves requests.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use super::import_scanner::SourceFiles;
use super::interpreter::Interpreter;
use super::protocol::{
    append_frame, decode_text, make_protocol_error, parse_packed_report, split_frames,
};
use crate::error::{Error, Result};
use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::executor::budget::TimeBudget;
use crate::executor::sandbox::{
    ProcessKind, Sandbox, SandboxPolicy, Termination, create_private_directory,
};
use crate::executor::settings::ExecutorSettings;
use crate::text::format_cost;

const DRIVER_MODULES: [(&str, &str); 11] = [
    ("hstar_errors.py", include_str!("driver/hstar_errors.py")),
    ("hstar_pacman.py", include_str!("driver/hstar_pacman.py")),
    ("hstar_submission.py", include_str!("driver/hstar_submission.py")),
    ("hstar_limits.py", include_str!("driver/hstar_limits.py")),
    ("hstar_search.py", include_str!("driver/hstar_search.py")),
    ("hstar_successors.py", include_str!("driver/hstar_successors.py")),
    ("hstar_states.py", include_str!("driver/hstar_states.py")),
    ("hstar_main.py", include_str!("driver/hstar_main.py")),
    ("hstar_channel.py", include_str!("driver/hstar_channel.py")),
    ("hstar_heuristic.py", include_str!("driver/hstar_heuristic.py")),
    ("hstar_problem.py", include_str!("driver/hstar_problem.py")),
];
/// The maximum number of states in one request.
pub const MAX_BATCH_SIZE: usize = 1 << 16;
const MAX_REPLY_BYTES: u64 = 512 << 20;

/// The time that a call may use beyond its limit, because the heartbeat for its start can be late.
const GRACE_PERIOD: Duration = Duration::from_millis(300);

/// A running driver process.
pub struct Driver {
    sandbox: Sandbox,
    /// Memory shared with the process, which writes each heuristic value to it immediately.
    /// This identifies the failing state even if a call kills the interpreter.
    values_file: File,
    settings: ExecutorSettings,
    is_alive: bool,
    /// The responsible party and the stack of the current call, if it is long-running.
    stack: Option<(ErrorSource, String)>,
    /// The file and line of the top-level statement in the latest heartbeat.
    pub location: String,
}

impl Driver {
    /// Starts Python in a scratch directory that contains copies of `files`.
    pub fn start(files: &[&SourceFiles], settings: &ExecutorSettings) -> Result<Self> {
        let interpreter = Interpreter::find(settings.interpreter.as_deref())?;
        let start_process = || -> io::Result<Self> {
            let scratch = create_private_directory()?;
            let root = scratch.path();
            let working_directory = root.join("work");
            DRIVER_MODULES.iter().try_for_each(|(name, code)| fs::write(root.join(name), code))?;
            fs::create_dir(root.join("__pycache__"))?;
            let mut bytecode_files = DRIVER_MODULES.iter().filter_map(|(name, code)| {
                interpreter.get_cached_bytecode(name.as_ref(), code.as_bytes())
            });
            bytecode_files.try_for_each(|(name, bytes)| fs::write(root.join(name), bytes))?;
            for (name, contents) in files.iter().flat_map(|files| &files.0) {
                fs::create_dir_all(
                    working_directory.join(name).parent().unwrap_or(&working_directory),
                )?;
                fs::write(working_directory.join(name), contents)?;
            }
            let values_file = File::options()
                .read(true)
                .write(true)
                .create_new(true)
                .open(root.join("values"))?;
            values_file.set_len((MAX_BATCH_SIZE * size_of::<f64>()) as u64)?;
            let mut command = Command::new(&interpreter.executable);
            command
                .args(["-B", "-X", "utf8"])
                .arg(root.join("hstar_main.py"))
                .arg(settings.call_timeout.as_secs_f64().to_string())
                .current_dir(working_directory);
            let fixed_variables = [
                ("PYTHONHASHSEED", "0"),
                ("OMP_NUM_THREADS", "1"),
                ("OPENBLAS_NUM_THREADS", "1"),
                ("MALLOC_ARENA_MAX", "1"),
                ("MPLBACKEND", "Agg"),
            ];
            let mut environment =
                fixed_variables.map(|(name, value)| (name, value.as_ref())).to_vec();
            let directories = settings
                .readable_paths
                .iter()
                .filter_map(|path| path.canonicalize().ok())
                .filter(|path| path.is_dir());
            let python_path =
                std::env::join_paths(directories.chain([interpreter.user_packages.clone()]))
                    .map_err(io::Error::other)?;
            environment.push(("PYTHONPATH", python_path.as_os_str()));
            let policy = SandboxPolicy {
                readable_paths: &[interpreter.readable_paths.as_slice(), &settings.readable_paths]
                    .concat(),
                secrets: &settings.secrets,
                kind: ProcessKind::Python,
                memory_mb: settings.memory_mb,
                max_cpu_time: 3 * (settings.total_timeout + settings.call_timeout)
                    + Duration::from_secs(5),
            };
            let sandbox = Sandbox::start(command, &environment, scratch.into(), &policy)?;
            Ok(Self {
                sandbox,
                values_file,
                settings: settings.clone(),
                is_alive: true,
                stack: None,
                location: String::new(),
            })
        };
        start_process().map_err(|error| {
            Error::new(format!(
                "cannot start `{}` in the sandbox: {error}",
                interpreter.executable.display()
            ))
        })
    }

    /// Returns true if the process can accept another request.
    pub fn is_alive(&self) -> bool {
        self.is_alive
    }

    /// Returns true if the process can run another job within the kernel's limit on its CPU time.
    pub fn is_reusable(&self) -> bool {
        self.is_alive && self.sandbox.get_used_time() < self.settings.total_timeout
    }

    /// Sends `request` and `data`, and returns the reply. Deducts the used time from `budget`.
    pub fn send_request(
        &mut self,
        request: &serde_json::Value,
        data: &[u8],
        budget: &mut TimeBudget,
    ) -> std::result::Result<Vec<u8>, ExecutionError> {
        budget.check_remaining_time()?;
        let start_time = self.sandbox.get_used_time();
        let reply = self.exchange_messages(request, data, start_time + budget.get_remaining_time());
        let result = match reply {
            Ok(reply) => self.parse_reply(reply),
            Err(error) => Err(self.diagnose_exit(&error)),
        };
        self.sandbox.set_timeout(None);
        budget.consume_time(self.sandbox.get_used_time().saturating_sub(start_time));
        let Err(error) = result else { return result };
        if error.kind == ErrorKind::Timeout {
            budget.check_remaining_time()?;
        }
        if self.sandbox.is_disk_full() {
            return Err(ExecutionError::from_system("the temporary directory is full"));
        }
        Err(error)
    }

    /// Writes a request and reads its reply. The process is killed once its used time reaches `time_limit`.
    fn exchange_messages(
        &mut self,
        request: &serde_json::Value,
        data: &[u8],
        time_limit: Duration,
    ) -> io::Result<Vec<u8>> {
        self.restart_timeout(time_limit);
        let mut message = Vec::new();
        for frame in [request.to_string().as_bytes(), data] {
            append_frame(&mut message, frame);
        }
        self.sandbox.input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&message)?;
        loop {
            let reply = self.read_frame()?;
            match &reply[..] {
                [b'h', location @ ..] => {
                    if !location.is_empty() {
                        self.location = decode_text(location);
                    }
                    self.restart_timeout(time_limit);
                }
                [b's', stack @ ..] => {
                    let mut frames = split_frames(stack).map(decode_text);
                    self.stack =
                        frames.next().and_then(|source| source.parse().ok()).zip(frames.next());
                }
                _ => return Ok(reply),
            }
        }
    }

    fn restart_timeout(&mut self, time_limit: Duration) {
        let remaining = time_limit.saturating_sub(self.sandbox.get_used_time());
        self.sandbox.set_timeout(Some(remaining.min(self.settings.call_timeout + GRACE_PERIOD)));
        self.stack = None;
    }

    fn read_frame(&mut self) -> io::Result<Vec<u8>> {
        let mut length = [0; 4];
        self.sandbox.output.read_exact(&mut length)?;
        let length = u64::from(u32::from_le_bytes(length));
        if length == 0 || length > MAX_REPLY_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut message = Vec::new();
        if (&mut self.sandbox.output).take(length).read_to_end(&mut message)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(message)
    }

    fn parse_reply(&mut self, mut reply: Vec<u8>) -> std::result::Result<Vec<u8>, ExecutionError> {
        let tag = reply.remove(0);
        self.is_alive = matches!(tag, b'o' | b'e');
        if matches!(tag, b'o' | b'l') {
            return Ok(reply);
        }
        let mut error = parse_packed_report(&reply).unwrap_or_else(make_protocol_error);
        if error.kind == ErrorKind::OutOfMemory {
            // The process may still hold the allocated memory.
            self.is_alive = false;
            error.exception = None;
            error.message = format!(
                "it needed more than {} MB of memory:\n{}",
                self.settings.memory_mb, error.message
            );
        }
        Err(error)
    }

    /// Evaluates the heuristic on `state_count` encoded `states`, and appends to `values` the results before any error.
    pub fn evaluate_heuristic(
        &mut self,
        state_count: usize,
        states: &[u8],
        budget: &mut TimeBudget,
        values: &mut Vec<f64>,
    ) -> std::result::Result<(), ExecutionError> {
        // The all-ones bit pattern is a NaN that no arithmetic produces, so it identifies an unwritten value.
        let mut bytes = vec![u8::MAX; state_count * size_of::<f64>()];
        let convert_error = |error: io::Error| {
            ExecutionError::from_system(format!(
                "cannot access the shared file of heuristic values: {error}"
            ))
        };
        self.values_file
            .rewind()
            .and_then(|()| self.values_file.write_all(&bytes))
            .map_err(convert_error)?;
        let reply = self.send_request(
            &serde_json::json!({ "method": "evaluate_heuristic" }),
            states,
            budget,
        );
        self.values_file
            .rewind()
            .and_then(|()| self.values_file.read_exact(&mut bytes))
            .map_err(convert_error)?;
        let value_bits = bytes.as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes));
        // A failed request omits its last value, so that the error can be attributed to a state.
        let completed_values = value_bits
            .take(state_count - usize::from(reply.is_err()))
            .take_while(|&bits| reply.is_ok() || bits != u64::MAX);
        values.extend(
            completed_values
                .map(f64::from_bits)
                .map(|value| if value.is_nan() { f64::NAN } else { value }),
        );
        reply.map(drop)
    }

    /// Waits for the process, whose channel failed with `channel_error`, and returns the cause of its exit.
    fn diagnose_exit(&mut self, channel_error: &io::Error) -> ExecutionError {
        self.is_alive = false;
        if channel_error.kind() == io::ErrorKind::InvalidData {
            self.sandbox.kill();
        }
        let (termination, stderr) = self.sandbox.wait();
        // Python's fault handler lists the frames with the innermost first, by their full paths.
        let frames = stderr
            .lines()
            .filter_map(|line| line.split_once("/work/"))
            .filter(|(_, frame)| !frame.starts_with("hstar_"))
            .map(|(_, frame)| format!("  File \"{frame}"));
        let traceback = frames.rev().collect::<Vec<_>>().join("\n");
        match termination {
            Termination::Timeout => {
                let (source, stack) =
                    self.stack.take().unwrap_or((ErrorSource::Student, traceback));
                let seconds = format_cost(self.settings.call_timeout.as_secs_f64());
                let message = format!(
                    "the call did not return within {seconds} s, and was stopped at:\n{stack}"
                );
                ExecutionError::new(source, ErrorKind::Timeout, message.trim_end())
            }
            Termination::Exited(status) => {
                let details = if traceback.is_empty() { &stderr } else { &traceback };
                let message = format!("Python ended ({status})\n{details}");
                ExecutionError::from_student(ErrorKind::Exit, message.trim_end())
            }
            _ => termination
                .to_limit_error(self.settings.memory_mb)
                .unwrap_or_else(make_protocol_error),
        }
    }
}

/// Converts the load `error` of the code named `label` to a usage error with a hint.
pub fn convert_load_error(label: &str, error: &ExecutionError) -> Error {
    let help = match error.kind {
        _ if error.exception.as_deref() == Some("EOFError") => {
            "put test code under `if __name__ == \"__main__\":`"
        }
        ErrorKind::Timeout => {
            "put test code under `if __name__ == \"__main__\":`, or allow more time with `--call-seconds`"
        }
        ErrorKind::Denied | ErrorKind::MissingDependency => {
            "the code runs in a sandbox, with the modules that it imports and the files that it names from its own directory; `--allow-read` lets it import from another directory and read by full path, and `--python` names an interpreter with other packages"
        }
        _ => "correct the file; `docs/python.md` describes the functions that hstar calls",
    };
    Error::new(format!("cannot use `{label}`: {}", error.describe())).with_help(help)
}
