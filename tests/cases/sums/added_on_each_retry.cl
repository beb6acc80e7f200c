// How often the term is added hangs on how often another swap fails.
// options: -cl-std=CL2.0
// flags: --range 'x=[0,1]' --range total=0 --global-size 256 --local-size 64 --tolerance abs:1e-1 --engine bounds
// verdict: results=undecided
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void added_on_each_retry(global const float *x, volatile global float *total) {
  local int c;
  float s = sub_group_reduce_add(x[get_global_id(0)]);
  if (get_local_id(0)==0) c = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_local_id() == 0) {
    int seen = 0, was;
    while ((was = atomic_cmpxchg(&c, seen, seen + 1)) != seen) {
      seen = was;
      float old;
      do old = *total; while (atomic_cmpxchg((volatile global int *)total, as_int(old), as_int(old + s)) != as_int(old));
    }
  }
}
