//! Brightspace, whose download contains every attempt of a student.

use std::path::Path;
use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex::Regex;

use super::file_names::{ParsedName, build_download};
use crate::error::Result;
use crate::grade::submission::files::get_file_name;
use crate::grade::submission::lms_format::{Download, DownloadDirectory, LmsFormat};

/// `USER-ASSIGNMENT - Full Name - DATE`, a directory or the prefix of a file.
static NAME_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\d+)-\d+ - (.+?) - (.*?\d{4}.*?)((?: - .+)?)$").expect("the pattern is valid")
});

pub struct Brightspace;

impl LmsFormat for Brightspace {
    fn get_name(&self) -> &'static str {
        "Brightspace"
    }

    fn read_submissions(&self, directory: &DownloadDirectory) -> Result<Option<Download>> {
        Ok(build_download(
            directory.children,
            directory.children.iter().map(|path| parse_name(path)),
        ))
    }
}

/// Parses a time such as `Jan 4, 2027 534 PM`.
fn parse_time(text: &str) -> Option<DateTime> {
    let text = text.replace([',', ':', '_'], "");
    let [month, day, year, time, period] = text.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let text = format!("{} {day} {year} {time:0>4} {period}", month.get(..3)?);
    DateTime::strptime("%b %d %Y %I%M %p", text).ok()
}

/// Parses the name of `path`, or returns `None` if it does not match.
fn parse_name(path: &Path) -> Option<ParsedName> {
    let file_name = get_file_name(path);
    let (_, [id, name, time, file]) = NAME_PATTERN.captures(&file_name)?.extract();
    let file = file.trim_start_matches(" - ");
    // A file without ` - NAME` is a complete submission, and keeps its full name.
    let file = if file.is_empty() && path.is_file() { &file_name } else { file };
    Some(ParsedName { time: parse_time(time), ..ParsedName::new(name, id, None, file) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_parsed_without_a_colon() {
        assert_eq!(parse_time("Jan 4, 2027 534 PM"), "2027-01-04T17:34".parse().ok());
        assert_eq!(parse_time("March 14, 2027 1205 AM"), "2027-03-14T00:05".parse().ok());
        assert_eq!(parse_time("4. Januar 2027"), None);
    }
}
