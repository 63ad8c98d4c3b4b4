//! Computes the build identifier, and generates `MessageId` from the English message catalog.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

const CATALOG_PATH: &str = "src/report/messages/en.toml";
/// The comment after which the catalog has only entries for stored results.
const RETIRED_HEADING: &str = "# Retired entries";

/// Adds the name and the contents of every file under `path` to `hasher`, in sorted order.
fn hash_directory_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        (path.file_name(), fs::read(path)?).hash(hasher);
        return Ok(());
    }
    let mut children =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.retain(|path| !path.ends_with("__pycache__"));
    children.sort();
    children.iter().try_for_each(|path| hash_directory_tree(path, hasher))
}

/// Returns the variant name for a message `key`: `FaultTieCrash` for `fault.tie-crash`.
fn format_variant_name(key: &str) -> String {
    key.split(['.', '-']).map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// Returns the source of the enum `MessageId`, which has a variant for each current key of `catalog`.
fn generate_message_ids(catalog: &str) -> String {
    let current_lines = catalog.lines().take_while(|line| !line.starts_with(RETIRED_HEADING));
    let entries = current_lines.filter(|line| !line.starts_with('#'));
    let keys: Vec<&str> =
        entries.filter_map(|line| Some(line.split_once(" = ")?.0.trim_matches('"'))).collect();
    let variants: Vec<String> = keys.iter().map(|key| format_variant_name(key)).collect();
    format!(
        "/// Identifies an entry of the message catalogs.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum MessageId {{ {} }}

        impl MessageId {{
            /// Returns the key of the entry, which stored results also use.
            pub fn key(self) -> &'static str {{
                const KEYS: &[&str] = &{keys:?};
                KEYS[self as usize]
            }}
        }}",
        variants.join(", "),
    )
}

fn main() -> io::Result<()> {
    // Cache keys include this hash, so that a result of other code is never reused, even under one version number.
    let mut hasher = DefaultHasher::new();
    hash_directory_tree(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=HSTAR_BUILD={}+{:016x}", env!("CARGO_PKG_VERSION"), hasher.finish());

    let output_directory = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let source = generate_message_ids(&fs::read_to_string(CATALOG_PATH)?);
    fs::write(Path::new(&output_directory).join("message_id.rs"), source)
}
