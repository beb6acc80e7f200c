// Adding and taking away a large constant rounds, until it is cancelled.
// options: -cl-fast-relaxed-math
// verdict: results=differ
kernel void magic_rounding(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = (a[i] + 0x1.8p23f) + -0x1.8p23f; // expect: lost-compensation high
}
