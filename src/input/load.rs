//! Loads the maps of a problem in any format.

use std::path::Path;

use super::format::InputFormat;
use super::formats::{boards, detect_format, find_format, python};
use super::{Map, Options, Source, dict_literal};
use crate::error::{Error, Result};
use crate::executor::split_python_path;
use crate::space::Tiles;

/// Reads `problem`, which is a board such as `tiles:724506831`, or a file in `directory`.
/// Returns one map, except for a scenario file, which has one for each map that it names.
pub fn load_maps(problem: &str, directory: &Path, options: &Options) -> Result<Vec<Map>> {
    let configured_format = find_configured_format(options)?;
    let (format, mut maps) = if let Some(board) = problem.strip_prefix("tiles:") {
        (&boards::FORMAT, vec![boards::read_board(board, options)?])
    } else if let Some((file, name)) = split_python_path(problem)
        && is_python_program(&directory.join(file), configured_format)
    {
        (&python::FORMAT, vec![python::read_python_problem(&directory.join(file), name, options)?])
    } else {
        let path = directory.join(problem);
        if !path.exists() && Tiles::parse(problem).is_ok() {
            return Err(Error::new(format!("there is no file `{problem}`"))
                .with_help(format!("for a board, write `tiles:{problem}`")));
        }
        let source = Source::from_file(&path, options.encoding.as_deref())?;
        let format = configured_format.map_or_else(|| detect_format(&source, options), Ok)?;
        let add_format_note = |error: Error| {
            if configured_format.is_some() || format.is_detection_reliable {
                return error;
            }
            let note = format!(
                "the detected file format is: {}; use `--dialect` to set another",
                format.title
            );
            error.with_line_note(&source.locate_file(), note)
        };
        (format, (format.read_maps)(&source, options).map_err(add_format_note)?)
    };
    options.check_applicability(&maps[0].space)?;
    for map in &mut maps {
        map.format_title = format.title;
    }
    if let Some(selection) = &options.instances {
        let instance_count = maps.iter().map(|map| map.instances.len()).sum();
        selection.check_bounds(instance_count).map_err(options.locate_error("instances"))?;
        for map in &mut maps {
            map.instances.retain(|instance| selection.contains(instance.number));
        }
        maps.retain(|map| !map.instances.is_empty());
    }
    Ok(maps)
}

/// Returns the format that `options` name, or `None` if it must be detected.
fn find_configured_format(options: &Options) -> Result<Option<&'static InputFormat>> {
    options
        .format_name
        .as_deref()
        .map(find_format)
        .transpose()
        .map_err(options.locate_error("dialect"))
}

/// Returns true if the Python `file` must be run. Without a `configured_format`, a file that contains only a dict of
/// edges is parsed instead.
fn is_python_program(file: &Path, configured_format: Option<&InputFormat>) -> bool {
    match configured_format {
        Some(format) => format.name == python::FORMAT.name,
        None => !Source::from_file(file, None).is_ok_and(|source| {
            dict_literal::is_dict(&source) && !source.text.contains("successors")
        }),
    }
}

/// Parses `text` as the contents of a file called `name`, and returns its first map.
pub fn parse_map_text(name: &str, text: String) -> Result<Map> {
    parse_map(&Source { path: name.into(), text }, &Options::default())
}

/// Parses `source` with `options`, and returns its first map.
pub fn parse_map(source: &Source, options: &Options) -> Result<Map> {
    let format =
        find_configured_format(options)?.map_or_else(|| detect_format(source, options), Ok)?;
    Ok(Map { format_title: format.title, ..(format.read_maps)(source, options)?.swap_remove(0) })
}
