// verdict: results=differ
kernel void pick(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
#if __OPENCL_VERSION__ >= 200
    out[i] = a[i]; // expect: result-drift medium
#else
    out[i] = b[i];
#endif
}
