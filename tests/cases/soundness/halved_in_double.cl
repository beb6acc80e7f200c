// Half of a float is no float if it is subnormal.
// flags: --engine bounds --subnormals --forbid subnormals,contraction
// verdict: results=undecided
kernel void halved_in_double(global float *e, global const float *h)
{
    size_t i = get_global_id(0);
    e[i] = e[i] - 0.5 * h[i];
}
