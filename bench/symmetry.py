"""Measures how the cost of a proof grows with the launch, with and without symmetry. Ends with 1 on a miss."""
import json
import statistics
import sys
import tempfile
from pathlib import Path

from audit import Run, run, verdict

RUNS = 15
PRELUDE = """kernel void measured(global const float *in, local float *tile, global float *out)
{
    uint me = get_local_id(0), n = get_local_size(0);
    float x = in[get_global_id(0)];
    tile[me] = 0.3f * x * x + 0.7f * x;
    barrier(CLK_LOCAL_MEM_FENCE);
"""
KERNELS = {
    "stencil": """
    out[get_global_id(0)] = 0.2f * tile[me == 0 ? 0 : me - 1] + 0.6f * tile[me] + 0.2f * tile[min(me + 1, n - 1)];
}""",
    "tree sum": """
    for (uint gap = n / 2; gap > 0; gap /= 2) {
        if (me < gap)
            tile[me] += tile[me + gap];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        out[get_group_id(0)] = tile[0];
}""",
    "scan": """
    for (uint gap = 1; gap < n; gap *= 2) {
        float left = me >= gap ? tile[me - gap] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[me] += left;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = tile[me];
}"""}


def prove(path: Path, local: int, total: int, *more: str) -> Run:
    return run("check", path, "--no-cache", "--range", "in=[0,1]", "--tolerance", "abs:2e-3",
               "--local-size", str(local), "--global-size", str(total), *more)


def results_of(proof: Run) -> str:
    return str(json.loads(proof.report)["files"][0]["kernels"][0]["results"])


def against_smallest(path: Path, local: int, total: int, runs: int, *more: str) -> tuple[float, float, str]:
    """Gives the median ratios of processor time and of memory to those for 4 work-items, and the verdict.

    The two take turns, so that a change in the machine's speed falls on both.
    """
    pairs = [(prove(path, 4, 4), prove(path, local, total, *more)) for _ in range(runs)]
    if results_of(pairs[0][0]) != "within-tolerance":
        sys.exit("the tolerance is not proved for 4 work-items")
    return (statistics.median(large.cpu_seconds / small.cpu_seconds for small, large in pairs),
            statistics.median(large.mebibytes / small.mebibytes for small, large in pairs), results_of(pairs[0][1]))


def measure(name: str, path: Path) -> bool:
    time, memory, results = against_smallest(path, 1024, 2**20, RUNS)
    is_met = verdict(max(time, memory) <= 1.5 and results == "within-tolerance",
                     f"{name}: 2^20 work-items take {time:.2f} times the time of 4, and {memory:.2f} times the memory "
                     f"({results})")
    for local, total in (4, 4), (64, 64), (1024, 1024), (1024, 8192), (1024, 2**20):
        time, _, results = against_smallest(path, local, total, 1, "--no-symmetry")
        print(f"         --no-symmetry, {total} work-items: {time:.1f} times the time ({results})")
    return is_met


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "measured.cl")
        met = []
        for name, body in KERNELS.items():
            path.write_text(PRELUDE + body)
            met.append(measure(name, path))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
