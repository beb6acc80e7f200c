// Sums of products, and blends. Products are rounded before they are added. Then one that a device flushes can change
// only a tiny sum, whereas in an fma it could break a tie at any size.

// A dot product that is tiny or NaN. Tiny products are scaled up, and what is still subnormal is dropped.
real cldrift_dot_edge(real4 a, real4 b) {
  real4 p = a * b;
  bool tiny = all(fabs(p) < 0x1p-40);
  if (tiny) p = select(b, a, fabs(a) < fabs(b)) * $(0x1p100 | 0x1p200) * select(a, b, fabs(a) < fabs(b));
  p += 0.0;
  real front = cldrift_drop(cldrift_drop(p.s0) + cldrift_drop(p.s1));
  real back = cldrift_drop(cldrift_drop(p.s2) + cldrift_drop(p.s3));
  real sum = cldrift_drop(front + back);
  return tiny ? cldrift_scale(sum, $(-100 | -200)) : cldrift_itself(sum);
}

real cldrift_dot(real a, real b) {
  real product = cldrift_product(a, b);
  return product != product ? $nan : product;
}

real cldrift_dot(real2 a, real2 b) {
  real sum = cldrift_product(a.s0, b.s0) + cldrift_product(a.s1, b.s1);
  if (fabs(sum) >= $(0x1p-70 | 0x1p-900)) return sum;
  return cldrift_dot_edge((real4)(a, 0.0, 0.0), (real4)(b, 0.0, 0.0));
}

real cldrift_dot(real3 a, real3 b) {
  real sum = (cldrift_product(a.s0, b.s0) + cldrift_product(a.s1, b.s1)) + cldrift_product(a.s2, b.s2);
  if (fabs(sum) >= $(0x1p-70 | 0x1p-900)) return sum;
  return cldrift_dot_edge((real4)(a, 0.0), (real4)(b, 0.0));
}

real cldrift_dot(real4 a, real4 b) {
  real sum = (cldrift_product(a.s0, b.s0) + cldrift_product(a.s1, b.s1)) +
             (cldrift_product(a.s2, b.s2) + cldrift_product(a.s3, b.s3));
  if (fabs(sum) >= $(0x1p-70 | 0x1p-900)) return sum;
  return cldrift_dot_edge(a, b);
}

real3 cldrift_cross(real3 a, real3 b) {
  real3 c = fma(a.s120, b.s201, (real3)(0.0)) - fma(a.s201, b.s120, (real3)(0.0));
  real least = $(0x1p-70 | 0x1p-900);
  if (fabs(c.s0) >= least && fabs(c.s1) >= least && fabs(c.s2) >= least) return c;
  return (real3)(cldrift_dot((real2)(a.s1, -a.s2), b.s21), cldrift_dot((real2)(a.s2, -a.s0), b.s02),
                 cldrift_dot((real2)(a.s0, -a.s1), b.s10));
}

real4 cldrift_cross(real4 a, real4 b) {
  return (real4)(cldrift_cross(a.s012, b.s012), 0.0);
}

real cldrift_mix(real x, real y, real a) {
  x = cldrift_rounded(x);
  real blend = fma(cldrift_drop(cldrift_rounded(y) - x), a, x);
  return blend != blend ? $nan : blend;
}

// The scale keeps the differences from overflow, and from underflow where that would matter. NaN gives 0.
real cldrift_smoothstep(real edge0, real edge1, real x) {
  real scale = fabs(edge0) + fabs(edge1) < 0x1p-20 ? 0x1p100 : 0.5;
  real start = cldrift_product(edge0, scale);
  real t = cldrift_divide(fma(x, scale, -start), fma(edge1, scale, -start));
  t = t > 0.0 ? fmin(t, 1.0) : 0.0;
  return cldrift_product(t, t * fma(-2.0, t, 3.0));
}
