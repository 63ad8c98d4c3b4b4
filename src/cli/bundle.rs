//! `hstar gradescope` and `hstar kit`: package an assignment to run on another machine.

use std::path::PathBuf;

use clap::Args;

use super::exit_status::ExitStatus;
use super::output_file::OutputFile;
use super::terminal;
use crate::batch::write_new_files;
use crate::error::{Error, Result};
use crate::executor;
use crate::grade::bundle;
use crate::grade::workflow::grade_for_gradescope;

#[derive(Args)]
#[command(after_help = "Example:
  hstar gradescope assignment.toml --package python3-numpy --out autograder.zip")]
pub struct GradescopeArguments {
    /// The assignment's TOML file
    assignment: PathBuf,
    /// The zip file to write
    #[arg(long, value_name = "FILE", default_value = "autograder.zip")]
    out: PathBuf,
    /// The autograder's timeout, as it is set on Gradescope
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u64,
    /// The memory of the autograder's container, as it is set on Gradescope
    #[arg(long, value_name = "MB", default_value_t = 768)]
    memory: u64,
    /// An additional Debian package to install, such as python3-numpy
    #[arg(long = "package", value_name = "NAME")]
    packages: Vec<String>,
}

#[derive(Args)]
#[command(after_help = "Example:
  hstar kit assignment.toml kit")]
pub struct KitArguments {
    /// The assignment's TOML file
    assignment: PathBuf,
    /// The directory to write the kit to
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

#[derive(Args)]
pub struct AutogradeArguments {
    assignment: PathBuf,
    submission: PathBuf,
    results: PathBuf,
}

pub fn run_gradescope(arguments: &GradescopeArguments) -> Result<ExitStatus> {
    let container =
        bundle::ContainerLimits { timeout_seconds: arguments.timeout, memory_mb: arguments.memory };
    let bundle::Autograder { zip, notes } =
        bundle::build_autograder(&arguments.assignment, container, &arguments.packages)?;
    OutputFile::Autograder.write(&arguments.out, zip)?;
    terminal::print_notes(notes);
    terminal::print_output(&format!(
        "Wrote {}. Upload it under \"Configure Autograder\".\n",
        arguments.out.display()
    ))?;
    Ok(ExitStatus::Success)
}

pub fn run_kit(arguments: &KitArguments) -> Result<ExitStatus> {
    let files = bundle::build_kit(&arguments.assignment)?;
    let directory = &arguments.directory;
    write_new_files(directory, &files)?;
    for path in files
        .iter()
        .filter(|(name, _)| bundle::is_executable(name))
        .map(|(name, _)| directory.join(name))
    {
        executor::make_executable(&path).map_err(|error| Error::from_io("write", &path, &error))?;
    }
    terminal::print_output(&format!(
        "Wrote {}. Students run:\n\n    sh {} THEIR_DIRECTORY\n",
        directory.display(),
        directory.join("check").display()
    ))?;
    Ok(ExitStatus::Success)
}

/// Runs the command that `run_autograder` calls. A valid results file is written after every task.
pub fn run_autograde(arguments: &AutogradeArguments) -> Result<ExitStatus> {
    let write_results = |bytes| OutputFile::AutograderResults.write(&arguments.results, bytes);
    grade_for_gradescope(&arguments.assignment, &arguments.submission, write_results)?;
    Ok(ExitStatus::Success)
}
