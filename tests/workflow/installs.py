"""annualbert installed outside the checkout, borrowing this environment's dependencies."""

import subprocess
import sys
import sysconfig
import venv

from tests.workflow.project import CHECKOUT


def build_wheel(folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"-d{folder}"]
    subprocess.run(command, cwd=CHECKOUT, check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install(source, folder):
    """Gives the Python of a new environment, in which `source` is the only annualbert."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    (packages,) = folder.glob("lib/*/site-packages")
    # A path in a .pth file is searched, but the editable install's own .pth there is not read.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib") + "\n")
    options = "--quiet --no-deps --no-index --no-build-isolation --no-compile --ignore-installed"
    subprocess.run([python, "-m", "pip", "install", *options.split(), source], check=True)
    where = [python, "-I", "-c", "import annualbert; print(annualbert.__file__)"]
    assert subprocess.check_output(where, text=True).startswith(str(packages))
    return python
