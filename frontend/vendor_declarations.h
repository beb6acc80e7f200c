// The vendors' own built-in functions, in OpenCL C. Each is declared only for its vendor's devices, since
// portable sources define functions of the same names for the others.
#pragma once

namespace cldrift::frontend {

// cl_intel_subgroups, with its extensions for chars, shorts, longs and local memory.
inline constexpr const char* intel_declarations = R"(
#define __F __attribute__((overloadable, convergent))
#define __SHUFFLES(T) \
  T __F intel_sub_group_shuffle(T, uint); T __F intel_sub_group_shuffle_xor(T, uint); \
  T __F intel_sub_group_shuffle_down(T, T, uint); T __F intel_sub_group_shuffle_up(T, T, uint);
#define __ALL(T) __SHUFFLES(T) __SHUFFLES(T##2) __SHUFFLES(T##3) __SHUFFLES(T##4) __SHUFFLES(T##8) __SHUFFLES(T##16)
__ALL(float) __ALL(int) __ALL(uint) __ALL(short) __ALL(ushort) __ALL(char) __ALL(uchar)
__SHUFFLES(long) __SHUFFLES(ulong)
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__SHUFFLES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
#if defined(cl_khr_fp64) && __OPENCL_C_VERSION__ >= 120
__SHUFFLES(double)
#endif
#define __BLOCK(S, T, N) \
  T##N __F intel_sub_group_block_read##S##N(const __global T*); \
  T##N __F intel_sub_group_block_read##S##N(const __local T*); \
  T##N __F intel_sub_group_block_read##S##N(__read_only image2d_t, int2); \
  void __F intel_sub_group_block_write##S##N(__global T*, T##N); \
  void __F intel_sub_group_block_write##S##N(__local T*, T##N); \
  void __F intel_sub_group_block_write##S##N(__write_only image2d_t, int2, T##N);
#define __BLOCKS(S, T) __BLOCK(S, T, ) __BLOCK(S, T, 2) __BLOCK(S, T, 4) __BLOCK(S, T, 8)
__BLOCKS(, uint) __BLOCKS(_ui, uint) __BLOCKS(_us, ushort) __BLOCKS(_uc, uchar) __BLOCKS(_ul, ulong)
__BLOCK(_uc, uchar, 16)
#undef __F
#undef __SHUFFLES
#undef __ALL
#undef __BLOCK
#undef __BLOCKS
)";

// cl_amd_media_ops, cl_amd_media_ops2, and the commonest of the compiler's own.
inline constexpr const char* amd_declarations = R"(
#define __F __attribute__((overloadable))
#define __THREE(T) T __F amd_min3(T, T, T); T __F amd_max3(T, T, T); T __F amd_median3(T, T, T);
#define __MEDIA(U, I, F, L) \
  U __F amd_bitalign(U, U, U); U __F amd_bytealign(U, U, U); U __F amd_lerp(U, U, U); \
  U __F amd_sad(U, U, U); U __F amd_sadhi(U, U, U); U __F amd_sadw(U, U, U); U __F amd_sadd(U, U, U); \
  U __F amd_msad(U, U, U); L __F amd_qsad(L, U, L); L __F amd_mqsad(L, U, L); \
  U __F amd_bfe(U, U, U); I __F amd_bfe(I, U, U); U __F amd_bfm(U, U); \
  F __F amd_unpack0(U); F __F amd_unpack1(U); F __F amd_unpack2(U); F __F amd_unpack3(U); \
  __THREE(U) __THREE(I) __THREE(F)
#define __WIDTH(N) __MEDIA(uint##N, int##N, float##N, ulong##N)
__WIDTH() __WIDTH(2) __WIDTH(3) __WIDTH(4) __WIDTH(8) __WIDTH(16)
uint __F amd_pack(float4);
uint __F amd_sad4(uint4, uint4, uint);
float __F __builtin_amdgcn_rcpf(float);
float __F __builtin_amdgcn_rsqf(float);
float __F __builtin_amdgcn_sqrtf(float);
float __F __builtin_amdgcn_exp2f(float);
float __F __builtin_amdgcn_logf(float);
float __F __builtin_amdgcn_fmed3f(float, float, float);
int __F __builtin_amdgcn_readfirstlane(int);
int __F __builtin_amdgcn_readlane(int, int);
int __F __builtin_amdgcn_ds_bpermute(int, int);
int __F __builtin_amdgcn_ds_permute(int, int);
int __F __builtin_amdgcn_ds_swizzle(int, int);
int __F __builtin_amdgcn_mov_dpp(int, int, int, int, bool);
#undef __F
#undef __THREE
#undef __MEDIA
#undef __WIDTH
)";

inline constexpr const char* arm_declarations = R"(
#define __F __attribute__((overloadable))
uint __F arm_get_core_id(void);
uint __F arm_dot(uchar4, uchar4);
int __F arm_dot(char4, char4);
uint __F arm_dot_acc(uchar4, uchar4, uint);
int __F arm_dot_acc(char4, char4, int);
#undef __F
)";

inline constexpr const char* qualcomm_declarations = R"(
#define __F __attribute__((overloadable, convergent))
enum {
  CLK_SUB_GROUP_SHUFFLE_WIDTH_WAVE_SIZE_QCOM = 0,
  CLK_SUB_GROUP_SHUFFLE_WIDTH_W4_QCOM = 4,
  CLK_SUB_GROUP_SHUFFLE_WIDTH_W8_QCOM = 8
};
#define __SHUFFLE(T, HOW) T __F qcom_sub_group_shuffle_##HOW(T, uint, int, T);
#define __ALL(T) \
  __SHUFFLE(T, up) __SHUFFLE(T, down) __SHUFFLE(T, xor) __SHUFFLE(T, rotate_up) __SHUFFLE(T, rotate_down)
__ALL(float) __ALL(int) __ALL(uint) __ALL(long) __ALL(ulong)
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__ALL(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
int __F qcom_dot8_acc(uint, uint, int);
uint __F qcom_udot8_acc(uint, uint, uint);
#undef __F
#undef __SHUFFLE
#undef __ALL
)";

}  // namespace cldrift::frontend
