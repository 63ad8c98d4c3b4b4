//! The files that one student submitted. They are never modified.

mod archives;
mod candidates;
mod listing;
mod location;
mod paths;
mod source_text;
mod submission_files;

pub use archives::{
    ArchiveEntry, ArchiveFormat, find_ignored_prefix, has_archive_extension, is_archive,
};
pub use candidates::{defines_function, may_contain_solution};
pub use listing::{DirectoryListing, has_output_marker, is_ignored, list_directory, walk_files};
pub use location::{FileLookup, Files, is_copy_of};
pub use paths::{decode_file_name, get_file_name, has_any_extension, has_extension};
pub use source_text::{EncodingProblem, convert_to_utf8, decode_text, is_source};
pub use submission_files::SubmissionFiles;
