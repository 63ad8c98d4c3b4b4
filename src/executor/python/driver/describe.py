"""Prints the interpreter's fingerprint, its executable, the user's package directory, and the
paths that it needs to read. A NUL byte precedes each field.
"""

import os
import site
import sys

is_virtual_environment = sys.prefix != sys.base_prefix
paths = [sys.executable, "" if is_virtual_environment else site.getusersitepackages(), *sys.path]
directories = [path for path in paths[1:] if os.access(os.path.join(path, ""), os.R_OK)]
packages = [name for path in directories for name in os.listdir(path) if name.endswith("-info")]
paths.insert(0, " ".join([sys.version, *sorted(packages)]))
# Exclude the rest of the prefix, which for a virtual environment may be a project directory.
for prefix in (sys.prefix, sys.base_prefix):
    paths += [os.path.join(prefix, name) for name in ("lib", "lib64", "pyvenv.cfg")]
sys.stdout.buffer.write(b"".join(b"\0" + os.fsencode(path) for path in paths))
