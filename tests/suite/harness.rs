//! Runs the `hstar` binary in a temporary directory that contains the example maps.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const REPOSITORY_ROOT: &str = env!("CARGO_MANIFEST_DIR");

const WAIT_TIMEOUT: Duration = Duration::from_secs(30);

pub type CsvRow = HashMap<String, String>;

/// A temporary working directory for `hstar` commands. It is deleted on drop.
pub struct TestWorkspace(tempfile::TempDir);

/// The exit code and the output of a finished command.
pub struct CommandOutput {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Splits `command` into arguments at whitespace, except inside single quotes.
fn split_arguments(command: &str) -> Vec<&str> {
    let parts = command.split('\'').enumerate();
    parts
        .flat_map(
            |(index, part)| {
                if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
            },
        )
        .collect()
}

pub fn parse_csv(csv: &str) -> Vec<CsvRow> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Returns the contents of every file under `directory`, keyed by relative path.
pub fn read_files(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let pattern = format!("{}/**/*", glob::Pattern::escape(directory.to_str().unwrap()));
    let paths = glob::glob(&pattern).unwrap().map(Result::unwrap).filter(|path| path.is_file());
    paths
        .map(|path| (path.strip_prefix(directory).unwrap().to_owned(), fs::read(&path).unwrap()))
        .collect()
}

/// Returns the name of every fault in the assignment schema.
pub fn list_fault_names() -> Vec<String> {
    let schema: Value =
        serde_json::from_str(&TestWorkspace::new().run_hstar("schema assignment").stdout).unwrap();
    let names = schema["properties"]["faults"]["properties"].as_object().unwrap();
    assert!(names.len() > 30);
    names.keys().cloned().collect()
}

/// Asserts that each of `substrings` occurs in `text`.
#[track_caller]
pub fn assert_contains(text: &str, substrings: &[&str]) {
    for substring in substrings {
        assert!(text.contains(substring), "no `{substring}` in:\n{text}");
    }
}

/// Calls `poll` every 5 ms and returns its first `Some` value. Panics after `WAIT_TIMEOUT`.
#[track_caller]
pub fn wait_until<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(Instant::now() < deadline, "timed out after {WAIT_TIMEOUT:?}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl TestWorkspace {
    pub fn new() -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        workspace.copy_directory("experiments/maps", "");
        workspace
    }

    /// Copies the repository's directory `source` to `destination` in this workspace.
    pub fn copy_directory(&self, source: &str, destination: &str) {
        for (path, bytes) in read_files(&Path::new(REPOSITORY_ROOT).join(source)) {
            self.write_file(Path::new(destination).join(path).to_str().unwrap(), bytes);
        }
    }

    pub fn resolve_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.resolve_path(name).parent().unwrap()).unwrap();
        fs::write(self.resolve_path(name), contents).unwrap();
        self
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.resolve_path(name)).unwrap()
    }

    pub fn read_csv(&self, name: &str) -> Vec<CsvRow> {
        parse_csv(&self.read_file(name))
    }

    pub fn build_command(&self, command: &str) -> Command {
        let mut hstar = Command::new(env!("CARGO_BIN_EXE_hstar"));
        hstar.args(split_arguments(command)).current_dir(self.0.path());
        hstar
    }

    pub fn run_hstar(&self, command: &str) -> CommandOutput {
        self.build_command(command).output().unwrap().into()
    }

    /// Starts `command`, and kills it as soon as a job has been written to the journal in `out`.
    #[track_caller]
    pub fn kill_after_first_job(&self, command: &str) {
        let mut child = self.build_command(command).stdout(Stdio::null()).spawn().unwrap();
        let journal = self.resolve_path("out/.hstar-work/journal");
        let get_journal_size = || journal.metadata().map_or(0, |metadata| metadata.len());
        let initial_size = get_journal_size();
        wait_until(|| (get_journal_size() > initial_size).then_some(()));
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success(), "the command finished before it was killed");
    }

    /// Writes `spec` to `spec.toml` and runs it, with `out` as the output directory.
    pub fn run_experiment(&self, spec: &str) -> CommandOutput {
        self.write_file("spec.toml", spec).run_hstar("run spec.toml --out out")
    }

    /// Runs `hstar solve` with `arguments`, asserts exit code 0, and returns the JSON result.
    #[track_caller]
    pub fn run_solve(&self, arguments: &str) -> Value {
        self.run_hstar(&format!("solve {arguments} --format json")).assert_exit_code(0).parse_json()
    }

    /// Runs `hstar check` with `arguments`, asserts that the exit code matches the verdict, and returns the JSON result.
    #[track_caller]
    pub fn run_check(&self, arguments: &str) -> Value {
        let output = self.run_hstar(&format!("check {arguments} --format json"));
        let result = output.parse_json();
        output.assert_exit_code(match result["consistent"].as_str().unwrap() {
            "yes" => 0,
            "no" => 1,
            _ => 3,
        });
        result
    }
}

impl From<Output> for CommandOutput {
    fn from(output: Output) -> Self {
        let decode_utf8 = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            exit_code: output.status.code().unwrap_or(-1),
            stdout: decode_utf8(output.stdout),
            stderr: decode_utf8(output.stderr),
        }
    }
}

impl CommandOutput {
    #[track_caller]
    pub fn assert_exit_code(&self, expected: i32) -> &Self {
        assert_eq!(self.exit_code, expected, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that each of `substrings` occurs in stdout or stderr.
    #[track_caller]
    pub fn assert_output_contains(&self, substrings: &[&str]) -> &Self {
        assert_contains(&format!("{}\n{}", self.stdout, self.stderr), substrings);
        self
    }

    #[track_caller]
    pub fn parse_json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn parse_json(&self) -> Value {
        let mut lines = self.parse_json_lines();
        assert_eq!(lines.len(), 1, "\n{}{}", self.stdout, self.stderr);
        lines.remove(0)
    }
}

/// Asserts that the JSON `$object` has every key and value of `$expected`.
macro_rules! assert_json_fields {
    ($object:expr, $expected:tt) => {{
        let object = &$object;
        for (key, value) in serde_json::json!($expected).as_object().unwrap() {
            assert_eq!(&object[key], value, "`{key}` in {object}");
        }
    }};
}
pub(crate) use assert_json_fields;
