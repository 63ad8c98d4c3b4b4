//! Parses the `[[expect]]` tables of a spec into assertions on particular searches and checks.

use std::ops::RangeInclusive;

use toml::{Spanned, Value};

use super::{Aggregation, Assertion, Condition, Quantity, Selector};
use crate::error::{Error, Result};
use crate::experiment::planned_map::PlannedMap;
use crate::experiment::spec::{ComparisonTable, ExpectTable};
use crate::input::spec::{Entry, NameOrTable, as_number, format_state};
use crate::input::{Source, parse_choice};
use crate::record::Verdict;
use crate::search::{Algorithm, TieBreak};
use crate::text::suggest_name;

/// Parses the `[[expect]]` table `spanned` into one assertion for each condition, and makes the selected searches of
/// `maps` record what the assertions need. Returns an error if a condition applies to no result.
pub fn parse_assertions(
    source: &Source,
    spanned: &Spanned<ExpectTable>,
    maps: &mut [PlannedMap],
) -> Result<Vec<Assertion>> {
    let table = spanned.get_ref();
    let map_indices = source
        .parse_optional(table.map.as_ref(), |name| select_maps(name, maps))?
        .unwrap_or_else(|| (0..maps.len()).collect());
    let instance_number = source.parse_optional(table.instance.as_ref(), |&number| {
        let is_valid = map_indices
            .iter()
            .flat_map(|&map_index| &maps[map_index].map.instances)
            .any(|instance| instance.number == number);
        is_valid.then_some(number).ok_or_else(|| {
            Error::new(format!("there is no instance {number}"))
                .with_help("instances are numbered from 1 on each map")
        })
    })?;
    let resolver = NameResolver { source, maps };
    let selector = resolver.build_selector(
        table.algorithm.as_ref(),
        table.heuristic.as_ref(),
        table.weight,
        table.tie_break.as_ref(),
    )?;
    let aggregation = source
        .parse_optional(table.over.as_ref(), |aggregation| {
            parse_choice("value of `over`", aggregation)
        })?
        .unwrap_or(Aggregation::Each);
    let conditions = parse_conditions(&resolver, table, &selector)?;
    if conditions.is_empty() {
        let error = Error::new("this `[[expect]]` table has no condition")
            .with_help("add a key such as `cost`, `path`, `admissible` or `fewer_than`");
        return Err(error.with_location(source.locate_span(spanned.span())));
    }
    if table.holds == Some(false) && conditions.len() > 1 {
        let error = Error::new("`holds = false` is ambiguous in a table with several conditions")
            .with_help("write a separate `[[expect]]` table for each condition");
        return Err(error.with_location(source.locate_span(conditions[1].span())));
    }
    let build_assertion = |condition: Spanned<Condition>| {
        source.parse_spanned(&condition, |condition| {
            prepare_searches(condition, &selector, aggregation, &map_indices, maps)
        })?;
        Ok(Assertion {
            line_number: source
                .locate_span(condition.span())
                .line
                .map_or(0, |(line_number, ..)| line_number),
            claim: table.claim.clone(),
            is_negated: table.holds == Some(false),
            aggregation,
            map_pattern: table.map.as_ref().map(|name| name.get_ref().clone()),
            map_indices: map_indices.clone(),
            instance_number,
            selector: selector.clone(),
            condition: condition.into_inner(),
        })
    };
    conditions.into_iter().map(build_assertion).collect()
}

/// Returns the indices of the `maps` whose name or family equals `name`, or else matches it as a path or a glob.
fn select_maps(name: &str, maps: &[PlannedMap]) -> Result<Vec<usize>> {
    fn iter_names(planned_map: &PlannedMap) -> impl Iterator<Item = &str> + Clone {
        [planned_map.map.name.as_str()]
            .into_iter()
            .chain(planned_map.map.series.as_ref().map(|series| series.family.as_str()))
    }
    let pattern = glob::Pattern::new(name).ok();
    let matchers: [&dyn Fn(&str) -> bool; 2] = [&|candidate| candidate == name, &|candidate| {
        name.rsplit('/').next() == Some(candidate)
            || candidate.strip_prefix("tiles:") == Some(name)
            || pattern.as_ref().is_some_and(|pattern| pattern.matches(candidate))
    }];
    let map_indices = matchers
        .iter()
        .map(|matcher| {
            (0..maps.len())
                .filter(|&map_index| iter_names(&maps[map_index]).any(matcher))
                .collect::<Vec<_>>()
        })
        .find(|map_indices| !map_indices.is_empty());
    map_indices.ok_or_else(|| {
        let known_names: indexmap::IndexSet<&str> = maps.iter().flat_map(iter_names).collect();
        Error::new(format!("the spec has no map `{name}`"))
            .with_help(suggest_name(name, known_names.iter().copied()))
    })
}

/// Resolves the names in an `[[expect]]` table against those in the plan.
struct NameResolver<'a> {
    source: &'a Source,
    maps: &'a [PlannedMap],
}

impl NameResolver<'_> {
    /// Returns `name`, or else `normalized_name`, if `list_names` has it for some map. `description` names the kind of
    /// value in the error.
    fn resolve_name<'s>(
        &'s self,
        description: &str,
        name: &str,
        normalized_name: Option<String>,
        list_names: impl Fn(&'s PlannedMap) -> Vec<&'s str>,
    ) -> Result<String> {
        let known_names: indexmap::IndexSet<&str> = self.maps.iter().flat_map(list_names).collect();
        [Some(name.to_owned()), normalized_name]
            .into_iter()
            .flatten()
            .find(|name| known_names.contains(name.as_str()))
            .ok_or_else(|| {
                Error::new(format!("the spec runs no {description} `{name}`"))
                    .with_help(suggest_name(name, known_names.iter().copied()))
            })
    }

    fn resolve_heuristic(&self, name: &str) -> Result<String> {
        self.resolve_name(
            "heuristic",
            name,
            Some(name.to_lowercase().replace('_', "-")),
            |planned_map| {
                planned_map
                    .heuristics
                    .iter()
                    .map(|heuristic| heuristic.name.as_str())
                    .chain(["zero"])
                    .collect()
            },
        )
    }

    fn resolve_algorithm(&self, name: &str) -> Result<String> {
        self.resolve_name(
            "algorithm",
            name,
            parse_choice::<Algorithm>("", name).ok().map(|algorithm| algorithm.to_string()),
            |planned_map| {
                planned_map
                    .searches
                    .iter()
                    .flat_map(|search| {
                        [search.settings.algorithm.as_str(), &search.settings.variant]
                    })
                    .collect()
            },
        )
    }

    fn build_selector(
        &self,
        algorithm: Option<&Spanned<String>>,
        heuristic: Option<&Spanned<String>>,
        weight: Option<f64>,
        tie_break: Option<&Spanned<String>>,
    ) -> Result<Selector> {
        Ok(Selector {
            algorithm: self
                .source
                .parse_optional(algorithm, |name| self.resolve_algorithm(name))?,
            heuristic: self
                .source
                .parse_optional(heuristic, |name| self.resolve_heuristic(name))?,
            weight,
            tie_break: self.source.parse_optional(tie_break, |name| {
                Ok(parse_choice::<TieBreak>("tie-break", name)?.to_string())
            })?,
        })
    }

    /// Returns the selector of the comparison searches: `selector` with the fields that `entry` overrides.
    fn build_comparison_selector(
        &self,
        entry: &Entry<ComparisonTable>,
        selector: &Selector,
    ) -> Result<Selector> {
        let overrides = self.source.parse_spanned(entry, |entry| match entry {
            NameOrTable::Name(name) if name == "baseline" => Ok(Selector {
                algorithm: Some("astar".into()),
                heuristic: Some("zero".into()),
                ..Selector::default()
            }),
            NameOrTable::Name(name) => match self.resolve_algorithm(name) {
                Ok(algorithm) => Ok(Selector { algorithm: Some(algorithm), ..Selector::default() }),
                Err(_) => Ok(Selector {
                    heuristic: Some(self.resolve_heuristic(name)?),
                    ..Selector::default()
                }),
            },
            NameOrTable::Table(table) => self.build_selector(
                table.algorithm.as_ref(),
                table.heuristic.as_ref(),
                table.weight,
                table.tie_break.as_ref(),
            ),
        })?;
        let base = if overrides.algorithm.is_some() {
            Selector { heuristic: selector.heuristic.clone(), ..Selector::default() }
        } else {
            selector.clone()
        };
        Ok(Selector {
            algorithm: overrides.algorithm.or(base.algorithm),
            heuristic: overrides.heuristic.or(base.heuristic),
            weight: overrides.weight.or(base.weight),
            tie_break: overrides.tie_break.or(base.tie_break),
        })
    }
}

fn parse_verdict(value: &Value) -> Result<Verdict> {
    match value {
        Value::Boolean(is_true) => Ok(if *is_true { Verdict::Yes } else { Verdict::No }),
        _ => parse_choice("verdict", value.as_str().unwrap_or(&value.to_string())),
    }
}

/// Parses `value`, which is a number or a table with `min` and `max`, as an inclusive range.
fn parse_range(value: &Value) -> Result<RangeInclusive<f64>> {
    let parse_bounds = || {
        let table = value.as_table().filter(|table| {
            !table.is_empty() && table.keys().all(|key| key == "min" || key == "max")
        })?;
        Some(
            table.get("min").map_or(Some(f64::NEG_INFINITY), as_number)?
                ..=table.get("max").map_or(Some(f64::INFINITY), as_number)?,
        )
    };
    as_number(value)
        .map(|exact| exact..=exact)
        .or_else(parse_bounds)
        .filter(|range| !range.is_empty())
        .ok_or_else(|| {
            Error::new(format!("`{value}` is not a number or a valid range"))
                .with_help("write a number, or a range such as `{ min = 1, max = 1.5 }`")
        })
}

/// Returns the conditions in `table`, in the order of the file.
fn parse_conditions(
    resolver: &NameResolver,
    table: &ExpectTable,
    selector: &Selector,
) -> Result<Vec<Spanned<Condition>>> {
    fn parse_condition<T>(
        source: &Source,
        value: Option<&Spanned<T>>,
        parse: impl FnOnce(&T) -> Result<Condition>,
    ) -> Result<Option<Spanned<Condition>>> {
        Ok(value
            .zip(source.parse_optional(value, parse)?)
            .map(|(value, condition)| Spanned::new(value.span(), condition)))
    }
    let source = resolver.source;
    let parse_states = |values: &Vec<Value>| values.iter().map(format_state).collect::<Result<_>>();
    let factor =
        source.parse_optional(table.factor.as_ref(), |&factor| match table.fewer_than {
            Some(_) if factor > 0.0 => Ok(factor),
            _ => Err(Error::new("`factor` must be a positive number, and requires `fewer_than`")
                .with_help("for example `fewer_than = \"baseline\"` and `factor = 10`")),
        })?;
    let comparison = table.fewer_than.as_ref().map(|entry| {
        resolver.build_comparison_selector(entry, selector).map(|comparison| {
            Spanned::new(entry.span(), Condition::FewerExpansions(comparison, factor))
        })
    });
    let mut conditions = vec![
        parse_condition(source, table.status.as_ref(), |status| {
            parse_choice("status", status).map(Condition::Status)
        })?,
        parse_condition(source, table.optimal.as_ref(), |value| {
            parse_verdict(value).map(Condition::Optimal)
        })?,
        parse_condition(source, table.path.as_ref(), |path| {
            parse_states(path).map(Condition::Path)
        })?,
        parse_condition(source, table.order.as_ref(), |order| {
            parse_states(order).map(Condition::Order)
        })?,
        parse_condition(source, table.bounds.as_ref(), |bounds| {
            Ok(Condition::IdaStarBounds(bounds.clone()))
        })?,
        parse_condition(source, table.band.as_ref(), |&expansion_bounds| {
            Ok(Condition::ExpansionBounds(expansion_bounds))
        })?,
        parse_condition(source, table.admissible.as_ref(), |value| {
            parse_verdict(value).map(Condition::Admissible)
        })?,
        parse_condition(source, table.consistent.as_ref(), |value| {
            parse_verdict(value).map(Condition::Consistent)
        })?,
        parse_condition(source, table.dominates.as_ref(), |name| {
            resolver.resolve_heuristic(name).map(Condition::Dominates)
        })?,
        comparison.transpose()?,
    ];
    let quantities = [
        (Quantity::Cost, &table.cost),
        (Quantity::CostRatio, &table.cost_ratio),
        (Quantity::Expanded, &table.expanded),
        (Quantity::Generated, &table.generated),
        (Quantity::Popped, &table.popped),
        (Quantity::Reopened, &table.reopened),
        (Quantity::PeakFrontier, &table.peak_frontier),
        (Quantity::BranchingFactor, &table.branching_factor),
        (Quantity::Overestimates, &table.overestimates),
        (Quantity::InconsistentEdges, &table.inconsistent_edges),
    ];
    for (quantity, value) in quantities {
        conditions.push(parse_condition(source, value.as_ref(), |value| {
            Ok(Condition::InRange(quantity, parse_range(value)?))
        })?);
    }
    let mut conditions: Vec<_> = conditions.into_iter().flatten().collect();
    conditions.sort_by_key(|condition| condition.span().start);
    Ok(conditions)
}

/// Makes the searches that `selector` selects on the maps at `map_indices` record what `condition` needs.
/// Returns an error if `condition` applies to no result, or does not support `aggregation`.
fn prepare_searches(
    condition: &Condition,
    selector: &Selector,
    aggregation: Aggregation,
    map_indices: &[usize],
    maps: &mut [PlannedMap],
) -> Result<()> {
    if aggregation == Aggregation::Mean
        && !matches!(condition, Condition::InRange(..) | Condition::FewerExpansions(..))
    {
        return Err(Error::new(
            "`over = \"mean\"` applies only to numeric conditions and `fewer_than`",
        )
        .with_help("move this condition to a separate `[[expect]]` table"));
    }
    let mut is_applicable = false;
    for &map_index in map_indices {
        let planned_map = &mut maps[map_index];
        let selected_indices = if condition.is_check_condition() {
            selector.select_heuristics(planned_map)
        } else {
            selector.select_searches(planned_map)
        };
        is_applicable |= match condition {
            Condition::FewerExpansions(comparison, _) => {
                comparison.select_searches(planned_map).iter().any(|comparison_index| {
                    selected_indices.iter().any(|index| index != comparison_index)
                })
            }
            Condition::Dominates(other) => {
                !selected_indices.is_empty()
                    && planned_map.heuristics.iter().any(|heuristic| heuristic.name == *other)
            }
            _ => !selected_indices.is_empty(),
        };
        for index in selected_indices.into_iter().filter(|_| !condition.is_check_condition()) {
            let recording = &mut planned_map.searches[index].recording;
            if let Condition::Path(states) | Condition::Order(states) = condition {
                states
                    .iter()
                    .try_for_each(|state| planned_map.map.space.parse_state(state).map(drop))?;
            }
            // One additional step is recorded, to detect a search that is longer than expected.
            match condition {
                Condition::Path(_) => recording.records_path = true,
                Condition::Order(states) => {
                    recording.step_count = recording.step_count.max(states.len() + 1);
                }
                Condition::IdaStarBounds(bounds) => {
                    recording.step_count = recording.step_count.max(bounds.len() + 1);
                }
                _ => {}
            }
        }
    }
    if is_applicable {
        return Ok(());
    }
    Err(Error::new("this condition matches no search or check of the spec").with_help(
        "the spec must run this combination of map, algorithm, heuristic, weight and tie-break, \
         and a checked heuristic must be listed in `heuristics`",
    ))
}
