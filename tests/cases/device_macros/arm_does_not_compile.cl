// NVIDIA's own compiler may know this function.
// verdict: control=undecided results=undecided
// undecided: unsupported
// says: the file does not compile
kernel void count(global const uint *in, global uint *out)
{
    size_t i = get_global_id(0);
#ifdef __NV_CL_C_VERSION
    out[i] = __nv_popc(in[i]);
#else
    out[i] = popcount(in[i]);
#endif
}
