import pytest

from project import BUILD


@pytest.fixture
def project(project):
    project.environment["POCL_CACHE_DIR"] = str(BUILD / "tests/pocl-cache")
    return project
