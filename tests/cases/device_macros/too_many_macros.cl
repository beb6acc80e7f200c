// Only the last of 512 combinations stores another value.
// verdict: results=undecided
// says: too many macros
#if defined(__A) && defined(__B) && defined(__C) && defined(__D) && defined(__E) && defined(__F) && defined(__G) && defined(__H) && defined(__I)
#define STEP 2
#else
#define STEP 1
#endif
kernel void step_up(global int *x) { x[get_global_id(0)] += STEP; }
