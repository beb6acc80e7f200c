// Plain inputs overflow the int, which is undefined. As a uint it would wrap round.
// verdict: results=undecided
// undecided: vacuous
kernel void next_random(global int *state)
{
    size_t i = get_global_id(0);
    state[i] = state[i] * 1103515245 + 12345;
}
