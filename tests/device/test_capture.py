"""`cldrift capture` on unmodified programs, and `cldrift check` on what it writes."""
import json
import tomllib

from project import BUILD, MODULE_HOST, SOURCE

PIPELINE = ["/usr/bin/python3", "-W", "ignore", str(SOURCE / "tests/device/hosts/pipeline.py")]


def capture(project, *command, options=(), status=0):
    """Gives each kernel's section of cldrift.toml, once the program has behaved as it does alone."""
    project.execute(*command, status=status)
    alone = project.out
    project.run("capture", "-o", "seen", *options, "--", *command, status=status)
    assert project.out == alone != ""
    sections = tomllib.loads(project.read("seen/cldrift.toml"))["override"]
    return {section["kernels"][0]: section for section in sections if "kernels" in section}


def test_pyopencl(project):
    project.environment |= MODULE_HOST
    header = project.write("include/gain.h", "#pragma once\n#define GAIN (0.37f * STEPS)\n")
    seen = capture(project, *PIPELINE, "3", options=["--launch", "amplify"], status=3)
    header.unlink()
    amplify, detect = seen["amplify"], seen["detect"]
    assert (amplify["global-size"], amplify["local-size"]) == ("64", "16")
    assert amplify["observed-ranges"] == {"signal": [0.5, 1.5], "bias": [-1, 0.25]}
    assert (detect["observed-ranges"]["limits.count"], detect["observed-ranges"]["limits.level"]) == (64, [0.25, 0.75])
    assert detect["fed-by"] == {"sample": amplify["files"][0] + ":amplify.louder"}
    assert "fed-by" not in amplify and "local-size" not in seen["brighten"]
    assert seen["brighten"]["observed-ranges"] == {
        "picture.x": [0.2, 1], "picture.y": 0, "picture.z": 0, "picture.w": 1, "sampler": 0x12}
    assert seen["brighten"]["format"] == {"picture": "unorm8"}

    kernels = project.kernels("seen")
    assert any("that a capture saw" in hint for hint in kernels["amplify"]["hints"])
    assert set(kernels) == set(seen) > {"amplify", "detect", "brighten"}
    assert "never_launched" not in kernels
    assert kernels["amplify"]["results"] == "differ"
    assert "observed-ranges" in kernels["amplify"]["assumes"]
    assert kernels["detect"]["control"] == "flips"
    assert any(hint.startswith("stable alone") for hint in kernels["detect"]["hints"])

    launch = "seen/launch.json"
    kept = project.kernels("seen", "--kernel", "amplify", "--input", launch, "--observed", launch)
    assert kept["amplify"]["observation"]["verdict"] == "explained"
    assert [cause["freedom"] for cause in kept["amplify"]["observation"]["causes"]] == ["contraction"]


def test_only_conditions_that_every_launch_met_are_written(project):
    project.environment |= MODULE_HOST
    host = [*PIPELINE[:-1], str(SOURCE / "tests/device/hosts/scatter.py")]
    seen = capture(project, *host)
    sizes = ["global-size.x <= 32", "global-size.y <= 4", "global-offset.x == 0", "global-offset.y == 0"]
    assert (seen["rows"]["assume"], seen["scatter"]["distinct"]) == ([*sizes, "pitch >= global-size.x"], ["order"])
    assert {kernel["results"] for kernel in project.kernels("seen").values()} == {"identical"}
    seen = capture(project, *host, "break")
    assert seen["rows"]["assume"] == sizes and "distinct" not in seen["scatter"]


def test_a_launch_with_an_offset_is_stated_kept_and_replayed(project):
    project.environment |= MODULE_HOST
    seen = capture(project, *PIPELINE[:-1], str(SOURCE / "tests/device/hosts/halo.py"), options=["--launch", "smooth"])
    assert (seen["smooth"]["global-size"], seen["smooth"]["assume"]) == ("64", ["global-offset.x == 2"])
    launch = "seen/launch.json"
    assert json.loads(project.read(launch))["launch"] == 2
    kept = project.kernels("seen", "--input", launch, "--observed", launch)["smooth"]
    assert kept["observation"]["verdict"] in ("explained", "as-written")

    project.check("seen", "--format", "json", "-o", "report.json")
    project.run("replay", "report.json", "--severity", "low", "--format", "json", "--device", "Portable")
    [witness] = json.loads(project.out)["witnesses"]
    assert {run["verdict"] for run in witness["runs"]} == {"matches"}
    project.run("replay", "report.json", "--severity", "low", "--export", "bundle")
    bundle = json.loads(project.read("bundle/bundle.json"))
    assert (bundle["bundle"], bundle["launches"][0]["stages"][0]["global_offset"]) == (2, [2])


def test_the_stated_offsets_cover_every_launch(project):
    project.environment |= MODULE_HOST
    seen = capture(project, *PIPELINE[:-1], str(SOURCE / "tests/device/hosts/halo.py"), "tiles")
    assert seen["smooth"]["assume"] == ["global-size.x <= 16", "global-offset.x <= 50", "global-offset.x >= 2"]


def test_clblast(project):
    seen = capture(project, BUILD / "tests/device/clblast-host")
    assert set(seen) == {"Xaxpy", "Xdot", "XdotEpilogue"}
    assert seen["Xaxpy"]["observed-ranges"]["arg_alpha"] == 0.3
    assert seen["Xaxpy"]["observed-ranges"]["xgm"] == [1, 13.375]
    assert seen["Xdot"]["fed-by"]["ygm"].endswith(":Xaxpy.ygm")
    assert seen["XdotEpilogue"]["fed-by"]["input"].endswith(":Xdot.output")
    kernels = project.kernels("seen")
    assert {name: (kernel["control"], kernel["results"]) for name, kernel in kernels.items()} == dict.fromkeys(
        seen, ("stable", "differ"))
    assert 0 < kernels["Xaxpy"]["outputs"][0]["witnessed_gap"] <= kernels["Xaxpy"]["outputs"][0]["proved_gap"] < 1e-5


def test_viennacl(project):
    seen = capture(project, BUILD / "tests/device/viennacl-host")
    ranges = seen["avbv_cpu_cpu"]["observed-ranges"]
    assert (ranges["fac2"], ranges["fac3"], ranges["size1.z"], ranges["vec2"]) == (0.3, 0.7, 100, [1, 13.375])
    kernels = project.kernels("seen")
    assert set(kernels) == set(seen)
    assert kernels["assign_cpu"]["results"] == "identical"
    assert (kernels["avbv_cpu_cpu"]["control"], kernels["avbv_cpu_cpu"]["results"]) == ("stable", "differ")


def test_records_from_another_machine(project):
    project.execute(BUILD / "tests/device/clblast-host", env=project.environment | {
        "OPENCL_LAYERS": str(BUILD / "lib/cldrift/libcldrift-capture.so"), "CLDRIFT_RECORDS": "records"})
    project.write("records", project.read("records") + "extremes 12 cut sh")
    assert "1 records were cut short" in project.run("capture", "--records", "records", "-o", "seen")
    assert len(json.loads(project.read("seen/capture.json"))["kernels"]) == 3
    project.write("seen/notes.txt", "mine")
    assert "no launch of 'Xgemm' was kept" in project.run("capture", "--records", "records", "-o", "seen", "--launch",
                                                          "Xgemm", status=2)
    assert project.read("seen/notes.txt") == "mine"
    project.write("records", "records 3 .\n")
    assert "version 3" in project.run("capture", "--records", "records", "-o", "seen", status=2)


def test_what_cannot_be_captured(project):
    assert "name a program" in project.run("capture", status=2)
    assert "cannot run ./absent" in project.run("capture", "--", "./absent", status=2)
    assert "made no OpenCL call" in project.run("capture", "--", "true", status=2)
    assert "made no OpenCL call" in project.run("capture", "--", "sh", "-c", "exit 7", status=7)
    project.write("work/cldrift.toml", "mine")
    assert "holds other files" in project.run("capture", "-o", "work", "--", "touch", "ran", status=2)
    assert project.read("work/cldrift.toml") == "mine" and not (project.root / "ran").exists()
