// Atomics of OpenCL C 1.x and 2.0, used so that their order cannot show.
// launch: 32 8
// elements: 32
// variant: -cl-std=CL3.0
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void legacy(global const int* in, global int* ints, global uint* uints, global long* longs,
                   global float* floats, global int* own) {
  local uint bins[4];
  const size_t id = get_global_id(0), lid = get_local_id(0);
  const int x = in[id];
  if (lid < 4) bins[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(bins + (x & 3));
  atomic_add(ints, x), atomic_sub(ints + 1, x), atomic_inc(ints + 2), atomic_dec(ints + 3);
  atomic_min(ints + 4, x), atomic_max(ints + 5, x), atomic_min(uints, x), atomic_max(uints + 1, x);
  atomic_and(uints + 2, x | 0xff0), atomic_or(uints + 3, x & 0xff0), atomic_xor(uints + 4, x);
  atom_add(longs, (long)x << 20), atom_min(longs + 1, (long)x), atom_max((global ulong*)longs + 2, (ulong)x);
  int seen = 0, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(ints + 6, expected, expected ^ x);
  } while (seen != expected);
  global int* o = own + id * 32;
  o[1] = atomic_xchg(o, x);
  o[3] = atomic_cmpxchg(o + 2, x, 5);
  o[5] = atom_dec(o + 4);
  floats[2 * id + 1] = atomic_xchg(floats + 2 * id, 1.5f);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 4) atomic_add(uints + 8 + lid, bins[lid]);
}

kernel void modern(global const int* in, global atomic_int* ints, global atomic_uint* uints,
                   global atomic_ulong* longs, global atomic_float* floats, global atomic_int* own,
                   global int* out) {
  local atomic_int count;
  const size_t id = get_global_id(0);
  const int x = in[id];
  global int* o = out + id * 32;
  if (get_local_id(0) == 0) atomic_init(&count, 5);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_add_explicit(&count, x & 0xff, memory_order_relaxed, memory_scope_work_group);
  atomic_fetch_add(ints, x), atomic_fetch_sub_explicit(ints + 1, x, memory_order_acq_rel);
  atomic_fetch_min(ints + 2, x), atomic_fetch_max(ints + 3, x);
  atomic_fetch_min(uints, x), atomic_fetch_max(uints + 1, x);
  atomic_fetch_and(uints + 2, x | 0xff0), atomic_fetch_or(uints + 3, x & 0xff0), atomic_fetch_xor(uints + 4, x);
  atomic_fetch_add(longs, (ulong)x), atomic_fetch_max(longs + 1, (ulong)x);
  int expected = atomic_load(ints + 4);
  while (!atomic_compare_exchange_weak(ints + 4, &expected, expected ^ x)) {}
  *o++ = atomic_exchange(own + id, 3);
  expected = x & 3;
  *o++ = atomic_compare_exchange_strong_explicit(own + id, &expected, 9, memory_order_acq_rel,
                                                 memory_order_relaxed, memory_scope_device);
  *o++ = expected;
  atomic_store(floats + id, 2.5f);
  *o++ = atomic_exchange(floats + id, x) + (atomic_load_explicit(floats + id, memory_order_acquire) > 0);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
  *o++ = atomic_load(&count);
}
