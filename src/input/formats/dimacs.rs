//! Reads the `.gr` graphs of the 9th DIMACS challenge, with the coordinates in an adjacent `.co` file.

use crate::error::Result;
use crate::input::dimacs_lines::{for_each_line, parse_numbers, parse_state};
use crate::input::format::InputFormat;
use crate::input::graph_builder::GraphBuilder;
use crate::input::{Map, Options, Source};
use crate::space::{Edge, StateNames};
use crate::text::format_thousands;

/// A `.gr` file of the 9th DIMACS challenge.
pub static FORMAT: InputFormat = InputFormat {
    name: "dimacs",
    title: "DIMACS graph",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_graph(source, options)?]),
};

const MAX_STATE_COUNT: usize = 30_000_000;

fn read_graph(source: &Source, options: &Options) -> Result<Map> {
    let mut builder = GraphBuilder { is_directed: Some(true), ..GraphBuilder::default() };
    let mut problem_line = None;
    for_each_line(
        source,
        "a ",
        #[inline(always)]
        |line, integers| {
            let is_node = |number: u64| number.wrapping_sub(1) < builder.names.len() as u64;
            if let Some([from, to, cost]) =
                integers.filter(|&[from, to, _]| is_node(from) && is_node(to))
            {
                return builder.add_edge(Edge {
                    from: from as u32 - 1,
                    to: to as u32 - 1,
                    cost: cost as i64 as f64,
                });
            }
            match line.as_bytes()[0].to_ascii_lowercase() {
                b'c' | b'#' => {}
                b'p' if problem_line.is_none() => {
                    let sizes: Option<Vec<usize>> =
                        line.split_whitespace().skip(2).map(|size| size.parse().ok()).collect();
                    let Some(&[state_count @ ..=MAX_STATE_COUNT, declared_count]) =
                        sizes.as_deref()
                    else {
                        return Err(source
                            .make_error_at(
                                line,
                                "this line does not declare a valid number of nodes and arcs",
                            )
                            .with_help(format!(
                                "write `p sp NODES ARCS`, with at most {} nodes",
                                format_thousands(MAX_STATE_COUNT as u64)
                            )));
                    };
                    builder.names = StateNames::from_range(1, state_count);
                    builder.edges.reserve(declared_count.min(source.text.len() / 8));
                    problem_line = Some((line, declared_count));
                }
                b'a' => {
                    let [from, to, cost] = parse_numbers(source, line, "a FROM TO COST")?;
                    let state_count = builder.names.len();
                    let mut add_arc = || {
                        builder.add_edge(Edge {
                            from: parse_state(from, state_count)?,
                            to: parse_state(to, state_count)?,
                            cost,
                        })
                    };
                    add_arc().map_err(|error| error.with_location(source.locate_slice(line)))?;
                }
                _ => {
                    return Err(source
                        .make_error_at(line, "this line is not valid in a DIMACS graph")
                        .with_help("begin each line with `c` or `a`, except for one `p sp` line"));
                }
            }
            Ok(())
        },
    )?;
    let arc_count = builder.edges.len();
    if let Some((line, declared_count)) =
        problem_line.filter(|&(_, declared_count)| declared_count != arc_count)
    {
        return Err(source
            .make_error_at(
                line,
                format!("this line declares {declared_count} arcs, but the file has {arc_count}"),
            )
            .with_help("check that the file is complete, or correct the count"));
    }
    let coordinate_path = source.path.with_extension("co");
    let options = Options {
        positions_path: options
            .positions_path
            .clone()
            .or(coordinate_path.is_file().then_some(coordinate_path)),
        ..options.clone()
    };
    builder.build_map(source, &options)
}
