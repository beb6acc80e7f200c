import csv

import pytest

from project import BUILD, SOURCE


@pytest.fixture(scope="session", autouse=True)
def pocl_cache():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POCL_CACHE_DIR", str(BUILD / "tests/pocl-cache"))
        yield


@pytest.fixture(scope="session")
def table():
    """The rows of functions.tsv, by name."""
    lines = [line for line in (SOURCE / "math/functions.tsv").read_text().splitlines() if not line.startswith("#")]
    return {row["name"]: row for row in csv.DictReader(lines, delimiter="\t")}
