// The last store of one round races with the read of the next, whose own counter starts lower. No launch that is tried
// has the key.
// flags: --local-size 8
// verdict: control=stable results=undecided
kernel void halved_in_two_rounds(global int *out, int rounds, int key)
{
    local int tile[8];
    size_t lane = get_local_id(0);
    for (int round = 0; round < rounds; round++) {
        if (round == 2 && key * 2654435761u == 0x5bd1e995u)
            out[get_global_id(0)] = tile[lane ^ 1];
        for (int step = round == 1 ? 8 : 0; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (step == 1)
                tile[lane] = lane;
        }
    }
}
