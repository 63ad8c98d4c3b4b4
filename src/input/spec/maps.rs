//! Reads or generates the `maps` of a spec.

use std::path::Path;

use toml::{Spanned, Value};

use super::{Entry, MapTable, NameOrTable, as_number, format_state};
use crate::error::{Error, Result};
use crate::input::generate::{Generator, GeneratorKind};
use crate::input::{self, Map, Options, Source, TerrainCost, parse_choice};
use crate::space::CornerCutting;

/// The maps of one file or generator, which share a name.
struct MapGroup {
    maps: Vec<Map>,
    /// The path relative to the spec. It replaces the name if another file has the same name.
    path: Option<String>,
}

/// Returns the maps of each of `entries`, with unique names. `defaults` apply to every entry.
pub fn load_entries(
    source: &Source,
    entries: &[Entry<MapTable>],
    defaults: &Options,
) -> Result<Vec<Vec<Map>>> {
    let mut groups: Vec<(usize, MapGroup)> = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let entry_groups = source.parse_spanned(entry, |entry| match entry {
            NameOrTable::Name(pattern) => load_pattern(source, pattern, defaults),
            NameOrTable::Table(table) => load_table(source, table, defaults),
        })?;
        groups.extend(entry_groups.into_iter().map(|group| (index, group)));
    }
    let get_base_name =
        |map: &Map| map.series.as_ref().map_or(&map.name, |series| &series.family).clone();
    let mut paths_by_name: hashbrown::HashMap<String, hashbrown::HashSet<Option<String>>> =
        hashbrown::HashMap::new();
    for (_, MapGroup { maps, path }) in &groups {
        paths_by_name.entry(get_base_name(&maps[0])).or_default().insert(path.clone());
    }
    let mut unique_names = crate::text::UniqueNames::default();
    let mut maps_by_entry: Vec<Vec<Map>> = entries.iter().map(|_| Vec::new()).collect();
    for (index, MapGroup { mut maps, path }) in groups {
        let base_name = get_base_name(&maps[0]);
        let preferred_name =
            path.filter(|_| paths_by_name[&base_name].len() > 1).unwrap_or(base_name);
        let name = unique_names.reserve_name(&preferred_name, " #");
        for map in &mut maps {
            map.name.clone_from(&name);
            if let Some(series) = &mut map.series {
                map.name = format!("{name}-{}", series.value);
                series.family.clone_from(&name);
            }
        }
        maps_by_entry[index].extend(maps);
    }
    Ok(maps_by_entry)
}

/// Loads the board, the file or the files that `pattern` names in the spec `source`.
fn load_pattern(source: &Source, pattern: &str, options: &Options) -> Result<Vec<MapGroup>> {
    let directory = source.get_directory();
    let pattern = if directory.join(pattern).exists() {
        pattern.to_owned()
    } else {
        pattern.replace('\\', "/")
    };
    if pattern.starts_with("tiles:")
        || !pattern.contains(['*', '?', '['])
        || directory.join(&pattern).exists()
    {
        let maps = input::load_maps(&pattern, directory, options)?;
        return Ok(vec![MapGroup { maps, path: Some(pattern) }]);
    }
    let load_path = |path: std::path::PathBuf| {
        let relative_path =
            path.strip_prefix(directory).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        let maps = input::load_maps(&path.to_string_lossy(), Path::new(""), options)?;
        Ok(MapGroup { maps, path: Some(relative_path) })
    };
    let mut paths = input::expand_glob(directory, &pattern)?;
    if paths.iter().any(|path| path.is_file()) {
        paths.retain(|path| path.is_file());
    }
    paths.into_iter().map(load_path).collect()
}

/// Loads or generates the maps of `table` in the spec `source`. Unset options come from `defaults`.
fn load_table(source: &Source, table: &MapTable, defaults: &Options) -> Result<Vec<MapGroup>> {
    let options = build_options(source, table, defaults)?;
    let generator_keys = ["sizes", "depths", "count", "seed", "density", "loops", "side"];
    if let Some(key) = generator_keys
        .into_iter()
        .find(|key| options.locations.contains_key(key) && table.generate.is_none())
    {
        return Err(Error::new(format!("`{key}` applies only to generated maps"))
            .with_help("add `generate`, or remove the setting")
            .with_location(options.locations[key].clone()));
    }
    let mut groups = match (&table.file, &table.board, &table.generate) {
        (Some(file), None, None) => {
            source.parse_spanned(file, |pattern| load_pattern(source, pattern, &options))?
        }
        (None, Some(board), None) => source.parse_spanned(board, |board| {
            load_pattern(source, &format!("tiles:{}", format_state(board)?), &options)
        })?,
        (None, None, Some(kind)) => {
            let maps = source.parse_spanned(kind, |kind| {
                build_generator(table, parse_choice("generator", kind)?)?.generate_maps(&options)
            })?;
            vec![MapGroup { maps, path: None }]
        }
        _ => {
            return Err(Error::new("a map needs exactly one of `file`, `board` and `generate`")
                .with_help("for example `{ file = \"maze.txt\", moves = 8 }`"));
        }
    };
    if let Some(name) = table.name.as_ref().filter(|_| table.generate.is_none()) {
        let has_several_files = groups.len() > 1;
        for MapGroup { maps, path } in &mut groups {
            *path = None;
            for map in maps {
                map.name =
                    if has_several_files { format!("{name} {}", map.name) } else { name.clone() };
            }
        }
    }
    Ok(groups)
}

fn copy_value<T: Copy>(value: Option<&Spanned<T>>) -> Option<T> {
    value.map(|value| *value.get_ref())
}

/// Returns the generator of `kind` with the parameters in `table`.
fn build_generator(table: &MapTable, kind: GeneratorKind) -> Result<Generator> {
    let mut sizes_or_depths = match (kind, &table.sizes, &table.depths) {
        (GeneratorKind::Boards, None, Some(depths)) => depths.get_ref().0.clone(),
        (GeneratorKind::Boards, ..) => {
            return Err(Error::new(
                "the board generator requires `depths` and does not accept `sizes`",
            )
            .with_help("write `depths = [8, 16, 24]`, and `side = 4` for the 15-puzzle"));
        }
        (_, Some(sizes), None) => sizes.get_ref().0.clone(),
        _ => {
            return Err(Error::new(
                "a grid generator requires `sizes` and does not accept `depths`",
            )
            .with_help("write `sizes = [50, 100]`"));
        }
    };
    sizes_or_depths.sort_unstable();
    sizes_or_depths.dedup();
    Ok(Generator {
        kind,
        name: table.name.clone().unwrap_or_else(|| kind.to_string()),
        sizes_or_depths,
        instance_count: copy_value(table.count.as_ref()).unwrap_or(1),
        seed: copy_value(table.seed.as_ref()).unwrap_or(0),
        density: copy_value(table.density.as_ref()),
        loop_probability: copy_value(table.loops.as_ref()),
        side: copy_value(table.side.as_ref()),
        target_count: table
            .targets
            .as_ref()
            .map(|count| {
                count.get_ref().as_integer().and_then(|count| count.try_into().ok()).ok_or_else(
                    || {
                        Error::new("for a generated map, `targets` must be the number of targets")
                            .with_help("write, for example, `targets = 8`")
                    },
                )
            })
            .transpose()?,
    })
}

/// Returns `defaults` with the settings in `table`, and their locations in `source`.
fn build_options(source: &Source, table: &MapTable, defaults: &Options) -> Result<Options> {
    let parse_corner_cutting = |value: &Value| match value {
        Value::Boolean(is_allowed) => {
            Ok(if *is_allowed { CornerCutting::Always } else { CornerCutting::Never })
        }
        _ => parse_choice("corner-cutting rule", value.as_str().unwrap_or(&value.to_string())),
    };
    let mut goals: Vec<String> = source
        .parse_optional(table.goals.as_ref(), |goals| goals.iter().map(format_state).collect())?
        .unwrap_or_default();
    goals.extend(source.parse_optional(table.goal.as_ref(), format_state)?);
    let mut options = Options {
        start: source.parse_optional(table.start.as_ref(), format_state)?,
        goals,
        move_count: copy_value(table.moves.as_ref()),
        diagonal_cost: copy_value(table.diagonal_cost.as_ref()),
        corner_cutting: source
            .parse_optional(table.corner_cutting.as_ref(), parse_corner_cutting)?,
        is_directed: copy_value(table.directed.as_ref()),
        positions_path: table
            .positions
            .as_ref()
            .map(|path| source.get_directory().join(path.get_ref())),
        instances: source.parse_optional(table.instances.as_ref(), |instances| {
            format_state(instances)?.parse()
        })?,
        format_name: table.dialect.as_ref().map(|name| name.get_ref().clone()),
        encoding: table.encoding.clone().or_else(|| defaults.encoding.clone()),
        target_symbol: source.parse_optional(
            table.targets.as_ref().filter(|_| table.generate.is_none()),
            |symbol| {
                symbol.as_str().and_then(|symbol| symbol.parse().ok()).ok_or_else(|| {
                    Error::new("for a map file, `targets` must be the symbol of the target cells")
                        .with_help("write, for example, `targets = \"*\"`")
                })
            },
        )?,
        ..defaults.clone()
    };
    for (symbol, cost) in table.terrain.iter().flat_map(Spanned::get_ref) {
        source.parse_spanned(cost, |cost| {
            let cost = as_number(cost).map_or_else(
                || cost.as_str().unwrap_or(&cost.to_string()).parse(),
                |cost| Ok(TerrainCost::Cost(cost)),
            )?;
            options.set_terrain(symbol, cost)
        })?;
    }
    macro_rules! record_locations {
        ($($key:ident),*) => {$(
            if let Some(value) = &table.$key {
                options.locations.insert(stringify!($key), source.locate_span(value.span()));
            }
        )*};
    }
    record_locations!(
        start,
        goal,
        moves,
        diagonal_cost,
        corner_cutting,
        terrain,
        directed,
        positions,
        instances,
        dialect
    );
    record_locations!(sizes, depths, count, seed, density, loops, side, targets);
    if let Some(goals) = &table.goals {
        options.locations.insert("goal", source.locate_span(goals.span()));
    }
    Ok(options)
}
