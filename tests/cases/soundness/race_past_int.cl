// Only work-items past 2^31 race, and the stated launch has them.
// flags: --global-size 4294967296 --local-size 64
// verdict: control=stable results=undecided
kernel void race_past_int(global int *out)
{
    size_t i = get_global_id(0);
    out[i < 0xc0000000 ? i : 0] = i;
}
