// Guards, and defaults that only adorn a declaration, are the source's own.
// verdict: control=stable results=identical
#ifndef __COMMON_H__
#define __COMMON_H__
#if !defined(__SIZES_H)
#define __SIZES_H 1
#ifdef LARGE
#define SIZE 4
#else
#define SIZE 2
#endif
#endif
#ifndef __forceinline
#define __forceinline static inline __attribute__((always_inline))
#endif
#ifndef __has_builtin
#define __has_builtin(x) 0
#endif
__forceinline int size(void) { return SIZE; }
#endif
#ifndef __COMMON_H__
#error "read twice"
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = size(); }
