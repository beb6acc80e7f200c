"""Times cldrift on 14 small questions against the faster solver on their direct encoding. Ends with 1 on a miss."""
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from audit import run, verdict

QUERIES = Path(__file__).with_name("queries")
CAP = 30.0
TYPES = {"f32": ("float", 2.0**-19), "f64": ("double", 2.0**-48)}


def faster_solver(query: Path) -> float:
    """The second solver gets only as long as the first took."""
    best = CAP
    for solver in "cvc5", "z3":
        start = time.monotonic()
        try:
            answer = subprocess.run([solver, query], capture_output=True, text=True, timeout=best).stdout.strip()
        except subprocess.TimeoutExpired:
            continue
        if answer == query.name.split("_")[0]:
            best = min(best, time.monotonic() - start)
    return best


def main() -> int:
    ratios, decided = [], 0
    for query in sorted(QUERIES.glob("*.smt2")):
        name, _, suffix = query.stem.rpartition("_")
        real, tolerance = TYPES[suffix]
        limit = ["--tolerance", f"abs:{tolerance!r}"] if name == "unsat_tol" else []
        runs = [run("check", QUERIES / "questions.cl", "--kernel", name, f"-DREAL={real}", "--no-cache", *limit)
                for _ in range(5)]
        results = json.loads(runs[0].report)["files"][0]["kernels"][0]["results"]
        decided += results != "undecided" and (results == "differ") == name.startswith("sat")
        ours, theirs = statistics.median(each.seconds for each in runs), faster_solver(query)
        ratios.append(theirs / ours)
        print(f"       {query.stem}: {results} in {ours:.3f} s, against {theirs:.2f} s", flush=True)
    mean = statistics.geometric_mean(ratios)
    return 0 if verdict(decided == len(ratios) and mean >= 50,
                        f"{decided} of {len(ratios)} decided, {mean:.0f} times faster (geometric mean)") else 1


if __name__ == "__main__":
    sys.exit(main())
