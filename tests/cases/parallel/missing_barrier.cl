// Without a barrier, a neighbour's value may not be in the tile yet.
// verdict: results=differ
kernel void missing_barrier(global const float *in, local float *tile, global float *out)
{
    uint me = get_local_id(0);
    tile[me] = in[get_global_id(0)]; // expect: order-dependence high
    out[get_global_id(0)] = tile[(me + 1) % get_local_size(0)];
}
