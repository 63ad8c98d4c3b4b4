//! The course's `CONFIG`, `.test` and `.solution` files.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::error::Result;
use crate::grade::submission::files::{has_extension, walk_files};
use crate::input::Source;

const BLOCK_QUOTES: &str = "\"\"\"";

/// The `key: "value"` pairs of one file.
#[derive(Default)]
pub struct Properties(IndexMap<String, String>);

fn strip_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

impl Properties {
    /// Reads the file at `path`. A missing or blank file has no properties.
    pub fn read(path: &Path) -> Result<Self> {
        if !path.exists() || std::fs::read(path).is_ok_and(|bytes| bytes.trim_ascii().is_empty()) {
            return Ok(Self::default());
        }
        Self::parse(&Source::from_file(path, None)?)
    }

    fn parse(source: &Source) -> Result<Self> {
        let mut lines = source.text.lines();
        let mut properties = IndexMap::new();
        while let Some(line) = lines.next().map(strip_comment) {
            if line.is_empty() {
                continue;
            }
            let make_error = |cause: &str| {
                source.make_error_at(line, cause).with_help(
                    "write `key: \"value\"`, or `key: \"\"\"` and then lines that end with `\"\"\"`",
                )
            };
            let (key, value) =
                line.split_once(':').ok_or_else(|| make_error("this line has no key"))?;
            let value = if value.trim() == BLOCK_QUOTES {
                let is_content = |line: &&str| strip_comment(line) != BLOCK_QUOTES;
                if lines.clone().all(|line| is_content(&line)) {
                    return Err(make_error("this block has no end"));
                }
                lines.by_ref().take_while(is_content).collect::<Vec<_>>().join("\n")
            } else {
                value.trim().trim_matches('"').trim().to_owned()
            };
            properties.insert(key.trim().to_owned(), value);
        }
        Ok(Self(properties))
    }

    /// Returns the value of `key`, unless it is absent or empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// A `.test` file with its `.solution` file.
pub struct TestCase {
    pub path: PathBuf,
    pub test: Properties,
    pub solution: Properties,
}

impl TestCase {
    /// Reads the test cases under `directory` that are not disabled.
    pub fn read_all(directory: &Path) -> Result<Vec<Self>> {
        let mut cases = Vec::new();
        for path in walk_files(directory).flatten().filter(|path| has_extension(path, "test")) {
            let test = Properties::read(&path)?;
            if !test.get("disabled").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
                let solution = Properties::read(&path.with_extension("solution"))?;
                cases.push(Self { path, test, solution });
            }
        }
        Ok(cases)
    }

    pub fn get_class(&self) -> &str {
        self.test.get("class").unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::Properties;
    use crate::error::Result;
    use crate::input::Source;

    fn parse_properties(text: &str) -> Result<Properties> {
        Properties::parse(&Source { path: "a.test".into(), text: text.to_owned() })
    }

    #[test]
    fn comments_end_values_and_blocks() {
        let properties =
            parse_properties("a: \"x: y\" # z\nb: \"\"\"\n%#\n\"\"\" # end\nc: \"\"").unwrap();
        assert_eq!(
            ["a", "b", "c"].map(|key| properties.get(key)),
            [Some("x: y"), Some("%#"), None]
        );
    }

    #[test]
    fn malformed_lines_are_errors() {
        assert_eq!(
            parse_properties("a: \"\"\"\n%%").err().unwrap().cause(),
            "this block has no end"
        );
        assert_eq!(parse_properties("a = \"b\"").err().unwrap().cause(), "this line has no key");
    }
}
