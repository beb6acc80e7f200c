// A fixed launch bounds the id, and a quotient is within 2.5 ulp.
// verdict: control=stable results=within-tolerance
// cldrift: global-size 1024
// cldrift: local-size 64
// cldrift: tolerance out ulp:12
kernel void sizes_and_tolerance(global float *out)
{
    size_t i = get_global_id(0);
    out[i] = (float)(i + 1) / 3.0f;
}
