//! Builds a Gradescope autograder.

use std::io::{self, Cursor, Write};
use std::path::Path;

use toml::Table;
use zip::write::SimpleFileOptions;

use super::files::{collect_assignment_files, is_executable};
use super::runtime::collect_runtime;
use super::toolchain::RequiredTools;
use crate::error::{Error, Result};
use crate::grade::assignment::DEFAULT_MEMORY_MB;
use crate::grade::{Assignment, AssignmentSpec};
use crate::input::Source;
use crate::text::{quote_shell_word, render_template};

/// The part of the container's memory that is reserved for hstar and for Gradescope's harness.
const RESERVED_MEMORY_MB: u64 = 192;
/// The default limit is never lowered below this, because ordinary programs would exceed it.
const MIN_MEMORY_MB: u64 = 128;

/// The limits of the autograder's container, as they are set on Gradescope.
#[derive(Clone, Copy)]
pub struct ContainerLimits {
    /// The timeout of one submission.
    pub timeout_seconds: u64,
    /// The total memory of all processes.
    pub memory_mb: u64,
}

/// A Gradescope autograder.
pub struct Autograder {
    /// The file to upload.
    pub zip: Vec<u8>,
    /// Messages for the TA.
    pub notes: Vec<String>,
}

/// Lowers the default memory limit of the assignment in `source` to fit `container`, so that a
/// submission exceeds its own limit before the container is killed. Returns a note if it did so,
/// or `Err` if the assignment sets a limit that does not fit.
fn fit_memory_limit(source: &mut Source, container: ContainerLimits) -> Result<Option<String>> {
    let available_mb = container.memory_mb.saturating_sub(RESERVED_MEMORY_MB);
    let configured_mb = source.parse_toml::<AssignmentSpec>()?.python.memory_mb;
    let required_mb = configured_mb.unwrap_or(MIN_MEMORY_MB);
    if required_mb > available_mb {
        return Err(source
            .make_error(format!(
                "a container with {} MB leaves {available_mb} MB for students' code, which needs {required_mb} MB",
                container.memory_mb
            ))
            .with_help("choose a larger container on Gradescope and give its memory as `--memory`, or lower `memory_mb` under `[python]`"));
    }
    if configured_mb.is_some() || DEFAULT_MEMORY_MB <= available_mb {
        return Ok(None);
    }
    let mut table: Table = source.parse_toml()?;
    if let Some(python) = table.entry("python").or_insert(Table::new().into()).as_table_mut() {
        python.insert("memory_mb".to_owned(), (available_mb as i64).into());
    }
    source.text = table.to_string();
    Ok(Some(format!(
        "students' code gets {available_mb} MB instead of {DEFAULT_MEMORY_MB} MB, to fit a container with {} MB; set `memory_mb = {available_mb}` under `[python]` so that the rubric and the kit agree",
        container.memory_mb
    )))
}

/// Returns the build and run commands of the program tasks of `assignment`, parsed from `source`.
fn list_commands(source: &Source, assignment: &Assignment) -> Result<Vec<String>> {
    let spec: AssignmentSpec = source.parse_toml()?;
    let mut commands = Vec::new();
    for (table, task) in spec.tasks.into_iter().zip(&assignment.tasks) {
        if let Some(program) =
            task.entry_point().and_then(|entry_point| entry_point.program.as_ref())
        {
            let table = table.into_inner();
            commands.push(program.build_command.clone());
            commands.extend(table.search.or(table.heuristic).map(toml::Spanned::into_inner));
        }
    }
    Ok(commands)
}

/// Builds the autograder of the assignment at `path`, to run within the limits of `container`.
/// `packages` are additional Debian packages to install.
pub fn build_autograder(
    path: &Path,
    container: ContainerLimits,
    packages: &[String],
) -> Result<Autograder> {
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Err(Error::new(
            "the autograder contains a copy of this program, and Gradescope runs Linux on x86-64",
        )
        .with_help("run this command on such a machine, in WSL or in a container"));
    }
    let mut source = Source::from_file(path, None)?;
    // The original text is parsed first, so that an error shows the line as the TA wrote it.
    let (assignment, mut files) = collect_assignment_files(&source)?;
    if !assignment.runs_code() || assignment.has_custom_python {
        return Err(source.make_error("Gradescope cannot run this assignment").with_help("it must grade code, with no `interpreter` or `allow_read` under `[python]`; add packages with `--package`"));
    }
    let notes = Vec::from_iter(fit_memory_limit(&mut source, container)?);
    files[0].1 = source.text.clone().into_bytes();
    let seconds = container.timeout_seconds;
    let required_tools = RequiredTools::from_commands(&list_commands(&source, &assignment)?);
    let values = [
        ("package_checks", required_tools.format_package_checks()),
        ("upgrades", required_tools.format_upgrades()),
        ("packages", quote_shell_word(&packages.join(" "))),
        ("assignment", quote_shell_word(&files[0].0)),
        // The margin covers starting the container and reading the results.
        ("seconds", seconds.saturating_sub((seconds / 10).min(30)).max(1).to_string()),
    ];
    let scripts = [
        ("setup.sh", include_str!("setup.sh")),
        ("run_autograder", include_str!("run_autograder")),
    ];
    let mut bundle_files = [collect_runtime()?, files].concat();
    bundle_files
        .extend(scripts.map(|(name, script)| {
            (name.to_owned(), render_template(script, &values).into_bytes())
        }));
    bundle_files.push(("unfinished.txt".to_owned(), include_bytes!("unfinished.json").to_vec()));
    let build_zip = || -> io::Result<Vec<u8>> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &bundle_files {
            let options = SimpleFileOptions::default()
                .compression_level(Some(2))
                .unix_permissions(if is_executable(name) { 0o755 } else { 0o644 });
            archive.start_file(name, options)?;
            archive.write_all(bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    Ok(Autograder {
        zip: build_zip().map_err(|error| Error::from_io("pack", path, &error))?,
        notes,
    })
}
