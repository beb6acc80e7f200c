"""Each example still teaches what its comments say."""
from project import SOURCE

LESSONS = {
    "stream_map": ("stable", "within-tolerance", set()),
    "stream_gather": ("flips", "differ", {"index-flip"}),
    "stream_reduce": ("stable", "differ", {"order-dependence"}),
    "kogge_stone": ("stable", "within-tolerance", set()),
    "brent_kung": ("stable", "within-tolerance", set()),
    "depth_sort": ("flips", "differ", {"branch-flip"}),
    "depth_sort_pinned": ("stable", "identical", set()),
    "cyclic_reduction": ("stable", "within-tolerance", set()),
    "mutex_sum": ("stable", "differ", {"order-dependence"}),
    "fixed_point_sum": ("stable", "identical", set())}


def test_verdicts(project):
    kernels = project.kernels(SOURCE / "examples", "--no-fixes")
    assert {name: (kernels[name]["control"], kernels[name]["results"],
                   {finding["check"] for finding in kernels[name]["findings"]}) for name in LESSONS} == LESSONS


def test_the_solver_needs_a_dominant_diagonal(project):
    kernel = project.kernels(SOURCE / "examples/tridiagonal.cl", "--range", "diagonal=[0,5]", "--no-fixes")
    assert kernel["cyclic_reduction"]["results"] == "differ"
