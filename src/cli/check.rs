//! `hstar check`: tests whether heuristics are admissible and consistent.

use clap::{Args, ValueEnum};

use super::counterexample::{self, CounterexampleReport};
use super::exit_status::ExitStatus;
use super::picture::PictureArguments;
use super::problem::{OutputFormat, ProblemArguments};
use super::terminal;
use crate::batch::ResultCache;
use crate::check::CheckOptions;
use crate::error::Result;
use crate::experiment::Plan;
use crate::heuristic::Heuristic;
use crate::record::Verdict;
use crate::report::{check, columns};

#[derive(Clone, Copy, ValueEnum)]
enum Property {
    Admissible,
    Consistent,
}

#[derive(Args)]
#[command(
    override_usage = "hstar check <PROBLEM> --heuristic <H>... [OPTIONS]",
    after_help = "Examples:
  hstar check maze.txt --moves 8 --heuristic manhattan octile
  hstar check roads.csv --undirected --goal Bucharest --heuristic h.csv
  hstar check tiles:724506831 --heuristic 'manhattan + misplaced' --require admissible
  hstar check warehouse.txt --heuristic mine.py:estimate --hunt --save small.toml"
)]
pub struct Arguments {
    /// Built-in heuristics, tables, formulas or file.py:function
    #[arg(long, value_name = "H", num_args = 1.., required = true, allow_negative_numbers = true)]
    heuristic: Vec<String>,
    /// The property that determines the exit status
    #[arg(long, value_enum, default_value_t = Property::Consistent, ignore_case = true)]
    require: Property,
    /// Search for the smallest map of the same kind on which a heuristic fails
    #[arg(long)]
    hunt: bool,
    /// Save the counterexample as a TOML file, which `check` and `solve` can read
    #[arg(long, value_name = "FILE", requires = "hunt")]
    save: Option<std::path::PathBuf>,
    #[command(flatten)]
    pictures: PictureArguments,
    #[command(flatten)]
    problem: ProblemArguments,
}

pub fn run_check(arguments: &Arguments) -> Result<ExitStatus> {
    let problem = &arguments.problem;
    let has_pictures = arguments.pictures.validate_paths()?;
    if let Some(path) = &arguments.save {
        counterexample::check_save_path(path, arguments.heuristic.len())?;
    }
    let mut maps = Vec::new();
    let mut counterexample_reports = Vec::new();
    for mut map in problem.load_maps(true)? {
        let mut heuristics: Vec<Heuristic> = Vec::new();
        for text in &arguments.heuristic {
            let (request, heuristic) = problem.resolve_heuristic(text, &mut map)?;
            if heuristics.iter().all(|other| other.name != heuristic.name) {
                if arguments.hunt && maps.is_empty() {
                    let _progress =
                        terminal::create_progress_bar("searching for a counterexample", 1);
                    counterexample_reports.push(CounterexampleReport::run_search(
                        &map,
                        &request,
                        &heuristic,
                        matches!(arguments.require, Property::Admissible),
                        arguments.save.as_deref(),
                    )?);
                }
                heuristics.push(heuristic);
            }
        }
        maps.push((map, heuristics));
    }
    let finds_suboptimal_path = matches!(&maps[..], [(map, _)] if map.instances.len() == 1);
    let plan = Plan::from_checks(
        maps,
        CheckOptions {
            max_states: problem.max_states,
            finds_suboptimal_path,
            ..CheckOptions::default()
        },
    );
    let counterexamples_json =
        counterexample_reports.iter().map(CounterexampleReport::to_json_entry).collect();
    let progress = terminal::create_progress_bar("checking", plan.count_instances());
    let mut experiment = plan.run_all(&ResultCache::default(), &|| progress.inc(1))?;
    if has_pictures {
        plan.add_visualizations(&mut experiment, &ResultCache::default())?;
    }
    experiment.title = format!("Heuristics on {}", plan.maps[0].map.name);
    let records = &experiment.instances;
    drop(progress);
    let mut remaining_records = records.as_slice();
    for (map_index, map) in plan.maps.iter().map(|planned_map| &planned_map.map).enumerate() {
        let map_records;
        (map_records, remaining_records) = remaining_records.split_at(map.instances.len());
        problem.print_map_header(map)?;
        terminal::print_output(&match problem.format {
            OutputFormat::Text => {
                check::format_checks(map_records, &|markers| map.space.draw_ascii(markers))
            }
            OutputFormat::Json => map_records
                .iter()
                .map(|record| {
                    columns::format_checks_json(record, &map.notes, &counterexamples_json)
                })
                .collect(),
            OutputFormat::Csv => columns::build_checks_table(map_records).into_csv(map_index == 0),
        })?;
    }
    for report in &counterexample_reports {
        match problem.format {
            OutputFormat::Text => drop(terminal::print_output(&report.format_text())?),
            OutputFormat::Csv => terminal::print_diagnostic(&report.format_text()),
            OutputFormat::Json => {}
        }
    }
    arguments.pictures.write_pictures(&experiment)?;
    let has_verdict = |verdict: Verdict| {
        records.iter().flat_map(|record| &record.checks).any(|(check, _)| match arguments.require {
            Property::Admissible => check.admissible == verdict,
            Property::Consistent => check.consistent == verdict,
        })
    };
    Ok(
        if has_verdict(Verdict::No)
            || counterexample_reports.iter().any(CounterexampleReport::has_counterexample)
        {
            ExitStatus::Refuted
        } else if has_verdict(Verdict::Unknown) {
            terminal::print_diagnostic(
                "undecided: no violation was found, but not every state was checked; raise `--max-states`, or the Python time limits `--call-seconds` and `--max-seconds`",
            );
            ExitStatus::Undecided
        } else {
            ExitStatus::Success
        },
    )
}
