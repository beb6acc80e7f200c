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

// The count is small, however large the time that it goes into.
kernel void hour(global const float *x, global long *time, float rate, float start)
{
    size_t i = get_global_id(0);
    time[i] = 1700000000L + 3600L * (long)(x[i] * rate + start); // expect: index-flip medium
}

// The colour is a large number, but only picks the pixels.
kernel void opaque_growth(global const uint *colour, global const float *x, global float *out)
{
    size_t i = get_global_id(0);
    if (colour[i] >> 24 != 0) out[i] = exp(x[i] * 1e-5f) - 1; // expect: result-drift medium
}
