// Waiting for a copy orders no other access.
// flags: --local-size 8
// verdict: control=stable results=undecided
kernel void wait_is_no_barrier(global float *out, local float *tile)
{
    event_t none = 0;
    tile[get_local_id(0)] = 1.0f;
    wait_group_events(1, &none);
    out[get_global_id(0)] = tile[get_local_id(0) ^ 1];
}
