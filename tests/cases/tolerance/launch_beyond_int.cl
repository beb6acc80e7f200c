// A stated size beyond that of an int counts, and only such a launch fuses here.
// flags: --range 'x=[0,1]' --tolerance abs:1e-6
// verdict: results=differ|undecided
// cldrift: assume global-size.x <= 8000000000
kernel void k(global const float *x, global float *out) {
  size_t g = get_global_id(0), n = get_global_size(0);
  float s = 0;
  for (size_t i = 0; i < n; i += n) s = x[g];
  if (n > 3000000000ul) s = s * s * 1000.0f + 0.1f;
  out[g] = s;
}
