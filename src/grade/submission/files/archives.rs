//! Reads zip and tar archives. The format is determined by the contents, because extensions are often wrong.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use super::listing::is_ignored;
use super::paths::{decode_file_name, has_any_extension, has_extension};
use super::source_text::is_source;

/// The extensions of documents, libraries and data files that are zip archives internally, and are not extracted.
const ZIP_CONTAINERS: &str = "docx xlsx pptx odt ods odp pages epub jar whl egg npz pt pth keras";
const ARCHIVE_EXTENSIONS: &str = "zip zipx tar tgz tbz tbz2 txz gz bz2 xz lzma zst rar 7z";
const MAX_XZ_MEMORY_KB: u32 = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    None,
    Gzip,
    Bzip2,
    Xz,
}

impl Compression {
    fn decompress_stream<'a>(self, reader: impl Read + 'a) -> Box<dyn Read + 'a> {
        match self {
            Self::None => Box::new(reader),
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(reader)),
            Self::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(reader)),
            Self::Xz => {
                Box::new(lzma_rust2::XzReader::new_mem_limit(reader, true, MAX_XZ_MEMORY_KB))
            }
        }
    }
}

/// An archive format that hstar can read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArchiveFormat {
    Zip,
    Tar(Compression),
}

/// One member of an archive, other than a directory.
pub enum ArchiveEntry<'a> {
    /// A regular file with its declared size, or the error in opening it.
    File(PathBuf, io::Result<(u64, &'a mut dyn Read)>),
    /// A symbolic link, a hard link or a device.
    Link(PathBuf),
    /// A member whose path is outside the archive, or whose header is corrupt.
    Invalid(String),
}

/// Returns true if the extension of `name` is that of an archive, whether or not hstar can read the format.
pub fn has_archive_extension(name: &Path) -> bool {
    has_any_extension(name, ARCHIVE_EXTENSIONS)
}

/// Returns true if the file at `path` is an archive, by its extension or its contents.
pub fn is_archive(path: &Path) -> bool {
    path.is_file() && (has_archive_extension(path) || ArchiveFormat::detect_file(path).is_some())
}

/// Returns a sort key for `name`: source files first and archives second, so that a size limit drops data files.
pub(super) fn get_read_priority(name: &Path) -> impl Ord + use<> {
    let is_ignored = name.iter().any(is_ignored);
    (is_ignored, !is_source(name), !has_archive_extension(name), name.iter().count())
}

/// Returns `path` up to its first ignored component, if it has one.
pub fn find_ignored_prefix(path: &Path) -> Option<PathBuf> {
    Some(path.iter().take(path.iter().position(is_ignored)? + 1).collect())
}

/// Converts the raw name of a member to a relative path. Returns the name as `Err` if it is outside the archive.
fn parse_entry_path(raw_name: &[u8]) -> Result<PathBuf, String> {
    let name = decode_file_name(raw_name).replace('\\', "/");
    let parts: Vec<&str> = name.split('/').filter(|part| !["", "."].contains(part)).collect();
    let is_unsafe = |part: &&str| *part == ".." || part.ends_with(':') || part.contains('\0');
    if name.starts_with('/') || parts.is_empty() || parts.iter().any(is_unsafe) {
        return Err(name);
    }
    Ok(parts.into_iter().collect())
}

/// Returns the first 512 bytes of `reader`, which is the size of a tar header.
fn read_prefix(reader: impl Read) -> Vec<u8> {
    let mut prefix = Vec::new();
    // A stream that fails early has a prefix that matches no signature.
    let _ = reader.take(512).read_to_end(&mut prefix);
    prefix
}

impl ArchiveFormat {
    /// Returns the format of the file `name`, whose contents are in `reader`.
    /// Leaves the position of `reader` unspecified.
    pub fn detect_stream(name: &Path, reader: &mut (impl Read + Seek)) -> Option<Self> {
        let compression = match read_prefix(&mut *reader)[..] {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                return (!has_any_extension(name, ZIP_CONTAINERS)).then_some(Self::Zip);
            }
            [0x1f, 0x8b, ..] => Compression::Gzip,
            [b'B', b'Z', b'h', ..] => Compression::Bzip2,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Compression::Xz,
            _ => Compression::None,
        };
        reader.rewind().ok()?;
        let header = read_prefix(compression.decompress_stream(&mut *reader));
        // The oldest tar format has no signature, but every header has a checksum.
        let is_tar = header.len() == 512 && {
            let mut header = tar::Header::from_byte_slice(&header).clone();
            let stored = header.cksum().ok();
            header.set_cksum();
            stored == header.cksum().ok()
        };
        if is_tar {
            return Some(Self::Tar(compression));
        }
        // Other data may precede a zip archive.
        (has_extension(name, "zip") && zip::ZipArchive::new(reader).is_ok()).then_some(Self::Zip)
    }

    /// Returns the format of the file at `path`.
    pub fn detect_file(path: &Path) -> Option<Self> {
        Self::detect_stream(path, &mut BufReader::new(File::open(path).ok()?))
    }

    /// Calls `visit` with each member, and stops at its first error.
    /// A tar archive has no index, so all of it is decompressed, up to `max_stream_bytes`.
    pub fn for_each_entry(
        self,
        mut reader: impl Read + Seek,
        max_stream_bytes: u64,
        visit: &mut dyn FnMut(ArchiveEntry) -> io::Result<()>,
    ) -> io::Result<()> {
        reader.rewind()?;
        match self {
            Self::Zip => visit_zip(reader, visit),
            Self::Tar(compression) => {
                let mut stream = compression.decompress_stream(reader).take(max_stream_bytes);
                visit_tar(&mut stream, visit)?;
                // The checksum of a compressed stream is at its end.
                io::copy(&mut stream, &mut io::sink())?;
                if stream.limit() == 0 {
                    return Err(io::ErrorKind::FileTooLarge.into());
                }
                Ok(())
            }
        }
    }
}

/// Calls `visit` with each member of the tar archive in `stream`.
fn visit_tar(
    stream: &mut dyn Read,
    visit: &mut dyn FnMut(ArchiveEntry) -> io::Result<()>,
) -> io::Result<()> {
    for entry in tar::Archive::new(stream).entries()? {
        let mut entry = entry?;
        let entry_type = entry.header().entry_type();
        let path = parse_entry_path(&entry.path_bytes());
        match path {
            _ if entry_type.is_dir() || entry_type.is_pax_global_extensions() => {}
            Ok(path) if entry_type.is_file() => {
                visit(ArchiveEntry::File(path, Ok((entry.size(), &mut entry))))?;
            }
            Ok(path) => visit(ArchiveEntry::Link(path))?,
            Err(name) => visit(ArchiveEntry::Invalid(name))?,
        }
    }
    Ok(())
}

/// Calls `visit` with each member of the zip archive in `reader`, with the files in order of read priority.
fn visit_zip(
    reader: impl Read + Seek,
    visit: &mut dyn FnMut(ArchiveEntry) -> io::Result<()>,
) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(reader)?;
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let Ok(entry) = archive.by_index_raw(index) else {
            visit(ArchiveEntry::Invalid(format!("entry {}", index + 1)))?;
            continue;
        };
        match parse_entry_path(entry.name_raw()) {
            _ if decode_file_name(entry.name_raw()).ends_with(['/', '\\']) => {}
            Ok(path) if entry.is_symlink() => visit(ArchiveEntry::Link(path))?,
            Ok(path) => files.push((path, index)),
            Err(name) => visit(ArchiveEntry::Invalid(name))?,
        }
    }
    files.sort_by_key(|(path, _)| get_read_priority(path));
    for (path, index) in files {
        match archive.by_index(index) {
            Ok(mut entry) => visit(ArchiveEntry::File(path, Ok((entry.size(), &mut entry))))?,
            Err(error) => visit(ArchiveEntry::File(path, Err(error.into())))?,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use super::*;

    fn detect_format(name: &str, bytes: &[u8]) -> Option<ArchiveFormat> {
        ArchiveFormat::detect_stream(Path::new(name), &mut Cursor::new(bytes))
    }

    fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn contents_determine_the_format() {
        let mut builder = tar::Builder::new(Vec::new());
        let mut header = tar::Header::new_old();
        header.set_size(0);
        builder.append_data(&mut header, "search.py", io::empty()).unwrap();
        let tar = builder.into_inner().unwrap();
        assert_eq!(detect_format("hw", &tar), Some(ArchiveFormat::Tar(Compression::None)));
        assert_eq!(
            detect_format("hw.zip", &compress_gzip(&tar)),
            Some(ArchiveFormat::Tar(Compression::Gzip))
        );
        assert_eq!(detect_format("hw.pdf", b"PK\x03\x04"), Some(ArchiveFormat::Zip));
        assert_eq!(detect_format("report.docx", b"PK\x03\x04"), None);
        assert_eq!(detect_format("table.pickle.gz", &compress_gzip(&[7; 2000])), None);
        assert_eq!(detect_format("table.bin", &[0; 2000]), None);
        assert_eq!(detect_format("hw.zip", b"def search(): pass"), None);
    }

    #[test]
    fn entry_paths_stay_inside_the_archive() {
        assert_eq!(parse_entry_path(b"./hw\\search.py"), Ok("hw/search.py".into()));
        for name in ["../search.py", "/search.py", "C:/search.py", "."] {
            assert_eq!(parse_entry_path(name.as_bytes()), Err(name.to_owned()));
        }
    }
}
