// The arms of the outer test meet only where their inner tests agree.
// flags: --range 'x=[0.5,2]' --range 'w=[0.5,2]' --tolerance abs:1e-3
// verdict: results=within-tolerance
kernel void middle(global const float *x, float w, global float *out)
{
    size_t i = get_global_id(0);
    float a = x[3 * i] / w, b = x[3 * i + 1] / w, c = x[3 * i + 2] / w, middle;
    if (a > b) {
        if (b > c) middle = b; else if (a > c) middle = c; else middle = a;
    } else {
        if (a > c) middle = a; else if (b > c) middle = c; else middle = b;
    }
    out[i] = middle;
}
