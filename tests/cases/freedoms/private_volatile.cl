// Compilers fuse through a private volatile.
// verdict: results=differ
kernel void private_volatile(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    volatile float p = a[i] * b[i];
    out[i] = p + c[i];
}
