// A step of 0.125 makes 800 trips, though the last step that the inner loop tries is 50.
// flags: --range 'x=[0,1]'
// verdict: results=differ|undecided
kernel void step_from_inner_loop(global const float *x, global float *out) {
  float pos = 0.0f, s = 0.0f;
  while (pos < 100.0f) {
    float t, st = 0.125f;
    for (int j = 0;; j++) {
      t = pos + st;
      if (j == 1 || x[0] > 0.5f) break;
      st = 50.0f;
    }
    pos = t;
    s += 1.0f;
  }
  out[get_global_id(0)] = s > 100.0f ? sin(x[1]) : 0.0f;
}
