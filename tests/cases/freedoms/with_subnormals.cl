// Without the assumption, a lone product may flush.
// flags: --subnormals
// verdict: results=differ
kernel void with_subnormals(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * b[i];
}
