//! The command line: arguments, progress and exit status. Each module implements one command, a group of related
//! commands, or a part that several commands share.

mod bundle;
mod check;
mod counterexample;
mod exit_status;
mod grade;
mod init;
mod key;
mod output_file;
mod picture;
mod problem;
mod report;
mod run;
mod run_output;
mod schema;
mod sharding;
mod solve;
mod terminal;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Error, Result};
use exit_status::{ERROR_STATUS, ExitStatus};

const AFTER_HELP: &str = "Examples:
  hstar init plain hw1 && hstar grade hw1/assignment.toml hw1/submissions
  hstar init experiment mine && hstar run mine/experiment.toml
  hstar check maze.txt --heuristic mine.py:estimate --hunt

Exit status:
  0  success (\"no path\" and a grade of 0 are valid results)
  1  a required property, an expectation or a reference cost check failed
  2  invalid input or usage
  3  a limit was reached before the result was known, or a grade was withheld";

/// Grade search code, check heuristics on every state, and run course experiments.
#[derive(Parser)]
#[command(name = "hstar", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, short, global = true, value_name = "N", display_order = 100)]
    jobs: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Grade a class or one submission, with feedback that names each fault
    Grade(grade::Arguments),
    /// Print the requirements and grading criteria of an assignment, for the handout
    Rubric(grade::RubricArguments),
    /// Write a self-check kit for students, without the hidden maps
    Kit(bundle::KitArguments),
    /// Write a Gradescope autograder for an assignment
    Gradescope(bundle::GradescopeArguments),
    #[command(hide = true)]
    Autograde(bundle::AutogradeArguments),
    /// Run experiments: searches, checks, CSV files and charts
    Run(run::Arguments),
    /// Regenerate report.html from stored results, without searching or grading
    Report(report::Arguments),
    /// Find a path on one problem
    Solve(solve::Arguments),
    /// Prove or refute that heuristics are admissible and consistent
    Check(check::Arguments),
    /// Write the optimal cost of every instance of a spec
    Key(key::Arguments),
    /// Write an example project
    Init(init::Arguments),
    /// Print the JSON Schema of a spec or an assignment, for completion in editors
    #[command(after_help = "Example:\n  hstar schema experiment > experiment.schema.json")]
    Schema {
        /// The kind of file
        kind: schema::SchemaKind,
    },
    /// Print a shell completion script
    #[command(
        after_help = "Example:\n  hstar completions bash > ~/.local/share/bash-completion/completions/hstar"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Parses the arguments of the process, runs the command, and returns its exit code.
pub fn main() -> ExitCode {
    match run_command(Arguments::parse()) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            terminal::print_diagnostic(&error.to_string());
            ExitCode::from(ERROR_STATUS)
        }
    }
}

fn run_command(mut arguments: Arguments) -> Result<ExitStatus> {
    // More threads only use more memory. The results are the same with any number.
    const MAX_THREADS: usize = 256;
    if let Some(jobs) = arguments.jobs {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get().min(MAX_THREADS));
        let pool = if jobs.get() == 1 { pool.use_current_thread() } else { pool };
        pool.build_global().map_err(|error| {
            Error::new(format!("cannot start {jobs} threads: {error}"))
                .with_help("try a smaller `--jobs`")
        })?;
    }
    match &mut arguments.command {
        Command::Grade(arguments) => grade::run_grade(arguments),
        Command::Rubric(arguments) => grade::run_rubric(arguments),
        Command::Kit(arguments) => bundle::run_kit(arguments),
        Command::Gradescope(arguments) => bundle::run_gradescope(arguments),
        Command::Autograde(arguments) => bundle::run_autograde(arguments),
        Command::Run(arguments) => run::run_experiments(arguments),
        Command::Report(arguments) => report::run_report(arguments),
        Command::Solve(arguments) => solve::run_solve(arguments),
        Command::Check(arguments) => check::run_check(arguments),
        Command::Key(arguments) => key::run_key(arguments),
        Command::Init(arguments) => init::run_init(arguments),
        Command::Schema { kind } => {
            terminal::print_output(&kind.generate_schema()).map(|_| ExitStatus::Success)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "hstar", &mut script);
            terminal::print_output(&String::from_utf8_lossy(&script)).map(|_| ExitStatus::Success)
        }
    }
}
