// A count of the retries depends on the schedule, although no schedule tried shows it.
// verdict: results=undecided|differ
kernel void counted_retries(volatile global uint *total, global uint *tries)
{
    uint seen = *total, before, count = 0;
    do {
        before = seen;
        seen = atomic_cmpxchg(total, before, before + 1);
        count++;
    } while (seen != before);
    tries[get_global_id(0)] = count;
}
