"""Compiles new Python files to where Airflow's pods look. With a cache prefix, Python ignores __pycache__."""

import multiprocessing
import os
import sys
from collections.abc import Iterable
from compileall import compile_file
from functools import partial

# PYTHONPYCACHEPREFIX in src/airflow/pod/env.ts.
PREFIX = "/tmp/plenum-bytecode"


def compile_all(paths: Iterable[str]) -> None:
    sources = [path for path in paths if path.startswith(f"{sys.prefix}/") and path.endswith(".py")]
    sys.pycache_prefix = PREFIX
    # Pods add to these folders, as any uid with gid 0.
    os.umask(0o002)
    with multiprocessing.get_context("fork").Pool(min(4, os.cpu_count() or 1)) as pool:
        # Packages hold templates and samples that don't compile, and that nothing imports.
        pool.map(partial(compile_file, quiet=2), sources)
