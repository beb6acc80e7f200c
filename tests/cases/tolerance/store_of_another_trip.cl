// A flip decides in which trip the one store is made, and so where.
// flags: --range 'x=[0,1]' --range 'y=[0,1]' --range stop=1 --global-size 1
// verdict: results=differ|undecided
// least-gap: 1
kernel void store_of_another_trip(global const float* x, global const float* y, global float* out, int stop) {
  size_t i = get_global_id(0);
  float v = x[i] * y[i] - 0.3f;
  for (int k = 0;; k++) {
    if (k < 50) continue;
    if (k < 51 && v > 0.0f) continue; // expect: branch-flip
    out[64 * i + k] = 1.0f;
    if (stop) break;
  }
}
