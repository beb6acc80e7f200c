// Intel's CPU runtime drops both conversions under fast math.
// options: -cl-fast-relaxed-math
// verdict: results=differ|undecided
kernel void round_trip(global const double *x, global double *out)
{
    out[get_global_id(0)] = (float)x[get_global_id(0)];
}
