//! Converts source files to UTF-8. An encoding is never guessed.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::Regex;

use super::paths::{has_any_extension, has_extension};

/// C and C++ compilers accept any bytes in comments and string literals.
const C_EXTENSIONS: &str = "c cc cpp cxx h hh hpp";
const OTHER_SOURCE_EXTENSIONS: &str = "py java js mjs cjs ts rs go kt scala cs rb jl hs ml swift";

/// Python's encoding declaration (PEP 263). Group 1 is the name of the encoding.
static CODING_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A(?:[^\n]*\n)??[ \t]*#[^\n]*?coding[:=][ \t]*([-_.a-zA-Z0-9]+)")
        .expect("the pattern is valid")
});

/// The reason why a source file may behave differently here than on the student's machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EncodingProblem {
    /// The file is not UTF-8 and is unchanged. It runs correctly unless it is rejected.
    NotUtf8,
    /// Some bytes could not be decoded, so string literals may have changed.
    Undecodable,
}

/// Returns true if `name` has the extension of a programming language.
pub fn is_source(name: &Path) -> bool {
    has_any_extension(name, C_EXTENSIONS) || has_any_extension(name, OTHER_SOURCE_EXTENSIONS)
}

/// Decodes `bytes` by their byte order mark, or else as UTF-8. Invalid bytes become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Rewrites `bytes`, the contents of the source file `name`, so that a compiler or interpreter accepts them.
/// `build_command` compiles it, and may declare an encoding as `javac -encoding GBK` does.
pub fn convert_to_utf8(
    name: &Path,
    bytes: &mut Vec<u8>,
    build_command: &str,
) -> Option<EncodingProblem> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    // UTF-32, and UTF-16 without a byte order mark.
    if text.contains('\0') {
        return Some(EncodingProblem::Undecodable);
    }
    let coding = CODING_LINE.captures(&text).filter(|_| has_extension(name, "py"));
    let coding = coding.and_then(|captures| captures.get(1));
    if Encoding::for_bom(bytes).is_none() {
        if !is_malformed {
            return None;
        }
        let encoding_option =
            build_command.split_whitespace().skip_while(|word| *word != "-encoding").nth(1);
        let label = coding.map(|label| label.as_str()).or(encoding_option);
        let declares_other_encoding =
            label.is_some_and(|label| !label.to_lowercase().starts_with("utf"));
        if declares_other_encoding || has_any_extension(name, C_EXTENSIONS) {
            return Some(EncodingProblem::NotUtf8);
        }
    }
    let coding_range = coding.map(|label| label.range());
    let mut text = text.into_owned();
    if let Some(range) = coding_range {
        text.replace_range(range, "utf-8");
    }
    *bytes = text.into_bytes();
    is_malformed.then_some(EncodingProblem::Undecodable)
}

#[cfg(test)]
mod tests {
    use super::EncodingProblem::{NotUtf8, Undecodable};
    use super::*;

    fn convert_bytes(name: &str, bytes: &[u8]) -> (Vec<u8>, Option<EncodingProblem>) {
        let mut bytes = bytes.to_vec();
        let problem = convert_to_utf8(Path::new(name), &mut bytes, "");
        (bytes, problem)
    }

    #[test]
    fn byte_order_mark_overrides_the_coding_line() {
        let text = "\u{feff}#!/bin/python\n# coding: utf-16\nx = 'é'";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        assert_eq!(
            convert_bytes("a.py", &utf16),
            ("#!/bin/python\n# coding: utf-8\nx = 'é'".into(), None)
        );
        assert_eq!(
            convert_bytes("A.java", b"\xef\xbb\xbfclass A {}"),
            (b"class A {}".into(), None)
        );
    }

    #[test]
    fn unknown_encodings_are_reported() {
        let declared = b"# coding: gbk\n# \xd5\xc5";
        assert_eq!(convert_bytes("a.py", declared), (declared.into(), Some(NotUtf8)));
        let problem = convert_to_utf8(
            Path::new("A.java"),
            &mut vec![0xd5, 0xc5],
            "javac -encoding GBK A.java",
        );
        assert_eq!(problem, Some(NotUtf8));
        assert_eq!(convert_bytes("a.cpp", b"// \xe9"), (b"// \xe9".into(), Some(NotUtf8)));
        assert_eq!(convert_bytes("a.py", b"# \xe9"), ("# \u{fffd}".into(), Some(Undecodable)));
        assert_eq!(convert_bytes("a.py", b"\xff\xfe\0\0x\0\0\0").1, Some(Undecodable));
        assert_eq!(convert_bytes("a.py", "# é".as_bytes()), ("# é".into(), None));
    }
}
