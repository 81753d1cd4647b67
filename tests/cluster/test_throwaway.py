import subprocess
from contextlib import suppress
from pathlib import Path

from tests.cluster.throwaway import SCRIPT, skip_unless_slurm_can_run, until


def processes_in(namespace):
    found = []
    for link in Path("/proc").glob("[0-9]*/ns/net"):
        with suppress(OSError):
            found += [link] * (str(link.readlink()) == namespace)
    return found


def test_the_cluster_is_private_and_goes_when_its_script_is_terminated():
    skip_unless_slurm_can_run()
    configuration = sorted(Path("/etc/slurm").iterdir())
    inside = "readlink /proc/self/ns/net; sleep 600"
    with subprocess.Popen(
        [SCRIPT, "sh", "-c", inside], stdout=subprocess.PIPE, text=True
    ) as script:
        try:
            network = script.stdout.readline().strip()
            assert network != str(Path("/proc/self/ns/net").readlink())
            assert len(processes_in(network)) >= 5
            assert sorted(Path("/etc/slurm").iterdir()) == configuration
        finally:
            script.terminate()
    until(lambda: not processes_in(network), "the daemons to end")
