// Only the host would define these names, and an include guard is the source's own.
// verdict: control=stable results=identical
#ifndef __SCALE_H__
#define __SCALE_H__
#if VENDOR_VERSION > 1 || defined(USE_TWO) || defined(__CUDA_ARCH__) || !defined(__OPENCL_VERSION__)
#define SCALE 2
#else
#define SCALE 3
#endif
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
