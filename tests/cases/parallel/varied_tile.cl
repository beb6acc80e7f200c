// A macro that sets the length of the partial sums changes their order.
// flags: --vary TILE=4,8
// verdict: results=differ
// says: with TILE=8
kernel void varied_tile(global const float *in, global float *out)
{
    size_t row = get_global_id(0);
    float total = 0.0f;
    for (int base = 0; base < 32; base += TILE) {
        float part = 0.0f;
        for (int k = 0; k < TILE; k++)
            part += in[32 * row + base + k];
        total += part; // expect: order-dependence
    }
    out[row] = total;
}
