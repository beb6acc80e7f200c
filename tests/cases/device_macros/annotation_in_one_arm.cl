// The range holds only where its arm is compiled.
// flags: --tolerance abs:1e-5
// verdict: results=differ|undecided
#ifndef __AMD__
// cldrift: range a [0, 1]
#endif
kernel void square_plus(global const float *a, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * a[i] + a[i]; // expect: result-drift|nonfinite-flip
}
