//! Encodes a search request for the driver, and parses its reply.

use serde_json::json;

use super::protocol::{append_frame, make_protocol_error, parse_packed_report, split_frames};
use super::submission::PythonSubmission;
use crate::execution::ExecutionError;
use crate::executor::search::{Limit, SearchOutcome, SearchRequest, SearchTrace, StateValues};

/// The bit that identifies a call to `predecessors` in the driver's log.
const BACKWARD_FLAG: u32 = 1 << 31;

/// Appends `numbers` to `data` as a typed array. If all are integral, Python receives them as `int`.
fn append_numbers(data: &mut Vec<u8>, numbers: &(impl Iterator<Item = f64> + Clone)) {
    let are_integers = numbers.clone().all(|number| number.fract() == 0.0 && number.abs() < 1e15);
    let encode_number = |number: f64| {
        if are_integers { (number as i64).to_ne_bytes() } else { number.to_ne_bytes() }
    };
    let tagged_bytes = std::iter::once(if are_integers { b'q' } else { b'd' })
        .chain(numbers.clone().flat_map(encode_number));
    append_frame(data, &tagged_bytes.collect::<Vec<_>>());
}

/// Calls the function of `submission` on the problem in `request`. Returns `Err` only for an error that ends the task.
pub fn run_search(
    submission: &mut PythonSubmission,
    request: &SearchRequest,
) -> Result<SearchTrace, ExecutionError> {
    let encode_integers =
        |numbers: &[i32]| numbers.iter().flat_map(|number| number.to_ne_bytes()).collect();
    let (state_type, width, states) = match request.values {
        StateValues::Strings(names) => ("strings", 0, names.join("\0").into_bytes()),
        StateValues::Objects(names) => ("objects", 0, names.join("\0").into_bytes()),
        StateValues::Integers(numbers) => ("integers", 0, encode_integers(numbers)),
        StateValues::Tuples(width, numbers) => ("tuples", *width, encode_integers(numbers)),
    };
    let mut data = Vec::new();
    append_frame(&mut data, &states);
    for (adjacency, heuristic_values) in &request.directions {
        let offsets = adjacency.iter().scan(0.0, |offset, edges| {
            *offset += edges.len() as f64;
            Some(*offset)
        });
        append_numbers(&mut data, &std::iter::once(0.0).chain(offsets));
        append_numbers(&mut data, &adjacency.iter().flatten().map(|edge| f64::from(edge.0)));
        append_numbers(&mut data, &adjacency.iter().flatten().map(|edge| edge.1));
        append_numbers(&mut data, &heuristic_values.iter().copied());
    }
    let arguments: Vec<String> =
        request.arguments.iter().map(|argument| argument.to_python_name()).collect();
    let header = json!({
        "method": "run_search",
        "state_type": state_type,
        "width": width,
        "start": request.start,
        "goals": request.goals,
        "grid": request.grid,
        "weight": request.weight,
        "arguments": arguments,
        "max_expansions": request.max_expansions,
        "max_lines": request.max_lines,
        "counts_lines": request.counts_lines,
    });
    let reply = submission.send_request(&header, &data);
    let trace = reply.and_then(|reply| {
        parse_search_reply(&reply, request).unwrap_or_else(|| Err(make_protocol_error()))
    });
    let trace = trace.or_else(|error| {
        submission.end_process();
        SearchOutcome::from_error(error).map(SearchTrace::from)
    })?;
    // The process may still hold the allocated memory.
    if matches!(trace.outcome, SearchOutcome::LimitExceeded(Limit::Memory, _)) {
        submission.end_process();
    }
    Ok(trace)
}

/// Parses the `reply` to `request`. Returns `None` if it is malformed, which the student's code can cause.
fn parse_search_reply(
    reply: &[u8],
    request: &SearchRequest,
) -> Option<Result<SearchTrace, ExecutionError>> {
    let [outcome, report, details, path, log] = split_frames(reply).collect::<Vec<_>>()[..] else {
        return None;
    };
    let text = String::from_utf8_lossy(report).into_owned();
    let decode_states = |bytes: &[u8]| {
        bytes.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes)).collect::<Vec<_>>()
    };
    let expansions: Vec<_> = decode_states(log)
        .into_iter()
        .map(|entry| (entry & !BACKWARD_FLAG, entry & BACKWARD_FLAG != 0))
        .collect();
    let path = decode_states(path);
    let mut referenced_states = path.iter().chain(expansions.iter().map(|(state, _)| state));
    if referenced_states.any(|&state| state as usize >= request.count_states()) {
        return None;
    }
    let outcome = match outcome {
        b"path" if !path.is_empty() => SearchOutcome::Path(path),
        b"wrapped" if !path.is_empty() => SearchOutcome::WrappedPath(path, text),
        b"none" => SearchOutcome::NoPath(None),
        b"empty" => SearchOutcome::NoPath(Some(text)),
        b"invalid" => SearchOutcome::InvalidValue(text),
        b"raised" => match SearchOutcome::from_error(parse_packed_report(report)?) {
            Ok(outcome) => outcome,
            Err(error) => return Some(Err(error)),
        },
        b"expansions" => {
            SearchOutcome::LimitExceeded(Limit::Expansions, parse_packed_report(report)?)
        }
        b"lines" => SearchOutcome::LimitExceeded(Limit::Lines, parse_packed_report(report)?),
        b"deadlock" => SearchOutcome::LimitExceeded(Limit::Deadlock, parse_packed_report(report)?),
        _ => return None,
    };
    let details: Vec<&str> = str::from_utf8(details).ok()?.split(' ').collect();
    let [start_goal_test_count, operation_count, reported_cost, wrong_action_index] = details[..]
    else {
        return None;
    };
    Some(Ok(SearchTrace {
        outcome,
        expansions,
        start_goal_test_count: start_goal_test_count.parse().ok()?,
        reported_cost: reported_cost.parse().ok().map(|cost| (cost, 0.0)),
        is_cost_only: false,
        wrong_action_index: wrong_action_index.parse().ok(),
        operation_count: operation_count.parse().ok()?,
    }))
}
