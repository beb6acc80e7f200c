// A sum that others still add to has no fixed value.
// verdict: results=differ|undecided
#include "cldrift_math.h"
kernel void k(global cldrift_float_sum *sum, global const float *terms, global uint *seen) {
  cldrift_sum_add(sum, terms[get_global_id(0)]);
  seen[get_global_id(0)] = atomic_add(&sum->digits[4], 0); // expect: order-dependence
}
