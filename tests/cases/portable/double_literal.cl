// The overloads for double do not hide that a device without doubles takes the other one.
// verdict: results=differ
#include "cldrift_math.h"
kernel void k(global float *x) { x[get_global_id(0)] = cldrift_exp(0.1 * x[get_global_id(0)]); }
