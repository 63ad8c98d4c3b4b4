"""Compiles the trusted module on standard input to bytecode, without executing it."""

import marshal
import sys
from importlib.util import MAGIC_NUMBER

# The header of an unchecked hash-based `.pyc` file, which Python loads without reading the source.
HEADER = MAGIC_NUMBER + b"\1\0\0\0" + bytes(8)
code = marshal.dumps(compile(sys.stdin.buffer.read(), "module", "exec", dont_inherit=True))
sys.stdout.buffer.write(sys.implementation.cache_tag.encode() + b"\0" + HEADER + code)
