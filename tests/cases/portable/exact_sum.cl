// The sum ends the same in any order, also by way of local memory.
// verdict: control=stable results=identical
#include "cldrift_math.h"
kernel void direct(global cldrift_float_sum *sum, global const float *terms) {
  cldrift_sum_add(sum, terms[get_global_id(0)]);
}

kernel void by_groups(global cldrift_float_sum *sum, global const float *terms) {
  local cldrift_float_sum part;
  if (get_local_id(0) == 0) part = (cldrift_float_sum){{0}, 0};
  barrier(CLK_LOCAL_MEM_FENCE);
  cldrift_sum_add(&part, terms[get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) cldrift_sum_merge(sum, &part);
}
