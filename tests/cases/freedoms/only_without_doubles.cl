// This compiles only where 0.0 is a float.
// verdict: control=stable results=identical
kernel void only_without_doubles(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = fmax(a[i], 0.0);
}
