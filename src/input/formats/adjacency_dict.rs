//! Reads a graph from a JSON or Python dict that maps each state to its successors.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::input::dict_literal::parse_dict;
use crate::input::format::InputFormat;
use crate::input::graph_builder::GraphBuilder;
use crate::input::{Map, Options, Source};

/// A JSON or Python dict from each state to its successors.
pub static FORMAT: InputFormat = InputFormat {
    name: "dict",
    title: "adjacency dict",
    is_detection_reliable: false,
    read_maps: |source, options| Ok(vec![read_dict(source, options)?]),
};

fn read_dict(source: &Source, options: &Options) -> Result<Map> {
    const SYNTAX_HELP: &str =
        "write one dict with each state once, as in {\"A\": {\"B\": 5}} or {'A': [('B', 5)]}";
    let dict = parse_dict(source, SYNTAX_HELP)?;
    let mut builder = GraphBuilder::default();
    let unit_cost = Value::from("1");
    for (from, successors) in &dict {
        let mut add_edges = || {
            let make_error = || {
                Error::new(format!(
                    "the successors of `{from}` are not state names with numeric costs"
                ))
                .with_help(SYNTAX_HELP)
            };
            let edges: Option<Vec<(&str, &Value)>> = match successors {
                Value::Object(edges) => {
                    Some(edges.iter().map(|(to, cost)| (to.as_str(), cost)).collect())
                }
                Value::Array(edges) => edges
                    .iter()
                    .map(|edge| match edge.as_array().map(Vec::as_slice) {
                        Some([to, cost]) => Some((to.as_str()?, cost)),
                        _ => Some((edge.as_str()?, &unit_cost)),
                    })
                    .collect(),
                other => (other == "None" || other == "null").then(Vec::new),
            };
            builder.add_state(from);
            for (to, cost) in edges.ok_or_else(make_error)? {
                builder.add_named_edge(
                    from,
                    to,
                    cost.as_str().and_then(|cost| cost.parse().ok()).ok_or_else(make_error)?,
                )?;
            }
            Ok(())
        };
        add_edges().map_err(|error: Error| {
            let is_key_line = |line: &&str| {
                line.replace(['"', '\'', ' '], "")
                    .starts_with(&format!("{}:", from.replace(' ', "")))
            };
            error.with_location(
                source
                    .iter_lines()
                    .find(is_key_line)
                    .map_or_else(|| source.locate_file(), |line| source.locate_slice(line)),
            )
        })?;
    }
    builder.build_map(source, options)
}
