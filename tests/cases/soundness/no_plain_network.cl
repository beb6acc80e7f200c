// A fixed tree over identical terms has no gap. These trees have a product among their leaves, or may be regrouped.
// flags: --range 'x=[1,2]' --local-size 4 --engine bounds
// verdict: results=undecided
// least-gap: 1e-7
#define TREE \
    for (size_t s = 2; s > 0; s /= 2) { \
        barrier(CLK_LOCAL_MEM_FENCE); \
        if (l < s) \
            tile[l] += tile[l + s]; \
    } \
    if (l == 0) \
        out[get_group_id(0)] = tile[0]
#define START local float tile[4]; size_t l = get_local_id(0), i = get_global_id(0)

kernel void product_is_a_term(global const float *x, global float *out)
{
    START;
    tile[l] = x[i] * x[i + 1] + x[i + 2];
    TREE;
}

kernel void product_joins_zero(global const float *x, global float *out)
{
    START;
    float sum = 0;
    sum += x[i] * x[i + 1];
    tile[l] = sum + x[i + 2];
    TREE;
}

kernel void product_in_an_array(global const float *x, global float *out)
{
    START;
    float own[2] = {0, 0};
    own[x[i + 3] > 1.5f] = x[i] * x[i + 1];
    tile[l] = own[0] + x[i + 2];
    TREE;
}

kernel void regrouped(global const float *x, global float *out)
{
#pragma clang fp reassociate(on)
    START;
    tile[l] = x[i] + x[i + 1] + x[i + 2];
    TREE;
}
