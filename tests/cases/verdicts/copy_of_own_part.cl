// All work-items have to give a copy the same arguments, which no solver is asked about.
// flags: --local-size 64
// verdict: results=undecided|differ
kernel void shifted(global const int *x, global int *out)
{
    local int tile[64];
    int me = get_local_id(0);
    event_t copied = async_work_group_copy(tile, x + me, 64, 0);
    wait_group_events(1, &copied);
    out[get_global_id(0)] = tile[me];
}
