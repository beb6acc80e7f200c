"""The accuracy that a user states for a function that OpenCL does not bound."""
import pytest

RANGES = ["k.cl", "--no-fixes", "--range", "x=[0.5,1.5]"]


def write(project, call="native_sin(x[i])", annotation=None):
    project.write("k.cl", (f"// cldrift: {annotation}\n" if annotation else "") +
                  "kernel void k(global const float *x, global float *y)\n"
                  f"{{ size_t i = get_global_id(0); y[i] = {call}; }}\n")


def output(project, *words):
    return project.kernels(*RANGES, *words)["k"]["outputs"][0]


@pytest.mark.parametrize("function", "sin cos tan recip sqrt rsqrt exp exp2 exp10 log log2 log10 divide powr".split())
def test_every_native_function_gets_a_bound_that_witnesses_come_near(project, function):
    write(project, f"native_{function}(x[i]{', x[i + 1]' if function in ('divide', 'powr') else ''})")
    assert output(project, "--effort", "quick")["proved_gap"] is None
    gaps = output(project, "--accuracy", f"native_{function}=abs:1e-4")
    assert 1e-4 < gaps["witnessed_gap"] <= gaps["proved_gap"] < 2.01e-4


@pytest.mark.parametrize("errors, most", [
    (["rel:1e-5"], 2e-5), (["ulp:8"], 16 * 2 ** -24), (["abs:0"], 2 ** -24), (["abs:1e-9", "rel:1e-5"], 2e-5)])
def test_witnesses_keep_within_it(project, errors, most):
    """The sine unit of a GPU is far off at such arguments."""
    write(project, "native_sin(x[i] * 4096)")
    gaps = output(project, *(word for error in errors for word in ("--accuracy", f"native_sin={error}")))
    assert gaps["witnessed_gap"] <= most <= gaps["proved_gap"] <= 2.01 * most


def test_a_formula_counts_only_within_it(project):
    write(project, "native_exp(x[i] * 32)")
    gaps = output(project, "--accuracy", "native_exp=ulp:1", "--tolerance", "ulp:1")["relative"]
    assert 0 < gaps["witnessed_gap"] <= 2 ** -22


def test_it_holds_under_fast_math_and_is_listed(project):
    write(project, annotation="accuracy native_sin abs:1e-6")
    kernel = project.kernels(*RANGES, "--tolerance", "abs:3e-6", "-cl-fast-relaxed-math")["k"]
    assert kernel["results"] == "within-tolerance" and "stated-accuracy" in kernel["assumes"]


def test_it_says_nothing_of_an_infinite_result(project):
    write(project, "fmin(native_exp(x[i] * 100), 1.0f)", "accuracy native_exp rel:1e-6")
    assert output(project, "--engine", "bounds", "--tolerance", "abs:1e-3")["proved_gap"] is None


def test_the_flag_beats_the_annotation_which_beats_the_setting_through_the_cache(project):
    write(project)
    project.write("cldrift.toml", 'version = 1\naccuracy = { native_sin = "abs:1e-2" }\n')
    assert output(project)["proved_gap"] == pytest.approx(2e-2, rel=0.01)
    write(project, annotation="accuracy native_sin abs:1e-3")
    assert output(project)["proved_gap"] == pytest.approx(2e-3, rel=0.01)
    for error in 1e-4, 1e-5:
        assert output(project, "--accuracy", f"native_sin=abs:{error}")["proved_gap"] == pytest.approx(2 * error, 0.01)


def test_a_baseline_guards_the_proof(project):
    write(project)
    stated = [*RANGES, "--tolerance", "abs:1e-5", "--accuracy", "native_sin=abs:1e-6"]
    project.check(*stated, "--write-baseline", "base.json")
    project.check(*stated, "--baseline", "base.json")
    project.check(*stated[:-1], "native_sin=abs:1e-3", "--baseline", "base.json", status=1)


@pytest.mark.parametrize("text, cause", [
    ("native_sin", "is not an accuracy"), ("native_sin 1e-6", "is not an accuracy"),
    ("native_sin abs:-1", "not negative"), ("native_sin abs:tiny", "is not a number"),
    ("native_sine abs:1e-6", "no mathematical built-in"), ("sin ulp:1", "OpenCL itself says"),
    ("native_sin rel:0.5", "at most rel:0.125")])
def test_a_mistake_is_named(project, text, cause):
    write(project, annotation=f"accuracy {text}")
    said = project.check("k.cl", status=2)
    assert cause in said and "k.cl:1" in said
    write(project)
    assert cause in project.check("k.cl", "--accuracy", text.replace(" ", "="), status=2)
