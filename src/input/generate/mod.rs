//! Seeded map generators, so that a spec needs no files.
//!
//! A map depends only on the seed, its size or depth, and its number. Adding sizes or instances does not change the
//! existing maps.

mod boards;
mod generator;
mod grids;

pub use generator::{Generator, GeneratorKind};

use super::{Map, Options};
use crate::error::{Error, Result};

const MAX_INSTANCE_COUNT: usize = 100_000;

impl Generator {
    /// Validates the parameters and `options`, and returns the generated maps.
    pub fn generate_maps(&self, options: &Options) -> Result<Vec<Map>> {
        let make_error = |key, cause: String, help: &str| {
            Err(options.locate_error(key)(Error::new(cause).with_help(help)))
        };
        let settings = [
            (
                "density",
                self.density.is_some()
                    && !matches!(self.kind, GeneratorKind::Obstacles | GeneratorKind::Terrain),
            ),
            ("loops", self.loop_probability.is_some() && self.kind != GeneratorKind::Maze),
            ("side", self.side.is_some() && self.kind != GeneratorKind::Boards),
            ("targets", self.target_count.is_some() && self.kind == GeneratorKind::Boards),
            ("start", options.start.is_some()),
            ("goal", !options.goals.is_empty() && self.kind != GeneratorKind::Boards),
            ("instances", options.instances.is_some()),
            ("dialect", options.format_name.is_some()),
        ];
        if let Some((key, _)) = settings.into_iter().find(|(_, is_unsupported)| *is_unsupported) {
            return make_error(
                key,
                format!("`{key}` is not a setting of the generator `{}`", self.kind),
                "remove the setting",
            );
        }
        for (key, fraction, max_fraction) in
            [("density", self.density, 0.9), ("loops", self.loop_probability, 1.0)]
        {
            if let Some(fraction) =
                fraction.filter(|fraction| !(0.0..=max_fraction).contains(fraction))
            {
                return make_error(
                    key,
                    format!("`{key}` is {fraction}, which is out of range"),
                    &format!("use a fraction from 0 to {max_fraction}"),
                );
            }
        }
        let total_count = self.instance_count.saturating_mul(self.sizes_or_depths.len());
        if !(1..=MAX_INSTANCE_COUNT).contains(&total_count) {
            return make_error(
                "count",
                format!("this generator would produce {total_count} instances"),
                &format!("set `count` so that the total is from 1 to {MAX_INSTANCE_COUNT}"),
            );
        }
        let maps = if self.kind == GeneratorKind::Boards {
            boards::generate_maps(self, options)
        } else {
            grids::generate_maps(self, options)
        }?;
        options.check_applicability(&maps[0].space)?;
        Ok(maps)
    }
}
