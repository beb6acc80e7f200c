// Induction must not overlook an iteration beyond those it unrolls.
// flags: --engine smt --solver z3 --effort quick --range a=1.1
// verdict: results=undecided|differ
kernel void late_choice(global const float *a, uint n, global float *out)
{
    size_t i = get_global_id(0);
    float v = a[i];
    for (uint k = 0; k < n; k++)
        if (k == 70000)
            v = v * v + 0.3f;
    out[i] = v;
}
