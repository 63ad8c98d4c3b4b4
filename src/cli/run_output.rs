//! Publishes the results of an experiment in its output directory.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use super::terminal;
use crate::batch::{OutputDirectory, RunInputs, Similarity, StaleFiles};
use crate::error::Result;
use crate::experiment::Plan;
use crate::record::{Experiment, ResultsFile};
use crate::report;
use crate::text::format_count;

const RUNS_FILE: &str = "runs.csv";

/// A plan, with the path of its spec.
pub struct ExperimentInputs<'a> {
    pub plan: &'a Plan,
    pub spec_path: &'a Path,
}

impl RunInputs for ExperimentInputs<'_> {
    fn get_spec_path(&self) -> &Path {
        self.spec_path
    }

    fn compare_with_stored(&self, directory: &Path) -> Similarity {
        let stored = match ResultsFile::read_from_directory(directory) {
            Ok(ResultsFile::Experiment(stored)) if stored.title == self.plan.title => stored,
            Err(_) if directory.join(RUNS_FILE).is_file() => return Similarity::Related,
            _ => return Similarity::Unrelated,
        };
        let stored_searches: BTreeSet<_> = stored
            .iter_runs()
            .map(|(instance, run)| (&instance.descriptor.map, run.settings.format_label()))
            .collect();
        let planned_searches = self.plan.maps.iter().flat_map(|planned_map| {
            planned_map.searches.iter().map(|planned_search| {
                (&planned_map.map.name, planned_search.settings.format_label())
            })
        });
        let is_planned =
            |name| self.plan.maps.iter().any(|planned_map| planned_map.map.name == name);
        if stored_searches == planned_searches.collect() {
            Similarity::Identical
        } else if stored.maps.iter().any(|(name, _)| is_planned(name.as_str())) {
            Similarity::Related
        } else {
            Similarity::Unrelated
        }
    }
}

/// The terminal output about published results.
pub struct PublicationSummary {
    /// One line for each note.
    pub notes: String,
    /// A sentence that names the output directory and its files.
    pub location: String,
}

/// Writes the tables, charts and pages of `experiment` to `output_directory`.
pub fn publish_experiment(
    output_directory: &OutputDirectory,
    inputs: &ExperimentInputs,
    experiment: &Experiment,
) -> Result<PublicationSummary> {
    let (results, stored_bytes) = rayon::join(
        || report::render_experiment_files(experiment),
        || ResultsFile::Experiment(Cow::Borrowed(experiment)).to_bytes(),
    );
    let mut results = results?;
    results.files.push((ResultsFile::FILE_NAME.to_owned(), stored_bytes));
    let timing =
        inputs.plan.is_timed.then(|| report::render_timing_files(experiment)).transpose()?;
    let mut publication = output_directory.begin_publication(inputs)?;
    let mut notes = Vec::new();
    for (directory, files) in [("", Some(&results)), ("timing", timing.as_ref())] {
        let Some(files) = files else { continue };
        files
            .files
            .iter()
            .try_for_each(|(name, bytes)| publication.add_file(directory, name, bytes))?;
        notes.extend(files.notes.iter().cloned());
    }
    let is_changed_table = |(name, bytes): &(String, Vec<u8>)| {
        [RUNS_FILE, "checks.csv"].contains(&name.as_str())
            && std::fs::read(output_directory.path.join(name))
                .is_ok_and(|previous_bytes| previous_bytes != *bytes)
    };
    if !output_directory.has_same_inputs(inputs) && results.files.iter().any(is_changed_table) {
        let archive = publication.archive_earlier_results()?;
        notes.push(format!("the earlier results are kept in {}", archive.display()));
    }
    terminal::report_renamed_files(&publication.commit(StaleFiles::Remove)?);
    let is_chart =
        |name: &str| Path::new(name).extension().is_some_and(|extension| extension == "svg");
    let chart_count = results.files.iter().filter(|(name, _)| is_chart(name)).count();
    Ok(PublicationSummary {
        notes: notes.iter().flat_map(|note| ["note: ", note, "\n"]).collect(),
        location: format!(
            "Results are in {}: report.html, summary.txt, runs.csv, checks.csv and {} as SVG and PNG{}",
            output_directory.path.display(),
            format_count(chart_count, "chart"),
            if timing.is_some() { "; times are in timing/" } else { "" }
        ),
    })
}
