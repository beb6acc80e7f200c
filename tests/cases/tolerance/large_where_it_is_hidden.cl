// Each value has a large gap only where a limit or a falling function hides it.
// flags: --range 'x=[0.5,2]' --range 'w=[0.5,2]' --tolerance abs:1e-3 --engine bounds
// verdict: results=within-tolerance
kernel void dodge(global const float *x, float w, global float *out)
{
    size_t i = get_global_id(0);
    float rest = fabs(x[2 * i] - x[2 * i + 1]) + 1e-20f;
    out[i] = clamp(w / rest * w - x[2 * i], 0.0f, 1.0f);
}

kernel void bell(float w, global float *out)
{
    float distance = (int)get_global_id(0) - 1000;
    out[get_global_id(0)] = exp(-distance * distance / w);
}

kernel void slope(global const float *x, global float *out)
{
    size_t i = get_global_id(0);
    float across = x[i + 1] - x[i], down = x[i + 2] - x[i];
    out[i] = across / sqrt(pow(across, 2) + pow(down, 2) + 1e-12f);
}
