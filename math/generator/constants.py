"""The constants that the sources name as $NAME."""
import textwrap

from mpmath import mp

from formats import Format, Real


def parts(name: str, value: Real, form: Format, spare_bits: int = 0) -> dict[str, str]:
    """NAME is the value rounded, NAME_low what that leaves, and NAME_lowest what both leave."""
    high = form.rounded(value, spare_bits)
    low = form.rounded(value - high)
    return {name: form.literal(high), f"{name}_low": form.literal(low),
            f"{name}_lowest": form.literal(form.rounded(value - high - low))}


def seed(root: int, form: Format) -> str:
    """The S for which S - bits(x) / root is nearest to the bits of x^(-1 / root), since bits are nearly a logarithm."""
    def logarithm_to_value(bits: float) -> float:
        return float(2**(bits // 1) * (1 + bits % 1))

    def worst(offset: float) -> float:
        return max(abs(logarithm_to_value(bits) * logarithm_to_value(-offset - bits / root)**root - 1)
                   for bits in (root * step / 192 for step in range(192)))
    offset = min(range(128), key=lambda step: worst(step / 1024))
    return form.word((form.bias * (root + 1) << form.fraction_bits) // root - (offset << form.fraction_bits - 10))


def two_over_pi_words(form: Format) -> str:
    count = (form.bias - form.fraction_bits + form.word_bits - 2) // form.word_bits + 4
    with mp.workprec(count * form.word_bits + 64):
        bits = int(mp.ldexp(2 / mp.pi, (count - 1) * form.word_bits))
    words = (form.word((bits >> place * form.word_bits) % 2**form.word_bits) for place in reversed(range(count)))
    return "\n" + textwrap.fill(", ".join(words), 116, initial_indent="    ", subsequent_indent="    ")


def constants(form: Format) -> dict[str, str]:
    exponent_bits = form.word_bits - 1 - form.fraction_bits
    exponent_mask = 2**exponent_bits - 1 << form.fraction_bits
    return {
        "word_bits": str(form.word_bits),
        "fraction_bits": str(form.fraction_bits),
        "bias": str(form.bias),
        "sign_mask": form.word(1 << form.word_bits - 1),
        "exponent_mask": form.word(exponent_mask),
        "fraction_mask": form.word(2**form.fraction_bits - 1),
        "infinity": form.from_bits(exponent_mask),
        "nan": form.from_bits(exponent_mask | 1 << form.fraction_bits - 1),
        "least_normal": form.literal(mp.ldexp(1, 1 - form.bias)),
        # Below this, x + x^2 rounds to x.
        "negligible": form.literal(mp.ldexp(1, -form.fraction_bits - 3)),
        "shifter": form.literal(mp.ldexp(1.5, form.fraction_bits)),
        # The range of the type, a sign, and room for at least 2^40 terms.
        "sum_digits": str((2 * form.bias + form.fraction_bits + 41 + 31) // 32),
        "inverse_seed": seed(1, form),
        "rsqrt_seed": seed(2, form),
        "cbrt_seed": seed(3, form),
        "two_over_pi_words": two_over_pi_words(form),
        **parts("third", mp.mpf(1) / 3, form),
        **parts("sqrt_half", mp.sqrt(0.5), form),
        **parts("ln2", mp.log(2), form),
        **parts("ln10", mp.log(10), form),
        **parts("log2_e", 1 / mp.log(2), form),
        **parts("log10_e", 1 / mp.log(10), form),
        **parts("pi", +mp.pi, form),
        **parts("one_over_pi", 1 / mp.pi, form),
        **parts("half_pi", mp.pi / 2, form),
        **parts("two_over_pi", 2 / mp.pi, form),
        **parts("two_over_sqrt_pi", 2 / mp.sqrt(mp.pi), form),
        **parts("erfc_seven_eighths", mp.erfc(0.875), form),
        # These are short enough to be multiplied exactly by an exponent, or by 3.
        **parts("ln2_short", mp.log(2), form, exponent_bits),
        **parts("log10_2_short", mp.log10(2), form, exponent_bits),
        **parts("quarter_pi_short", mp.pi / 4, form, 2),
    }
