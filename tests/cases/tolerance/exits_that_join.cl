// A flip decides by which exit the loop is left.
// flags: --range 'x=[0,1]' --range 'y=[0,1]'
// verdict: results=differ|undecided
// least-gap: 199
kernel void exits_that_join(global const float* x, global const float* y, global float* out) {
  size_t i = get_global_id(0);
  float v = x[i] * y[i] - 0.3f;
  for (int k = 0;; k++) {
    if (k == 0 && v > 0.0f) continue; // expect: branch-flip
    if (k == 0) { out[i] = 1.0f; break; }
    if (k == 2) { out[i] = 200.0f; break; }
  }
}
