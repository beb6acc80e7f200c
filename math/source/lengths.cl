// Lengths and directions. A shorter vector is filled with zeros, which change nothing.

// The sum starts from a tiny normal number, so that no partial sum is subnormal.
real cldrift_squares(real4 v) {
  return fma(v.s3, v.s3, fma(v.s2, v.s2, fma(v.s1, v.s1, fma(v.s0, v.s0, $least_normal))));
}

// Whether a sum of squares is far from underflow and overflow.
bool cldrift_is_moderate(real squares) {
  return squares >= $(0x1p-70 | 0x1p-900) && squares <= $(0x1p100 | 0x1p900);
}

real4 cldrift_flush_lanes(real4 v) {
  return (real4)(cldrift_flush(v.s0), cldrift_flush(v.s1), cldrift_flush(v.s2), cldrift_flush(v.s3));
}

// A distance that is tiny, huge or NaN. Small lanes are scaled up first, since their difference may be subnormal.
real cldrift_distance_edge(real4 a, real4 b, bool tiny) {
  a = cldrift_flush_lanes(a);
  b = cldrift_flush_lanes(b);
  real factor = tiny ? $(0x1p90 | 0x1p700) : $(0x1p-80 | 0x1p-600);
  real4 d = (a - b) * factor;
  if (tiny) d = select(d, fma(a, (real4)(factor), -b * factor), fabs(a) < 1.0);
  if (all(d == 0.0)) return 0.0;
  real root = cldrift_sqrt(cldrift_squares(d));
  return root < $infinity ? cldrift_scale(root, tiny ? $(-90 | -700) : $(80 | 600)) : root;
}

// Adding zero rounds the lanes, as in cldrift_rounded.
real cldrift_distance(real4 a, real4 b) {
  a += 0.0;
  b += 0.0;
  real squares = cldrift_squares(a - b);
  return cldrift_is_moderate(squares) ? cldrift_sqrt(squares) : cldrift_distance_edge(a, b, squares < 1.0);
}

real cldrift_distance(real3 a, real3 b) {
  return cldrift_distance((real4)(a, 0.0), (real4)(b, 0.0));
}

real cldrift_distance(real2 a, real2 b) {
  return cldrift_distance((real4)(a, 0.0, 0.0), (real4)(b, 0.0, 0.0));
}

real cldrift_distance(real a, real b) {
  return cldrift_itself(fabs(cldrift_rounded(cldrift_flush(a)) - cldrift_rounded(cldrift_flush(b))));
}

real cldrift_length(real4 v) {
  real squares = cldrift_squares(v);
  return cldrift_is_moderate(squares) ? cldrift_sqrt(squares) : cldrift_distance_edge(v, (real4)(0.0), squares < 1.0);
}

real cldrift_length(real3 v) {
  return cldrift_length((real4)(v, 0.0));
}

real cldrift_length(real2 v) {
  return cldrift_length((real4)(v, 0.0, 0.0));
}

real cldrift_length(real v) {
  return cldrift_itself(fabs(v));
}

// The special values are those of OpenCL C, "Edge Case Behavior". The lanes are multiplied by a pair, so that none
// exceeds 1, and with a gain, so that the product with the pair's second lane is not subnormal.
real4 cldrift_normalize(real4 v) {
  real squares = cldrift_squares(v);
  real gain = $(0x1p80 | 0x1p200);
  if (!cldrift_is_moderate(squares)) {
    v = cldrift_flush_lanes(v);
    if (squares != squares) return (real4)($nan);
    if (all(v == 0.0)) return v;
    if (squares < 1.0) {
      v *= $(0x1p85 | 0x1p700);
      squares = cldrift_squares(v);
    } else if (any(fabs(v) == $infinity)) {
      v = copysign(select((real4)(0.0), (real4)(1.0), fabs(v) == $infinity), v);
      squares = cldrift_squares(v);
    } else {
      squares = cldrift_squares(v * $(0x1p-80 | 0x1p-600));
      gain *= $(0x1p-80 | 0x1p-600);
    }
  }
  real2 y = cldrift_pair_rsqrt(squares) * gain;
  return copysign(fma(v, (real4)(y.s0), v * y.s1) * $(0x1p-80 | 0x1p-200), v);
}

real3 cldrift_normalize(real3 v) {
  return cldrift_normalize((real4)(v, 0.0)).s012;
}

real2 cldrift_normalize(real2 v) {
  return cldrift_normalize((real4)(v, 0.0, 0.0)).s01;
}

real cldrift_normalize(real v) {
  return fabs(cldrift_flush(v)) > 0.0 ? copysign(1.0, v) : cldrift_itself(v);
}
