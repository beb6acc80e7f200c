// The cost of nested loops stays inside the budget.
// flags: --effort quick
// verdict: control=stable results=differ|undecided
#define EACH(x) for (int x = 0; x < n; x++)
kernel void deep_nest(global const float *in, int n, global float *out)
{
    float sum = 0.0f;
    EACH(a) EACH(b) EACH(c) EACH(d) EACH(e) EACH(f) EACH(g) EACH(h) EACH(i) EACH(j) EACH(k) EACH(l)
        sum += in[a + b + c + d + e + f + g + h + i + j + k + l] * in[a];
    *out = sum;
}
