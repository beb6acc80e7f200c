// The two magnitudes are close, and the two signs differ.
// flags: --range 'x=[0,1]' --range 'y=[0,1]' --tolerance abs:2.5
// verdict: results=differ|undecided
// least-gap: 2.89
kernel void magnitudes_of_two_signs(global const float* x, global const float* y, global float* out) {
  size_t i = get_global_id(0);
  float v = x[i] * y[i] - 0.3f;
  float s = v > 0.0f ? 1.0f : -0.9f; // expect: branch-flip
  out[i] = fabs(s) > 0.95f ? s + 1.0f : s;
}
