// If the two loads may be one, their sum is a product, which may be fused into the next sum and so not overflow. An odd
// distance keeps them apart only if every other part of it is even.
// flags: --engine bounds
// verdict: results=undecided
#define SUM(first, second) \
    int i = get_global_id(0), j = 0; \
    for (int k = 0; k < 2; k++) \
        j += k; \
    out[i] = (a[first] + a[second]) + c[i]

kernel void odd_factor(global const float *a, global const float *c, global float *out) { SUM(2 * i + 3 * j, 2 * i + 3); }
kernel void even_distance(global const float *a, global const float *c, global float *out) { SUM(2 * j, 2); }
kernel void as_low_a_bit(global const float *a, global const float *c, global float *out) { SUM(4 * j, 4); }
kernel void narrow_index(global const float *a, global const float *c, global float *out) { SUM((uchar)(512 * j), (uchar)(256 * j)); }
kernel void halved_index(global const float *a, global const float *c, global float *out) { SUM(2 * j / 2, 1); }
