//! Reads a process's standard error in bounded memory.

use std::collections::VecDeque;
use std::io::Read;

const HEAD_BYTES: u64 = 8 << 10;
const TAIL_BYTES: usize = 8 << 10;

/// Reads `stream` to its end, and returns its first and last bytes. A JVM names an exception
/// before the stack trace, and Python after it.
pub fn read_excerpt(mut stream: impl Read) -> String {
    let mut excerpt = Vec::new();
    let _ = (&mut stream).take(HEAD_BYTES).read_to_end(&mut excerpt);
    let mut tail = VecDeque::new();
    let mut is_truncated = false;
    while std::io::copy(&mut (&mut stream).take(64 << 10), &mut tail).is_ok_and(|count| count > 0) {
        let excess = tail.len().saturating_sub(TAIL_BYTES);
        is_truncated |= excess > 0;
        tail.drain(..excess);
    }
    if is_truncated {
        excerpt.extend(b"\n...\n");
    }
    excerpt.extend(tail);
    String::from_utf8_lossy(&excerpt).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn excerpt_keeps_head_and_tail_of_long_stream() {
        let text = format!("first\n{}last\n", "middle\n".repeat(100_000));
        let excerpt = read_excerpt(text.as_bytes());
        assert!(excerpt.starts_with("first\n") && excerpt.ends_with("last\n"));
        assert!(excerpt.len() < 20_000);
        assert_eq!(read_excerpt("short".as_bytes()), "short");
    }
}
