// Only the condition that keeps the rows apart limits the id, and with it the gap.
// flags: --range 'x=[0.5,2]' --range 'pitch=[1,64]' --tolerance abs:1e-3
// verdict: results=undecided
// conditional: results=within-tolerance
// conditions: assume pitch >= global-size.x; assume global-offset.x == 0
kernel void ramp(global const float *x, int pitch, global float *out)
{
    int column = get_global_id(0), i = get_global_id(1) * pitch + column;
    out[i] = x[i] * (column / (get_global_size(0) - 1.0f));
}
