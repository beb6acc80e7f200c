"""cldrift_read_imagef against the formulas of OpenCL C, "Addressing and Filter Modes"."""
import itertools

import numpy as np
import pytest

from runner import Image, Runner

# Each kind of image: its coordinate's type, and its size on each axis. An array's last axis is its layers.
KINDS = {"1d": ("float", [7]), "1d_array": ("float2", [7, 3]), "2d": ("float2", [7, 5]),
         "2d_array": ("float4", [7, 5, 3]), "3d": ("float4", [7, 5, 3])}
MODES = [(normalised, address, filtering) for normalised in ("FALSE", "TRUE") for filtering in ("NEAREST", "LINEAR")
         for address in ["NONE", "CLAMP_TO_EDGE", "CLAMP"] + ["REPEAT", "MIRRORED_REPEAT"] * (normalised == "TRUE")]
COUNT = 4096


@pytest.fixture(scope="module")
def runner():
    modes = ", ".join("CLK_NORMALIZED_COORDS_{} | CLK_ADDRESS_{} | CLK_FILTER_{}".format(*mode) for mode in MODES)
    return Runner(f"constant int modes[] = {{{modes}}};" + "".join(f"""
        kernel void read_{kind}(global float4 *out, read_only image{kind}_t image, global const float4 *at, int mode) {{
            size_t i = get_global_id(0);
            out[i] = cldrift_read_imagef(image, modes[mode], *(global const {coordinate} *)(at + i));
        }}""" for kind, (coordinate, _) in KINDS.items()))


def weighted_texels(s, size, normalised, address, filtering):
    """Each texel's index on one axis, with its weight. Coordinates are rounded to float, as in the specification."""
    if address == "REPEAT":
        s = s - np.floor(s)
    elif address == "MIRRORED_REPEAT":
        s = np.abs(s - 2 * np.rint(s / 2))
    u = s * np.float32(size if normalised == "TRUE" else 1) - np.float32(0.5 if filtering == "LINEAR" else 0)
    first = np.floor(u).astype(np.float64)
    weight = u - first if filtering == "LINEAR" else 0 * first
    inside = {"REPEAT": lambda i: i % size, "CLAMP": lambda i: np.clip(i, -1, size)}.get(
        address, lambda i: np.clip(i, 0, size - 1))
    return [(inside(first).astype(int), 1 - weight), (inside(first + 1).astype(int), weight)]


def sampled(kind, texels, at, mode):
    sizes = KINDS[kind][1]
    axes = [weighted_texels(at[:, axis], size, *mode) for axis, size in enumerate(sizes)]
    if "array" in kind:
        axes[-1] = [(np.clip(np.rint(at[:, len(sizes) - 1]), 0, sizes[-1] - 1).astype(int), np.ones(len(at)))]
    bordered = np.pad(texels.astype(np.float64), [(1, 1)] * len(sizes) + [(0, 0)])
    return sum(bordered[tuple(index + 1 for index, _ in reversed(corner))]
               * np.prod([weight for _, weight in corner], axis=0)[:, None] for corner in itertools.product(*axes))


def coordinates(rng, normalised):
    """Inside and outside, on the texels' edges and centres, and far away."""
    at = np.concatenate([rng.uniform(-3, 10, (COUNT // 2, 4)), rng.integers(-6, 20, (COUNT // 4, 4)) / 2,
                         rng.uniform(-1, 1, (COUNT // 4, 4)) * 2.0**rng.integers(-40, 40, (COUNT // 4, 4))])
    return (at / 4 if normalised == "TRUE" else at).astype(np.float32)


@pytest.mark.parametrize("kind", KINDS)
def test_every_sampler_follows_the_specification(runner, kind, table):
    rng = np.random.default_rng(4)
    largest = 0
    for number, mode in enumerate(MODES):
        texels = rng.uniform(-1, 1, (*reversed(KINDS[kind][1]), 4)).astype(np.float32)
        at = coordinates(rng, mode[0])
        result = runner.same(f"read_{kind}", COUNT, np.zeros((COUNT, 4), np.float32), Image(kind, texels), at,
                             np.int32(number), group=64)
        ulps = np.abs(result - sampled(kind, texels, at, mode)).max() * 2**24
        assert ulps <= (float(table["cldrift_read_imagef"]["float_error"]) if mode[2] == "LINEAR" else 0), mode
        largest = max(largest, ulps)
    print(f"{kind}: {largest:.3f} ulps")


def test_tiny_texels_give_the_same_bits_with_flushing(runner):
    rng = np.random.default_rng(5)
    texels = (rng.choice([-1, 1], (3, 5, 7, 4)) * rng.uniform(1, 8, (3, 5, 7, 4)) * 2.0**-126).astype(np.float32)
    result = runner.same("read_3d", COUNT, np.zeros((COUNT, 4), np.float32), Image("3d", texels),
                         coordinates(rng, "FALSE"), np.int32(MODES.index(("FALSE", "CLAMP", "LINEAR"))), group=64)
    assert np.count_nonzero(result) > COUNT / 10
