//! `hstar key`: computes the reference costs of a spec.

use std::path::PathBuf;

use clap::Args;

use super::exit_status::ExitStatus;
use super::output_file::OutputFile;
use super::{sharding, terminal};
use crate::batch::{CACHE_DIRECTORY, CacheKey, ResultCache};
use crate::error::Result;
use crate::experiment::{Plan, answer_key};
use crate::report::columns;
use crate::text::format_count;

#[derive(Args)]
#[command(after_help = "Examples:
  hstar key experiment.toml
  hstar key experiment.toml --out costs.csv")]
pub struct Arguments {
    /// The experiment's spec
    spec: PathBuf,
    /// The file to write [default: the spec's `reference`, or reference/NAME.csv next to the spec]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run_key(arguments: &Arguments) -> Result<ExitStatus> {
    let plan = Plan::from_file(&arguments.spec)?;
    let path = arguments.out.as_ref().unwrap_or(&plan.answer_key_path);
    OutputFile::AnswerKey.require_replaceable(path)?;
    let progress = terminal::create_progress_bar(&plan.title, plan.count_instances());
    // The cache is removed after the key is written.
    let cache_directory = path.with_file_name(format!(
        "{CACHE_DIRECTORY}-{}",
        path.file_name().unwrap_or_default().display()
    ));
    let cache = ResultCache::open(
        cache_directory.clone(),
        CacheKey::from_debug(&()),
        None,
        false,
        &|| sharding::report_lock_wait(path),
    )?;
    let entries = answer_key::compute_entries(&plan, &cache, &|| progress.inc(1))?;
    drop(progress);
    OutputFile::AnswerKey
        .write(path, columns::build_answer_key_table(&entries).into_csv(true).into_bytes())?;
    let _ = std::fs::remove_dir_all(cache_directory);
    let undecided_count = entries.iter().filter(|entry| !entry.status.is_finished()).count();
    let notes: String = plan
        .collect_map_notes()
        .into_iter()
        .flat_map(|note| ["note: ".to_owned(), note, "\n".to_owned()])
        .collect();
    terminal::print_output(&format!(
        "{notes}Wrote {} to {}\n",
        format_count(entries.len() - undecided_count, "reference cost"),
        path.display()
    ))?;
    if *path != plan.answer_key_path {
        terminal::print_output(
            "To compare the results of `hstar run` with them, set `reference` to that file in the spec.\n",
        )?;
    }
    if undecided_count > 0 {
        terminal::print_diagnostic(&format!(
            "undecided: {} reached a limit; raise it under `[limits]` in the spec",
            format_count(undecided_count, "instance")
        ));
        return Ok(ExitStatus::Undecided);
    }
    Ok(ExitStatus::Success)
}
