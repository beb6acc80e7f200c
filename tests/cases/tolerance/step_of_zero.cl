// With m = 0 the index stands still, and each trip reads what the last one stored.
// flags: --range 'y=[0,1]' --range 'm=[0,4]' --range 'n=[100,200]'
// verdict: results=differ|undecided
kernel void step_of_zero(global const float *y, int m, int n, global float *out) {
  float p[2048];
  for (int j = 0; j < 2048; j++) p[j] = 0.0f;
  int i = 0;
  float v;
  for (int t = 0;; t++) {
    v = p[i];
    p[i] = v + 100.0f;
    if (t >= n) break;
    if (t >= 2) { if (m == 0) break; }
    i += m * 2;
  }
  out[get_global_id(0)] = v > 150.0f ? sin(y[0]) : 0.0f;
}
