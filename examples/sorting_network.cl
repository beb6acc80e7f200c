// A bitonic sort by depth along a view direction. The network is fixed, but its keys are computed, so two points at
// nearly the same depth swap places on another platform. Pinning the key pins the order.

void sort_by_key(float mine, local float *key, local uint *name, global uint *order)
{
    uint me = get_local_id(0);
    key[me] = mine;
    name[me] = me;
    for (uint run = 2; run <= 8; run *= 2) {
        for (uint gap = run / 2; gap > 0; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint other = me ^ gap;
            if (other > me && (key[me] > key[other]) == ((me & run) == 0)) {
                float k = key[me];
                uint n = name[me];
                key[me] = key[other], name[me] = name[other];
                key[other] = k, name[other] = n;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    order[get_global_id(0)] = name[me];
}

kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void depth_sort(global const float2 *point, float2 view, global uint *order)
{
    local float key[8];
    local uint name[8];
    float2 p = point[get_global_id(0)];
    sort_by_key(p.x * view.x + p.y * view.y, key, name, order);
}

kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void depth_sort_pinned(global const float2 *point, float2 view, global uint *order)
{
    local float key[8];
    local uint name[8];
    float2 p = point[get_global_id(0)];
    sort_by_key(fma(p.x, view.x, p.y * view.y), key, name, order);
}
