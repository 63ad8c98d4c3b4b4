//! Copies the running `hstar` and its libraries, so that it starts on any Linux of the same architecture.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::elf::read_soname;
use super::files::{BundleFiles, read_file};
use crate::error::{Error, Result};

/// Parses a line of `/proc/self/maps`. Returns `None` unless it maps a file as executable.
fn parse_code_mapping(line: &str) -> Option<(Range<usize>, &Path)> {
    let mut fields = line.split(' ');
    let (start, end) = fields.next()?.split_once('-')?;
    let addresses = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
    fields.next()?.contains('x').then_some((addresses, Path::new(&line[line.find('/')?..])))
}

/// Returns the running program, the libraries that it has loaded, and a script `hstar` that runs it
/// with those libraries.
pub fn collect_runtime() -> Result<BundleFiles> {
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let mappings: Vec<_> = maps.lines().filter_map(parse_code_mapping).collect();
    // `current_exe` is the loader if a bundle's script started this process.
    let code_address = (collect_runtime as fn() -> Result<BundleFiles>) as usize;
    let program: PathBuf =
        match mappings.iter().find(|(addresses, _)| addresses.contains(&code_address)) {
            Some((_, path)) => path.into(),
            None => std::env::current_exe()
                .map_err(|error| Error::from_io("find", Path::new("hstar"), &error))?,
        };
    let libraries: BTreeSet<&Path> =
        mappings.iter().map(|&(_, path)| path).filter(|path| *path != program).collect();
    let mut files = vec![("runtime/hstar".to_owned(), read_file(&program)?)];
    let mut loader = String::new();
    for library in libraries {
        let bytes = read_file(library)?;
        // The loader looks for `libc.so.6`, even where that is a link to `libc-2.28.so`.
        let path = read_soname(&bytes).map_or(library, Path::new);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if library
            .file_name()
            .is_some_and(|file_name| file_name.to_string_lossy().starts_with("ld-"))
        {
            loader = format!("\"$runtime/{name}\" --library-path \"$runtime\" ");
        }
        files.push((format!("runtime/{name}"), bytes));
    }
    let script = format!(
        "#!/bin/sh\nruntime=\"$(dirname \"$0\")/runtime\"\nexec {loader}\"$runtime/hstar\" \"$@\"\n"
    );
    let licenses =
        concat!(include_str!("../../../LICENSE"), "\n", include_str!("../../../LICENSE-FONT"));
    files.extend([
        ("hstar".to_owned(), script.into_bytes()),
        ("runtime/LICENSE.txt".to_owned(), licenses.into()),
    ]);
    Ok(files)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::parse_code_mapping;

    #[test]
    fn only_executable_file_mappings_are_parsed() {
        let code = parse_code_mapping("10-ff r-xp 00 08:01 7    /opt/my lib/libc-2.28.so");
        assert_eq!(code, Some((0x10..0xff, Path::new("/opt/my lib/libc-2.28.so"))));
        assert_eq!(parse_code_mapping("10-ff r--p 00 08:01 7    /etc/ld.so.cache"), None);
        assert_eq!(parse_code_mapping("10-ff r-xp 00 00:00 0    [vdso]"), None);
    }
}
