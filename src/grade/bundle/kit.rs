//! Builds the self-check kit for students, without hidden maps and reference solutions.

use std::path::Path;

use toml::{Table, Value};

use super::files::{BundleFiles, collect_assignment_files};
use super::runtime::collect_runtime;
use crate::error::{Error, Result};
use crate::grade::assignment::Assignment;
use crate::grade::assignment::is_file_reference;
use crate::input::Source;
use crate::record::{MessageId, Rubric, message};
use crate::report::grading;
use crate::text::{format_list, quote_shell_word};

fn contains_python_path(value: &Value) -> bool {
    value.to_string().to_lowercase().contains(".py")
}

/// Removes the hidden maps and the reference heuristics from `task`, whose paths are relative to
/// `directory`. `limits` has the expansion limit of each threshold, or `None` if the threshold uses a hidden
/// map. Returns false if the task has nothing left to check.
fn strip_task(task: &mut Table, directory: &Path, limits: &[Option<u64>]) -> bool {
    let is_hidden = task.remove("hidden").is_some_and(|hidden| hidden.as_bool() == Some(true));
    let has_removed_maps =
        task.remove("hidden_maps").is_some() | (is_hidden && task.remove("maps").is_some());
    let maps = task.get_mut("maps").and_then(Value::as_array_mut).into_iter().flatten();
    for map in maps.filter_map(Value::as_table_mut) {
        map.retain(|key, value| key != "heuristics" || !contains_python_path(value));
    }
    if let Some(thresholds) = task.get_mut("thresholds").and_then(Value::as_array_mut) {
        let mut limits = limits.iter();
        thresholds.retain_mut(|threshold| {
            let (Some(Some(limit)), Some(table)) = (limits.next(), threshold.as_table_mut()) else {
                return false;
            };
            if table
                .get("heuristic")
                .and_then(Value::as_str)
                .is_some_and(|name| is_file_reference(directory, name))
            {
                table.retain(|key, _| !["heuristic", "factor"].contains(&key));
                table.insert("expanded".to_owned(), Value::Integer(*limit as i64));
            }
            true
        });
    }
    if has_removed_maps && let Some(faults) = task.get_mut("faults").and_then(Value::as_table_mut) {
        faults.remove("weak-heuristic");
    }
    task.contains_key("search")
        || task.get("maps").and_then(Value::as_array).is_some_and(|maps| !maps.is_empty())
}

/// Returns `Err` if one of the kit's `files` is confidential in `assignment`. A public map may read such a file.
fn check_no_confidential_file(assignment: &Assignment, files: &[(String, Vec<u8>)]) -> Result<()> {
    let mut confidential_files =
        files.iter().filter_map(|(_, bytes)| assignment.confidential.find_by_content(bytes));
    confidential_files.next().map_or(Ok(()), |file| {
        Err(Error::new(format!(
            "the kit needs `{}` for a map that students may see, but {}",
            file.path.display(),
            file.explain_restriction(&file.path)
        ))
        .with_help("move the hidden data to a separate file, which no map under `maps` reads"))
    })
}

/// Returns the files of a kit for the assignment at `path`.
pub fn build_kit(path: &Path) -> Result<BundleFiles> {
    let source = Source::from_file(path, None)?;
    let assignment = Assignment::from_source(&source, &[])?;
    if !assignment.runs_code() {
        return Err(source
            .make_error("a kit for written answers would reveal the answer key")
            .with_help("give students the output of `hstar rubric` instead"));
    }
    // Serializing the table again removes the TA's comments.
    let mut table: Table = source.parse_toml()?;
    table.remove("regrades");
    if let Some(python) = table.get_mut("python").and_then(Value::as_table_mut) {
        python.retain(|key, _| !["interpreter", "allow_read"].contains(&key));
    }
    let mut parsed_tasks = assignment.tasks.iter();
    let mut omitted_tasks = Vec::new();
    if let Some(tasks) = table.get_mut("tasks").and_then(Value::as_array_mut) {
        tasks.retain_mut(|task| {
            let Some((task, parsed)) = task.as_table_mut().zip(parsed_tasks.next()) else {
                return false;
            };
            let is_kept =
                strip_task(task, source.get_directory(), &parsed.list_public_thresholds());
            if !is_kept {
                omitted_tasks.push(parsed.name.clone());
            }
            is_kept
        });
    }
    if omitted_tasks.len() == assignment.tasks.len() {
        return Err(source
            .make_error("every task has only hidden maps, so students would have nothing to check")
            .with_help(
                "give each task a map that they may see, and list the others under `hidden_maps`",
            ));
    }
    let (_, files) =
        collect_assignment_files(&Source { path: source.path.clone(), text: table.to_string() })?;
    // The first file is the stripped assignment, which may equal the original.
    check_no_confidential_file(&assignment, &files[1..])
        .map_err(|error| error.with_location(source.locate_file()))?;
    let spec = quote_shell_word(&files[0].0);
    let check_script = format!(
        "#!/bin/sh\nkit=\"$(dirname \"$0\")\"\nhstar=\"$kit/hstar\"\n\"$hstar\" --version >/dev/null 2>&1 || hstar=hstar\nexec \"$hstar\" grade \"$kit\"/{spec} \"${{1:-.}}\" --alone --unconfined\n"
    );
    let mut notes = vec![message!(MessageId::KitUse, spec = spec), message!(MessageId::KitHidden)];
    if !omitted_tasks.is_empty() {
        notes.push(message!(MessageId::KitOmittedTasks, tasks = format_list(omitted_tasks)));
    }
    let readme = grading::format_rubric(&Rubric {
        requirements: [notes, assignment.rubric.requirements.clone()].concat(),
        ..assignment.rubric.clone()
    });
    Ok([
        files,
        collect_runtime()?,
        vec![
            ("check".to_owned(), check_script.into_bytes()),
            ("README.txt".to_owned(), readme.into_bytes()),
        ],
    ]
    .concat())
}
