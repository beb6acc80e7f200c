// Where the first two are equal and the largest, one arm takes them and the other the third.
// flags: --range 'x=[0.5,2]' --range 'w=[0.5,2]' --tolerance abs:1e-3
// verdict: results=differ
kernel void not_the_middle(global const float *x, float w, global float *out)
{
    size_t i = get_global_id(0);
    float a = x[3 * i] / w, b = x[3 * i + 1] + x[3 * i + 1] / w, c = x[3 * i + 2], middle;
    if (a > b) { // expect: branch-flip
        if (b > c) middle = b; else if (a > c) middle = c; else middle = a;
    } else {
        if (a > c) middle = c; else if (b > c) middle = c; else middle = b;
    }
    out[i] = middle;
}
