//! The description of a problem file format.

use super::{Map, Options, Source};
use crate::error::Result;

/// A format of problem files. Each reader defines one, and `formats` registers it.
pub struct InputFormat {
    /// The value of `--dialect` that selects the format.
    pub name: &'static str,
    /// The display name of the format.
    pub title: &'static str,
    /// If false, an error in a file of a detected format also names that format.
    pub is_detection_reliable: bool,
    /// Returns the maps in a file. The result is not empty.
    pub read_maps: fn(&Source, &Options) -> Result<Vec<Map>>,
}
