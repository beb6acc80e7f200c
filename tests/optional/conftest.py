"""Tests that are too slow for CI, or need root or conda-forge. `scripts/test --optional` runs them."""
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def archive():
    return Path(os.environ["CLDRIFT_ARCHIVE"])


@pytest.fixture(scope="session")
def unpacked(archive, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("my tools")
    subprocess.run(["tar", "-xzf", archive, "-C", prefix, "--strip-components", "1"], check=True)
    return prefix
