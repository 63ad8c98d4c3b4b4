//! The directory in which a student's program is built once, and whose copies it then runs in.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use tempfile::TempDir;

use super::diagnostics::FileOwners;
use super::toolchain::{Toolchain, find_tool};
use crate::execution::{ErrorKind, ErrorSource, ExecutionError};
use crate::executor::budget::TimeBudget;
use crate::executor::python::Interpreter;
use crate::executor::sandbox::{
    ProcessKind, Sandbox, SandboxPolicy, Termination, create_private_directory, is_disk_full,
    make_executable,
};
use crate::executor::settings::ExecutorSettings;
use crate::text::{format_cost, format_elided};

const BUILD_TIMEOUT: Duration = Duration::from_secs(60);
const BUILD_MEMORY_MB: u64 = 2048;
const MAX_BUILD_OUTPUT_BYTES: u64 = 16 << 20;
/// The maximum number of lines of compiler output or standard error in the feedback.
const MAX_SHOWN_LINES: usize = 26;
const SHELL_KEYWORDS: [&str; 8] = ["cd", "for", "if", "set", "export", "exec", "while", "case"];

/// The result of one run.
pub struct ProgramOutput {
    /// The program's standard output.
    pub stdout: String,
    /// Whether the program was stopped because its output exceeded the limit.
    pub is_truncated: bool,
    /// The error, if the run failed.
    pub error: Option<ExecutionError>,
}

/// The result of a process, before any error is attributed.
struct ProcessResult {
    stdout: String,
    stderr: String,
    is_truncated: bool,
    termination: Termination,
    used_time: Duration,
}

/// A scratch directory with one student's files.
pub struct BuildDirectory {
    scratch: Arc<TempDir>,
    owners: Arc<FileOwners>,
    settings: ExecutorSettings,
}

/// Returns true if `word`, the first word of a command, is a path relative to the working directory.
fn is_relative_path(word: &str) -> bool {
    word.contains('/') && !Path::new(word).is_absolute()
}

/// Returns an error if `tool`, the first word of a command, names a program that is not installed.
fn require_tool(tool: &str) -> Result<(), ExecutionError> {
    let is_tool = !is_relative_path(tool) && !tool.contains(['=', '(', '[', '{', '#']);
    if is_tool && !SHELL_KEYWORDS.contains(&tool) && find_tool(tool).is_none() {
        let message = format!("`{tool}` is not installed, or not on the PATH");
        return Err(ExecutionError::new(
            ErrorSource::Infrastructure,
            ErrorKind::MissingDependency,
            message,
        ));
    }
    Ok(())
}

impl BuildDirectory {
    /// Writes `files` into a new directory. Every error is an infrastructure error.
    pub fn new(
        files: &IndexMap<PathBuf, Vec<u8>>,
        owners: FileOwners,
        settings: &ExecutorSettings,
    ) -> Result<Self, ExecutionError> {
        let scratch = create_private_directory().map_err(ExecutionError::from_system)?.into();
        let directory = Self { scratch, owners: owners.into(), settings: settings.clone() };
        for (name, bytes) in files {
            directory.write_file(name, bytes)?;
        }
        directory.make_files_executable().map(|()| directory)
    }

    /// Returns a copy to run the program in, so that no run modifies `self`.
    pub fn try_clone(&self) -> Result<Self, ExecutionError> {
        let copy_files = || -> io::Result<Self> {
            let copy = Self {
                scratch: create_private_directory()?.into(),
                owners: Arc::clone(&self.owners),
                settings: self.settings.clone(),
            };
            let source = self.get_working_directory();
            for entry in walkdir::WalkDir::new(&source) {
                let entry = entry?;
                let name = entry.path().strip_prefix(&source).map_err(io::Error::other)?;
                if entry.file_type().is_dir() {
                    fs::create_dir(copy.get_working_directory().join(name))?;
                } else if entry.file_type().is_file() {
                    fs::copy(entry.path(), copy.get_working_directory().join(name))?;
                }
            }
            Ok(copy)
        };
        copy_files().map_err(ExecutionError::from_system)
    }

    /// Returns the time budget of one job.
    pub fn total_timeout(&self) -> Duration {
        self.settings.total_timeout
    }

    /// Returns the time limit of one run.
    pub fn call_timeout(&self) -> Duration {
        self.settings.call_timeout
    }

    fn get_working_directory(&self) -> PathBuf {
        self.scratch.path().join("work")
    }

    /// Writes `bytes` to the file `name`, replacing anything that the program created at that path.
    pub fn write_file(&self, name: &Path, bytes: &[u8]) -> Result<(), ExecutionError> {
        let path = self.get_working_directory().join(name);
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| fs::File::create_new(&path)?.write_all(bytes))
            .map_err(ExecutionError::from_system)
    }

    /// Makes every file executable. Sandboxed code cannot change a file's mode, and an archive may not preserve it.
    fn make_files_executable(&self) -> Result<(), ExecutionError> {
        let entries = walkdir::WalkDir::new(self.get_working_directory()).into_iter().flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .try_for_each(|entry| make_executable(entry.path()))
            .map_err(ExecutionError::from_system)
    }

    /// Runs the shell `command`. The message of an error contains the compiler's output.
    pub fn build(&self, command: &str) -> Result<(), ExecutionError> {
        let tools: Vec<&str> = command
            .split(['&', ';', '|', '\n'])
            .filter_map(|part| part.split_whitespace().next())
            .collect();
        let Some(first_tool) = tools.first() else { return Ok(()) };
        require_tool(first_tool)?;
        let words = ["sh", "-c", &format!("exec 2>&1\n{command}")].map(str::to_owned);
        let result = self.run_process(
            ProcessKind::Build,
            &words,
            &tools,
            b"",
            MAX_BUILD_OUTPUT_BYTES,
            BUILD_TIMEOUT,
        )?;
        let fallback_message = match result.termination {
            Termination::Exited(status) if status.success() => return self.make_files_executable(),
            Termination::Exited(status) => format!("the build ended with {status}"),
            Termination::Aborted => "the build exceeded the output limit".to_owned(),
            termination => {
                let Some(error) = termination.to_limit_error(BUILD_MEMORY_MB) else {
                    let message = format!("the build took more than {} s", BUILD_TIMEOUT.as_secs());
                    return Err(ExecutionError::new(
                        ErrorSource::Course,
                        ErrorKind::Build,
                        message,
                    ));
                };
                return Err(ExecutionError { source: ErrorSource::Infrastructure, ..error });
            }
        };
        let (source, kind) = self.owners.classify_build(&result.stdout);
        // Keep the first lines, because later errors are often caused by the first.
        let lines = result.stdout.lines().take(MAX_SHOWN_LINES).map(truncate_line);
        let message = if result.stdout.is_empty() {
            fallback_message
        } else {
            lines.collect::<Vec<_>>().join("\n")
        };
        Err(ExecutionError::new(source, kind, message))
    }

    /// Runs `command` without a shell on `input`, within `budget`, and reads at most `max_bytes` of its output.
    /// Returns `Err` if it could not be run, or if the budget is exhausted.
    pub fn run(
        &self,
        command: &[String],
        input: &[u8],
        max_bytes: u64,
        budget: &mut TimeBudget,
    ) -> Result<ProgramOutput, ExecutionError> {
        budget.check_remaining_time()?;
        let call_timeout = self.call_timeout();
        let result = self.run_process(
            ProcessKind::Program,
            command,
            &[&command[0]],
            input,
            max_bytes,
            call_timeout,
        )?;
        budget.consume_time(result.used_time);
        let error = match result.termination {
            // A `void main` exits with any status, so output without an error message is a result.
            Termination::Exited(status)
                if status.code().is_some()
                    && result.stderr.is_empty()
                    && !result.stdout.is_empty() =>
            {
                None
            }
            Termination::Exited(status) if !status.success() => {
                let (source, kind) = self.owners.classify_run(&result.stderr);
                let lines: Vec<&str> = result.stderr.lines().collect();
                let excerpt =
                    format_elided(&lines, MAX_SHOWN_LINES, "\n", |line| truncate_line(line));
                let message = format!("{excerpt}\nthe program ended with {status}");
                Some(ExecutionError::new(source, kind, message.trim_start()))
            }
            Termination::Timeout => Some(ExecutionError::from_student(
                ErrorKind::Timeout,
                format!("it did not finish within {} s", format_cost(call_timeout.as_secs_f64())),
            )),
            termination => termination.to_limit_error(self.settings.memory_mb),
        };
        Ok(ProgramOutput { stdout: result.stdout, is_truncated: result.is_truncated, error })
    }

    /// Returns the command for `words`, and adds what it must read to `readable_paths`.
    fn resolve_command(
        &self,
        words: &[String],
        readable_paths: &mut Vec<PathBuf>,
    ) -> Result<Command, ExecutionError> {
        let program = if ["python", "python3"].contains(&words[0].as_str()) {
            // The interpreter on the PATH is often a shim, which would have to start another process.
            let python = Interpreter::find(self.settings.interpreter.as_deref())
                .map_err(|error| ExecutionError::from_system(error.cause()))?;
            readable_paths.extend(python.readable_paths.iter().cloned());
            python.executable.clone()
        } else if is_relative_path(&words[0]) {
            self.get_working_directory().join(&words[0])
        } else {
            require_tool(&words[0])?;
            words[0].clone().into()
        };
        let mut command = Command::new(program);
        command.args(&words[1..]).current_dir(self.get_working_directory());
        Ok(command)
    }

    /// Runs the command `words` in a sandbox that can read `tools`, with `input` as its standard input.
    /// Kills it after `timeout`, or once it has printed more than `max_bytes`.
    fn run_process(
        &self,
        kind: ProcessKind,
        words: &[String],
        tools: &[&str],
        input: &[u8],
        max_bytes: u64,
        timeout: Duration,
    ) -> Result<ProcessResult, ExecutionError> {
        let is_build = kind == ProcessKind::Build;
        let memory_mb = self.settings.memory_mb.max(if is_build { BUILD_MEMORY_MB } else { 0 });
        let uses_rust = is_build
            && self
                .owners
                .student
                .iter()
                .any(|file| file.extension().is_some_and(|extension| extension == "rs"));
        let Toolchain { mut readable_paths, environment } =
            Toolchain::new(tools, uses_rust, memory_mb);
        readable_paths.extend(self.settings.readable_paths.iter().cloned());
        let command = self.resolve_command(words, &mut readable_paths)?;
        let environment: Vec<_> =
            environment.iter().map(|(name, value)| (*name, value.as_os_str())).collect();
        let policy = SandboxPolicy {
            kind,
            readable_paths: &readable_paths,
            secrets: &self.settings.secrets,
            memory_mb,
            max_cpu_time: 4 * timeout + Duration::from_secs(1),
        };
        let mut sandbox = Sandbox::start(command, &environment, self.scratch.clone(), &policy)
            .map_err(|error| {
                let message = format!("cannot start `{}` in the sandbox: {error}", words[0]);
                match error.kind() {
                    io::ErrorKind::NotFound => {
                        ExecutionError::new(ErrorSource::Course, ErrorKind::Interface, message)
                    }
                    _ => ExecutionError::from_system(message),
                }
            })?;
        sandbox.set_timeout(Some(timeout));
        let mut stdout = Vec::new();
        let pipe = sandbox.input.take();
        let (termination, stderr) = std::thread::scope(|scope| {
            // A program need not read its input.
            scope.spawn(move || pipe.map(|mut pipe| pipe.write_all(input)));
            let _ = (&mut sandbox.output).take(max_bytes + 1).read_to_end(&mut stdout);
            if stdout.len() as u64 > max_bytes {
                sandbox.kill();
            }
            sandbox.wait()
        });
        if is_disk_full(self.scratch.path()) {
            return Err(ExecutionError::from_system("the temporary directory is full"));
        }
        Ok(ProcessResult {
            stdout: self.normalize_output(&String::from_utf8_lossy(&stdout)),
            stderr: self.normalize_output(&stderr),
            is_truncated: stdout.len() as u64 > max_bytes,
            termination,
            used_time: sandbox.get_used_time(),
        })
    }

    /// Removes the JVM's banner, and the path of the scratch directory, which differs on every run.
    fn normalize_output(&self, text: &str) -> String {
        let lines = text.lines().filter(|line| !line.starts_with("Picked up JAVA_TOOL_OPTIONS"));
        let prefix = self.get_working_directory().join("");
        lines.collect::<Vec<_>>().join("\n").replace(&*prefix.to_string_lossy(), "")
    }
}

fn truncate_line(line: &str) -> String {
    line.chars().take(300).collect()
}
