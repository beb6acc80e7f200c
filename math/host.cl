// The library compiled for the machine that checks, so that a witness has the very bits that every device gives.

// The built-ins that it calls. All are exact but rsqrt, whose error it corrects.
#define fabs __builtin_elementwise_abs
#define floor __builtin_elementwise_floor
#define rint __builtin_elementwise_roundeven
#define fma __builtin_elementwise_fma
#define copysign __builtin_elementwise_copysign
#define fmin __builtin_elementwise_min
#define fmax __builtin_elementwise_max
#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define clamp(x, low, high) min(max(x, low), high)
#define select(a, b, c) ((c) ? (b) : (a))
#define all(lanes) (__builtin_reduce_and(lanes) < 0)
#define any(lanes) (__builtin_reduce_or(lanes) < 0)
#define sqrt __builtin_elementwise_sqrt
#define rsqrt(x) (1.0f / sqrt(x))
#define mul_hi(a, b) (__typeof__(a))((unsigned __int128)(a) * (b) >> 8 * sizeof(a))
#undef __IMAGE_SUPPORT__
#undef cl_khr_fp16

#include "math/cldrift_math.h"

#define VECTOR(T, at, width) vector_##T(args + (at), width)
#define DEFINE_VECTOR(T)                                                                      \
  static T##4 vector_##T(const T *args, int width) {                                          \
    return (T##4)(args[0], width > 1 ? args[1] : 0, width > 2 ? args[2] : 0, width > 3 ? args[3] : 0); \
  }
DEFINE_VECTOR(float)
DEFINE_VECTOR(double)

// The column `evaluation` of functions.tsv names one of these.
#define unary(F, T) return F(args[0]);
#define binary(F, T) return F(args[0], args[1]);
#define ternary(F, T) return F(args[0], args[1], args[2]);
#define power(F, T) return F(args[0], (int)args[1]);
#define crossing(F, T) return F(VECTOR(T, 0, 3).s012, VECTOR(T, 3, 3).s012)[lane];
#define of_one(F, T)            \
  T##4 a = VECTOR(T, 0, count); \
  return count == 1 ? F(a.s0) : count == 2 ? F(a.s01) : count == 3 ? F(a.s012) : F(a);
#define direction(F, T)         \
  T##4 a = VECTOR(T, 0, count); \
  return count == 1 ? F(a.s0) : count == 2 ? F(a.s01)[lane] : count == 3 ? F(a.s012)[lane] : F(a)[lane];
#define of_two(F, T)                        \
  T##4 a = VECTOR(T, 0, count / 2);         \
  T##4 b = VECTOR(T, count / 2, count / 2); \
  return count == 2 ? F(a.s0, b.s0) : count == 4 ? F(a.s01, b.s01) : count == 6 ? F(a.s012, b.s012) : F(a, b);

#define EVALUATED(name, evaluation, ...)                                                  \
  float name##_float(const float *args, int count, int lane) { evaluation(name, float) } \
  double name##_double(const double *args, int count, int lane) { evaluation(name, double) }
#define OTHER(...)
#include "functions.inc"
