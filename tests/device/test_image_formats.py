"""Witnesses with images of a stated format, on a real device; and proofs that wait for a format."""
import json

import pytest

DIM = """kernel void dim(read_only image2d_t in, write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, at) * 0.7f + 0.1f);
}
"""


@pytest.mark.parametrize("name, channel_type, size", [
    ("unorm8", "CL_UNORM_INT8", 1), ("snorm8", "CL_SNORM_INT8", 1), ("unorm16", "CL_UNORM_INT16", 2),
    ("snorm16", "CL_SNORM_INT16", 2), ("half", "CL_HALF_FLOAT", 2)])
def test_a_witness_replays_in_its_format(project, name, channel_type, size):
    project.write("k.cl", DIM)
    project.check("k.cl", f"--image-format=in={name}", f"--image-format=out={name}", "--format", "json", "-o", "r.json")
    [finding] = json.loads(project.read("r.json"))["files"][0]["kernels"][0]["findings"]
    for argument in finding["witness"]["args"]:
        width, height = argument["image"]["shape"]
        assert (argument["image"]["channel_type"], argument["size"]) == (channel_type, width * height * 4 * size)
    project.run("replay", "r.json", "--severity", "low", "--format", "json", "--device", "Portable")
    [witness] = json.loads(project.out)["witnesses"]
    assert {run["verdict"] for run in witness["runs"]} <= {"matches", "inside"}


def test_fix_aims_at_a_proof_that_waits(project):
    project.write("k.cl", DIM)
    said = project.run("fix", "--until", "identical", "--apply", "k.cl")
    assert "'dim' is now proved identical, given 'format in float' and 'format out float'" in said
    assert "identical as built, given 'format in float'" in project.check("k.cl")
