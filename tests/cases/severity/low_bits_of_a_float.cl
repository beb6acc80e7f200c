// The word is large, but all that it holds is the last digits of the float.
kernel void seed(global const float *phase, global uint *word)
{
    size_t i = get_global_id(0);
    word[i] = 0x80000000u | ((uint)(fabs(sin(phase[i])) * 1e9f) & 255); // expect: index-flip medium
}

kernel void noise(global const uint *seed, global float *out)
{
    size_t i = get_global_id(0);
    float whole;
    out[i] = fract(sin(seed[i] * 12.9898f) * 43758.5453f, &whole); // expect: result-drift medium
}
