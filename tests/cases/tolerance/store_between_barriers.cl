// A flip decides which work-item stores last. The hash only hides that from the search.
// flags: --range 'x=[0,1]' --range 'y=[0,1]' --global-size 2 --local-size 2 --tolerance abs:1e-5
// verdict: results=differ|undecided
// least-gap: 4
kernel void store_between_barriers(global const float* x, global const float* y, global float* out, ulong n) {
  bool first = get_local_id(0) == 0;
  ulong h = n;
  for (int r = 0; r < 40; r++) { h ^= h >> 31; h *= 0xbf58476d1ce4e5b9UL; h += 7; }
  bool c = (x[0] * y[0] - 0.3f > 0.0f) & (h == 0x123456789abcdefUL);
  if (first) { if (c) out[0] = 1.0f; }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (first) {} else out[0] = 5.0f;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (first) { if (c) {} else out[0] = 1.0f; }
}
