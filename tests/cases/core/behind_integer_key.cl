// Random integers never reach the inner statement; a solver does.
// verdict: results=differ
// solvers-alone
kernel void behind_integer_key(global const float *a, global const float *b, global const float *c, global float *out, uint key)
{
    size_t i = get_global_id(0);
    out[i] = 0.0f;
    if (key * 2654435761u == 0x5bd1e995u)
        out[i] = a[i] * b[i] + c[i]; // expect: result-drift
}
