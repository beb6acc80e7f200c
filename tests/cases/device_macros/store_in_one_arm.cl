// Only the usual build stores here.
// verdict: results=differ
kernel void mark(global int *out)
{
#ifndef __AMD__
    out[get_global_id(0)] = 7; // expect: result-drift medium
#endif
}
