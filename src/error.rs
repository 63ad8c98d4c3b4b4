//! The error type for invalid input: a cause, a source location and help text.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// The result of an operation that can fail on invalid input.
pub type Result<T> = std::result::Result<T, Error>;

/// An error caused by invalid input or by a failed file operation.
#[derive(Debug, Clone)]
pub struct Error {
    cause: String,
    help: Option<String>,
    note: Option<String>,
    location: Option<Box<SourceLocation>>,
}

/// A file, or a span within one of its lines.
#[derive(Debug, Clone)]
pub struct SourceLocation {
    /// The path as displayed to the user.
    pub file: String,
    /// The line number, the text of the line, and the byte range to highlight in it.
    pub line: Option<(usize, String, Range<usize>)>,
}

impl Error {
    /// Returns an error with the message `cause` and no location.
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: None, note: None, location: None }
    }

    /// Returns an error stating that `action`, such as "read", failed on `path` with `error`.
    pub(crate) fn from_io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        Self::new(format!("cannot {action} `{}`: {error}", path.display()))
    }

    /// Returns the error message, without the location and the help text.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// Returns the error with `help`, which tells the user how to fix it.
    #[must_use]
    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Returns the error with `note` attached, if its location is a line of the file at `file_location`.
    #[must_use]
    pub(crate) fn with_line_note(
        mut self,
        file_location: &SourceLocation,
        note: impl Into<String>,
    ) -> Self {
        if self
            .location
            .as_ref()
            .is_some_and(|location| location.file == file_location.file && location.line.is_some())
        {
            self.note = Some(note.into());
        }
        self
    }

    /// Returns the error with `location`, unless it already has one: the innermost location is the most precise.
    #[must_use]
    pub(crate) fn with_location(mut self, location: SourceLocation) -> Self {
        self.location.get_or_insert_with(|| Box::new(location));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.cause));
        if let Some(location) = &self.location {
            group = match &location.line {
                Some((line_number, text, span)) => group.element(
                    Snippet::source(text)
                        .path(&location.file)
                        .line_start(*line_number)
                        .annotation(AnnotationKind::Primary.span(span.clone())),
                ),
                None => group.element(Origin::path(&location.file)),
            };
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        if let Some(note) = &self.note {
            group = group.element(Level::NOTE.message(note));
        }
        formatter.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Error {}
