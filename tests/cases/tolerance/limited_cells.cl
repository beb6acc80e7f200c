// The last cell of the table takes its upper end too, so the fraction stays within 1.
// flags: --range 'x=[0,80]' --range 'table=[0,1]' --range 'step=[0.5,2]' --range 'n=[2,64]' --tolerance abs:1e-3
// verdict: results=within-tolerance
kernel void plane(global const float2 *x, global const float *table, float step, int n, global float *out)
{
    size_t i = get_global_id(0);
    float2 at = clamp(x[i] / step, 0.0f, n - 1.0f);
    int2 cell = min(convert_int2(at), n - 2);
    float2 f = at - convert_float2(cell);
    global const float *corner = table + cell.y * n + cell.x;
    out[i] = corner[0] * (1 - f.x) * (1 - f.y) + corner[1] * f.x * (1 - f.y) + corner[n] * (1 - f.x) * f.y +
             corner[n + 1] * f.x * f.y;
}
