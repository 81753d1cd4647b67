from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The files that drive Snakemake take minutes, and would leave one worker busy at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("workflow", "formats"))


@pytest.fixture(scope="session")
def shared_data():
    """Real data, which may not be shipped and so lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return folder
