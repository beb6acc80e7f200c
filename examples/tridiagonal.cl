// Parallel cyclic reduction solves a tridiagonal system in log2(n) steps. It divides by what earlier steps left on the
// diagonal, so its gap has a bound only while the matrix is diagonally dominant. Widen the range of `diagonal` to
// [0, 5] to see the proof go.

// cldrift: range lower [-1, 0]
// cldrift: range diagonal [4, 5]
// cldrift: range upper [-1, 0]
// cldrift: range rhs [-1, 1]
// cldrift: tolerance abs:1e-5
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void cyclic_reduction(global const float *lower, global const float *diagonal, global const float *upper,
                      global const float *rhs, global float *x)
{
    local float4 row[64];
    int me = get_local_id(0);
    size_t i = get_global_id(0);
    float a = lower[i], b = diagonal[i], c = upper[i], d = rhs[i];
    for (int gap = 1; gap < 64; gap *= 2) {
        row[me] = (float4)(a / b, c / b, d / b, 0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);
        float4 before = me >= gap ? row[me - gap] : (float4)(0.0f);
        float4 after = me + gap < 64 ? row[me + gap] : (float4)(0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);
        b -= a * before.y + c * after.x;
        d -= a * before.z + c * after.z;
        a *= -before.x;
        c *= -after.y;
    }
    x[i] = d / b;
}
