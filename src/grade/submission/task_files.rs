//! Selects the files of a submission that one task grades.

use std::path::Path;

use super::files::{
    EncodingProblem, FileLookup, Files, SubmissionFiles, convert_to_utf8, is_source,
};
use super::required_file::RequiredFile;
use crate::record::{Evidence, Fault, Finding, Message, MessageId, Severity, TaskResult, message};
use crate::text::format_list;

/// The result of looking for a task's file in a submission.
pub enum FileSelection {
    /// The files to run, by their paths in the working directory, and the checks to apply to the result.
    Found(Files, FileReview),
    /// The task's file was not submitted. The result contains the `missing-file` finding.
    Missing(TaskResult),
}

/// The result of running the selected files, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Correct,
    /// A fault costs points.
    Faulty,
    /// Most or all test cases fail, as they do for starter code.
    Failing,
    /// The code does not compile, or crashes.
    Error,
}

impl Outcome {
    fn from_finding(finding: &Finding) -> Self {
        match (finding.severity, finding.fault) {
            (Severity::OutsideContract, _) => Self::Correct,
            (_, Fault::SyntaxError | Fault::Crash) => Self::Error,
            (Severity::Major | Severity::Total, _) => Self::Failing,
            _ => Self::Faulty,
        }
    }
}

/// One way in which the selected files may differ from what the student intended.
struct SelectionRisk {
    reason: Message,
    /// The best outcome that is flagged for manual review.
    flag_threshold: Outcome,
    /// The best outcome that is withheld, because the file selection could have caused it.
    withhold_threshold: Outcome,
}

/// The uncertainties about the selected files.
#[derive(Default)]
pub struct FileReview {
    risks: Vec<SelectionRisk>,
}

fn format_paths(paths: &[&Path]) -> String {
    format_list(paths.iter().map(|path| path.display()))
}

/// Returns the `missing-file` result, or the reason to withhold the grade if another file may be the solution.
fn report_missing_file(
    submission: &SubmissionFiles,
    task_file: RequiredFile,
    required_files: &[&str],
) -> Result<TaskResult, Message> {
    let file = task_file.path;
    let candidates = submission.list_possible_solutions(task_file.function, required_files);
    if !candidates.is_empty() {
        let is_all_unread = candidates.len() == submission.skipped.len() + submission.ignored.len();
        let id = if is_all_unread { MessageId::FlagUnopened } else { MessageId::FlagOtherFile };
        return Err(message!(id, file = file, files = format_list(candidates)));
    }
    let other_files = submission
        .iter_names()
        .next()
        .map(|_| message!(MessageId::LoadOtherFiles, files = format_list(submission.iter_names())));
    let summary = vec![message!(MessageId::LoadNoFile, file = file)];
    let evidence = other_files.map(Evidence::from);
    let finding =
        Finding::new(Fault::MissingFile, Severity::Total, summary, evidence.into_iter().collect());
    Ok(TaskResult { findings: vec![finding], ..TaskResult::default() })
}

/// Selects the files of `submission` for `task_file`. `required_files` are the files of all tasks.
/// Returns the reason to withhold the grade if the student's intent is unclear.
pub fn select_task_files<'a>(
    submission: &SubmissionFiles,
    task_file: impl Into<RequiredFile<'a>>,
    required_files: &[&str],
) -> Result<FileSelection, Message> {
    let task_file = task_file.into();
    let file = task_file.path;
    let mut review = FileReview::default();
    let mut lookup = submission.locate_file(file);
    if matches!(lookup, FileLookup::Missing) {
        lookup = submission.find_substitute(file, task_file.function, required_files);
        if let FileLookup::Found(name) = lookup {
            let reason =
                message!(MessageId::FlagSubstitute, file = file, substitute = name.display());
            review.add_risk(reason, Outcome::Correct, Outcome::Faulty);
        }
    }
    let selected = match lookup {
        FileLookup::Found(name) => name,
        FileLookup::Ambiguous(names) => {
            return Err(message!(
                MessageId::FlagAmbiguousFile,
                file = file,
                files = format_paths(&names)
            ));
        }
        FileLookup::Missing => {
            return report_missing_file(submission, task_file, required_files)
                .map(FileSelection::Missing);
        }
    };
    let mut files = submission.build_working_directory(selected, file);
    for required in required_files {
        if let Some(bytes) = submission.get_required_file(required) {
            files.entry(required.into()).or_insert_with(|| bytes.to_vec());
        }
    }
    review.check_alternatives(submission, selected, task_file, required_files);
    review.convert_sources(&mut files, submission, selected, task_file);
    Ok(FileSelection::Found(files, review))
}

impl FileReview {
    fn add_risk(&mut self, reason: Message, flag_threshold: Outcome, withhold_threshold: Outcome) {
        self.risks.push(SelectionRisk { reason, flag_threshold, withhold_threshold });
    }

    /// Adds a risk for each kind of file that the student may have intended instead of `selected` or its imports.
    fn check_alternatives(
        &mut self,
        submission: &SubmissionFiles,
        selected: &Path,
        task_file: RequiredFile,
        required_files: &[&str],
    ) {
        let file = task_file.path;
        let alternatives =
            submission.find_alternatives(selected, file, task_file.function, required_files);
        for (names, flag_threshold, withhold_threshold) in [
            (alternatives.versions, Outcome::Correct, Outcome::Faulty),
            (alternatives.unlikely_versions, Outcome::Faulty, Outcome::Failing),
            (alternatives.other_formats, Outcome::Failing, Outcome::Failing),
        ] {
            if !names.is_empty() {
                let reason = message!(
                    MessageId::FlagVersions,
                    file = selected.display(),
                    files = format_paths(&names)
                );
                self.add_risk(reason, flag_threshold, withhold_threshold);
            }
        }
        for module in required_files
            .iter()
            .filter(|module| **module != file && submission.imports_file(selected, module))
        {
            let names = submission.list_module_versions(module, required_files);
            if !names.is_empty() {
                let reason = message!(
                    MessageId::FlagModuleVersions,
                    file = file,
                    module = module,
                    files = format_list(names)
                );
                self.add_risk(reason, Outcome::Failing, Outcome::Failing);
            }
        }
        if !submission.skipped.is_empty() {
            let reason = message!(MessageId::FlagSkipped, files = format_list(&submission.skipped));
            self.add_risk(reason, Outcome::Faulty, Outcome::Failing);
        }
    }

    /// Converts the source files in `files` to UTF-8, and adds a risk for each used file that is not valid text.
    fn convert_sources(
        &mut self,
        files: &mut Files,
        submission: &SubmissionFiles,
        selected: &Path,
        task_file: RequiredFile,
    ) {
        let file = Path::new(task_file.path);
        let build_command = task_file.build_command.unwrap_or_default();
        let mut dependencies = None;
        for (name, bytes) in files.iter_mut().filter(|(name, _)| *name == file || is_source(name)) {
            let Some(problem) = convert_to_utf8(name, bytes, build_command) else { continue };
            let dependencies =
                dependencies.get_or_insert_with(|| submission.find_dependencies(selected));
            let is_used = name == file
                || dependencies.iter().any(|path| path.file_name() == name.file_name());
            // A build command can compile a file that nothing imports.
            if is_used || task_file.is_program() {
                let outcome = match problem {
                    EncodingProblem::Undecodable if is_used => Outcome::Faulty,
                    _ => Outcome::Error,
                };
                self.add_risk(
                    message!(MessageId::FlagEncoding, file = name.display()),
                    outcome,
                    outcome,
                );
            }
        }
    }

    /// Adds review flags to `result`, whose findings are complete but have no penalty yet.
    /// Returns the reason to withhold the grade if the selection of files could have caused a finding.
    pub fn apply_risks(self, result: &mut TaskResult) -> Result<(), Message> {
        let outcome =
            result.findings.iter().map(Outcome::from_finding).max().unwrap_or(Outcome::Correct);
        for SelectionRisk { reason, flag_threshold, withhold_threshold } in self.risks {
            if outcome >= withhold_threshold {
                return Err(reason);
            }
            if outcome >= flag_threshold {
                result.review_flags.push(reason);
            }
        }
        Ok(())
    }
}
