// The difference travels through an array indexed at run time.
// verdict: control=flips
// solvers-alone
kernel void through_private_array(global const float4 *in, int pick, global int *out)
{
    size_t i = get_global_id(0);
    float4 v = in[i];
    float slot[4] = {v.x, v.y, v.x * v.y - v.z, v.w};
    out[i] = 0;
    if (slot[pick & 3] > 0.0f) // expect: branch-flip
        out[i] = 1;
}
