//! The names, formats and contents of generated files.

/// The name of the main page in an output directory.
pub const PAGE_FILE_NAME: &str = "report.html";
/// Appears near the start of each page and image. hstar overwrites only files that contain it.
pub const GENERATOR_MARKER: &str = "drawn by hstar";

/// The file formats of `--picture`.
#[derive(Debug, Clone, Copy, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum ImageFormat {
    /// An HTML page with a replay.
    #[strum(serialize = "html", serialize = "htm")]
    Html,
    /// A vector image.
    Svg,
    /// A raster image.
    Png,
}

/// Generated files, and notes about them.
#[derive(Default)]
pub struct ReportFiles {
    /// Each file's name and contents.
    pub files: Vec<(String, Vec<u8>)>,
    /// Notes that depend on the installed fonts, and are therefore not written to any file.
    pub notes: Vec<String>,
}
