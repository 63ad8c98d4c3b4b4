//! The decoded text of an input file, and locations in it for error messages.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use serde::de::DeserializeOwned;

use crate::error::{Error, Result, SourceLocation};
use crate::text::{find_closest_name, suggest_name};

/// The maximum size of an input file, in bytes.
const MAX_FILE_SIZE: u64 = 512 << 20;
/// The number of non-empty lines that [`Source::has_header_line`] searches.
const HEADER_LINE_COUNT: usize = 200;

/// An input file whose line endings are normalized to `\n`.
pub struct Source {
    /// The path of the file.
    pub path: PathBuf,
    /// The decoded contents.
    pub text: String,
}

impl Source {
    /// Reads `path` in the encoding of its byte order mark, or else in `encoding`, or else in UTF-8.
    /// Returns an error if the file is empty or is not valid text.
    pub fn from_file(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let encoding = encoding.map_or(Ok(UTF_8), |label| {
            Encoding::for_label(label.as_bytes()).ok_or_else(|| {
                Error::new(format!("unknown encoding `{label}`"))
                    .with_help("common encodings are `utf-8`, `gbk` and `windows-1252`")
            })
        })?;
        let bytes = read_bytes(path)?;
        crate::batch::dependency_tracker::record_dependency(path);
        let (text, encoding, is_malformed) = encoding.decode(&bytes);
        let text = match text {
            _ if memchr::memchr(b'\r', text.as_bytes()).is_some() => {
                text.replace("\r\n", "\n").replace('\r', "\n")
            }
            // Reuses the buffer, to avoid copying a large file.
            Cow::Borrowed(decoded) if decoded.len() == bytes.len() => {
                String::from_utf8(bytes).unwrap_or_default()
            }
            _ => text.into_owned(),
        };
        // A file that was pasted from a chat or a handout may still have its Markdown code fence.
        let remove_fence = |line| if str::starts_with(line, "```") { "\n" } else { line };
        let text = if text.trim_start().starts_with("```") {
            text.split_inclusive('\n').map(remove_fence).collect()
        } else {
            text
        };
        let source = Self { path: path.to_owned(), text };
        if is_malformed || memchr::memchr(0, source.text.as_bytes()).is_some() {
            let line_number =
                source.text.split(['\0', '\u{fffd}']).next().unwrap_or("").matches('\n').count()
                    + 1;
            let cause = format!("line {line_number} is not valid {} text", encoding.name());
            return Err(source.make_error(cause).with_help(
                "save the file as UTF-8 text, or set its encoding: `--encoding \
                 gbk`, or `encoding = \"windows-1252\"` in the spec",
            ));
        }
        if source.text.trim().is_empty() {
            return Err(source
                .make_error("the file is empty")
                .with_help("check that it was saved, and that the path is correct"));
        }
        Ok(source)
    }

    /// Returns the file name without the directory.
    pub fn get_file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Returns true if the file has `extension`, ignoring letter case.
    pub(super) fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
    }

    /// Returns true if one of the first lines starts with `prefix`, ignoring letter case.
    pub(super) fn has_header_line(&self, prefix: &str) -> bool {
        let mut prefixes =
            self.iter_lines().take(HEADER_LINE_COUNT).filter_map(|line| line.get(..prefix.len()));
        prefixes.any(|actual| actual.eq_ignore_ascii_case(prefix))
    }

    /// Returns the directory that paths in the file are relative to.
    pub fn get_directory(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Returns an error with `cause`, located at the whole file.
    pub fn make_error(&self, cause: impl Into<String>) -> Error {
        Error::new(cause).with_location(self.locate_file())
    }

    /// Returns the location of the whole file.
    pub fn locate_file(&self) -> SourceLocation {
        SourceLocation { file: self.path.display().to_string(), line: None }
    }

    /// Returns the location of `slice`, which must be a slice of [`Self::text`].
    pub fn locate_slice(&self, slice: &str) -> SourceLocation {
        let start = (slice.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize);
        self.locate_span(start..start + slice.len())
    }

    /// Returns an error with `cause`, located at `slice` of [`Self::text`].
    pub fn make_error_at(&self, slice: &str, cause: impl Into<String>) -> Error {
        Error::new(cause).with_location(self.locate_slice(slice))
    }

    /// Returns the location of the byte range `span`. If it covers several lines, the location is the first.
    pub fn locate_span(&self, span: Range<usize>) -> SourceLocation {
        let Some((before, after)) = self.text.split_at_checked(span.start) else {
            return self.locate_file();
        };
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = span.start + after.find('\n').unwrap_or(after.len());
        let span_end =
            if self.text.is_char_boundary(span.end) { span.end.min(line_end) } else { span.start };
        let line = (
            before.matches('\n').count() + 1,
            self.text[line_start..line_end].to_owned(),
            span.start - line_start..span_end - line_start,
        );
        SourceLocation { line: Some(line), ..self.locate_file() }
    }

    /// Returns the non-empty lines, without surrounding whitespace.
    pub fn iter_lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.text.lines().map(str::trim).filter(|line| !line.is_empty())
    }

    /// Deserializes the text as TOML. An error has the location and a hint.
    pub fn parse_toml<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let location = error
                .span()
                .filter(|span| span.end > 0)
                .map_or_else(|| self.locate_file(), |span| self.locate_span(span));
            let line = location.line.as_ref().map_or("", |(_, text, _)| text.as_str());
            explain_toml_error(error.message(), line).with_location(location)
        })
    }
}

/// Returns the TOML parser's `message` about `line` as an error with a hint.
fn explain_toml_error(message: &str, line: &str) -> Error {
    let unknown_key =
        message.strip_prefix("unknown field `").and_then(|rest| rest.split_once("`, expected"));
    if let Some((key, valid_keys)) = unknown_key {
        let valid_keys = valid_keys.split('`').skip(1).step_by(2);
        Error::new(format!("unknown key `{key}`")).with_help(suggest_name(key, valid_keys))
    } else if line.contains(['“', '”', '‘', '’']) {
        Error::new(message)
            .with_help("TOML requires straight quotes (\"), but this line has curly quotes")
    } else if line.contains('\\') {
        Error::new(message).with_help("write paths with `/`, or in 'single quotes'")
    } else {
        let cause = message
            .replace("a sequence", "a list")
            .replace("a map", "a table")
            .replace("field", "key");
        Error::new(cause).with_help(
            "this file is read as TOML: put strings in \"quotes\", \
             and lists in [brackets] with commas",
        )
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let read_file = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut bytes = Vec::new();
        if size <= MAX_FILE_SIZE {
            bytes.reserve(size as usize + 1);
            file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
        }
        Ok((size.max(bytes.len() as u64), bytes))
    };
    match read_file() {
        Ok((size, bytes)) if size <= MAX_FILE_SIZE => Ok(bytes),
        Ok(_) => Err(Error::new(format!(
            "`{}` is larger than the limit of {} MB",
            path.display(),
            MAX_FILE_SIZE >> 20
        ))),
        Err(error) => {
            Err(Error::from_io("read", path, &error).with_help(suggest_alternative(path)))
        }
    }
}

/// Returns the help text for the unreadable `path`, which suggests a similar file name if there is one.
fn suggest_alternative(path: &Path) -> String {
    let directory = path
        .parent()
        .filter(|directory| !directory.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    match find_closest_name(&file_name, names.iter().map(String::as_str)) {
        Some(name) if name != file_name => format!("did you mean `{name}`?"),
        _ => "check that the file exists and is readable; paths in a spec are relative to the spec"
            .to_owned(),
    }
}
