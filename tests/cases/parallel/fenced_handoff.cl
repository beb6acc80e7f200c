// Fences order the value before a relaxed flag.
// options: -cl-std=CL2.0
// flags: --global-size 2 --local-size 1 --range ready=0
// expect-none: order-dependence
kernel void fenced_handoff(float x, global float *mailbox, global atomic_int *ready, global float *out)
{
    if (get_group_id(0) == 0) {
        *mailbox = x + 1.0f;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
        atomic_store_explicit(ready, 1, memory_order_relaxed, memory_scope_device);
    } else {
        while (atomic_load_explicit(ready, memory_order_relaxed, memory_scope_device) == 0) {
        }
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
        *out = *mailbox;
    }
}
