//! The messages between hstar and the driver.
//!
//! A frame is a 32-bit length followed by that many bytes. A request is a JSON frame followed by a data frame.
//! A reply starts with a tag: `o` for a result, `l` for the last result of the process, and `e` for an error report.
//! Heartbeats may precede it: `h` at the start of a call, with the location of a top-level statement if there is one,
//! and `s` with the stack of a long-running call.

use crate::execution::{ErrorKind, ExecutionError};

const MAX_TEXT_BYTES: usize = 20_000;

/// Decodes at most [`MAX_TEXT_BYTES`] of `bytes` as UTF-8, without trailing whitespace.
pub fn decode_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_TEXT_BYTES)]).trim_end().to_owned()
}

/// Returns the error for code that corrupted the driver's channel.
pub fn make_protocol_error() -> ExecutionError {
    ExecutionError::from_student(
        ErrorKind::InvalidResult,
        "it interfered with hstar's Python driver",
    )
}

/// Parses a report of `hstar_errors.py`: the source, the kind, the exception's class and the text.
pub fn parse_report(report: &[&[u8]]) -> Option<ExecutionError> {
    let [source, kind, exception, text] = <[&[u8]; 4]>::try_from(report).ok()?.map(decode_text);
    Some(ExecutionError {
        exception: Some(exception).filter(|name| !name.is_empty()),
        ..ExecutionError::new(source.parse().ok()?, kind.parse().ok()?, text)
    })
}

/// Parses a report whose four fields are frames in `bytes`.
pub fn parse_packed_report(bytes: &[u8]) -> Option<ExecutionError> {
    parse_report(&split_frames(bytes).collect::<Vec<_>>())
}

/// Appends `bytes` to `buffer` as one frame.
pub fn append_frame(buffer: &mut Vec<u8>, bytes: &[u8]) {
    buffer.extend((bytes.len() as u32).to_le_bytes());
    buffer.extend(bytes);
}

/// Returns the complete frames in `bytes`.
pub fn split_frames(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let frame;
        (frame, bytes) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        Some(frame)
    })
}

/// Returns the native-endian `f64` values in `bytes`.
pub fn decode_floats(bytes: &[u8]) -> impl Iterator<Item = f64> {
    bytes.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes))
}
