//! The function or the program that a task grades, and the code that calls it in feedback.

use std::path::PathBuf;

use indexmap::IndexMap;

use super::adapters::{ADAPTER_FILE, BUILTIN_ADAPTERS, BuiltinAdapter};
use super::interface::Interface;
use super::program_feedback;
use super::submission::RequiredFile;
use crate::error::Result;
use crate::executor::states::format_python_string;
use crate::executor::{Capabilities, FunctionPath, Program, SearchRequest};
use crate::record::{Evidence, Message, MessageId, message};
use crate::search::Algorithm;

/// The maximum size of a maze in a Python reproducer.
const MAX_MAZE_BYTES: usize = 12_000;

/// The code that a task grades.
pub struct EntryPoint {
    /// The graded function. For a program, only its `file` is set.
    pub function: FunctionPath,
    /// The settings of the program, or `None` for a Python function.
    pub program: Option<Program>,
    course_adapter: Option<FunctionPath>,
    builtin_adapter: Option<&'static BuiltinAdapter>,
}

impl EntryPoint {
    /// Creates the entry point of a task under `interface`. `kind` is the task's key, such as `search`.
    pub fn new(
        function: FunctionPath,
        program: Option<Program>,
        course_adapter: Option<FunctionPath>,
        interface: Interface,
        kind: &str,
    ) -> Self {
        let builtin_adapter = BUILTIN_ADAPTERS
            .iter()
            .find(|adapter| adapter.interface == interface && adapter.kind == kind);
        Self { function, program, course_adapter, builtin_adapter }
    }

    /// Returns the capabilities of the code as a search, or an error if they are insufficient to grade `algorithm`.
    pub fn get_search_capabilities(&self, algorithm: Algorithm) -> Result<Capabilities> {
        match &self.program {
            Some(program) => program.get_search_capabilities(algorithm),
            None => Ok(self
                .builtin_adapter
                .map_or(Capabilities::FUNCTION, |adapter| adapter.capabilities)),
        }
    }

    /// Returns true if the entry point is a program, and false if it is a Python function.
    pub fn is_program(&self) -> bool {
        self.program.is_some()
    }

    /// Returns true if the entry point is a Python function without a built-in adapter.
    pub fn has_native_signature(&self) -> bool {
        self.builtin_adapter.is_none() && !self.is_program()
    }

    /// Returns the adapter that calls the function, if any. A built-in adapter is added to `files`.
    pub fn install_adapter(&self, files: &mut IndexMap<PathBuf, Vec<u8>>) -> Option<FunctionPath> {
        let Some(adapter) = self.builtin_adapter else { return self.course_adapter.clone() };
        files.insert(ADAPTER_FILE.into(), adapter.source.as_bytes().to_vec());
        Some(FunctionPath { file: ADAPTER_FILE.to_owned(), name: "adapter".to_owned() })
    }

    /// Returns true if the assignment specifies its own adapter.
    pub fn has_course_adapter(&self) -> bool {
        self.course_adapter.is_some()
    }

    /// Returns true if the Python source `code` has a definition with the function's name.
    pub fn is_defined_in(&self, code: &[u8]) -> bool {
        let code = String::from_utf8_lossy(code);
        let name = self.function.name.rsplit('.').next().unwrap_or("");
        ["def", "class"].iter().any(|keyword| code.contains(&format!("{keyword} {name}")))
    }

    /// Returns the message that specifies what students must implement, with the parameters `arguments`.
    pub fn describe_requirements(&self, arguments: &[impl AsRef<str>]) -> Message {
        let FunctionPath { file, name } = &self.function;
        let arguments = arguments.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
        if let Some(program) = &self.program {
            return program_feedback::describe_commands(program);
        }
        if let Some(adapter) = self.builtin_adapter {
            return message!(adapter.requirements, file = file, function = name);
        }
        match &self.course_adapter {
            None => message!(
                MessageId::ContractFunction,
                file = file,
                function = format!("{name}({arguments})")
            ),
            Some(adapter) => message!(
                MessageId::ContractAdapted,
                file = file,
                function = name,
                adapter = adapter.file,
                arguments = arguments
            ),
        }
    }

    /// Returns the messages that describe a search program's input and output. A function has none.
    pub fn describe_search_formats(&self) -> Vec<Message> {
        self.program.as_ref().map_or_default(program_feedback::describe_search_formats)
    }

    /// Returns the shell commands that run a program on `request`, or `None` for a Python function.
    pub fn build_search_repro(&self, request: &SearchRequest) -> Option<Vec<Evidence>> {
        self.program.as_ref().map(|program| program_feedback::build_search_repro(program, request))
    }

    /// Returns the Python code that imports the function and its adapter.
    pub fn format_imports(&self) -> String {
        format_import(&self.function, None)
            + &self
                .course_adapter
                .as_ref()
                .map_or_default(|adapter| format_import(adapter, Some("adapter")))
            + self.builtin_adapter.map_or("", |adapter| adapter.source)
    }

    /// Returns the imports, followed by `rows` as `grid` unless it is empty. Returns `None` if `rows` is too large to print.
    pub fn format_preamble(&self, rows: &[String]) -> Option<String> {
        let lines: String = rows
            .iter()
            .flat_map(|row| ["    ".to_owned(), format_python_string(row), ",\n".to_owned()])
            .collect();
        let grid = if rows.is_empty() { String::new() } else { format!("grid = [\n{lines}]\n") };
        (lines.len() <= MAX_MAZE_BYTES).then(|| format!("{}\n{grid}", self.format_imports()))
    }

    /// Returns the Python expression that calls the function with `arguments`.
    pub fn format_call(&self, arguments: &[String]) -> String {
        let name = &self.function.name;
        let arguments = arguments.join(", ");
        if self.course_adapter.is_some() || self.builtin_adapter.is_some() {
            format!("adapter({name}, {arguments})")
        } else {
            format!("{name}({arguments})")
        }
    }
}

impl<'a> From<&'a EntryPoint> for RequiredFile<'a> {
    fn from(entry_point: &'a EntryPoint) -> Self {
        Self {
            path: &entry_point.function.file,
            function: &entry_point.function.name,
            build_command: entry_point
                .program
                .as_ref()
                .map(|program| program.build_command.as_str()),
        }
    }
}

/// Returns the Python statement that imports `function`, under the name `alias` if there is one.
fn format_import(function: &FunctionPath, alias: Option<&str>) -> String {
    let FunctionPath { file, name } = function;
    let module = file[..file.len() - ".py".len()].replace('/', ".");
    let name = name.split('.').next().unwrap_or(name);
    let is_identifier = |part: &str| {
        part.chars().all(|character| character.is_alphanumeric() || character == '_')
            && !part.starts_with(char::is_numeric)
    };
    if module.split('.').all(is_identifier) {
        let suffix = alias.map_or_default(|alias| format!(" as {alias}"));
        return format!("from {module} import {name}{suffix}\n");
    }
    format!(
        "{} = __import__(\"runpy\").run_path({})[{}]\n",
        alias.unwrap_or(name),
        format_python_string(file),
        format_python_string(name)
    )
}
