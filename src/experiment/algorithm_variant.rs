//! Expands the `algorithms` of a spec to search configurations.

use super::spec::AlgorithmTable;
use crate::error::{Error, Result};
use crate::input::spec::{Entry, NameOrTable};
use crate::input::{Source, parse_choice};
use crate::search::{Algorithm, SearchConfig};

/// An algorithm with its parameters.
pub struct AlgorithmVariant {
    pub config: SearchConfig,
    /// The name in results.
    pub name: String,
}

impl AlgorithmVariant {
    /// Returns the variant with `config`. Without a `name`, it has the default name of `config`.
    fn new(config: SearchConfig, name: Option<String>) -> Self {
        Self { config, name: name.unwrap_or_else(|| config.to_settings("").variant) }
    }
}

/// Returns the algorithm variants of `entries`, or A* if there are none. Returns an error for a duplicate.
pub fn parse_variants(
    source: &Source,
    entries: &[Entry<AlgorithmTable>],
) -> Result<Vec<AlgorithmVariant>> {
    let mut variants: Vec<AlgorithmVariant> = Vec::new();
    for entry in entries {
        source.parse_spanned(entry, |entry| {
            let entry_variants = match entry {
                NameOrTable::Name(name) => {
                    vec![AlgorithmVariant::new(
                        SearchConfig::new(parse_choice("algorithm", name)?),
                        None,
                    )]
                }
                NameOrTable::Table(table) => expand_algorithm_table(source, table)?,
            };
            for variant in entry_variants {
                if variants
                    .iter()
                    .any(|other| other.config == variant.config || other.name == variant.name)
                {
                    return Err(Error::new(format!("`{}` is listed twice", variant.name))
                        .with_help(
                            "remove one, or use a different name and different settings for each",
                        ));
                }
                variants.push(variant);
            }
            Ok(())
        })?;
    }
    if variants.is_empty() {
        variants.push(AlgorithmVariant::new(SearchConfig::new(Algorithm::Astar), None));
    }
    Ok(variants)
}

/// Returns one variant for each combination of the weights and tie-breaks in `table`.
fn expand_algorithm_table(
    source: &Source,
    table: &AlgorithmTable,
) -> Result<Vec<AlgorithmVariant>> {
    let algorithm = table.algorithm.as_ref().or(table.name.as_ref()).ok_or_else(|| {
        Error::new("this table does not specify an algorithm")
            .with_help("write `{ algorithm = \"weighted-astar\", weight = 1.5 }`")
    })?;
    let mut config =
        SearchConfig::new(source.parse_spanned(algorithm, |name| parse_choice("algorithm", name))?);
    config = source
        .parse_optional(table.reopen.as_ref(), |&reopen| config.with_reopen(reopen))?
        .unwrap_or(config);
    let mut configs = source
        .parse_optional(table.weight.as_ref(), |weights| {
            weights.0.iter().map(|&weight| config.with_weight(weight)).collect()
        })?
        .unwrap_or(vec![config]);
    if let Some(tie_breaks) = &table.tie_break {
        configs = source.parse_spanned(tie_breaks, |names| {
            configs
                .iter()
                .flat_map(|config| {
                    names
                        .0
                        .iter()
                        .map(|name| config.with_tie_break(parse_choice("tie-break", name)?))
                })
                .collect()
        })?;
    }
    let name = table
        .name
        .as_ref()
        .filter(|_| table.algorithm.is_some())
        .map(|name| name.get_ref().clone());
    Ok(configs.into_iter().map(|config| AlgorithmVariant::new(config, name.clone())).collect())
}
