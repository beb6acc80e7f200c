// The operations are the same, but not the constants that they read.
// verdict: results=differ
#ifdef cl_khr_fp16
constant int table[2] = {1, 2};
#else
constant int table[2] = {1, 3};
#endif
kernel void look_up(global const uint *in, global int *out)
{
    out[get_global_id(0)] = table[in[get_global_id(0)] & 1]; // expect: result-drift medium
}
