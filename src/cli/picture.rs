//! The `--picture` option of `solve` and `check`, which draws one problem.

use std::path::PathBuf;

use clap::Args;

use super::output_file::OutputFile;
use super::terminal;
use crate::error::{Error, Result};
use crate::record::Experiment;
use crate::report::{self, ImageFormat};

#[derive(Args)]
pub struct PictureArguments {
    /// Draw the problem as a page (.html) or an image (.svg, .png). Can be repeated
    #[arg(long = "picture", value_name = "FILE", visible_aliases = ["page", "report"])]
    paths: Vec<PathBuf>,
}

fn parse_image_format(path: &std::path::Path) -> Result<ImageFormat> {
    path.extension().and_then(|extension| extension.to_str()?.parse().ok()).ok_or_else(|| {
        Error::new(format!("cannot determine the image format of `{}`", path.display()))
            .with_help("give a file name that ends in `.html`, `.svg` or `.png`")
    })
}

impl PictureArguments {
    /// Returns true if any picture is requested. Returns `Err` if writing one would overwrite a user's file.
    pub fn validate_paths(&self) -> Result<bool> {
        for path in &self.paths {
            OutputFile::Picture(parse_image_format(path)?).require_replaceable(path)?;
        }
        Ok(!self.paths.is_empty())
    }

    /// Writes the picture of `experiment` to each requested path.
    pub fn write_pictures(&self, experiment: &Experiment) -> Result<()> {
        for path in &self.paths {
            let image_format = parse_image_format(path)?;
            let (bytes, note) = report::render_image(experiment, image_format)?;
            OutputFile::Picture(image_format).write(path, bytes)?;
            terminal::print_notes(note);
            let descriptor = &experiment.visualizations[0].descriptor;
            terminal::print_diagnostic(&match image_format {
                ImageFormat::Html if experiment.iter_runs().next().is_none() => {
                    format!("Wrote {}", path.display())
                }
                _ => format!(
                    "Drew instance {} of {} in {}",
                    descriptor.instance,
                    descriptor.map,
                    path.display()
                ),
            });
        }
        Ok(())
    }
}
