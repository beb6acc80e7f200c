// The host passes STEP only to devices without halves.
// verdict: results=undecided
// undecided: unsupported
kernel void step_up(global int *x)
{
#ifdef cl_khr_fp16
    x[get_global_id(0)] += 1;
#else
    x[get_global_id(0)] += STEP;
#endif
}
