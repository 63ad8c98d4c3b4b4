//! The compilers and runtimes that an autograder's `setup.sh` installs.

use crate::text::render_template;

/// The Debian packages of each tool that a command may run.
const PACKAGES: [(&str, &str); 14] = [
    ("python3", "python3"),
    ("python", "python-is-python3"),
    ("g++", "g++"),
    ("c++", "g++"),
    ("gcc", "gcc libc6-dev"),
    ("cc", "gcc libc6-dev"),
    ("clang", "clang"),
    ("clang++", "clang"),
    ("make", "make g++"),
    ("javac", "default-jdk-headless"),
    // `java Search.java` compiles, so a runtime alone is not enough.
    ("java", "default-jdk-headless"),
    ("node", "nodejs"),
    ("rustc", "rustc gcc libc6-dev"),
    ("go", "golang-go"),
];

/// An official release, for an image whose packaged version would reject valid programs.
struct Release {
    tool: &'static str,
    version: &'static str,
    url: &'static str,
    /// Installs the unpacked release from the working directory.
    install_command: &'static str,
}

const RELEASES: [Release; 2] = [
    Release {
        tool: "node",
        version: "26.15.1",
        url: "https://nodejs.org/dist/v{version}/node-v{version}-linux-x64.tar.gz",
        install_command: "cp bin/node /usr/local/bin/node",
    },
    Release {
        tool: "rustc",
        version: "1.100.1",
        url: "https://static.rust-lang.org/dist/rust-{version}-x86_64-unknown-linux-gnu.tar.gz",
        install_command: "./install.sh --components=rustc,rust-std-x86_64-unknown-linux-gnu",
    },
];

/// The tools that an assignment runs, each with its Debian packages.
pub struct RequiredTools(Vec<(&'static str, &'static str)>);

impl RequiredTools {
    /// Finds the tools that the shell `commands` name. Python is always included.
    pub fn from_commands(commands: &[String]) -> Self {
        let is_separator = |symbol: char| symbol.is_whitespace() || ";&|()'\"`=".contains(symbol);
        let words = commands.iter().flat_map(|command| command.split(is_separator));
        // `/usr/bin/gcc` is a tool, and `./gcc` is the student's program.
        let names: Vec<&str> = words
            .filter_map(
                |word| if word.starts_with('/') { word.rsplit('/').next() } else { Some(word) },
            )
            .chain(["python3"])
            .collect();
        Self(PACKAGES.into_iter().filter(|(tool, _)| names.contains(tool)).collect())
    }

    /// Returns shell code that appends the packages of each missing tool to `$packages`.
    pub fn format_package_checks(&self) -> String {
        let format_check = |(tool, packages): &(&str, &str)| {
            format!("command -v {tool} >/dev/null || packages=\"$packages {packages}\"")
        };
        self.0.iter().map(format_check).collect::<Vec<_>>().join("\n")
    }

    /// Returns shell code that replaces each tool whose version is older than its [`Release`].
    pub fn format_upgrades(&self) -> String {
        let format_upgrade = |release: &Release| {
            let values = [
                ("tool", release.tool.to_owned()),
                ("version", release.version.to_owned()),
                ("url", render_template(release.url, &[("version", release.version.to_owned())])),
                ("install_command", release.install_command.to_owned()),
            ];
            render_template(include_str!("upgrade.sh"), &values)
        };
        let is_used = |release: &&Release| self.0.iter().any(|(tool, _)| *tool == release.tool);
        RELEASES.iter().filter(is_used).map(format_upgrade).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::RequiredTools;

    #[test]
    fn tools_are_found_in_compound_commands() {
        let commands = ["cd src&&/usr/bin/g++ a.cpp;make", "./go {map}", "node search.js"];
        let RequiredTools(tools) = RequiredTools::from_commands(&commands.map(str::to_owned));
        let tools: Vec<&str> = tools.into_iter().map(|(tool, _)| tool).collect();
        assert_eq!(tools, ["python3", "g++", "make", "node"]);
    }
}
