"""Runs the fuzzer of the parsers from a fixed seed. CLDRIFT_FUZZ_RUNS sets the number of inputs for each."""
import json
import os

import pytest

from project import BUILD, leg

ANNOTATIONS = ["range x [0, 1]\nrange n 64\nrange v[3].x [-0x1p-3, 0.5f]", "range s.dt 0.01f\nrange p[0].m[1] [1, 2]",
               "assume n > 0\nassume lo < hi\nassume u != n\nassume 1e3 >= hi", "unit v\nincreasing x\nscratch p",
               "tolerance rel:1e-5\ntolerance x abs:1e-6", "local-size 16x16\nglobal-size 1024x32"]
# By the letter that picks the parser.
SEEDS = {"a": ANNOTATIONS,
         "r": ["x=[0,1]", "u=18446744073709551615", "s.c=[-128,127]", "hi=[-inf,1e308]", "v[2].w=0.1f"],
         "t": ["0", "abs:1e-6", "x=ulp:4", "v = rel:0x1p-20"],
         "s": ["64", "16x16", "4x4x4"],
         "z": ["unsat\n", "unknown\n", "sat\n((a #x3f800000)\n (b #b0101))\n", '(error "out of memory")\n']}


def spoilt(value):
    """Copies with one part changed. Random bytes would seldom get past the syntax of JSON."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from (value | {key: changed} for changed in spoilt(member))
    elif isinstance(value, list) and value:
        yield from ([], value[:1], value * 2)
        yield from ([changed, *value[1:]] for changed in spoilt(value[0]))
    else:
        yield from ["", "0", "é" * 9] if isinstance(value, str) else [0, -1, 4_000_000_000, 1e300, None]


def reports_of(project):
    project.write("leg.cl", leg())
    project.write("broken.cl", "#include <missing.h>\nkernel void k() { }\n")
    report = project.report("--what-if", ".", status=2)
    return [json.dumps(each) for each in (report, *spoilt(report))]


@pytest.mark.parametrize("parser", [*SEEDS, "j"])
def test_parser_survives(project, parser):
    for index, text in enumerate(SEEDS.get(parser) or reports_of(project)):
        project.write(f"corpus/{index}", parser + text)
    runs = int(os.environ.get("CLDRIFT_FUZZ_RUNS", 3000))
    assert "\nDone " in project.execute(BUILD / "bin/fuzz-parsers", "-seed=1", f"-runs={runs}", "corpus")
