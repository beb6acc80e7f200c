// options: -cl-std=CL2.0
// unproved: what is read behind a wait is never proved identical, but it has no finding
// harmless: fast math, because it has no float
// harmless: enable mad, because it has no float
// cldrift: global-size 2
// cldrift: local-size 1
// cldrift: range ready 0
kernel void handoff(int x, global int *mailbox, global atomic_int *ready, global int *out)
{
    if (get_group_id(0) == 0) {
        *mailbox = x | 1;
        atomic_store_explicit(ready, 1, memory_order_release, memory_scope_device);
    } else {
        while (atomic_load_explicit(ready, memory_order_acquire, memory_scope_device) == 0) {
        }
        *out = *mailbox;
    }
}
