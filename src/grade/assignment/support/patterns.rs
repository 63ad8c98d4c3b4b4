//! Adds the files that the `support` patterns of an assignment match.

use std::path::PathBuf;

use toml::Spanned;

use super::confidential::{ConfidentialFiles, FileUsage};
use super::map_files::{check_hidden_maps_not_visible, list_map_files};
use super::screening::{Candidate, Origin};
use crate::error::Result;
use crate::executor::ExecutorSettings;
use crate::grade::assignment::spec::AssignmentSpec;
use crate::grade::entry_point::EntryPoint;
use crate::grade::support::SupportFiles;
use crate::input::Source;

/// Adds the files that `patterns` match to `support`, which so far holds the adapters. Returns `Err`
/// if students must not access one of the files.
fn add_patterns(
    support: &mut SupportFiles,
    source: &Source,
    patterns: &[Spanned<String>],
    secret_paths: &[PathBuf],
    entry_points: &[&EntryPoint],
    confidential: &ConfidentialFiles,
) -> Result<()> {
    let listed_paths: Vec<PathBuf> = patterns
        .iter()
        .filter_map(|pattern| source.get_directory().join(pattern.get_ref()).canonicalize().ok())
        .collect();
    let adapters = support.source_paths.clone();
    let screen_file = |support: &SupportFiles, name: &PathBuf| {
        let path = &support.source_paths[name];
        let origin = if path.canonicalize().is_ok_and(|path| listed_paths.contains(&path)) {
            Origin::Listed
        } else if adapters.get(name) == Some(path) {
            Origin::Adapter
        } else {
            Origin::Matched
        };
        Candidate { path, name, bytes: &support.files[name], origin }
            .check_public(confidential, entry_points)
    };
    for name in adapters.keys() {
        screen_file(support, name).map_err(|error| error.with_location(source.locate_file()))?;
    }
    for pattern in patterns {
        source.parse_spanned(pattern, |pattern| {
            let names = support.add_pattern(source.get_directory(), pattern, secret_paths)?;
            entry_points
                .iter()
                .try_for_each(|entry_point| support.check_no_name_conflict(entry_point))?;
            names.iter().try_for_each(|name| screen_file(support, name))
        })?;
    }
    Ok(())
}

/// Adds the `support` files of `spec` to `support`, given the file `usage` and the `entry_points` of
/// its tasks. Returns the files that stay confidential, or `Err` if students could read one of them.
pub fn add_support_files(
    support: &mut SupportFiles,
    source: &Source,
    spec: &AssignmentSpec,
    settings: &ExecutorSettings,
    usage: &FileUsage,
    entry_points: &[&EntryPoint],
) -> Result<ConfidentialFiles> {
    let grades_code = !entry_points.is_empty();
    let mut map_files = list_map_files(source, &spec.tasks);
    if !grades_code {
        // In a question, `hidden = true` hides the correct answer, but the map is public.
        map_files.retain(|file| !file.is_hidden || file.is_in_hidden_maps);
    }
    check_hidden_maps_not_visible(source, &map_files)?;
    let mut confidential = ConfidentialFiles::new(usage, &map_files, &settings.secrets);
    add_patterns(support, source, &spec.support, &settings.secrets, entry_points, &confidential)?;
    for bytes in support.files.values() {
        confidential.mark_public(bytes);
    }
    if grades_code {
        confidential
            .apply_allow_read(&settings.readable_paths)
            .map_err(|error| error.with_location(source.locate_file()))?;
    }
    Ok(confidential)
}
