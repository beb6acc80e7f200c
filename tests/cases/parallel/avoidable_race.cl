// A race that an argument avoids is no finding. It shows what the kernel expects of its host.
// verdict: control=stable results=undecided
// conditional: results=identical
// conditions: assume ldc >= global-size.x
// expect-none: order-dependence
kernel void avoidable_race(global const float *a, int ldc, global float *c)
{
    int i = get_global_id(0);
    c[i] = a[i];
    c[i + ldc] = -a[i];
}
