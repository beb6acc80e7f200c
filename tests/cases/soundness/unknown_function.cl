// Nothing is claimed past a function without a body.
// verdict: control=undecided results=undecided
// undecided: unsupported
float elsewhere(float x);
kernel void unknown_function(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = elsewhere(a[i]);
}
