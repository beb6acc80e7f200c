"""Float and double: their layouts, rounding to them, and their literals in OpenCL C."""
import struct
from dataclasses import dataclass
from typing import Any

from mpmath import mp

Real = Any  # mpmath's numbers have no annotations
mp.prec = 400


@dataclass(frozen=True)
class Format:
    name: str
    signed_word: str
    word_bits: int
    fraction_bits: int
    bias: int

    def rounded(self, value: Real, spare_bits: int = 0) -> Real:
        """The nearest number whose last `spare_bits` bits are zero."""
        with mp.workprec(self.fraction_bits + 1 - spare_bits):
            return +mp.mpf(value)

    def word(self, bits: int) -> str:
        return f"{bits:#010x}u" if self.name == "float" else f"{bits:#018x}UL"

    def from_bits(self, bits: int) -> str:
        return f"as_{self.name}({self.word(bits)})"

    def literal(self, value: Real, spelling: str = "") -> str:
        """A double is written so that -cl-single-precision-constant changes neither its type nor its value."""
        number = float(value)
        if self.rounded(number) != value:
            raise ValueError(f"{spelling or value} is no {self.name}")
        digits, exponent = number.hex().split("p")
        spelling = spelling or f"{digits.rstrip('0').rstrip('.')}p{int(exponent)}"
        if self.name == "float":
            return spelling + "f"
        if number == 0 or (FLOAT.rounded(number) == number and 2.0**-126 <= abs(number) < 2.0**128):
            return ("-(double)" if spelling.startswith("-") else "(double)") + spelling.lstrip("-")
        return self.from_bits(int.from_bytes(struct.pack(">d", number), "big"))


FLOAT = Format("float", "int", word_bits=32, fraction_bits=23, bias=127)
DOUBLE = Format("double", "long", word_bits=64, fraction_bits=52, bias=1023)
