//! `hstar run`: runs experiment specs and writes their results.

use std::path::{Path, PathBuf};

use clap::Args;

use super::exit_status::ExitStatus;
use super::run_output::{ExperimentInputs, PublicationSummary, publish_experiment};
use super::sharding::{JobGroup, ShardingArguments};
use super::terminal;
use crate::batch::{JobSet, OutputDirectory, get_stem};
use crate::error::{Error, Result};
use crate::experiment::{Plan, answer_key, is_spec};
use crate::input::Source;
use crate::report::summary;

#[derive(Args)]
#[command(after_help = "Examples:
  hstar run experiments
  hstar run experiment.toml --out results/today
  hstar run benchmark.toml --slurm 20 --sbatch='--partition=short --time=30'")]
pub struct Arguments {
    /// Spec files, or directories of spec files
    #[arg(required = true, value_name = "SPEC|DIR")]
    specs: Vec<PathBuf>,
    /// The output directory; several specs each get a subdirectory [default: results/NAME, unless that contains other results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    sharding: ShardingArguments,
}

pub fn run_experiments(arguments: &mut Arguments) -> Result<ExitStatus> {
    let specs = list_specs(&arguments.specs)?;
    let read_plan = |spec: &PathBuf| {
        Plan::from_file(spec)
            .and_then(|mut plan| answer_key::load_into_plan(&mut plan).map(|()| plan))
    };
    let mut plans = specs.iter().map(read_plan).collect::<Result<Vec<_>>>()?;
    let output_directories = select_output_directories(&specs, &plans, arguments.out.as_deref())?;
    let build_job_group = |(plan, output_directory): (&mut Plan, &OutputDirectory)| JobGroup {
        directory: output_directory.path.clone(),
        jobs: JobSet::new(plan.compute_cache_keys()),
        environment: plan.hash_environment(),
    };
    let job_groups: Vec<JobGroup> =
        plans.iter_mut().zip(&output_directories).map(build_job_group).collect();
    if let Some(status) = arguments.sharding.submit_to_slurm(&job_groups)? {
        return Ok(status);
    }
    if let Some(shard) = arguments.sharding.shard {
        for (plan, job_group) in plans.iter().zip(&job_groups) {
            let cache = arguments.sharding.open_result_cache(job_group)?;
            let progress = terminal::create_progress_bar(
                &plan.title,
                plan.count_instances().div_ceil(shard.count),
            );
            plan.run_shard(&cache, shard, &|| progress.inc(1))?;
            drop(progress);
            job_group.finish_shard(shard, &cache)?;
        }
        return Ok(ExitStatus::Success);
    }
    let mut status = ExitStatus::Success;
    let mut overview_rows = Vec::new();
    let mut details = String::new();
    for (((plan, output_directory), spec), job_group) in
        plans.into_iter().zip(&output_directories).zip(&specs).zip(&job_groups)
    {
        let cache = arguments.sharding.open_result_cache(job_group)?;
        let inputs = ExperimentInputs { plan: &plan, spec_path: spec };
        output_directory.prepare_publication(&inputs, terminal::report_renamed_files)?;
        let progress = terminal::create_progress_bar(&plan.title, plan.count_instances());
        let mut experiment = plan.run_all(&cache, &|| progress.inc(1))?;
        plan.add_visualizations(&mut experiment, &cache)?;
        let PublicationSummary { notes, location } =
            publish_experiment(output_directory, &inputs, &experiment)?;
        // Timings are measured again on every run.
        cache.compact_journals(!plan.is_timed)?;
        drop(progress);
        if !experiment.has_passed() {
            status = ExitStatus::Refuted;
        }
        if specs.len() == 1 {
            terminal::print_output(&format!(
                "{}{notes}{location}\n",
                summary::format_short_summary(&experiment)
            ))?;
            return Ok(status);
        }
        overview_rows.push(summary::build_overview_row(
            &experiment,
            output_directory.path.display().to_string(),
        ));
        let text = summary::format_failures(&experiment)
            + &summary::format_notes(&experiment).concat()
            + &notes;
        if !text.is_empty() {
            details.extend([format!("\n{}\n", spec.display()), text]);
        }
    }
    terminal::print_output(&format!(
        "{}{details}\nEach directory has report.html, summary.txt, runs.csv, checks.csv, and charts as SVG and PNG.\n",
        summary::format_overview(overview_rows)
    ))?;
    Ok(status)
}

/// Returns the spec files in `paths` and in the directories among them, without duplicates.
fn list_specs(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut specs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            specs.push(path.clone());
            continue;
        }
        let entries = path
            .read_dir()
            .and_then(Iterator::collect::<std::io::Result<Vec<_>>>)
            .map_err(|error| Error::from_io("list", path, &error))?;
        let visible_paths = entries
            .iter()
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
            .map(std::fs::DirEntry::path);
        let mut directory_specs: Vec<PathBuf> = visible_paths
            .filter(|path| {
                path.is_file()
                    && path
                        .extension()
                        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            })
            .collect();
        directory_specs
            .retain(|path| Source::from_file(path, None).map_or(true, |source| is_spec(&source)));
        if directory_specs.is_empty() {
            return Err(Error::new(format!("the directory `{}` contains no spec", path.display()))
                .with_help(
                    "a spec is a `.toml` file with `maps`; `hstar init experiment DIR` writes one",
                ));
        }
        directory_specs.sort();
        specs.extend(directory_specs);
    }
    let mut seen = hashbrown::HashSet::new();
    specs.retain(|spec| seen.insert(spec.canonicalize().unwrap_or_else(|_| spec.clone())));
    Ok(specs)
}

/// Selects an output directory for each of `specs`, whose plans are `plans`. `configured_directory` is the value of
/// `--out`.
fn select_output_directories(
    specs: &[PathBuf],
    plans: &[Plan],
    configured_directory: Option<&Path>,
) -> Result<Vec<OutputDirectory>> {
    let select_directory = |(spec, plan): (&PathBuf, &Plan)| {
        let inputs = ExperimentInputs { plan, spec_path: spec };
        let has_same_stem =
            |other: &&PathBuf| get_stem(other).eq_ignore_ascii_case(&get_stem(spec));
        match (specs, configured_directory) {
            ([_], Some(configured_directory)) => {
                OutputDirectory::open_explicit(&inputs, configured_directory)
            }
            _ => OutputDirectory::select_for_inputs(
                &inputs,
                configured_directory,
                specs.iter().filter(has_same_stem).count() > 1,
            ),
        }
    };
    specs.iter().zip(plans).map(select_directory).collect()
}
