"""What each polynomial approximates, where, and how well. The sources call them as cldrift_NAME_polynomial."""
from mpmath import asin, atan, atanh, cbrt, cos, cosh, erf, erfc, exp, expm1, log, log1p, sin, sinh, sqrt

from fitting import Problem, fit
from formats import Format

REDUCED = 0.3468  # log(2) / 2, and the slack of finding k from a rounded 1 / log(2)
OCTANT = 0.789  # pi / 4, likewise


def problems(form: Format) -> dict[str, Problem]:
    ulp = form.fraction_bits + 1
    erf_end, erfc_end = (4, 10) if form.name == "float" else (6, 28)
    return {
        "rsqrt": Problem("((1 - x)^(-1/2) - 1) / x", lambda x: (1 / sqrt(1 - x) - 1) / x, lambda x: x, -0.07, 0.07, 19),
        "cbrt": Problem("((1 - x)^(-1/3) - 1) / x", lambda x: (1 / cbrt(1 - x) - 1) / x, lambda x: x, -0.11, 0.11, 17),
        "exp": Problem("(exp(x) - 1 - x) / x^2", lambda x: (expm1(x) - x) / x**2,
                       lambda x: x**2 / exp(x), -REDUCED, REDUCED, ulp + 3),
        "exp2": Problem("(2^x - 1) / x", lambda x: (2**x - 1) / x, lambda x: x / 2**x, -0.5, 0.5, ulp + 2.5),
        "expm1": Problem("(exp(x) - 1 - x - x^2 / 2) / x^3", lambda x: (expm1(x) - x - x**2 / 2) / x**3,
                         lambda x: x**3 / expm1(x), -REDUCED, REDUCED, ulp + 4),
        "sinh": Problem("(sinh(r) - r) / r^3 for x = r^2", lambda x: (sinh(sqrt(x)) / sqrt(x) - 1) / x,
                        lambda x: x, 0, REDUCED**2, ulp + 4),
        "cosh": Problem("(cosh(r) - 1) / r^2 for x = r^2", lambda x: (cosh(sqrt(x)) - 1) / x,
                        lambda x: x, 0, REDUCED**2, ulp + 5),
        "log": Problem("(log(1 + x) - x + x^2 / 2) / x^3", lambda x: (log1p(x) - x + x**2 / 2) / x**3,
                       lambda x: x**3 / log1p(x), -0.293, 0.4143, ulp + 3),
        "atanh": Problem("(atanh(s) - s - s^3 / 3) / s^5 for x = s^2",
                         lambda x: (atanh(sqrt(x)) / sqrt(x) - 1 - x / 3) / x**2, lambda x: x**2, 0, 0.02944, ulp + 12),
        "sin": Problem("(sin(r) - r) / r^3 for x = r^2", lambda x: (sin(sqrt(x)) / sqrt(x) - 1) / x,
                       lambda x: x, 0, OCTANT**2, ulp + 3),
        "cos": Problem("(cos(r) - 1 + r^2 / 2) / r^4 for x = r^2", lambda x: (cos(sqrt(x)) - 1 + x / 2) / x**2,
                       lambda x: x**2, 0, OCTANT**2, ulp + 4),
        "asin": Problem("(asin(s) - s) / s^3 for x = s^2", lambda x: (asin(sqrt(x)) / sqrt(x) - 1) / x,
                        lambda x: x, 0, 0.25, ulp + 3),
        "atan": Problem("(atan(t) - t) / t^3 for x = t^2", lambda x: (atan(sqrt(x)) / sqrt(x) - 1) / x,
                        lambda x: x, 0, 0.25, ulp + 3),
        "erf": Problem("erf(a) / a - 1 for x = a^2", lambda x: erf(sqrt(x)) / sqrt(x) - 1,
                       lambda x: 1, 0, 0.875**2, ulp + 3),
        "far_erf": Problem("log(erfc(7/8 + x) / erfc(7/8)) / x", lambda x: log(erfc(0.875 + x) / erfc(0.875)) / x,
                           lambda x: x * (erfc(0.875 + x) + 2**(-ulp / 2)), 0, erf_end - 0.875, ulp + 4),
        "erfc": Problem("log(erfc(a) * (1.75 a + 0.75)) + a^2 for x = (a - 2) / (a + 2)",
                        lambda x: log(erfc(a := 2 * (1 + x) / (1 - x)) * (1.75 * a + 0.75)) + a**2,
                        lambda x: 1, -0.6, (erfc_end - 2) / (erfc_end + 2), ulp + 3),
    }


def definitions(form: Format) -> list[str]:
    """Each polynomial as a function in Horner's form."""
    texts = []
    for name, problem in problems(form).items():
        highest, *rest = (form.literal(value) for value in reversed(fit(problem, form)))
        texts.append("\n".join([f"// {problem.formula}, fitted on [{problem.start:.4g}, {problem.end:.4g}].",
                                f"{form.name} cldrift_{name}_polynomial({form.name} x) {{",
                                f"  {form.name} p = {highest};",
                                *(f"  p = fma(p, x, {value});" for value in rest),
                                "  return p;",
                                "}"]))
    return texts
