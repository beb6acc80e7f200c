// Two products that differ round to one float, and each may be fused.
// flags: --range x=1.1268728971481323 --range y=1.2694867849349976 --range z=0.17637746036052704
// verdict: results=differ
// least-gap: 2.2e-7
kernel void products_that_round_alike(float x, float y, float z, global float *out) {
  float a = x * y + z;
  out[get_global_id(0)] = a * 1.9f - 3.0531625747680664f;
}
