// Two sums that overlap are no longer exact sums.
// verdict: results=differ|undecided
#include "cldrift_math.h"
kernel void k(global cldrift_float_sum *sums, global const float *terms) {
  global uint *words = (global uint *)sums + get_global_id(0) % 2;
  cldrift_sum_add((global cldrift_float_sum *)words, terms[get_global_id(0)]); // expect: order-dependence
}
