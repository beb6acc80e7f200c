// flags: --vary PAIRS=undefined,1
// verdict: results=differ
// says: with PAIRS undefined
kernel void varied_undefined(global const float *in, global float *out)
{
    global const float *x = in + 4 * get_global_id(0);
#ifdef PAIRS
    out[get_global_id(0)] = (x[0] + x[1]) + (x[2] + x[3]);
#else
    out[get_global_id(0)] = x[0] + x[1] + x[2] + x[3]; // expect: order-dependence
#endif
}
