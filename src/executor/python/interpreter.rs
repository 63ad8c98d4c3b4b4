//! Finds the Python interpreter and the paths that it needs to read.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use crate::batch::lock_ignoring_poison;
use crate::error::{Error, Result};
use crate::executor::sandbox;

const DESCRIBE_SCRIPT: &str = include_str!("driver/describe.py");
const DEFAULT_EXECUTABLE: &str = if cfg!(windows) { "python" } else { "python3" };
const VIRTUAL_ENVIRONMENT_EXECUTABLE: &str =
    if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
const INSTALL_HELP: &str = "install Python 3.8 or later, or select an interpreter with `--python`; in a spec, set `interpreter` under `[python]`";

/// The number of uses after which a module is precompiled. Fewer uses do not recover the cost of compiling.
const MIN_USES_TO_COMPILE: usize = 12;

/// A compiled module.
struct Bytecode {
    /// The interpreter's tag in the name of a `.pyc` file, such as `cpython-313`.
    cache_tag: String,
    bytes: Vec<u8>,
}

/// A Python installation.
pub struct Interpreter {
    /// The real executable, not a shim.
    pub executable: PathBuf,
    /// The target directory of `pip install --user`, or an empty path.
    pub user_packages: PathBuf,
    /// The files and directories that the interpreter needs to read.
    pub readable_paths: Vec<PathBuf>,
    /// The interpreter's version and its installed packages.
    pub fingerprint: String,
    /// The use count of each source text, and its bytecode once it is compiled.
    bytecode_cache: Mutex<HashMap<blake3::Hash, (usize, Option<Bytecode>)>>,
}

impl Interpreter {
    /// Returns the interpreter or virtual environment at `configured_path`, or `python3`. The result is cached.
    pub fn find(configured_path: Option<&Path>) -> Result<Arc<Self>> {
        static INTERPRETERS: Mutex<Vec<(Option<PathBuf>, Arc<Interpreter>)>> =
            Mutex::new(Vec::new());
        let mut interpreters = lock_ignoring_poison(&INTERPRETERS);
        if let Some((_, interpreter)) =
            interpreters.iter().find(|(path, _)| path.as_deref() == configured_path)
        {
            return Ok(Arc::clone(interpreter));
        }
        let path = match configured_path {
            Some(directory) if directory.is_dir() => directory.join(VIRTUAL_ENVIRONMENT_EXECUTABLE),
            _ => configured_path.unwrap_or(Path::new(DEFAULT_EXECUTABLE)).to_owned(),
        };
        let mut interpreter = Self::query_installation(&path)?;
        // A job's reserved user ID cannot access an interpreter in root's home directory.
        if configured_path.is_none() && !sandbox::can_access(&interpreter.executable) {
            interpreter = Self::query_installation(Path::new("/usr/bin/python3"))?;
        }
        let interpreter = Arc::new(interpreter);
        interpreters.push((configured_path.map(Path::to_owned), Arc::clone(&interpreter)));
        Ok(interpreter)
    }

    /// Returns the path and the contents of the `.pyc` file for the trusted module `name`.
    /// Returns `None` until `source` has been used [`MIN_USES_TO_COMPILE`] times.
    pub fn get_cached_bytecode(&self, name: &Path, source: &[u8]) -> Option<(PathBuf, Vec<u8>)> {
        let mut bytecode_cache = lock_ignoring_poison(&self.bytecode_cache);
        let (use_count, bytecode) = bytecode_cache.entry(blake3::hash(source)).or_default();
        *use_count += 1;
        if *use_count == MIN_USES_TO_COMPILE {
            *bytecode = self.compile_module(source);
        }
        let Bytecode { cache_tag, bytes } = bytecode.as_ref()?;
        Some((
            name.with_file_name("__pycache__")
                .join(format!("{}.{cache_tag}.pyc", name.file_stem()?.to_str()?)),
            bytes.clone(),
        ))
    }

    /// Returns the bytecode of `source`, or `None` if it does not compile.
    fn compile_module(&self, source: &[u8]) -> Option<Bytecode> {
        let mut command = Command::new(&self.executable);
        command
            .args(["-I", "-S", "-c", include_str!("driver/precompile.py")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let write_result = std::io::Write::write_all(&mut child.stdin.take()?, source);
        let output = child
            .wait_with_output()
            .ok()
            .filter(|output| write_result.is_ok() && output.status.success())?
            .stdout;
        let tag_length = output.iter().position(|&byte| byte == 0)?;
        Some(Bytecode {
            cache_tag: String::from_utf8_lossy(&output[..tag_length]).into_owned(),
            bytes: output[tag_length + 1..].to_vec(),
        })
    }

    /// Runs [`DESCRIBE_SCRIPT`] in `program` without a sandbox. `-I` prevents imports from the working directory.
    fn query_installation(program: &Path) -> Result<Self> {
        let output = Command::new(program)
            .args(["-I", "-c", DESCRIBE_SCRIPT])
            .stdin(Stdio::null())
            .output()
            .map_err(|error| Error::from_io("run", program, &error).with_help(INSTALL_HELP))?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        let mut fields = stdout.split('\0').skip(1);
        let fingerprint = fields.next().unwrap_or_default().to_owned();
        let mut paths = fields.map(PathBuf::from);
        match (paths.next(), paths.next()) {
            (Some(executable), Some(user_packages)) if output.status.success() => {
                let readable_paths = paths
                    .chain([user_packages.clone()])
                    .chain(executable.canonicalize())
                    .filter(|path| path.is_absolute())
                    .collect();
                Ok(Self {
                    executable,
                    user_packages,
                    readable_paths,
                    fingerprint,
                    bytecode_cache: Mutex::default(),
                })
            }
            _ => Err(Error::new(format!(
                "`{}` is not a working Python 3 interpreter",
                program.display()
            ))
            .with_help(INSTALL_HELP)),
        }
    }
}
