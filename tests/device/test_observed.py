"""`--input` and `--observed`, on what real devices produced."""
import io
import json

import numpy as np
import pytest

from project import BUILD, SOURCE

DATA = SOURCE / "tests/device/observed"
GIVEN = [DATA / "shade.cl", "--input", f"normal={DATA}/normal.npy", "--input", f"depth={DATA}/depth.npy",
         "--input", "fog=0.3"]


def save(project, name, array):
    stream = io.BytesIO()
    np.save(stream, array)
    return project.write(name, stream.getvalue())


def observe(project, light):
    save(project, "light.npy", light)
    return project.kernels(*GIVEN, "--observed", "light=light.npy")["shade"]["observation"]


def on_pocl(project):
    def buffer(name, data):
        return {"name": name, "size": len(data), "hex": data.hex()}

    args = [buffer(name, np.load(DATA / f"{name}.npy").tobytes()) for name in ("normal", "depth")]
    args += [buffer("light", bytes(1024)), {"name": "fog", "hex": np.float32(0.3).tobytes().hex()}]
    stage = {"program": 0, "kernel": "shade", "args": args, "global_size": [256], "local_size": [64],
             "outputs": ["light"]}
    project.write("bundle/bundle.json", json.dumps({
        "bundle": 1, "programs": [{"source": str(DATA / "shade.cl"), "options": ""}],
        "launches": [{"id": "shade", "title": "", "risky": False, "predictions": [], "stages": [stage]}]}))
    project.execute(BUILD / "bin/cldrift-device", "bundle", "--device", "Portable")
    results = json.loads(next((project.root / "bundle/results").iterdir()).read_text())
    return np.frombuffer(bytes.fromhex(results["launches"]["shade"]["outputs"]["light"]), np.float32)


def test_real_outputs_are_explained(project):
    pocl, nvidia = on_pocl(project), np.load(DATA / "light-nvidia.npy")
    assert np.count_nonzero(pocl != nvidia) > 10
    for light in pocl, nvidia:
        observation = observe(project, light)
        assert observation["verdict"] == "explained"
        assert observation["line"] == 8 and observation["element"].startswith("light[")
        assert set() < {cause["freedom"] for cause in observation["causes"]} <= {"contraction", "division", "builtin"}


@pytest.mark.parametrize("damage", [lambda x: x * np.float32(1.00002), lambda x: -x, lambda x: np.nan])
def test_a_corrupted_output_is_not(project, damage):
    light = np.load(DATA / "light-nvidia.npy")
    at = int(light.argmax())
    light[at] = damage(light[at])
    observation = observe(project, light)
    assert (observation["verdict"], observation["element"], observation["causes"]) == ("outside", f"light[{at}]", [])
    assert "rounding cannot explain" in project.check(*GIVEN, "--observed", "light=light.npy")


FLIP = """kernel void pick(global const float *h, global const float *l, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = h[i] * h[i] - l[i] * l[i] < 0 ? 7 : 3;
}
"""


def test_a_flip_explains_its_two_sides_and_nothing_between(project):
    project.write("pick.cl", FLIP)
    project.write("h.bin", np.array([2, 0.1, 1], "f4").tobytes())
    save(project, "l.npy", np.array([1, 0.1, 2], ">f4"))
    given = ["pick.cl", "--input", "h=h.bin", "--input", "l=l.npy"]
    for out, verdict in [([3, 3, 7], "as-written"), ([3, 7, 7], "explained"), ([3, 5, 7], "outside"),
                         ([7, 3, 7], "outside")]:
        save(project, "out.npy", np.array(out, "f4"))
        assert project.kernels(*given, "--observed", "out=out.npy")["pick"]["observation"]["verdict"] == verdict
    [finding] = project.kernels(*given)["pick"]["findings"]
    assert (finding["check"], finding["witness"]["work_item"]) == ("branch-flip", [1])
    save(project, "l.npy", np.array([1, 0.2, 2], "f4"))
    kernel = project.kernels(*given)["pick"]
    assert (kernel["control"], kernel["results"]) == ("stable", "identical") and "given-input" in kernel["assumes"]


def test_images_and_groups(project):
    project.write("k.cl", """kernel void halve(read_only image2d_t in, write_only image2d_t out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, read_imagef(in, at) / 3);
    }
    kernel void total(global const float *in, global float *out, local float *part) {
        part[get_local_id(0)] = in[get_global_id(0)] / 3;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = part[0] + part[1];
    }""")
    given = np.arange(1, 7, dtype="f4").reshape(2, 3)
    save(project, "in.npy", given)
    third = given * np.float32(1 / 3)

    def verdict(kernel, out, *more):
        save(project, "out.npy", out)
        found = project.kernels("k.cl", "--kernel", kernel, "--input", "in=in.npy", "--observed", "out=out.npy", *more)
        return found[kernel]["observation"]["verdict"], found[kernel]["observation"]["element"]

    assert verdict("halve", third) == ("explained", "out(1, 1).x")
    assert verdict("halve", third + np.eye(2, 3, 2, dtype="f4")) == ("outside", "out(2, 0).x")
    sums = third.reshape(3, 2).sum(1).repeat(2)
    assert verdict("total", sums, "--local-size", "2")[0] == "explained"
    assert verdict("total", sums[::-1], "--local-size", "2") == ("outside", "out[0]")
    assert "--local-size" in project.check("k.cl", "--kernel", "total", "--input", "in=in.npy", status=2)


@pytest.mark.parametrize("body, verdict, words", [
    ("out[get_global_id(0)] = native_exp(in[0]);", "unbounded", "no bound"),
    ("out[0] = in[get_global_id(0)];", "unbounded", "bug in the kernel"),
    ("out[get_global_id(0)] = in[get_global_id(0) + 1];", "unbounded", "bug in the kernel"),
    ("if (get_global_id(0) == 0) out[0] = in[0];", "outside", "every platform leaves 1")])
def test_what_has_no_bound_is_not_called_explained(project, body, verdict, words):
    project.write("k.cl", f"kernel void k(global const float *in, global float *out) {{ {body} }}")
    save(project, "in.npy", np.array([1, 2], "f4"))
    save(project, "out.npy", np.array([50, 60], "f4"))
    given = ["k.cl", "--input", "in=in.npy", "--observed", "out=out.npy"]
    assert project.kernels(*given)["k"]["observation"]["verdict"] == verdict
    assert words in project.check(*given)


@pytest.mark.parametrize("array, complaint", [
    (np.ones(256), "holds float64, but 'depth' holds float32"), (np.ones((16, 16), "f4").T, "Fortran order"),
    (np.array(["a"]), "no type of number"), (np.ones(0, "f4"), "holds 0 bytes")])
def test_an_array_that_does_not_fit_is_refused(project, array, complaint):
    save(project, "depth.npy", array)
    assert complaint in project.check(*GIVEN, "--input", "depth=depth.npy", status=2)


def test_other_mistakes_are_named(project):
    project.write("cut.npy", (DATA / "depth.npy").read_bytes()[:-3])
    assert "cut short" in project.check(*GIVEN, "--input", "depth=cut.npy", status=2)
    assert "--input fog=NUMBER" in project.check(*GIVEN[:-2], status=2)
    assert "no argument 'dept'" in project.check(*GIVEN, "--input", "dept=cut.npy", status=2)
    assert "no result" in project.check(*GIVEN, "--observed", f"depth={DATA}/depth.npy", status=2)
    project.write("launch.json", '{"launch": 3}')
    assert "version 3" in project.check(GIVEN[0], "--input", "launch.json", status=2)
