// A tiled matrix product adds in the same order for every tile.
// flags: --vary TILE=2,4 --range n=8 --global-size 8x8
// verdict: control=stable results=identical
// says: computed the same formulas
#pragma OPENCL FP_CONTRACT OFF
kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void varied_product(global const float *a, global const float *b, int n, global float *c)
{
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float total = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        left[y][x] = a[row * n + base + x];
        right[y][x] = b[(base + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            total += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = total;
}
