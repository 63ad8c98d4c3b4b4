//! Gradescope: the export of submissions with its YAML metadata, and the `results.json` of an autograder.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use serde_saphyr::MergeKeyPolicy;

use crate::error::Result;
use crate::grade::submission::files::get_file_name;
use crate::grade::submission::lms_format::{Download, DownloadDirectory, LmsFormat};
use crate::grade::submission::{ReviewFlag, Student, SubmissionSource};
use crate::input::Source;
use crate::record::{MessageId, Rubric, StudentIdentity, TaskResult, message, round_points};
use crate::report::grading::format_task_feedback;
use crate::report::render_paragraph;
use crate::text::{escape_controls, format_list};

const METADATA_FILE: &str = "submission_metadata.yml";
const MAX_YAML_DEPTH: usize = 64;
/// The maximum total size of the scalars that YAML aliases expand to.
const MAX_ALIAS_BYTES: usize = 256 << 20;
/// The maximum number of YAML events that aliases expand to, at 64 bytes for each.
const MAX_ALIAS_EVENTS: usize = MAX_ALIAS_BYTES / 64;

/// The metadata of each submission, by the name of its directory.
type Metadata = IndexMap<String, Option<SubmissionMetadata>>;

#[derive(Deserialize, Default)]
struct SubmissionMetadata {
    #[serde(rename = ":submitters")]
    submitters: Option<Vec<Submitter>>,
    /// The submission time in Ruby's format, `2027-01-04 17:34:00.861687000 Z`. A value of another type is ignored.
    #[serde(rename = ":created_at")]
    created_at: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    id: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

pub struct Gradescope;

impl LmsFormat for Gradescope {
    fn get_name(&self) -> &'static str {
        "Gradescope"
    }

    fn read_submissions(&self, directory: &DownloadDirectory) -> Result<Option<Download>> {
        let children = directory.children;
        let metadata_path = children.iter().find(|path| path.ends_with(METADATA_FILE));
        let Some(metadata_path) =
            metadata_path.filter(|_| children.iter().any(|path| path.is_dir()))
        else {
            return Ok(None);
        };
        let mut metadata = parse_metadata(&Source::from_file(metadata_path, None)?)?;
        let mut students = Vec::new();
        for path in children.iter().filter(|path| path.is_dir()) {
            let name = get_file_name(path);
            let entry = metadata.get_mut(&name).and_then(Option::take).unwrap_or_default();
            let source = SubmissionSource::Files(vec![(path.clone(), PathBuf::new())]);
            students.extend(entry.into_students(name, source, directory.due));
        }
        for (name, entry) in metadata {
            if children.binary_search(&metadata_path.with_file_name(&name)).is_err() {
                let source =
                    SubmissionSource::Corrupt(format!("the export does not contain `{name}`"));
                students.extend(entry.unwrap_or_default().into_students(
                    name,
                    source,
                    directory.due,
                ));
            }
        }
        Ok(Some(Download { students, ..Download::default() }))
    }
}

/// Parses the metadata file in `source`.
fn parse_metadata(source: &Source) -> Result<Metadata> {
    // The first pass applies the limits to a file of any structure.
    parse_yaml::<IgnoredAny>(source)?;
    parse_yaml(source)
}

/// Returns the first YAML document in `source`, or the default value if there is none.
/// Returns `Err` if it is invalid, or exceeds [`MAX_YAML_DEPTH`] or an alias limit.
fn parse_yaml<T: DeserializeOwned + Default>(source: &Source) -> Result<T> {
    // Only nesting and aliases are limited: the metadata of a large class has millions of nodes.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_YAML_DEPTH,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_total_scalar_bytes: source.text.len() + MAX_ALIAS_BYTES,
            max_recorded_anchor_events: source.text.len() + MAX_ALIAS_EVENTS,
            max_recorded_anchor_bytes: source.text.len() + MAX_ALIAS_BYTES,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_ALIAS_EVENTS },
        merge_keys: MergeKeyPolicy::AsOrdinary,
        ignore_binary_tag_for_string: true,
        with_snippet: false,
    };
    let documents = serde_saphyr::from_multiple_with_options(&source.text, options).map_err(|error| {
        let message = match error.original_error() {
            serde_saphyr::Error::Budget { .. }
            | serde_saphyr::Error::AliasReplayLimitExceeded { .. }
            | serde_saphyr::Error::AliasReplayStackDepthExceeded { .. } => format!(
                "this file is nested more than {MAX_YAML_DEPTH} levels deep, or its aliases expand to more than {} MB",
                MAX_ALIAS_BYTES >> 20
            ),
            _ => format!("this file is not valid Gradescope metadata: {error}"),
        };
        source.make_error(message).with_help("export the submissions again")
    })?;
    Ok(documents.into_iter().next().unwrap_or_default())
}

impl SubmissionMetadata {
    /// Returns a student with `source` for each submitter, so that each partner is graded. A submission after `due`
    /// is late. If there is no submitter, returns one flagged student called `directory_name`.
    fn into_students(
        self,
        directory_name: String,
        source: SubmissionSource,
        due: Option<jiff::Timestamp>,
    ) -> Vec<Student> {
        let time = self.created_at.as_ref().and_then(serde_json::Value::as_str).unwrap_or_default();
        let time = time.replacen(' ', "T", 1).replace(' ', "");
        let is_late = time.parse::<jiff::Timestamp>().ok().zip(due).map(|(time, due)| time > due);
        let build_student = |submitter: Submitter| {
            let email = submitter.email.unwrap_or_default();
            let identity = StudentIdentity {
                name: submitter.name.unwrap_or_default(),
                id: submitter.id.filter(|id| !id.is_empty()).unwrap_or_else(|| email.clone()),
                email,
                is_late,
                ..StudentIdentity::default()
            };
            Student::new(identity, source.clone())
        };
        let mut students: Vec<Student> =
            self.submitters.into_iter().flatten().map(build_student).collect();
        students.retain(|student| !student.name.is_empty());
        if students.is_empty() {
            let review_flags = vec![ReviewFlag::Warn(message!(MessageId::FlagNameless))];
            return vec![Student { review_flags, ..Student::from_name(directory_name, source) }];
        }
        students
    }
}

/// Returns an autograder's `results.json` for the `task_results` of one student, graded in `elapsed_seconds`.
/// A task with a withheld grade has no score, and adds 0 to the total.
pub fn format_results(
    rubric: &Rubric,
    task_results: &[TaskResult],
    elapsed_seconds: u64,
) -> Vec<u8> {
    let mut tests = Vec::new();
    let mut withheld_tasks = Vec::new();
    for (index, (task, result)) in rubric.tasks.iter().zip(task_results).enumerate() {
        let is_passed = result.get_score().is_some_and(|score| score >= task.points);
        let mut test = json!({
            "name": task.name, "status": if is_passed { "passed" } else { "failed" },
            "output": escape_controls(&format_task_feedback(rubric.language, task, result, &task_results[..index])),
            "output_format": "text", "visibility": "visible",
        });
        // Gradescope requires the total, but lets a test have no score.
        match result.get_score() {
            Some(score) => (test["score"], test["max_score"]) = (score.into(), task.points.into()),
            None => withheld_tasks.push(&task.name),
        }
        tests.push(test);
    }
    let mut output = rubric.title.clone();
    if !withheld_tasks.is_empty() {
        let notice =
            message!(MessageId::GradescopeIncomplete, tasks = format_list(&withheld_tasks));
        output = format!("{}\n\n{output}", render_paragraph(rubric.language, &[notice]));
    }
    let results = json!({
        "score": round_points(task_results.iter().filter_map(TaskResult::get_score).sum::<f64>() + 0.0),
        "execution_time": elapsed_seconds, "output": escape_controls(&output), "output_format": "text",
        "visibility": "visible", "extra_data": { "withheld": withheld_tasks }, "tests": tests,
    });
    results.to_string().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn make_source(text: &str) -> Source {
        Source { path: METADATA_FILE.into(), text: text.to_owned() }
    }

    #[test]
    fn scalars_keep_their_text_and_ruby_tags_are_ignored() {
        let text = r#"---
submission_1:
  :submitters:
  - {":name": No, ":sid": 12e45}
  - {":name": Ann, ":sid": '007'}
  - :name: Bo
    :sid:
    :email: bo@example.org
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2027-01-04 17:34:00 Z
    time: *1
  :results: !ruby/hash:Hash
    score: .nan
    1: !binary |-
      /w==
    2: !!binary /w==
    output: "\e[0m\0"
submission_2:
"#;
        let mut metadata = parse_metadata(&make_source(text)).unwrap();
        let entry = metadata[0].take().unwrap();
        let students = entry.into_students(String::new(), SubmissionSource::Missing, None);
        let names: Vec<String> = students.into_iter().map(|student| student.name).collect();
        assert_eq!(names, ["No (12e45)", "Ann (007)", "Bo (bo@example.org)"]);
        assert!(parse_metadata(&make_source("")).unwrap().is_empty());
    }

    #[test]
    fn node_count_is_not_limited() {
        assert!(parse_yaml::<IgnoredAny>(&make_source(&"- 1\n".repeat(1_000_001))).is_ok());
    }

    #[test]
    fn deep_nesting_and_large_alias_expansion_are_rejected() {
        assert!(parse_yaml::<IgnoredAny>(&make_source(&"- ".repeat(MAX_YAML_DEPTH))).is_ok());
        let aliases = format!("- &a {}\n{}", "x".repeat(1 << 20), "- *a\n".repeat(300));
        let flow_sequences = "[".repeat(MAX_YAML_DEPTH + 1) + &"]".repeat(MAX_YAML_DEPTH + 1);
        for text in ["- ".repeat(MAX_YAML_DEPTH + 1), flow_sequences, aliases] {
            let message = parse_metadata(&make_source(&text)).map(drop).unwrap_err().to_string();
            assert!(message.contains("more than 64 levels deep"), "{message}");
        }
    }
}
