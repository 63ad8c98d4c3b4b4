//! Selects the output directory of `run` and `grade`, so that no run replaces another's results.

use std::path::{Path, PathBuf};

use super::file::create_writable_directory;
use super::manifest::has_published_files;
use super::provenance::{Provenance, resolve_path};
use super::publication::Publication;
use super::transaction::recover_transaction;
use crate::error::{Error, Result};
use crate::record::ResultsFile;
use crate::text::{format_count, format_list, sanitize_file_name};

/// The parent of the default output directories.
const DEFAULT_PARENT: &str = "results";
/// The file in which a grading run stores its grades for comparison by the next run.
pub const SNAPSHOT_FILE_NAME: &str = "marks.json";

/// The similarity between stored results without a usable [`Provenance`] and the spec that is being run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Similarity {
    /// Their contents match the spec.
    Identical,
    /// They could come from an earlier revision of the spec.
    Related,
    /// They come from another spec or another command.
    Unrelated,
}

/// The overlap between the stored submissions and those of a new run.
#[derive(Default, PartialEq, Eq)]
pub struct Coverage {
    /// The number of stored students who submitted something.
    pub stored_count: usize,
    /// The names of those students for whom the new run has no submission.
    pub missing: Vec<String>,
}

/// The inputs of a run, and how they compare with stored results.
pub trait RunInputs {
    /// Returns the path of the experiment spec or the assignment.
    fn get_spec_path(&self) -> &Path;

    /// Returns the path of the submissions, or `None` for an experiment.
    fn get_submissions_path(&self) -> Option<&Path> {
        None
    }

    /// Returns how similar the results in `directory` are to those that this run produces.
    fn compare_with_stored(&self, directory: &Path) -> Similarity;

    /// Returns the students whose grades are in the directory, and for whom this run has no submission.
    fn measure_coverage(&self, _directory: &Path) -> Coverage {
        Coverage::default()
    }
}

/// The contents of a directory, relative to the inputs of one run.
#[derive(PartialEq, Eq)]
enum DirectoryState {
    /// No results.
    Empty,
    /// No results yet, but another spec has selected it.
    Reserved,
    /// Its provenance names this spec.
    SameSpec,
    /// Results without a usable provenance that are probably this spec's.
    ProbablySameSpec,
    /// This spec's grades for other students.
    OtherBatch(Coverage),
    /// Other results, with their spec if it is known.
    OtherSpec(Option<PathBuf>),
}

/// Returns the provenance that a run of `inputs` records in `directory`.
fn make_provenance(inputs: &dyn RunInputs, directory: &Path) -> Provenance {
    Provenance::new(directory, inputs.get_spec_path(), inputs.get_submissions_path())
}

/// Classifies `directory` for a run of `inputs`. `is_explicit` is true if the user named it with `--out`.
fn inspect_directory(
    inputs: &dyn RunInputs,
    directory: &Path,
    is_explicit: bool,
) -> DirectoryState {
    let expected = make_provenance(inputs, directory);
    let stored = Provenance::from_directory(directory);
    let has_results = has_published_files(directory)
        || [ResultsFile::FILE_NAME, SNAPSHOT_FILE_NAME]
            .iter()
            .any(|name| directory.join(name).is_file());
    let is_same_spec = stored.as_ref().is_some_and(|stored| {
        stored.spec == expected.spec
            && stored.submissions.is_some() == expected.submissions.is_some()
    });
    if !is_same_spec {
        // A record whose spec no longer exists is ignored: the spec or the results may have moved.
        let owner = stored.as_ref().map(|stored| resolve_path(&directory.join(&stored.spec)));
        match (owner.filter(|owner| owner.exists()), has_results) {
            (None, false) => return DirectoryState::Empty,
            (Some(_), false) => return DirectoryState::Reserved,
            (Some(owner), true) => return DirectoryState::OtherSpec(Some(owner)),
            (None, true) => match inputs.compare_with_stored(directory) {
                Similarity::Identical => {}
                Similarity::Related if is_explicit => {}
                _ => return DirectoryState::OtherSpec(None),
            },
        }
    }
    let coverage = inputs.measure_coverage(directory);
    let max_missing_percent = match (stored.is_some_and(|stored| stored == expected), is_explicit) {
        (true, true) => 100,
        (true, false) => 50,
        (false, _) => 20,
    };
    if coverage.missing.len() * 100 > coverage.stored_count * max_missing_percent {
        DirectoryState::OtherBatch(coverage)
    } else if is_same_spec {
        DirectoryState::SameSpec
    } else {
        DirectoryState::ProbablySameSpec
    }
}

impl DirectoryState {
    /// Fails if publishing in `directory` would replace the results of another spec or batch.
    fn require_replaceable_contents(&self, directory: &Path) -> Result<()> {
        let contents = match self {
            Self::Empty | Self::Reserved | Self::SameSpec | Self::ProbablySameSpec => return Ok(()),
            Self::OtherSpec(Some(spec)) => format!("the results of `{}`", spec.display()),
            Self::OtherSpec(None) => "the results of another spec or command".to_owned(),
            Self::OtherBatch(Coverage { stored_count, missing }) => format!(
                "the grades of {}, and {} of them have no submission in this run: {}",
                format_count(*stored_count, "student"),
                missing.len(),
                format_list(missing)
            ),
        };
        Err(Error::new(format!("`{}` contains {contents}", directory.display()))
            .with_help("choose another `--out`, or move that directory; nothing was replaced"))
    }
}

/// The candidate names of a directory, in order: `preferred`, `fallback`, `fallback-2`, and so on.
struct CandidateNames {
    preferred: String,
    fallback: String,
}

impl CandidateNames {
    fn get_name(&self, index: usize) -> String {
        match index {
            0 => self.preferred.clone(),
            1 => self.fallback.clone(),
            _ => format!("{}-{index}", self.fallback),
        }
    }

    /// Returns the candidates that exist in `parent`, in order.
    fn list_existing_directories(&self, parent: &Path) -> Vec<PathBuf> {
        let parse_index = |entry: std::fs::DirEntry| {
            entry
                .file_name()
                .to_str()?
                .strip_prefix(&self.fallback)?
                .strip_prefix('-')?
                .parse()
                .ok()
        };
        let entries = parent.read_dir().into_iter().flatten().flatten();
        let indexes: std::collections::BTreeSet<usize> =
            entries.filter_map(parse_index).chain([0, 1]).collect();
        let paths = indexes.into_iter().map(|index| parent.join(self.get_name(index)));
        paths.filter(|path| path.is_dir()).collect()
    }

    /// Reserves and returns the first unused candidate in `parent`, starting at `first_index`.
    fn reserve_unused_directory(
        &self,
        inputs: &dyn RunInputs,
        parent: &Path,
        first_index: usize,
    ) -> Result<PathBuf> {
        let mut index = first_index;
        loop {
            let path = parent.join(self.get_name(index));
            let get_state = || inspect_directory(inputs, &path, false);
            if matches!(get_state(), DirectoryState::Empty | DirectoryState::SameSpec) {
                reserve_directory(inputs, &path)?;
                // A concurrent run may have reserved it first.
                if matches!(get_state(), DirectoryState::Empty | DirectoryState::SameSpec) {
                    return Ok(path);
                }
            }
            index += 1;
        }
    }
}

/// Creates `directory` and records its spec, so that shards and resumed runs find it.
fn reserve_directory(inputs: &dyn RunInputs, directory: &Path) -> Result<()> {
    create_writable_directory(directory)?;
    make_provenance(inputs, directory).write_if_absent(directory)
}

/// Returns the preferred output directory of the spec at `spec_path`.
pub fn get_default_output_directory(spec_path: &Path) -> PathBuf {
    Path::new(DEFAULT_PARENT).join(get_stem(spec_path))
}

/// Returns the file name of `path` without its extension.
pub fn get_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns the `results` directories of earlier runs of `spec` from above or below the working directory.
fn list_other_parents(spec: &Path) -> Vec<PathBuf> {
    let spec = resolve_path(spec);
    let current = resolve_path(Path::new("."));
    let make_relative = |ancestor: &Path| match current.strip_prefix(ancestor) {
        Ok(descendant) => Some(descendant.iter().map(|_| "..").collect::<PathBuf>()),
        Err(_) => ancestor.strip_prefix(&current).ok().map(Path::to_owned),
    };
    let ancestors = spec.ancestors().skip(1).filter(|ancestor| *ancestor != current);
    ancestors.filter_map(make_relative).map(|ancestor| ancestor.join(DEFAULT_PARENT)).collect()
}

/// The output directory of one run.
pub struct OutputDirectory {
    pub path: PathBuf,
    /// The directory with the grades of the class, if this run grades a separate batch of other students.
    pub class_directory: Option<PathBuf>,
    /// Whether the user named the directory with `--out`.
    is_explicit: bool,
}

impl OutputDirectory {
    /// Opens `path`, which `--out` names. Fails if it contains the results of another spec or batch.
    pub fn open_explicit(inputs: &dyn RunInputs, path: &Path) -> Result<Self> {
        let state = inspect_directory(inputs, path, true);
        state.require_replaceable_contents(path)?;
        if state == DirectoryState::Empty {
            reserve_directory(inputs, path)?;
        } else {
            create_writable_directory(path)?;
        }
        Ok(Self { path: path.to_owned(), class_directory: None, is_explicit: true })
    }

    /// Returns the directory of an earlier run of `inputs`, or else a new one, in `parent` or in `results`.
    /// With `is_stem_shared`, a new directory is named after the spec's directory too.
    pub fn select_for_inputs(
        inputs: &dyn RunInputs,
        parent: Option<&Path>,
        is_stem_shared: bool,
    ) -> Result<Self> {
        let spec = resolve_path(inputs.get_spec_path());
        let stem = get_stem(&spec);
        let spec_directory = spec.parent().and_then(Path::file_name);
        let fallback = format!("{}-{stem}", spec_directory.unwrap_or_default().display());
        let candidates =
            CandidateNames { preferred: stem, fallback: sanitize_file_name(&fallback) };
        let other_parents = if parent.is_none() { list_other_parents(&spec) } else { Vec::new() };
        let parent = parent.unwrap_or(Path::new(DEFAULT_PARENT));
        let has_same_spec = |path: &PathBuf| {
            Provenance::from_directory(path)
                .is_some_and(|stored| stored.spec == make_provenance(inputs, path).spec)
        };
        let other_candidates =
            other_parents.iter().flat_map(|parent| candidates.list_existing_directories(parent));
        let mut existing = candidates.list_existing_directories(parent);
        existing.sort_by_key(|path| !has_same_spec(path));
        let mut earlier_directories =
            existing.into_iter().chain(other_candidates.filter(has_same_spec));
        let (path, class_directory) = loop {
            let Some(path) = earlier_directories.next() else {
                break (
                    candidates.reserve_unused_directory(inputs, parent, is_stem_shared.into())?,
                    None,
                );
            };
            match inspect_directory(inputs, &path, false) {
                DirectoryState::SameSpec | DirectoryState::ProbablySameSpec => break (path, None),
                DirectoryState::OtherBatch(_) => {
                    break (select_batch_directory(inputs, &path)?, Some(path));
                }
                _ => {}
            }
        };
        create_writable_directory(&path)?;
        Ok(Self { path, class_directory, is_explicit: false })
    }

    /// Completes an interrupted publication, and repeats the check of the directory's contents,
    /// which a concurrent run may have changed. The caller must hold the exclusive lock.
    /// Calls `on_rename` with the new paths of the user's files that the completed publication renamed.
    pub fn prepare_publication(
        &self,
        inputs: &dyn RunInputs,
        on_rename: impl FnOnce(&[PathBuf]),
    ) -> Result<()> {
        on_rename(&recover_transaction(&self.path)?);
        inspect_directory(inputs, &self.path, self.is_explicit)
            .require_replaceable_contents(&self.path)
    }

    /// Returns true if the provenance of the stored results names exactly `inputs`.
    pub fn has_same_inputs(&self, inputs: &dyn RunInputs) -> bool {
        Provenance::from_directory(&self.path) == Some(make_provenance(inputs, &self.path))
    }

    /// Starts a publication that records `inputs`. Call [`Self::prepare_publication`] first.
    pub fn begin_publication(&self, inputs: &dyn RunInputs) -> Result<Publication> {
        let mut publication = Publication::begin(&self.path);
        publication.add_provenance(&make_provenance(inputs, &self.path))?;
        Ok(publication)
    }
}

/// Returns the directory for a separate batch of submissions, next to the class results in `class_directory`.
fn select_batch_directory(inputs: &dyn RunInputs, class_directory: &Path) -> Result<PathBuf> {
    let batch = get_stem(&resolve_path(inputs.get_submissions_path().unwrap_or(Path::new("."))));
    let class_name = class_directory.file_name().unwrap_or_default().display();
    let name = sanitize_file_name(&format!("{class_name}-{batch}"));
    let candidates = CandidateNames { preferred: name.clone(), fallback: name };
    let parent = class_directory.parent().unwrap_or(Path::new(""));
    let is_reusable = |path: &PathBuf| {
        matches!(
            inspect_directory(inputs, path, false),
            DirectoryState::SameSpec | DirectoryState::ProbablySameSpec
        )
    };
    let earlier_directory =
        candidates.list_existing_directories(parent).into_iter().find(is_reusable);
    earlier_directory.map_or_else(|| candidates.reserve_unused_directory(inputs, parent, 1), Ok)
}
