// Ranges rule flushing out.
// flags: --subnormals --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[1,2]'
// verdict: control=stable results=identical
kernel void far_from_subnormals(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * b[i];
}
