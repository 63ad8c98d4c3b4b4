//! Selects instances of a file by number.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::text::format_count;

/// Ranges of 1-based instance numbers, such as `2,5,10-20`.
#[derive(Debug, Clone)]
pub struct InstanceSelection(Vec<RangeInclusive<usize>>);

impl FromStr for InstanceSelection {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse_range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
                .filter(|range| !range.is_empty() && *range.start() > 0)
        };
        text.split(',').map(parse_range).collect::<Option<_>>().map(Self).ok_or_else(|| {
            Error::new(format!("`{text}` is not a list of instances"))
                .with_help("instances are numbered from 1, as in `2,5,10-20`")
        })
    }
}

impl InstanceSelection {
    /// Returns true if the instance `number` is selected.
    pub fn contains(&self, number: usize) -> bool {
        self.0.iter().any(|range| range.contains(&number))
    }

    /// Returns an error if a selected number is greater than `instance_count`.
    pub fn check_bounds(&self, instance_count: usize) -> Result<()> {
        if let Some(range) = self.0.iter().find(|range| *range.end() > instance_count) {
            return Err(Error::new(format!(
                "there is no instance {}: the file has {}",
                range.end(),
                format_count(instance_count, "instance")
            ))
            .with_help(format!("use numbers in the range 1-{instance_count}")));
        }
        Ok(())
    }
}
