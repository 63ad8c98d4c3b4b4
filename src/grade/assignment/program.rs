//! Parses the `[program]` tables of an assignment.

use regex::{Regex, RegexBuilder};
use toml::Spanned;

use super::spec::{ProgramTable, TaskTable};
use super::task_parser::TaskParser;
use crate::error::{Error, Result};
use crate::executor::Program;
use crate::input::spec::OptionalSpanned;
use crate::text::{list_placeholders, suggest_name};

const FILE_PLACEHOLDERS: [&str; 7] =
    ["states", "edges", "start", "goal", "weight", "edge_lines", "estimate_lines"];

/// Returns `text`, or an error if it has a placeholder that is not in `names`.
fn validate_template(text: &str, names: &[&str]) -> Result<String> {
    match list_placeholders(text).find(|placeholder| !names.contains(placeholder)) {
        Some(placeholder) => {
            Err(Error::new(format!("`{{{placeholder}}}` is not a valid placeholder here"))
                .with_help(suggest_name(placeholder, names.iter().copied())))
        }
        None => Ok(text.to_owned()),
    }
}

/// Compiles `text`. Returns `None` if it is empty.
fn compile_pattern(text: &str) -> Result<Option<Regex>> {
    let regex = RegexBuilder::new(text).case_insensitive(true).multi_line(true).crlf(true).build();
    let regex = regex.map_err(|error| {
        Error::new(format!("this is not a regular expression: {error}")).with_help(
            "write it in 'single quotes', with a capture group in parentheses around the value",
        )
    })?;
    Ok((!text.is_empty()).then_some(regex))
}

/// Parses the program that runs `command`. The `program` key of the task's `table` overrides the assignment's.
pub fn parse_program(
    parser: &TaskParser,
    command: &Spanned<String>,
    table: &TaskTable,
) -> Result<Program> {
    let source = parser.source;
    let tables = [table.program.as_ref().map(Spanned::get_ref), parser.program];
    let find_value = |key: fn(&ProgramTable) -> &OptionalSpanned<String>| {
        tables.into_iter().flatten().find_map(|table| key(table).as_ref())
    };
    let parse_template = |key, default: &str, names: &[&str]| {
        Ok::<_, Error>(
            source
                .parse_optional(find_value(key), |text| validate_template(text, names))?
                .unwrap_or_else(|| default.to_owned()),
        )
    };
    let parse_pattern = |key, default: &str| {
        find_value(key).map_or_else(
            || compile_pattern(default),
            |value| source.parse_spanned(value, |text| compile_pattern(text)),
        )
    };
    let file = find_value(|table| &table.file).ok_or_else(|| {
        Error::new("the assignment does not say which file students submit")
            .with_help("add `file = \"search.cpp\"` under `[program]`")
    })?;
    let words = source.parse_spanned(command, |text| {
        validate_template(text, &["map", "heuristic", "start", "goal", "weight"])?;
        let words = shlex::split(text).filter(|words| {
            !words.is_empty()
                && !words.iter().any(|word| ["<", ">", "|", "&&", ";"].contains(&word.as_str()))
        });
        words.ok_or_else(|| {
            Error::new("this is not one command").with_help(
                "it runs without a shell; leave out `{map}` to get the map on standard input",
            )
        })
    })?;
    Ok(Program {
        file: file.get_ref().clone(),
        build_command: find_value(|table| &table.build)
            .map_or(String::new(), |build| build.get_ref().clone()),
        command: words,
        input: parser.parse_choice("input", find_value(|table| &table.input))?,
        is_directed: tables
            .into_iter()
            .flatten()
            .find_map(|table| table.directed.as_ref())
            .is_none_or(|directed| *directed.get_ref()),
        map_template: parse_template(
            |table| &table.map,
            "{states} {edges}\n{start} {goal}\n{estimate_lines}\n{edge_lines}\n",
            &FILE_PLACEHOLDERS,
        )?,
        table_template: parse_template(
            |table| &table.table,
            "{estimate_lines}\n",
            &FILE_PLACEHOLDERS,
        )?,
        edge_template: parse_template(
            |table| &table.edge,
            "{from} {to} {cost}",
            &["from", "to", "cost"],
        )?,
        estimate_template: parse_template(|table| &table.estimate, "{state} {h}", &["state", "h"])?,
        cost_pattern: parse_pattern(|table| &table.cost, r"^\s*cost\b[ \t:=]*(\S+)")?,
        path_pattern: parse_pattern(|table| &table.path, r"^\s*path\b[ \t:=]*(.*)")?,
        order_pattern: parse_pattern(|table| &table.order, "")?,
        no_path_pattern: parse_pattern(|table| &table.none, r"^\s*no (path|solution)")?,
    })
}
