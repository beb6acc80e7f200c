// Neither table renumbers the work-items: two springs may end at one node.
kernel void pull(global const int *from, global const int *to, global const float *place, global float *force)
{
    size_t i = get_global_id(0);
    int a = from[i], b = to[i];
    float stretch = place[b] - place[a];
    force[a] += stretch; // expect: order-dependence high
    force[b] -= stretch;
}
