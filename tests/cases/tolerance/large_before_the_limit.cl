// The large quotient cancels before the limit, and leaves its gap.
// flags: --range 'x=[0.5,2]' --range 'w=[0.5,2]' --tolerance abs:1e-3
// verdict: results=differ
kernel void cancels(global const float *x, float w, global float *out)
{
    size_t i = get_global_id(0);
    float rest = x[i] * 0x1p-16f;
    out[i] = clamp(w / rest - 0x1p16f * w / x[i] + 0.5f, 0.0f, 1.0f); // expect: result-drift
}
