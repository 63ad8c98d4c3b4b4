//! `hstar solve`: runs one search on each instance of a problem.

use std::time::{Duration, Instant};

use clap::Args;

use super::exit_status::ExitStatus;
use super::picture::PictureArguments;
use super::problem::{OutputFormat, ProblemArguments};
use super::terminal;
use crate::batch::run_in_order;
use crate::check::select_default_heuristic;
use crate::error::{Error, Result};
use crate::experiment::{Plan, PlannedSearch, RecordingOptions};
use crate::heuristic::BuiltinHeuristic;
use crate::input::{Instance, Map, parse_choice};
use crate::record::{Run, Status};
use crate::report::{columns, solution};
use crate::search::{Algorithm, SearchConfig, SearchLimits};

/// The minimum time between two writes of results.
const FLUSH_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Args)]
#[command(after_help = "Examples:
  hstar solve maze.txt --heuristic manhattan
  hstar solve roads.csv --undirected --start Arad --goal Bucharest --heuristic h.csv --trace
  hstar solve tiles:724506831 --goal 012345678 --algorithm ida-star")]
pub struct Arguments {
    /// astar, ucs, greedy, weighted-astar, ida-star, bidirectional-astar, bfs, dfs, astar-closed
    /// or astar-tree [default: astar]
    #[arg(long, value_name = "A")]
    algorithm: Option<String>,
    /// A built-in heuristic, a table, a formula or file.py:function [default: one that is admissible on this problem]
    #[arg(long, value_name = "H", allow_hyphen_values = true)]
    heuristic: Option<String>,
    /// The weight of weighted A* [default: 1.5]
    #[arg(long, value_name = "W", allow_negative_numbers = true)]
    weight: Option<f64>,
    /// The tie-breaking rule for equal priorities: first-in, last-in or larger-g [default: first-in]
    #[arg(long, value_name = "RULE")]
    tie_break: Option<String>,
    /// Allow greedy or weighted A* to reopen states
    #[arg(long)]
    reopen: bool,
    /// Print each step with the frontier after it
    #[arg(long)]
    trace: bool,
    /// The maximum number of steps in a trace
    #[arg(long, value_name = "N", default_value_t = 1000, requires = "trace")]
    trace_steps: usize,
    /// Stop a search after this many expansions
    #[arg(long, value_name = "N")]
    max_expanded: Option<u64>,
    /// Stop a search that needs more memory than this [default: 1024]
    #[arg(long, value_name = "MB")]
    max_memory: Option<u64>,
    #[command(flatten)]
    pictures: PictureArguments,
    #[command(flatten)]
    problem: ProblemArguments,
}

impl Arguments {
    fn build_config(&self) -> Result<SearchConfig> {
        let default_algorithm =
            if self.weight.is_some() { Algorithm::WeightedAstar } else { Algorithm::Astar };
        let mut config = SearchConfig::new(
            self.algorithm
                .as_deref()
                .map_or(Ok(default_algorithm), |name| parse_choice("algorithm", name))?,
        );
        if let Some(weight) = self.weight {
            config = config.with_weight(weight)?;
        }
        if let Some(tie_break) = &self.tie_break {
            config = config.with_tie_break(parse_choice("tie-break", tie_break)?)?;
        }
        if self.reopen { config.with_reopen(true) } else { Ok(config) }
    }

    fn build_planned_search(&self, config: SearchConfig, map: &mut Map) -> Result<PlannedSearch> {
        let heuristic = match &self.heuristic {
            _ if !config.algorithm.is_informed() => BuiltinHeuristic::Zero.into(),
            Some(text) => self.problem.resolve_heuristic(text, map)?.1,
            None => select_default_heuristic(map),
        };
        let records_path = self.problem.format == OutputFormat::Json
            || self.is_verbose(map)
            || self.pictures.validate_paths()?;
        Ok(PlannedSearch {
            recording: RecordingOptions {
                records_path,
                step_count: if self.trace { self.trace_steps } else { 0 },
            },
            ..PlannedSearch::new(config, heuristic)
        })
    }

    /// Returns true if each search on `map` is printed in detail, and not as one line.
    fn is_verbose(&self, map: &Map) -> bool {
        self.problem.format == OutputFormat::Text && (map.instances.len() == 1 || self.trace)
    }
}

pub fn run_solve(arguments: &Arguments) -> Result<ExitStatus> {
    let config = arguments.build_config()?;
    let format = arguments.problem.format;
    if arguments.trace && format == OutputFormat::Csv {
        return Err(Error::new("a trace cannot be written as CSV")
            .with_help("use `--format json` or `--format text` with `--trace`"));
    }
    let limits = SearchLimits {
        max_expansions: arguments.max_expanded,
        max_memory_mb: arguments.max_memory,
    };
    let mut maps = arguments.problem.load_maps(false)?;
    let searches = maps
        .iter_mut()
        .map(|map| arguments.build_planned_search(config, map))
        .collect::<Result<Vec<_>>>()?;
    let mut limit_status = None;
    let mut first_run = None;
    for (map_index, (map, search)) in maps.iter().zip(&searches).enumerate() {
        arguments.problem.print_map_header(map)?;
        if format == OutputFormat::Text && !arguments.is_verbose(map) {
            terminal::print_output(&format!(
                "{}\n",
                solution::format_search_name(&search.settings)
            ))?;
        }
        let description = map.format_summary();
        let progress = terminal::create_progress_bar(&map.name, map.instances.len());
        let solve_instance = |instance: &Instance| {
            let descriptor = map.identify_instance(instance);
            let run = search.run_instance(&map.space, instance, &limits);
            let text = match format {
                OutputFormat::Csv => columns::build_solution_table(&descriptor, &run)
                    .into_csv(map_index == 0 && instance.number == map.instances[0].number),
                OutputFormat::Json => {
                    columns::format_solution_json(&descriptor, &run, &description, &map.notes)
                }
                OutputFormat::Text if arguments.is_verbose(map) => {
                    solution::format_solution(&descriptor, &run, &|markers| {
                        map.space.draw_ascii(markers)
                    })
                }
                OutputFormat::Text => solution::format_solution_line(&descriptor, &run),
            };
            progress.inc(1);
            (run, text)
        };
        let mut buffer = String::new();
        let mut last_flush = Instant::now();
        let output_result =
            run_in_order(&map.instances, solve_instance, |_, (run, text): (Run, String)| {
                if let Some(message) = describe_heuristic_failure(search, &run).map_err(Some)?
                    && limit_status.is_none()
                {
                    terminal::print_diagnostic(&message);
                }
                if run.status.is_limit_exceeded() {
                    limit_status.get_or_insert(run.status);
                }
                first_run.get_or_insert(run);
                // Output is buffered, because a write takes as long as a short search.
                buffer += &text;
                if last_flush.elapsed() < FLUSH_INTERVAL {
                    return Ok(());
                }
                last_flush = Instant::now();
                if progress.suspend(|| terminal::print_output(&std::mem::take(&mut buffer)))? {
                    Ok(())
                } else {
                    Err(None)
                }
            });
        drop(progress);
        terminal::print_output(&buffer)?;
        match output_result {
            Err(Some(error)) => return Err(error),
            // Standard output was closed.
            Err(None) => break,
            Ok(()) => {}
        }
    }
    if let (true, Some(run)) = (arguments.pictures.validate_paths()?, first_run) {
        arguments.pictures.write_pictures(&Plan::visualize_run(
            maps[0].clone(),
            &searches[0],
            run,
            limits,
        )?)?;
    }
    Ok(limit_status.map_or(ExitStatus::Success, |status| report_limit(status, &maps[0], config)))
}

/// Returns a message if the heuristic of `search` failed during `run`, or `Err` if that makes the run invalid.
fn describe_heuristic_failure(search: &PlannedSearch, run: &Run) -> Result<Option<String>> {
    let name = &search.settings.heuristic;
    let failure = run.failure.as_ref().map(|(state, message)| {
        format!("the heuristic `{name}` failed: on the state {state} {message}")
    });
    if run.status != Status::InvalidHeuristic {
        return Ok(failure);
    }
    let message = failure.unwrap_or_else(|| {
        format!("the heuristic `{name}` is NaN on a state that the search reached")
    });
    Err(Error::new(message).with_help("run `hstar check` with the same heuristic for details"))
}

/// Prints the flag that raises the limit in `status`, and returns [`ExitStatus::Undecided`].
fn report_limit(status: Status, map: &Map, config: SearchConfig) -> ExitStatus {
    let flag = match status {
        Status::TimeLimit => "--call-seconds` or `--max-seconds",
        Status::MemoryLimit => "--max-memory",
        _ if map.is_python_problem() => "--max-states` or `--max-expanded",
        _ => "--max-expanded",
    };
    let suggests_ida_star = map.space.is_sliding_puzzle() && config.algorithm != Algorithm::IdaStar;
    terminal::print_diagnostic(&format!(
        "undecided: a search reached its limit; raise `{flag}`{}",
        if suggests_ida_star { ", or use `--algorithm ida-star`" } else { "" }
    ));
    ExitStatus::Undecided
}
