// AMD's function takes the low five bits of the width, and the stand-in does not.
// verdict: results=differ
#ifndef cl_amd_media_ops2
inline uint amd_bfe(uint x, uint offset, uint width) { return width >= 32 ? x : (x >> offset) & ((1u << width) - 1); }
#endif
kernel void field(global const uint *in, global uint *out)
{
    out[get_global_id(0)] = amd_bfe(in[get_global_id(0)], 0u, 32u); // expect: result-drift medium
}
