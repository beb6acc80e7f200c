// options:
// harmless: fast math, because it has no float
// harmless: enable mad, because it has no float
kernel __attribute__((reqd_work_group_size(16, 1, 1))) void integer_scan(global const uint *x, global uint *out)
{
    local uint tile[16];
    size_t lid = get_local_id(0);
    tile[lid] = x[get_global_id(0)];
    for (uint step = 1; step < 16; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint earlier = lid >= step ? tile[lid - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[lid] += earlier;
    }
    out[get_global_id(0)] = tile[lid];
}
