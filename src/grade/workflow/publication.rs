//! Publishes the grades of a class in its output directory.

use std::borrow::Cow;
use std::path::PathBuf;

use super::grading_run::GradingRun;
use super::history::GradeSnapshot;
use crate::batch::{OutputDirectory, SNAPSHOT_FILE_NAME, StaleFiles, has_published_files};
use crate::error::Result;
use crate::record::{GradeChange, ResultsFile, StudentResult};
use crate::report::{PAGE_FILE_NAME, grading};
use crate::text::{escape_controls, format_list};

/// What a publication of grades wrote and changed.
pub struct PublishedGrades {
    /// The names of the files that the TA reads or uploads.
    pub file_names: Vec<&'static str>,
    /// The differences from the previous run, if there was one.
    pub changes: Option<Vec<GradeChange>>,
    /// The new paths of the user's files that had the name of a result.
    pub renamed_paths: Vec<PathBuf>,
    /// Messages for the TA.
    pub notes: Vec<String>,
}

/// Writes the reports, feedback and LMS uploads for the `results` of `run` to `output_directory`, atomically.
/// Previous grades that this run does not regrade are archived.
pub fn publish_grades(
    run: &GradingRun,
    results: &[StudentResult],
    output_directory: &OutputDirectory,
) -> Result<PublishedGrades> {
    let directory = &output_directory.path;
    let rubric = &run.assignment.rubric;
    let snapshot = GradeSnapshot::new(&run.assignment, results);
    let previous = GradeSnapshot::from_directory(directory);
    let changes = previous.as_ref().map(|previous| snapshot.list_changes(previous));
    let texts = [
        (PAGE_FILE_NAME, grading::render_class_page(rubric, results)),
        ("grades.csv", grading::format_grades_csv(rubric, results)),
        ("findings.csv", grading::format_findings_csv(rubric, results)),
        (
            "summary.txt",
            escape_controls(&grading::format_class_summary(rubric, results, usize::MAX))
                .into_owned(),
        ),
        ("rubric.txt", grading::format_rubric(rubric)),
    ];
    let change_log = changes.as_ref().filter(|changes| !changes.is_empty()).map(|changes| {
        (
            "changes.txt",
            escape_controls(grading::format_changes(changes, usize::MAX).trim_start()).into_owned(),
        )
    });
    let uploads = run.build_uploads(results);
    let mut files: Vec<(&str, Vec<u8>)> =
        texts.into_iter().chain(change_log).map(|(name, text)| (name, text.into_bytes())).collect();
    files.extend(uploads.files);
    let file_names = files.iter().map(|(name, _)| *name).collect();
    files.extend([
        ("junit.xml", grading::format_junit_report(rubric, results)),
        (
            ResultsFile::FILE_NAME,
            ResultsFile::Grading(Cow::Borrowed(rubric), Cow::Borrowed(results)).to_bytes(),
        ),
        (SNAPSHOT_FILE_NAME, snapshot.to_bytes()),
    ]);
    let mut publication = output_directory.begin_publication(run)?;
    grading::write_feedback_files(rubric, results, |name, bytes| {
        publication.add_file(grading::FEEDBACK_DIRECTORY, name, bytes)
    })?;
    files.iter().try_for_each(|(name, bytes)| publication.add_file("", name, bytes))?;
    let discarded = match &previous {
        Some(previous) => {
            let students =
                snapshot.list_discarded_students(previous, output_directory.has_same_inputs(run));
            (!students.is_empty()).then(|| format_list(students))
        }
        None => has_published_files(directory).then(|| "the class".to_owned()),
    };
    let mut notes = uploads.notes;
    if let Some(students) = discarded {
        let archive = publication.archive_earlier_results()?;
        notes.push(format!(
            "the earlier grades and feedback of {students} are kept in {}",
            archive.display()
        ));
    }
    let renamed_paths = publication.commit(StaleFiles::Remove)?;
    Ok(PublishedGrades { file_names, changes, renamed_paths, notes })
}
