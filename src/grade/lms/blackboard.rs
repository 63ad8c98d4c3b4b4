//! Blackboard, whose download contains every attempt of a student, each with a receipt.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hashbrown::HashMap;
use jiff::civil::DateTime;
use regex::Regex;

use super::file_names::{ParsedName, build_download};
use crate::error::Result;
use crate::grade::submission::files::get_file_name;
use crate::grade::submission::lms_format::{Download, DownloadDirectory, LmsFormat};
use crate::input::Source;

/// `TITLE_USERNAME_attempt_YYYY-MM-DD-HH-MM-SS_FILE`, or the attempt's receipt, which has `.txt` for `_FILE`.
static NAME_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.+_.+?)_attempt_(\d{4}(?:-\d\d){5})(_.+|\.txt)$").expect("the pattern is valid")
});

pub struct Blackboard;

impl LmsFormat for Blackboard {
    fn get_name(&self) -> &'static str {
        "Blackboard"
    }

    fn read_submissions(&self, directory: &DownloadDirectory) -> Result<Option<Download>> {
        Ok(build_download(directory.children, parse_names(directory.children)))
    }
}

/// Returns the full name and the user name in the first line of a receipt, `Name: Full Name (username)`.
fn read_receipt(path: &Path) -> Option<(String, String)> {
    let source = Source::from_file(path, None).ok()?;
    let (_, value) = source.iter_lines().next()?.split_once(':')?;
    let (name, username) = value.strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim().to_owned(), username.to_owned()))
}

/// Parses the name of each of `children`. An element is `None` if its name does not match.
fn parse_names(children: &[PathBuf]) -> Vec<Option<ParsedName>> {
    let names: Vec<String> = children.iter().map(|path| get_file_name(path)).collect();
    let parts: Vec<Option<[&str; 3]>> =
        names.iter().map(|name| Some(NAME_PATTERN.captures(name)?.extract().1)).collect();
    let receipts: HashMap<&str, (String, String)> = parts
        .iter()
        .zip(children)
        .filter_map(|(parts, path)| {
            Some((parts.filter(|parts| parts[2] == ".txt")?[0], read_receipt(path)?))
        })
        .filter(|(prefix, (_, username))| !username.is_empty() && prefix.ends_with(username))
        .collect();
    // The title and a user name may both contain underscores, but only the title is common to all names.
    let mut prefixes = parts.iter().flatten().map(|[prefix, ..]| *prefix);
    let mut title =
        prefixes.next().and_then(|prefix| prefix.rsplit_once('_')).map_or("", |(title, _)| title);
    for prefix in prefixes {
        while !title.is_empty()
            && !prefix.strip_prefix(title).is_some_and(|rest| rest.starts_with('_'))
        {
            title = title.rsplit_once('_').map_or("", |(title, _)| title);
        }
    }
    let build_parsed_name = |[prefix, time, file]: [&str; 3]| {
        let (name, username) = receipts.get(prefix).map_or_else(
            || ("", prefix[title.len()..].trim_start_matches('_')),
            |(name, username)| (name, username),
        );
        ParsedName {
            time: DateTime::strptime("%Y-%m-%d-%H-%M-%S", time).ok(),
            ..ParsedName::new(name, username, None, file.strip_prefix('_').unwrap_or("receipt.txt"))
        }
    };
    parts.into_iter().map(|parts| parts.map(build_parsed_name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn user_names_may_contain_underscores() {
        let paths =
            ["HW_1_a_b_attempt_2027-01-04-17-34-00_x.py", "HW_1_c_attempt_2027-01-04-17-34-00.txt"];
        let parsed_names = parse_names(&paths.map(PathBuf::from));
        let ids: Vec<String> =
            parsed_names.into_iter().flatten().map(|parsed_name| parsed_name.identity.id).collect();
        assert_eq!(ids, ["a_b", "c"]);
    }
}
