//! All terminal output goes through this module, which escapes the control characters in users' text.

use std::io::{ErrorKind, IsTerminal, Write};
use std::time::Duration;

use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::{Error, Result};
use crate::text::escape_controls;

/// Writes `text` to standard output. Returns false if the pipe is closed, which is not an error.
pub fn print_output(text: &str) -> Result<bool> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(escape_controls(text).as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::new(format!("cannot write the output: {error}"))),
    }
}

/// Writes the line `text` to standard error. On a terminal its first word is colored, unless `NO_COLOR` is set.
pub fn print_diagnostic(text: &str) {
    let text = escape_controls(text);
    let prefixes =
        [("error:", AnsiColor::Red), ("note:", AnsiColor::Cyan), ("undecided:", AnsiColor::Yellow)];
    let colored = prefixes.into_iter().find_map(|(prefix, color)| {
        let style = color.on_default().bold();
        Some(format!("{style}{prefix}{style:#}{}", text.strip_prefix(prefix)?))
    });
    // A failure to write to standard error cannot be reported.
    let _ = writeln!(anstream::stderr(), "{}", colored.as_deref().unwrap_or(&text));
}

/// Writes each of `notes` to standard error, with the prefix `note:`.
pub fn print_notes(notes: impl IntoIterator<Item = impl std::fmt::Display>) {
    for note in notes {
        print_diagnostic(&format!("note: {note}"));
    }
}

/// Prints a note for each of the user's files that a publication renamed to one of `paths`.
pub fn report_renamed_files(paths: &[std::path::PathBuf]) {
    for path in paths {
        print_diagnostic(&format!(
            "note: a file that hstar did not write had the name of a result file, and was renamed to {}",
            path.display()
        ));
    }
}

/// Returns a progress bar for `job_count` jobs on standard error, hidden unless that is a terminal.
/// The bar is cleared when it is dropped.
pub fn create_progress_bar(label: &str, job_count: usize) -> ProgressBar {
    if !std::io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template(
        "{spinner} {msg} [{wide_bar}] {human_pos}/{human_len}, {elapsed}",
    );
    let bar = ProgressBar::new(job_count as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "))
        .with_message(escape_controls(label).chars().take(40).collect::<String>())
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}
