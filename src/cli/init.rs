//! `hstar init`: writes an example project.

use std::path::{Path, PathBuf};

use clap::Args;

use super::exit_status::ExitStatus;
use super::schema::SchemaKind;
use super::terminal;
use crate::batch::write_new_files;
use crate::error::{Error, Result};
use crate::grade::pacman_import;
use crate::text::suggest_name;

struct Template {
    name: &'static str,
    /// The name and contents of each file. The spec is first.
    files: &'static [(&'static str, &'static str)],
    /// The path of the sample submissions, if the spec is an assignment.
    submissions: Option<&'static str>,
}

macro_rules! template {
    ($name:literal, [$($file:literal),*], $submissions:expr) => {
        Template { name: $name, files: &[$(($file, include_str!(concat!("../../templates/", $name, "/", $file)))),*], submissions: $submissions }
    };
}

const TEMPLATES: [Template; 5] = [
    template!(
        "aima",
        [
            "assignment.toml",
            "core.py",
            "submissions/correct/search.py",
            "submissions/faulty/search.py"
        ],
        Some("submissions")
    ),
    template!(
        "program",
        [
            "assignment.toml",
            "java.toml",
            "submissions/correct/search.cpp",
            "submissions/correct/Search.java",
            "submissions/faulty/search.cpp",
            "submissions/faulty/Search.java"
        ],
        Some("submissions")
    ),
    template!("experiment", ["experiment.toml", "maps/rooms.txt", "maps/network.toml"], None),
    template!(
        "plain",
        ["assignment.toml", "submissions/correct/search.py", "submissions/faulty/search.py"],
        Some("submissions")
    ),
    template!("answers", ["assignment.toml", "graph.toml", "answers.csv"], Some("answers.csv")),
];

#[derive(Args)]
#[command(after_help = "Examples:
  hstar init plain hw1
  hstar init experiment lecture3
  hstar init pacman p1 --from search")]
pub struct Arguments {
    /// The template: experiment, or an assignment with the interface plain, aima, pacman, program or answers
    template: String,
    /// The directory to write the example to
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// For pacman: the directory of your copy of the project
    #[arg(long, value_name = "COURSE_DIR")]
    from: Option<PathBuf>,
}

pub fn run_init(arguments: &Arguments) -> Result<ExitStatus> {
    let directory = &arguments.directory;
    let name = arguments.template.to_lowercase();
    match (name == "pacman", &arguments.from) {
        (true, Some(course_directory)) => return import_pacman(directory, course_directory),
        (true, None) => {
            return Err(Error::new("hstar does not include the Pacman project's files")
                .with_help("give the path of your copy with `--from COURSE_DIR`"));
        }
        (false, Some(_)) => {
            return Err(Error::new("`--from` applies only to the template `pacman`")
                .with_help("remove `--from`"));
        }
        (false, None) => {}
    }
    let Some(Template { files, submissions, .. }) =
        TEMPLATES.iter().find(|template| template.name == name)
    else {
        let names = TEMPLATES.iter().map(|template| template.name).chain(["pacman"]);
        return Err(Error::new(format!("unknown template `{}`", arguments.template))
            .with_help(suggest_name(&name, names)));
    };
    write_with_schema(
        directory,
        files,
        if submissions.is_some() { SchemaKind::Assignment } else { SchemaKind::Experiment },
    )?;
    let spec = directory.join(files[0].0);
    let spec = spec.display();
    terminal::print_output(&match submissions {
        None => format!("Wrote {spec} and its maps. Next:\n\n    hstar run {spec}\n"),
        Some(submissions_path) => format!(
            "Wrote {spec} and a sample class. Next:\n\n    hstar grade {spec} {}\n",
            directory.join(submissions_path).display()
        ),
    })?;
    Ok(ExitStatus::Success)
}

/// Writes `files` and the schema of `kind` to `directory`. The first file is a spec, and gets a `#:schema` line.
fn write_with_schema(
    directory: &Path,
    files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
    kind: SchemaKind,
) -> Result<()> {
    let schema_file_name = format!("{kind}.schema.json");
    let mut files: Vec<(&Path, Vec<u8>)> =
        files.iter().map(|(name, bytes)| (name.as_ref(), bytes.as_ref().to_vec())).collect();
    files[0].1.splice(..0, format!("#:schema ./{schema_file_name}\n").into_bytes());
    files.push((Path::new(&schema_file_name), kind.generate_schema().into_bytes()));
    write_new_files(directory, &files)
}

/// Writes to `directory` an assignment for the Pacman project in `course_directory`.
fn import_pacman(directory: &Path, course_directory: &Path) -> Result<ExitStatus> {
    let import = pacman_import::import_course(course_directory)?;
    write_with_schema(directory, &import.files, SchemaKind::Assignment)?;
    terminal::print_notes(&import.notes);
    let spec = directory.join(&import.files[0].0);
    terminal::print_output(&format!(
        "Wrote {0} with the course's layouts and support files. Next:\n\n    hstar grade {0} SUBMISSIONS\n",
        spec.display()
    ))?;
    Ok(ExitStatus::Success)
}
