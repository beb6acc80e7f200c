// Calls the built-ins of OpenCL C and of its Khronos extensions. It is lowered, and never run.
// Pipes, enqueued kernels, and mipmapped and multisampled images are not supported.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define MATH(T, I, x, y, n)                                                                                      \
  {                                                                                                              \
    T part;                                                                                                      \
    I count;                                                                                                     \
    x += acos(x) + acosh(x) + acospi(x) + asin(x) + asinh(x) + asinpi(x) + atan(x) + atan2(x, y) + atanh(x);     \
    x += atanpi(x) + atan2pi(x, y) + cbrt(x) + ceil(x) + copysign(x, y) + cos(x) + cosh(x) + cospi(x) + erfc(x); \
    x += erf(x) + exp(x) + exp2(x) + exp10(x) + expm1(x) + fabs(x) + fdim(x, y) + floor(x) + fma(x, y, y);       \
    x += fmax(x, y) + fmin(x, y) + fmod(x, y) + fract(x, &part) + frexp(x, &count) + hypot(x, y) + ldexp(x, n);  \
    x += lgamma(x) + lgamma_r(x, &count) + log(x) + log2(x) + log10(x) + log1p(x) + logb(x) + mad(x, y, y);      \
    x += maxmag(x, y) + minmag(x, y) + modf(x, &part) + nextafter(x, y) + pow(x, y) + pown(x, ilogb(y));         \
    x += powr(x, y) + remainder(x, y) + remquo(x, y, &count) + rint(x) + rootn(x, count) + round(x) + rsqrt(x);  \
    x += sin(x) + sincos(x, &part) + sinh(x) + sinpi(x) + sqrt(x) + tan(x) + tanh(x) + tanpi(x) + tgamma(x);     \
    x += trunc(x) + clamp(x, y, part) + degrees(x) + max(x, y) + min(x, y) + mix(x, y, part) + radians(x);       \
    x += step(x, y) + smoothstep(x, y, part) + sign(x) + dot(x, y) + distance(x, y) + length(x) + normalize(x);  \
    x += bitselect(x, y, part);                                                                                  \
  }
#define FAST(p, x, y)                                                                                    \
  p##cos(x) + p##divide(x, y) + p##exp(x) + p##exp2(x) + p##exp10(x) + p##log(x) + p##log2(x) + p##log10(x) + \
      p##powr(x, y) + p##recip(x) + p##rsqrt(x) + p##sin(x) + p##sqrt(x) + p##tan(x)

kernel void math(global float* f, global float3* v, global double2* d, global half4* h, int n) {
  MATH(float, int, f[0], f[1], n)
  MATH(float3, int3, v[0], v[1], n)
  MATH(double2, int2, d[0], d[1], n)
  MATH(half4, int4, h[0], h[1], n)
  v[2] = FAST(half_, v[0], v[1]) + FAST(native_, f[0], f[1]) + cross(v[0], v[1]) + nan((uint)n);
  v[3] = fast_distance(v[0], v[1]) + fast_length(v[0]) + fast_normalize(v[0]);
  h[2] = cross(h[0], h[1]) + select(h[0], h[1], isless(h[0], h[1])) + shuffle(h[0], (ushort4)(n));
  f[2] = __builtin_sqrtf(f[0]) + __builtin_sinf(f[0]) + __builtin_powf(f[0], f[1]) + __builtin_fmaxf(f[0], 1);
  f[3] = __builtin_isnan(f[0]) + __builtin_isinf(f[0]) + __builtin_isfinite(f[0]) + __builtin_fabsf(f[0]);
}

kernel void integers(global int4* v, global uchar4* bytes, global const float4* f) {
  const int4 x = v[0], y = v[1];
  v[2] = as_int4(abs(x) + abs_diff(x, y)) + add_sat(x, y) + hadd(x, y) + rhadd(x, y) + clamp(x, 0, 9) + clz(x);
  v[3] = ctz(x) + mad_hi(x, y, y) + mad_sat(x, y, y) + max(x, y) + min(x, 1) + mul_hi(x, y) + rotate(x, y);
  v[4] = sub_sat(x, y) + popcount(x) + mad24(x, y, y) + mul24(x, y) + convert_int4(upsample(bytes[0], bytes[1]));
  v[5] = isequal(f[0], f[1]) + isnan(f[0]) + signbit(f[0]) + any(x) + all(y) + shuffle2(x, y, as_uint4(x));
}

kernel void memory(global float* f, local float* tile, global half* h, global atomic_flag* flag,
                   global atomic_double* d, global atomic_uintptr_t* p, global int* n) {
  vstore8(vload8(1, f) + vload_half8(1, h) + vloada_half8(2, h), 0, tile);
  vstore_half_rtz(f[0], 0, h), vstorea_half4(vload4(0, f), 1, h), vstore2(vload2(0, h), 4, h);
  event_t done = async_work_group_copy(tile, f, 8, 0);
  done = async_work_group_strided_copy(f, tile, 8, 2, done);
  wait_group_events(1, &done);
  prefetch(f, 4);
  read_mem_fence(CLK_LOCAL_MEM_FENCE), write_mem_fence(CLK_GLOBAL_MEM_FENCE);
  n[0] = atomic_flag_test_and_set(flag) + atomic_flag_test_and_set_explicit(flag, memory_order_acquire);
  atomic_flag_clear(flag), atomic_flag_clear_explicit(flag, memory_order_release, memory_scope_device);
  atomic_store(d, atomic_exchange(d + 1, 2.0)), atomic_fetch_add(p, (ptrdiff_t)4), atom_xchg(n, 1);
  n[1] = get_fence((float*)f) + (to_local((float*)f) != 0) + printf("%d\n", n[0]);
}

kernel void images(read_only image1d_buffer_t line, read_only image2d_depth_t depth,
                   read_only image2d_array_depth_t depths, read_write image2d_t both, read_only image2d_t halves,
                   write_only image2d_t half_out, write_only image2d_depth_t depth_out, sampler_t sampler) {
  const int2 at = (int2)(get_image_width(line), get_image_array_size(depths));
  write_imagef(both, at, read_imagef(both, at) + read_imagef(line, at.x));
  write_imagef(depth_out, at, read_imagef(depth, sampler, at) + read_imagef(depths, (int4)(at, 0, 0)));
  write_imageh(half_out, at, read_imageh(halves, sampler, convert_float2(at)));
}

kernel void groups(global float* f, global uint* n) {
  const uint x = n[0];
  const uint4 votes = sub_group_ballot(x) | get_sub_group_eq_mask() | get_sub_group_le_mask();
  f[0] = work_group_reduce_min(f[0]) + work_group_scan_inclusive_max(f[0]) + work_group_broadcast(f[0], 1, 2);
  f[1] = sub_group_scan_exclusive_add(f[0]) + sub_group_non_uniform_broadcast(f[0], x);
  f[2] = sub_group_non_uniform_scan_inclusive_mul(f[0]) + sub_group_clustered_reduce_min(f[0], 4);
  n[1] = sub_group_non_uniform_all(x) + sub_group_non_uniform_any(x) + get_enqueued_num_sub_groups();
  n[2] = sub_group_ballot_bit_extract(votes, x) + sub_group_ballot_inclusive_scan(votes);
  n[3] = sub_group_ballot_find_lsb(votes) + sub_group_non_uniform_reduce_logical_xor(x);
  n[4] = sub_group_clustered_reduce_logical_and(x, 2) + sub_group_non_uniform_scan_exclusive_or(x);
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);
}
