// The tile has to be as large as the group, so neither can change alone.
// flags: --vary TILE=4,8 --vary local-size=4,8 --global-size 8 --range n=8
// verdict: results=differ
// says: with TILE=8, local-size=8
kernel void varied_together(global const float *in, int n, global float *out)
{
    local float tile[TILE];
    float total = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        tile[get_local_id(0)] = in[base + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        float part = 0.0f;
        for (int k = 0; k < TILE; k++)
            part += tile[k];
        total += part; // expect: order-dependence
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = total;
}
