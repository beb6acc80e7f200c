// Multiplied out, this is a monomial of degree 2^36.
// flags: --range 'x=[0,1]'
// verdict: results=differ
kernel void many_squarings(global const float *x, global float *out) {
  size_t i = get_global_id(0);
  float m = x[i] > 0.5f ? 1.0f : 0.0f;
  for (int j = 0; j < 6; j++) for (int l = 0; l < 6; l++) m *= m;
  out[i] = m * sin(x[i]) + m;
}
