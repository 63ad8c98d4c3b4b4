//! Parses an assignment's TOML file.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::definition::Assignment;
use super::spec::AssignmentSpec;
use super::support::add_support_files;
use super::task_parser::TaskParser;
use super::tasks::parse_task;
use crate::batch::{CacheKey, dependency_tracker};
use crate::error::{Error, Result};
use crate::executor::ExecutorSettings;
use crate::grade::interface::Interface;
use crate::grade::support::SupportFiles;
use crate::grade::task::Task;
use crate::input::{Options, Source, parse_choice};
use crate::record::{Language, Message, MessageId, Rubric, message};
use crate::text::format_cost;

/// The columns of `grades.csv` that do not belong to a task.
const RESERVED_COLUMNS: [&str; 6] = ["student", "score", "max_score", "review", "id", "late"];
/// The default memory limit. It fits several tables of all 8-puzzle states, and allows one process per core.
pub const DEFAULT_MEMORY_MB: u64 = 1024;
/// A program is started once for each of several hundred test cases, and each start may take a second.
const PROGRAM_TOTAL_TIMEOUT: Duration = Duration::from_secs(600);

impl Assignment {
    /// Reads the assignment at `path` and the files that it references. Student code is denied
    /// access to `secret_paths`.
    pub fn read(path: &Path, secret_paths: &[&Path]) -> Result<Self> {
        Self::from_source(&Source::from_file(path, None)?, secret_paths)
    }

    /// Parses the assignment in `source`, and reads the files that it references.
    pub(in crate::grade) fn from_source(source: &Source, secret_paths: &[&Path]) -> Result<Self> {
        let (assignment, dependency_paths) =
            dependency_tracker::track_dependencies(|| Self::parse(source, secret_paths));
        let hash_file = |file: &PathBuf| {
            (
                file.file_name().map(ToOwned::to_owned),
                std::fs::read(file).ok().map(|bytes| *blake3::hash(&bytes).as_bytes()),
            )
        };
        // Directories are not hashed, because they depend on the working directory.
        let file_hashes: BTreeSet<_> = dependency_paths.iter().map(hash_file).collect();
        assignment.map(|assignment| Self {
            cache_key: CacheKey::from_debug(&(&assignment.fingerprint, file_hashes)),
            ..assignment
        })
    }

    fn parse(source: &Source, secret_paths: &[&Path]) -> Result<Self> {
        let path = source.path.as_path();
        let spec = parse_spec(source)?;
        let interface = source
            .parse_optional(spec.interface.as_ref(), |name| parse_choice("interface", name))?
            .unwrap_or_default();
        let language: Language = source
            .parse_optional(spec.language.as_ref(), |name| parse_choice("language", name))?
            .unwrap_or_default();
        let regrades_path = source.parse_optional(spec.regrades.as_ref(), |file| {
            find_regrades_file(source.get_directory(), file)
        })?;
        let regrades_path =
            regrades_path.unwrap_or_else(|| source.get_directory().join("regrades.csv"));
        let secret_paths = secret_paths
            .iter()
            .copied()
            .chain([path, &regrades_path])
            .map(Path::to_owned)
            .collect();
        let total_timeout = if interface == Interface::Program {
            PROGRAM_TOTAL_TIMEOUT
        } else {
            ExecutorSettings::default().total_timeout
        };
        let mut settings = spec.python.resolve_settings(
            source,
            ExecutorSettings {
                memory_mb: DEFAULT_MEMORY_MB,
                total_timeout,
                secrets: secret_paths,
                ..ExecutorSettings::default()
            },
        )?;
        let mut parser = TaskParser {
            source,
            interface,
            program: spec.program.as_ref().map(toml::Spanned::get_ref),
            options: Options {
                encoding: spec.encoding.clone(),
                python: settings.clone(),
                ..Options::default()
            },
            support: SupportFiles::default(),
            hasher: blake3::Hasher::new(),
            usage: RefCell::default(),
        };
        let mut tasks: Vec<Task> = Vec::new();
        for table in &spec.tasks {
            source.parse_spanned(&table.get_ref().name, |name| check_task_name(name, &tasks))?;
            tasks.push(
                source
                    .parse_spanned(table, |table| parse_task(&mut parser, table, &spec.faults))?,
            );
        }
        let TaskParser { mut support, mut hasher, usage, .. } = parser;
        let entry_points: Vec<_> = tasks.iter().filter_map(Task::entry_point).collect();
        let confidential = add_support_files(
            &mut support,
            source,
            &spec,
            &settings,
            &usage.into_inner(),
            &entry_points,
        )?;
        settings.secrets.extend(confidential.iter().map(|file| file.path.clone()));
        support.update_hash(hasher.update(source.text.as_bytes()));
        let requirements = describe_common_requirements(interface, &settings, &support);
        let title = spec.title.unwrap_or_else(|| get_default_title(path));
        Ok(Self {
            rubric: Rubric {
                title,
                language,
                tasks: tasks.iter().map(Task::build_rubric).collect(),
                requirements,
            },
            fingerprint: hasher.finalize().to_hex()[..16].to_owned(),
            regrades_path,
            interface,
            due: source.parse_optional(spec.due.as_ref(), parse_due_time)?,
            has_custom_python: spec.python.interpreter.is_some()
                || !spec.python.allow_read.is_empty(),
            encoding: spec.encoding,
            student_column: spec.student_column,
            tasks,
            cache_key: CacheKey::from_debug(&()),
            support,
            confidential,
            settings,
        })
    }
}

/// Deserializes `source`. Returns `Err` if it is an experiment, or has no task.
fn parse_spec(source: &Source) -> Result<AssignmentSpec> {
    let is_experiment =
        |table: toml::Table| table.contains_key("maps") && !table.contains_key("tasks");
    if source.text.parse().is_ok_and(is_experiment) {
        return Err(source
            .make_error("this is an experiment's spec, and not an assignment")
            .with_help("use `hstar run` on it; `hstar init plain DIR` writes an assignment"));
    }
    let spec: AssignmentSpec = source.parse_toml()?;
    if spec.tasks.is_empty() {
        return Err(source
            .make_error("the assignment has no `[[tasks]]`")
            .with_help("`hstar init plain DIR` writes an example"));
    }
    Ok(spec)
}

/// Returns the rubric's sentences that apply to all tasks: the limits in `settings` and the `support` files.
fn describe_common_requirements(
    interface: Interface,
    settings: &ExecutorSettings,
    support: &SupportFiles,
) -> Vec<Message> {
    let limits_id = match interface {
        Interface::Answers => return Vec::new(),
        Interface::Program => MessageId::ContractProgram,
        Interface::Plain | Interface::Aima | Interface::Pacman => MessageId::ContractPython,
    };
    let seconds = format_cost(settings.call_timeout.as_secs_f64());
    let limits = message!(limits_id, seconds = seconds, memory = settings.memory_mb);
    [limits, message!(MessageId::ContractPenalties)]
        .into_iter()
        .chain(support.describe_files())
        .collect()
}

/// Returns the title of an assignment at `path` that has no `title`.
fn get_default_title(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn find_regrades_file(directory: &Path, file: &str) -> Result<PathBuf> {
    Some(directory.join(file)).filter(|path| path.is_file()).ok_or_else(|| {
        Error::new(format!("there is no file `{file}`")).with_help(
            "create it in the assignment's directory, with the header `student,task,points,reason`",
        )
    })
}

fn check_task_name(name: &str, tasks: &[Task]) -> Result<()> {
    let mut used_names =
        RESERVED_COLUMNS.into_iter().chain(tasks.iter().map(|task| task.name.as_str()));
    if name.trim().is_empty()
        || used_names.any(|other| other.to_lowercase() == name.trim().to_lowercase())
    {
        return Err(Error::new(format!("a task cannot be called `{name}`"))
            .with_help("each task needs a unique name, which becomes a column of `grades.csv`"));
    }
    Ok(())
}

fn parse_due_time(time: &toml::Value) -> Result<jiff::Timestamp> {
    let text = time.as_str().map_or_else(|| time.to_string(), str::to_owned);
    text.parse().map_err(|_| {
        Error::new("this is not a date and time with a UTC offset")
            .with_help("write, for example, `due = 2027-01-04T23:59:00-08:00`")
    })
}
