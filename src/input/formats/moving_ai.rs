//! Reads the Moving AI Lab's benchmark formats: `.map` grids and `.scen` lists of instances.

use std::path::PathBuf;

use indexmap::IndexMap;

use super::maze::{MazeRow, build_grid};
use crate::error::{Error, Result};
use crate::input::format::InputFormat;
use crate::input::{Instance, Map, Options, Source};
use crate::space::{AnySpace, CoordinateSystem, Grid, MoveRules, Space, Terrain, TerrainKind};
use crate::text::format_count;

/// A Moving AI `.map` file.
pub static MAP_FORMAT: InputFormat = InputFormat {
    name: "moving-ai",
    title: "Moving AI map",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_map(source, options)?]),
};

/// A Moving AI `.scen` file.
pub static SCENARIO_FORMAT: InputFormat = InputFormat {
    name: "scenario",
    title: "Moving AI scenario",
    is_detection_reliable: true,
    read_maps: read_scenario,
};

/// Returns true if `source` has the header of a `.map` file.
pub fn is_map(source: &Source) -> bool {
    ["height", "width", "map"].iter().all(|keyword| source.has_header_line(keyword))
}

/// Returns true if `source` starts with the version line of a `.scen` file.
pub fn is_scenario(source: &Source) -> bool {
    const PREFIX: &str = "version 1";
    let prefix = source.text.trim_start().get(..PREFIX.len());
    prefix.is_some_and(|prefix| prefix.eq_ignore_ascii_case(PREFIX))
}

/// Parses the `.map` file `source`. Returns the grid, and its width and height.
fn parse_grid(source: &Source, options: &Options) -> Result<(Grid, [usize; 2])> {
    const HEADER_HELP: &str =
        "a Moving AI map begins with the lines `type octile`, `height H`, `width W` and `map`";
    let mut lines = source.iter_lines();
    let header: Vec<&str> =
        lines.by_ref().take_while(|line| !line.eq_ignore_ascii_case("map")).collect();
    let find_field = |key: &str| {
        header
            .iter()
            .find_map(|line| {
                line.split_once(char::is_whitespace)
                    .filter(|(word, _)| word.eq_ignore_ascii_case(key))
            })
            .map(|(_, value)| value.trim())
    };
    let parse_size = |key: &str| {
        let value = find_field(key).ok_or_else(|| {
            source.make_error(format!("the header of the map has no {key}")).with_help(HEADER_HELP)
        })?;
        value.parse::<usize>().map_err(|_| {
            source
                .make_error_at(value, format!("`{value}` is not a valid {key}"))
                .with_help(HEADER_HELP)
        })
    };
    let width = parse_size("width")?;
    let height = parse_size("height")?;
    let moves = match find_field("type").map(|map_type| (map_type, map_type.to_lowercase())) {
        Some((_, map_type)) if map_type == "tile" => MoveRules::FOUR_CONNECTED,
        Some((type_field, map_type)) if map_type != "octile" => {
            return Err(source
                .make_error_at(type_field, format!("maps of type `{type_field}` are not supported"))
                .with_help(HEADER_HELP));
        }
        _ => MoveRules::EIGHT_CONNECTED,
    };
    let rows: Vec<MazeRow> = lines.map(|text| MazeRow { text, symbols: text.into() }).collect();
    if let Some(row) = rows.iter().find(|row| row.text.chars().count() != width) {
        let cause = format!(
            "this row has {}, but the header declares width {width}",
            format_count(row.text.chars().count(), "cell")
        );
        return Err(source
            .make_error_at(row.text, cause)
            .with_help("correct the row or the width"));
    }
    if rows.len() != height {
        return Err(source
            .make_error(format!(
                "the map has {}, but the header declares height {height}",
                format_count(rows.len(), "row")
            ))
            .with_help("check that the file is complete, or correct the height"));
    }
    let get_default_terrain = |symbol: char| match symbol.to_ascii_uppercase() {
        '.' | 'G' | 'S' => Some(Terrain::new_land(symbol, 1.0)),
        '@' | 'O' | 'T' => Some(Terrain::new_wall(symbol)),
        'W' => Some(Terrain { symbol, kind: TerrainKind::Water, cost: 1.0 }),
        _ => None,
    };
    let grid =
        build_grid(source, &rows, options, moves, CoordinateSystem::FromTop, get_default_terrain)?;
    Ok((grid, [width, height]))
}

fn read_map(source: &Source, options: &Options) -> Result<Map> {
    Map::from_single_instance(
        source,
        AnySpace::Grid(parse_grid(source, options)?.0),
        None,
        Vec::new(),
        options,
    )
}

/// One line of a scenario file.
struct Scenario<'a> {
    line: &'a str,
    number: usize,
    map_size: [i64; 2],
    start: [i64; 2],
    goal: [i64; 2],
    optimal_cost: f64,
}

/// Parses `line` as scenario `number`. Returns the name of its map, which may contain spaces, and the scenario.
fn parse_scenario(line: &str, number: usize) -> Option<(&str, Scenario<'_>)> {
    let is_separator = |c: char| c.is_whitespace() || c == ',' || c == ';';
    let mut rest = line.split_once(is_separator)?.1;
    let mut fields = [""; 7];
    for field in fields.iter_mut().rev() {
        (rest, *field) = rest.trim_end_matches(is_separator).rsplit_once(is_separator)?;
    }
    let parse_pair =
        |first: usize| Some([fields[first].parse().ok()?, fields[first + 1].parse().ok()?]);
    let optimal_cost =
        fields[6].parse().ok().filter(|optimal_cost: &f64| optimal_cost.is_finite())?;
    let map_name = rest.trim_matches(|c| is_separator(c) || c == '"');
    Some((
        map_name,
        Scenario {
            line,
            number,
            map_size: parse_pair(0)?,
            start: parse_pair(2)?,
            goal: parse_pair(4)?,
            optimal_cost,
        },
    ))
}

/// Returns the path of the map `map_name` of the scenario file `source`, or `None` if it is not found. The directory
/// in `map_name` is often incorrect, so the base name is also searched for in the conventional directories.
fn find_map(source: &Source, map_name: &str) -> Option<PathBuf> {
    let directory = source.get_directory();
    let base_name = map_name.rsplit(['/', '\\']).next()?;
    let benchmark_path = directory.canonicalize().ok().and_then(|directory| {
        Some(PathBuf::from("../../maps").join(directory.file_name()?).join(base_name))
    });
    let candidates = [
        base_name,
        map_name,
        &format!("../{base_name}"),
        &format!("maps/{base_name}"),
        &format!("../maps/{base_name}"),
    ]
    .map(PathBuf::from);
    candidates
        .into_iter()
        .chain(benchmark_path)
        .map(|candidate| directory.join(candidate))
        .find(|path| path.is_file())
}

/// Returns one map for each `.map` file that the scenario file `source` names.
fn read_scenario(source: &Source, options: &Options) -> Result<Vec<Map>> {
    if options.start.is_some() || !options.goals.is_empty() {
        return Err(source
            .make_error(
                "a scenario file does not accept a start or a goal, because each line has its own",
            )
            .with_help("to choose a start and a goal, use the `.map` file instead"));
    }
    let mut scenarios_by_map: IndexMap<&str, Vec<Scenario>> = IndexMap::new();
    let version_index =
        source.iter_lines().position(|line| line.to_lowercase().starts_with("version"));
    for (number, line) in (1..).zip(
        source
            .iter_lines()
            .skip(version_index.map_or(0, |index| index + 1))
            .filter(|line| !line.starts_with('#')),
    ) {
        let (map_name, scenario) = parse_scenario(line, number).ok_or_else(|| {
            source.make_error_at(line, "this line is not a valid scenario").with_help(
                "the required fields are: bucket, map, width, height, \
                 start x and y, goal x and y, length",
            )
        })?;
        scenarios_by_map.entry(map_name).or_default().push(scenario);
    }
    if scenarios_by_map.is_empty() {
        return Err(source
            .make_error("the file lists no scenarios")
            .with_help("write one scenario on each line after `version 1`"));
    }
    scenarios_by_map
        .iter()
        .map(|(map_name, scenarios)| build_map(source, map_name, scenarios, options))
        .collect()
}

/// Reads the map `map_name`, and returns it with one instance for each of `scenarios`.
fn build_map(
    source: &Source,
    map_name: &str,
    scenarios: &[Scenario],
    options: &Options,
) -> Result<Map> {
    let path = find_map(source, map_name).ok_or_else(|| {
        source
            .make_error_at(map_name, format!("cannot find the map `{map_name}`"))
            .with_help("put the `.map` file in the same directory as the `.scen` file")
    })?;
    let (grid, [width, height]) =
        parse_grid(&Source::from_file(&path, options.encoding.as_deref())?, options)?;
    let moves = grid.moves();
    let has_standard_costs = moves.has_diagonals
        && moves.corner_cutting == MoveRules::EIGHT_CONNECTED.corner_cutting
        && (moves.diagonal_cost - MoveRules::EIGHT_CONNECTED.diagonal_cost).abs() < 1e-5
        && options.terrain.is_empty();
    let mut blocked_count = 0;
    let mut build_instance = |scenario: &Scenario| {
        // Some benchmark sets swap the width and the height, which does not affect the coordinates.
        if ![[width as i64, height as i64], [height as i64, width as i64]]
            .contains(&scenario.map_size)
        {
            return Err(Error::new(format!(
                "this scenario is for a map of {} by {}, but `{}` is {width} by {height}",
                scenario.map_size[0],
                scenario.map_size[1],
                path.display()
            ))
            .with_help("use the copy of the map that was scaled to that size"));
        }
        let start = grid.find_cell(scenario.start)?;
        let goal = grid.find_cell(scenario.goal)?;
        let has_free_endpoints = grid.may_reach(start, goal);
        blocked_count += usize::from(!has_free_endpoints);
        let optimal_cost = if scenario.optimal_cost <= 0.0 && start != goal {
            f64::INFINITY
        } else {
            scenario.optimal_cost
        };
        Ok(Instance {
            published_cost: (has_standard_costs && has_free_endpoints).then_some(optimal_cost),
            ..Instance::new(scenario.number, start.into(), goal.into())
        })
    };
    let instances = scenarios
        .iter()
        .map(|scenario| {
            build_instance(scenario)
                .map_err(|error| error.with_location(source.locate_slice(scenario.line)))
        })
        .collect::<Result<_>>()?;
    let mut map = Map::new(source.get_file_name(), AnySpace::Grid(grid), instances);
    if blocked_count > 0 {
        map.notes.push(format!(
            "the start or the goal is a wall in {}, so there is no path \
             and the published length is not checked",
            format_count(blocked_count, "scenario")
        ));
    }
    if !has_standard_costs {
        map.notes.push(
            "the published lengths are not checked, because they assume different moves or costs"
                .to_owned(),
        );
    }
    Ok(map)
}
