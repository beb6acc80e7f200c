// The questions of the queries beside this file, as kernels. REAL is float or double.

// cldrift: range a [1, 100]
// cldrift: range b [1, 100]
// cldrift: range c [1, 100]
kernel void sat_assoc(REAL a, REAL b, REAL c, global REAL *out)
{
#pragma clang fp reassociate(on)
    *out = a + b + c;
}

// cldrift: range a [1, 100]
// cldrift: range b [1, 100]
// cldrift: range c [1, 100]
kernel void sat_disc(REAL a, REAL b, REAL c, global int *out)
{
    *out = b * b - 4 * a * c >= 0;
}

// cldrift: range r [1, 10]
// cldrift: range s [1, 10]
// cldrift: range q [1, 25]
kernel void sat_ray(global const REAL *r, global const REAL *s, REAL q, global int *out)
{
    REAL a = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
    REAL b = 2 * (s[0] * r[0] + s[1] * r[1] + s[2] * r[2]);
    REAL c = s[0] * s[0] + s[1] * s[1] + s[2] * s[2] - q;
    *out = b * b - 4 * a * c > 0;
}

// cldrift: range x [1, 100]
kernel void sat_sum8(global const REAL *x, global int *out)
{
#pragma clang fp reassociate(on)
    *out = x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7] > 400;
}

// cldrift: range a [1, 100]
// cldrift: range c [1, 100]
kernel void unsat_pow2(REAL a, REAL c, global REAL *out)
{
    *out = 2 * a + c;
}

// cldrift: range a [1, 2]
// cldrift: range b [1, 2]
// cldrift: range c [1, 2]
kernel void unsat_sign(REAL a, REAL b, REAL c, global int *out)
{
    *out = a * b + c > 0;
}

// cldrift: range a [1, 2]
// cldrift: range b [1, 2]
// cldrift: range c [1, 2]
kernel void unsat_tol(REAL a, REAL b, REAL c, global REAL *out)
{
    *out = a * b + c;
}
