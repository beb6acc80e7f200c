// The work-item functions, in one to three dimensions and beyond them.
// launch: 12 4
// launch: 6x4 3x2
// launch: 4x6x4 2x3x2
// elements: 32
// variant: -cl-std=CL3.0

kernel void ids(global ulong* out) {
  global ulong* o = out + get_global_linear_id() * 32;
  *o++ = get_work_dim();
  *o++ = get_local_linear_id();
  for (uint d = 0; d < 3; ++d) {
    *o++ = get_global_id(d), *o++ = get_local_id(d), *o++ = get_group_id(d), *o++ = get_global_offset(d);
    *o++ = get_global_size(d), *o++ = get_local_size(d), *o++ = get_num_groups(d);
    *o++ = get_enqueued_local_size(d);
  }
  *o++ = get_global_id(3) + get_local_id(4) + get_group_id(3) + get_global_offset(3);
}
