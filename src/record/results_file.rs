//! `results.hstar`, which stores the records of a run so that its reports can be regenerated.
//!
//! A header line names the format version. The records follow as gzip-compressed msgpack with named fields.
//! JSON cannot represent an infinite cost or a NaN heuristic value.

use std::borrow::Cow;
use std::io::{Read, Write};
use std::path::Path;

use flate2::Compression;
use serde::{Deserialize, Serialize};

use super::{Experiment, Rubric, StudentResult};
use crate::error::{Error, Result};

const MAGIC: &str = "hstar results ";
const FORMAT_VERSION: &str = "1\n";
const MAX_DECOMPRESSED_BYTES: u64 = 4 << 30;

/// The contents of `results.hstar`.
#[derive(Debug, Serialize, Deserialize)]
pub enum ResultsFile<'a> {
    /// The results of `hstar run`.
    Experiment(Cow<'a, Experiment>),
    /// The results of `hstar grade`.
    #[serde(rename = "Class")]
    Grading(Cow<'a, Rubric>, Cow<'a, [StudentResult]>),
}

impl ResultsFile<'_> {
    /// The file's name in an output directory.
    pub const FILE_NAME: &'static str = "results.hstar";

    /// Returns the encoded file.
    ///
    /// # Panics
    /// Panics only if writing to an in-memory buffer fails.
    pub fn to_bytes(&self) -> Vec<u8> {
        let encode_records = || {
            let gzip = flate2::write::GzEncoder::new(
                [MAGIC, FORMAT_VERSION].concat().into_bytes(),
                Compression::fast(),
            );
            let mut writer = std::io::BufWriter::with_capacity(1 << 16, gzip);
            rmp_serde::encode::write_named(&mut writer, self).ok()?;
            writer.flush().ok()?;
            writer.into_inner().ok()?.finish().ok()
        };
        encode_records().expect("writing to a Vec cannot fail")
    }

    /// Reads and decodes the results file in `directory`.
    pub fn read_from_directory(directory: &Path) -> Result<Self> {
        const HELP: &str = "specify the `--out` directory of `hstar run` or `hstar grade`, or run that command again";
        let path = directory.join(Self::FILE_NAME);
        let bytes = std::fs::read(&path)
            .map_err(|error| Error::from_io("read", &path, &error).with_help(HELP))?;
        let make_corruption_error = || {
            Error::new(format!("`{}` is damaged, or was not written by hstar", path.display()))
                .with_help(HELP)
        };
        let Some(compressed) = bytes
            .strip_prefix(MAGIC.as_bytes())
            .ok_or_else(make_corruption_error)?
            .strip_prefix(FORMAT_VERSION.as_bytes())
        else {
            return Err(Error::new(format!(
                "`{}` is from a later version of hstar",
                path.display()
            ))
            .with_help("update hstar"));
        };
        let mut records = Vec::new();
        flate2::read::GzDecoder::new(compressed)
            .take(MAX_DECOMPRESSED_BYTES)
            .read_to_end(&mut records)
            .map_err(|_| make_corruption_error())?;
        rmp_serde::from_slice(&records).map_err(|_| make_corruption_error())
    }
}
