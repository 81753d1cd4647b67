"""Where the workflow's own files lie: in a wheel within the package, in a checkout beside it."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def shipped(name: str | Path) -> Path:
    """A file or folder by its path in the repository, such as `Snakefile` or `profiles`."""
    in_a_wheel = PACKAGE / "_shipped"
    return (in_a_wheel if in_a_wheel.is_dir() else PACKAGE.parent) / name
