// A host chooses the coefficients so that the pieces meet at the knee.
// quiet
kernel void tone(global const float *in, global float *out, float gain, float bias, float slope,
                 float bend, float lift)
{
    size_t i = get_global_id(0);
    float x = in[i] * gain + bias;
    out[i] = x < 0.5131f ? slope * x : bend * x * x + lift; // expect: branch-flip =low
}
