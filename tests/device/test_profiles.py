"""`cldrift probe`, and comparing profiles."""
import json
import re

from project import BUILD, SOURCE

KERNELS = """kernel void one_statement(global float *x, float a, float b, float c) { *x = a * b + c; }
kernel void two_statements(global float *x, float a, float b, float c) { float t = a * b; *x = t + c; }
kernel void quotient(global float *x, float a, float b) { *x = a / b; }
kernel void leg(global float *x, float h, float l) { float hh = h * h, ll = l * l; *x = sqrt(hh - ll); }
"""


def results(project, platforms):
    return {name: kernel["results"] for name, kernel in project.kernels("k.cl", "--platforms", platforms).items()}


def test_two_profiles_are_compared_alone(project):
    project.write("k.cl", KERNELS)
    names = "one_statement", "two_statements", "quotient", "leg"
    for platforms, expected in [("nvidia,pocl-cpu", "identical differ differ differ"),
                                ("pocl-cpu,nvidia", "identical differ differ differ"),
                                ("ieee,pocl-cpu", "differ identical identical identical"),
                                ("nvidia,nvidia", "identical identical differ differ"),
                                ("ieee,ieee", "identical identical identical identical")]:
        assert results(project, platforms) == dict(zip(names, expected.split())), platforms
    assert "as-profiled" in project.kernels("k.cl", "--platforms", "nvidia,pocl-cpu")["one_statement"]["assumes"]


def test_a_finding_says_when_shipped_profiles_disagree(project):
    project.write("k.cl", KERNELS)
    noted = {name for name, kernel in project.kernels("k.cl").items() for finding in kernel["findings"]
             if any("nvidia and pocl-cpu disagree" in note["message"] for note in finding["notes"])}
    assert noted == {"two_statements", "leg"}


def test_the_probe_measures_pocl_as_it_is_shipped(project):
    project.run("probe", "--export", "bundle")
    project.execute(BUILD / "bin/cldrift-device", "bundle", "--device", "Portable", "-j2")
    summary = project.run("probe", "--results", "bundle", "-o", "mine.json")
    assert "product + value: fused on the left" in summary
    mine = json.loads(project.read("mine.json"))
    assert (mine["name"], mine["device"]["platform"]) == ("mine", "Portable Computing Language")
    for name in "pocl-cpu", "nvidia":
        assert json.loads((SOURCE / f"profiles/{name}.json").read_text())["habits"].keys() == mine["habits"].keys()
    # Functions and conversions vary with the processor.
    shipped = json.loads((SOURCE / "profiles/pocl-cpu.json").read_text())["habits"]
    for situation, habit in mine["habits"].items():
        if situation.startswith(("contraction", "division", "subnormals", "fp64")) and "fast math" not in situation:
            assert habit == shipped[situation], situation
    project.write("k.cl", KERNELS)
    assert results(project, "mine.json,nvidia") == results(project, "pocl-cpu,nvidia")

    assert mine["departures"].keys() == {"float", "double"}
    wrong = mine["departures"]["float"]
    assert wrong["sinpi(1)"] == {"gives": "-0", "prescribed": "0"} and "sinpi(1) gives -0, not 0" in summary
    assert {re.search(r"\w+", call)[0] for call in wrong} <= {"cospi", "fract", "lgamma_r", "sinpi", "tanh", "tanpi"}

    # What did not run is not recorded as right.
    [path] = (project.root / "bundle/results").iterdir()
    measured = json.loads(path.read_text())
    for launch in json.loads(project.read("bundle/bundle.json"))["launches"]:
        if launch["title"] == "prescribed values in double":
            del measured["launches"][launch["id"]]
    path.write_text(json.dumps(measured))
    assert "not measured: prescribed values in double" in project.run("probe", "--results", "bundle", "-o", "less.json")
    assert json.loads(project.read("less.json"))["departures"].keys() == {"float"}


def test_wrong_profiles_are_refused(project):
    project.write("k.cl", KERNELS)
    project.write("new.json", '{"profile": 2}')
    project.write("odd.json", '{"profile": 1, "name": 3}')
    for platforms, complaint in [("nvidia", "two profiles"), ("nvidia,amd", "no profile is named 'amd'"),
                                 ("ieee,new.json", "version 2"), ("ieee,odd.json", "name"),
                                 ("ieee,absent.json", "cannot read absent.json")]:
        assert complaint in project.check("k.cl", "--platforms", platforms, status=2)
