"""The recipes for hosted CI: their commands run here, on the archive."""
import json
import shutil

import pytest
import yaml

from project import BUILD, SOURCE


@pytest.fixture
def checkout(project, archive):
    project.write("k.cl", (SOURCE / "examples/pythagoras.cl").read_text())
    project.write("cldrift.toml", 'fail-on = "high"\n')
    project.environment["CLDRIFT_ARCHIVE"] = archive.as_uri()
    return project


def recipe(name):
    return yaml.safe_load((SOURCE / "recipes" / name).read_text())


@pytest.mark.skipif(not shutil.which("micromamba"), reason="actionlint comes from conda-forge")
def test_actionlint_accepts_the_workflow(project):
    prefix = BUILD / "archive/actionlint"
    if not (prefix / "bin/actionlint").exists():
        project.execute("micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge",
                        "actionlint", env=None)
    assert project.execute(prefix / "bin/actionlint", SOURCE / "recipes/github-actions.yml") == ""


def test_github(checkout):
    assert recipe("github-actions.yml")["permissions"]["actions"] == "read"
    install, check = (step["run"] for step in recipe("github-actions.yml")["jobs"]["kernels"]["steps"] if "run" in step)
    paths = checkout.temporary / "paths"
    checkout.environment |= {"RUNNER_TEMP": str(checkout.temporary), "GITHUB_PATH": str(paths)}
    checkout.execute("bash", "-ec", install)
    checkout.environment["PATH"] = f"{paths.read_text().strip()}:{checkout.environment['PATH']}"
    checkout.execute("bash", "-ec", check, status=1)
    [result] = json.loads(checkout.read("cldrift.sarif"))["runs"][0]["results"]
    assert result["ruleId"] == "nonfinite-flip"


def test_gitlab(checkout):
    job = recipe("gitlab-ci.yml")["cldrift"]
    checkout.environment |= job["variables"] | {"CI_PROJECT_DIR": str(checkout.root)}
    checkout.execute("bash", "-ec", "\n".join(job["before_script"] + job["script"]), status=1)
    [entry] = json.loads(checkout.read(job["artifacts"]["reports"]["codequality"]))
    assert (entry["check_name"], entry["location"]["path"]) == ("nonfinite-flip", "k.cl")
