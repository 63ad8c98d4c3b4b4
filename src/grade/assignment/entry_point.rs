//! Parses the function or the program that a task grades.

use std::path::{Component, Path};

use indexmap::IndexMap;
use toml::Spanned;

use super::program::parse_program;
use super::spec::TaskTable;
use super::task_parser::TaskParser;
use crate::error::{Error, Result};
use crate::execution::ErrorKind;
use crate::executor::{FunctionPath, PythonSubmission, split_python_path};
use crate::grade::entry_point::EntryPoint;
use crate::grade::interface::Interface;

/// Parses the entry point of the task in `table`. `value` is the value of its key `kind`.
pub fn parse_entry_point(
    parser: &mut TaskParser,
    kind: &str,
    value: &Spanned<String>,
    table: &TaskTable,
) -> Result<EntryPoint> {
    let source = parser.source;
    let program = match parser.interface {
        Interface::Program => Some(parse_program(parser, value, table)?),
        _ => None,
    };
    let function = match &program {
        Some(program) => FunctionPath { file: program.file.clone(), name: String::new() },
        None => source.parse_spanned(value, |text| parse_function_path(text))?,
    };
    if !Path::new(&function.file).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(Error::new(format!("`{}` is not inside a student's directory", function.file))
            .with_help("name the file as students submit it, such as `search.py`"));
    }
    let course_adapter =
        source.parse_optional(table.adapter.as_ref(), |text| parse_adapter(parser, text))?;
    let entry_point = EntryPoint::new(function, program, course_adapter, parser.interface, kind);
    parser.support.check_no_name_conflict(&entry_point)?;
    Ok(entry_point)
}

/// Parses `text` of the form `file.py:function`.
fn parse_function_path(text: &str) -> Result<FunctionPath> {
    let text = text.trim().replace('\\', "/");
    match split_python_path(&text) {
        Some((file, Some(name))) if !name.is_empty() => Ok(FunctionPath {
            file: file.trim_start_matches("./").to_owned(),
            name: name.trim_end_matches("()").to_owned(),
        }),
        _ => Err(Error::new(format!("`{text}` names no function in a Python file"))
            .with_help("write `file.py:function`")),
    }
}

/// Adds the course adapter named by `text` to the support files, and checks that it loads.
fn parse_adapter(parser: &mut TaskParser, text: &str) -> Result<FunctionPath> {
    let FunctionPath { file, name } = parse_function_path(text)?;
    let settings = &parser.options.python;
    parser.support.add_pattern(parser.source.get_directory(), &file, &settings.secrets)?;
    let file = Path::new(&file).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let adapter = FunctionPath { file, name };
    let files = parser.support.merge_into(IndexMap::new());
    match PythonSubmission::new(files, &adapter, None, settings).load() {
        Err(error) if matches!(error.kind, ErrorKind::Syntax | ErrorKind::MissingFunction) => {
            Err(Error::new(format!("cannot use the adapter: {}", error.message)).with_help(
                "an adapter takes the student's function, followed by the standard arguments",
            ))
        }
        _ => Ok(adapter),
    }
}
