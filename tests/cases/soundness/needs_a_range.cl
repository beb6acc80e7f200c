// What stays open says what would settle it.
// flags: --effort quick --range 'a=[1,2]'
// verdict: control=undecided
// says: give 'scale' a range
kernel void needs_a_range(global const float *a, float scale, global float *out)
{
    size_t i = get_global_id(0);
    float v = a[i] / 3.0f * scale;
    out[i] = fabs(v) < 0.5f * fabs(v) ? 1.0f : 0.0f;
}
