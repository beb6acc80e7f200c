// Its float functions flush on every device, so they need no assumption.
// flags: --subnormals
// verdict: control=stable results=identical
#include "cldrift_math.h"
kernel void k(global float *x) { x[get_global_id(0)] = cldrift_exp(cldrift_sqrt(x[get_global_id(0)])); }
