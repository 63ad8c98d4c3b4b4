//! Single files that commands write. Each replaces only an unedited file of its own kind.
//!
//! Where the format has comments, the file ends in a checksum of its contents. A file without one,
//! such as a PNG or a file from hstar 0.1.0, is recognized by its signature alone.

use std::io::{Cursor, ErrorKind};
use std::path::Path;

use crate::batch::{is_published_file, replace_file};
use crate::error::{Error, Result};
use crate::experiment::answer_key;
use crate::input::Source;
use crate::report::{self, ImageFormat};

/// The first line of a file that `--save` writes.
pub const COUNTEREXAMPLE_HEADING: &str = "# A counterexample, from `hstar check --hunt`.\n";

const CHECKSUM_LABEL: &str = "hstar checksum ";
/// The signature of a picture is within this many leading bytes.
const SIGNATURE_SEARCH_BYTES: usize = 400;
/// No file that hstar writes is larger, so a larger one is not read.
const MAX_FILE_SIZE: u64 = 2 << 30;

/// A kind of output file.
#[derive(Clone, Copy)]
pub enum OutputFile {
    AnswerKey,
    Autograder,
    AutograderResults,
    Counterexample,
    Picture(ImageFormat),
}

impl OutputFile {
    fn get_description(self) -> &'static str {
        match self {
            Self::AnswerKey => "an answer key",
            Self::Autograder => "an autograder",
            Self::AutograderResults => "an autograder's results file",
            Self::Counterexample => "a saved counterexample",
            Self::Picture(_) => "a picture",
        }
    }

    /// Returns true if `bytes`, the contents of `path`, are a file of this kind.
    fn has_signature(self, path: &Path, bytes: &[u8]) -> bool {
        match self {
            Self::AnswerKey => Source::from_file(path, None)
                .is_ok_and(|source| answer_key::is_generated_key(&source)),
            Self::Autograder => zip::ZipArchive::new(Cursor::new(bytes)).is_ok_and(|archive| {
                ["run_autograder", "runtime/hstar"]
                    .iter()
                    .all(|name| archive.index_for_name(name).is_some())
            }),
            Self::AutograderResults => {
                serde_json::from_slice(bytes).is_ok_and(|json: serde_json::Value| {
                    ["score", "tests", "output"].iter().any(|key| json.get(key).is_some())
                })
            }
            Self::Counterexample => bytes.starts_with(COUNTEREXAMPLE_HEADING.as_bytes()),
            Self::Picture(image_format) => {
                let head =
                    String::from_utf8_lossy(&bytes[..bytes.len().min(SIGNATURE_SEARCH_BYTES)]);
                head.contains(&match image_format {
                    ImageFormat::Html => {
                        format!("name=\"generator\" content=\"{}\"", report::GENERATOR_MARKER)
                    }
                    ImageFormat::Svg => format!("data-generator=\"{}\"", report::GENERATOR_MARKER),
                    ImageFormat::Png => format!("Software\0{}", report::GENERATOR_MARKER),
                })
            }
        }
    }

    /// Returns the comment with the checksum of `contents`, or `None` if the format has no comments.
    fn format_checksum(self, contents: &[u8]) -> Option<String> {
        let [prefix, suffix] = match self {
            Self::Autograder => ["", ""],
            Self::Counterexample => ["# ", "\n"],
            Self::Picture(ImageFormat::Html | ImageFormat::Svg) => ["<!-- ", " -->\n"],
            _ => return None,
        };
        Some(format!("{prefix}{CHECKSUM_LABEL}{}{suffix}", &blake3::hash(contents).to_hex()[..16]))
    }

    /// Returns `bytes` followed by their checksum comment, if the format has comments.
    fn append_checksum(self, mut bytes: Vec<u8>) -> Vec<u8> {
        let Some(comment) = self.format_checksum(b"") else { return bytes };
        // A zip without a comment ends in the length of its comment.
        if let (Self::Autograder, Some(length @ [0, 0])) = (self, bytes.last_chunk_mut()) {
            *length = (comment.len() as u16).to_le_bytes();
        }
        bytes.extend(self.format_checksum(&bytes).unwrap_or_default().bytes());
        bytes
    }

    /// Returns true if `bytes` contain a checksum that does not match them.
    fn is_edited(self, bytes: &[u8]) -> bool {
        let Some(comment) = self.format_checksum(b"") else { return false };
        let (contents, tail) = bytes.split_at(bytes.len().saturating_sub(comment.len()));
        memchr::memmem::rfind(bytes, CHECKSUM_LABEL.as_bytes()).is_some()
            && self.format_checksum(contents).is_none_or(|expected| expected.as_bytes() != tail)
    }

    /// Returns an error unless `path` is absent, empty, or an unedited file of this kind.
    pub fn require_replaceable(self, path: &Path) -> Result<()> {
        let make_error = |reason: String| {
            Err(Error::new(format!("`{}` exists and {reason}", path.display()))
                .with_help("choose another file name, or remove this file"))
        };
        if path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(());
        }
        if is_published_file(path) {
            return make_error("is one of the results of `run` or `grade`".to_owned());
        }
        let metadata = path.metadata().map_err(|error| Error::from_io("read", path, &error))?;
        let bytes = (metadata.is_file() && metadata.len() <= MAX_FILE_SIZE)
            .then(|| std::fs::read(path).map_err(|error| Error::from_io("read", path, &error)))
            .transpose()?;
        match bytes {
            Some(bytes) if bytes.is_empty() => Ok(()),
            Some(bytes) if self.has_signature(path, &bytes) && !self.is_edited(&bytes) => Ok(()),
            Some(bytes) if self.has_signature(path, &bytes) => {
                make_error("was edited after hstar wrote it".to_owned())
            }
            _ => make_error(format!("is not {} that hstar wrote", self.get_description())),
        }
    }

    /// Writes `bytes` to `path`, if [`Self::require_replaceable`] allows it.
    pub fn write(self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        self.require_replaceable(path)?;
        replace_file(path, &self.append_checksum(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checksum_detects_changes_before_and_after_it() {
        let kind = OutputFile::Counterexample;
        let bytes = kind.append_checksum(b"moves = 8\n".to_vec());
        assert!(!kind.is_edited(&bytes) && !kind.is_edited(b"moves = 8\n"));
        assert!(kind.is_edited(&[b"# note\n", &bytes[..]].concat()));
        assert!(kind.is_edited(&[&bytes[..], b"# note\n"].concat()));
    }
}
