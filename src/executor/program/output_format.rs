//! Distinguishes a program with wrong results from one whose output the assignment's patterns cannot parse.

use hashbrown::HashSet;

use crate::execution::{ErrorKind, ErrorSource, ExecutionError};

/// The match history of each of the assignment's patterns.
#[derive(Default)]
pub struct OutputEvidence {
    pub path: PatternEvidence,
    pub cost: PatternEvidence,
    pub no_path: PatternEvidence,
}

impl OutputEvidence {
    /// Returns an error if a pattern cannot parse the program's output.
    pub fn validate(&self) -> Result<(), ExecutionError> {
        self.path.validate("path", 2)?;
        self.cost.validate("cost", 2)?;
        // The message for no path is the same on every input.
        let has_results = self.path.has_matched && self.cost.has_matched;
        if has_results { self.no_path.validate("none", 1) } else { Ok(()) }
    }
}

/// The match history of one pattern over the runs of one program.
#[derive(Default)]
pub struct PatternEvidence {
    has_matched: bool,
    /// The first two distinct outputs in which a match was expected and missing.
    unmatched_outputs: HashSet<String>,
    first_unmatched: String,
}

impl PatternEvidence {
    /// Records whether the pattern `is_matched` in `output`, in which a match was expected.
    pub fn record_match(&mut self, is_matched: bool, output: &str) {
        self.has_matched |= is_matched;
        if is_matched || output.trim().is_empty() || self.unmatched_outputs.len() > 1 {
            return;
        }
        if self.unmatched_outputs.is_empty() {
            self.first_unmatched = output.trim().chars().take(200).collect();
        }
        self.unmatched_outputs.insert(output.to_owned());
    }

    /// Returns an error if the pattern `key` never matched, and failed on `min_output_count` distinct outputs.
    /// Output that does not depend on the input is not a result in any format.
    fn validate(&self, key: &str, min_output_count: usize) -> Result<(), ExecutionError> {
        if self.has_matched || self.unmatched_outputs.len() < min_output_count {
            return Ok(());
        }
        let message = format!(
            "the pattern `{key}` matches none of its outputs, such as {:?}",
            self.first_unmatched
        );
        Err(ExecutionError::new(ErrorSource::Course, ErrorKind::UnrecognizedOutput, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_varying_output_without_any_match_is_unrecognized() {
        let mut evidence = PatternEvidence::default();
        for output in ["TODO", "", "TODO"] {
            evidence.record_match(false, output);
        }
        assert!(evidence.validate("path", 2).is_ok());
        evidence.record_match(false, "route: S G");
        assert!(evidence.validate("path", 2).is_err());
        evidence.record_match(true, "path S G");
        assert!(evidence.validate("path", 2).is_ok());
    }
}
