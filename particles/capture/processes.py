"""Starting one of this package's modules in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import particles


def start_module(name: str, **options: Any) -> "subprocess.Popen[bytes]":
    """It runs from this very copy of the package, whatever the working folder holds. Its input and output are pipes."""
    paths = filter(None, (str(Path(particles.__file__).parents[1]), os.environ.get("PYTHONPATH")))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
        **options,
    )
