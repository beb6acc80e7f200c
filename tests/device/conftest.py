import textwrap

import pytest

from project import BUILD, MODULE_HOST, SOURCE


@pytest.fixture
def project(project):
    project.environment["POCL_CACHE_DIR"] = str(BUILD / "tests/pocl-cache")
    return project


@pytest.fixture
def host(project):
    """Writes a short program on hosts/bare.py, and gives its command. Each keyword becomes a string in it."""
    project.environment |= MODULE_HOST | {"PYTHONPATH": str(SOURCE / "tests/device/hosts")}

    def written(body, **texts):
        given = "".join(f"{name} = {text!r}\n" for name, text in texts.items())
        project.write("host.py", "import os, sys\nfrom bare import *\n" + given + textwrap.dedent(body))
        return ["/usr/bin/python3", "-B", "host.py"]

    return written
