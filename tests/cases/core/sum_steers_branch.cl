// A regrouped sum lands on the other side of a limit.
// flags: --allow reassociation
// verdict: control=flips results=differ
// solvers-alone
kernel void sum_steers_branch(global const float4 *part, float limit, global int *over)
{
    size_t i = get_global_id(0);
    float4 p = part[i];
    over[i] = 0;
    if (p.x + p.y + p.z + p.w > limit) // expect: branch-flip medium
        over[i] = 1;
}
