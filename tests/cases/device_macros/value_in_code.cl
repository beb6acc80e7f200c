// No conditional is needed.
// verdict: results=differ
kernel void version(global int *out)
{
    out[get_global_id(0)] = __OPENCL_VERSION__; // expect: result-drift medium
}
