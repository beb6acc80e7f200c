// The operations of the transition system. All are scalar: a vector operation is one for each lane.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/number.h"

namespace cldrift::ir {

enum class ValueId : std::uint32_t {};
enum class SpanId : std::uint32_t {};

// clang-format off
enum class Opcode : std::uint8_t {
  constant, undefined,
  phi,                  // set by the edge that enters its location

  add, sub, mul, udiv, sdiv, urem, srem, shl, lshr, ashr, bit_and, bit_or, bit_xor,
  umin, umax, smin, smax, umul_hi, smul_hi, clz, ctz, popcount,
  icmp,                 // `mask` of Relation
  zext, sext, trunc, bitcast,
  select,               // condition, then, else
  offset,               // pointer, bytes

  fadd, fsub, fmul, fdiv, fma, sqrt, fneg, fabs, copysign, fmin, fmax,
  fround,               // to a whole number
  fcmp,                 // `mask` of Relation
  classify,             // `mask` of FloatClass
  fconvert, int_to_float, float_to_int,
  call,                 // the mathematical built-in `name`; geometric ones take all lanes and give `lane`

  query,                // a Query about the work-item; dimension
  in_space,             // whether a pointer lies in the Space `mask`, or in `any_space`
  load,                 // pointer
  store,                // pointer, value
  atomic,               // pointer, operand, comparand; gives the old value
  fence, barrier,
  collective,           // value, source id or cluster size
  image_read,           // image, sampler, three coordinates; gives channel `lane`
  image_write,          // image, value, three coordinates; writes channel `lane`
  image_query,          // image; an ImageQuery
  unsupported,          // `name` says what
};

enum Relation : std::uint8_t { equal = 1, greater = 2, less = 4, unordered = 8 };
enum FloatClass : std::uint8_t { nan_class = 1, infinite_class = 2, normal_class = 4, tiny_class = 8 };

enum class Query : std::uint8_t {
  global_id, local_id, group_id, global_size, local_size, num_groups, global_offset, work_dim,
  sub_group_size, max_sub_group_size, num_sub_groups, sub_group_id, sub_group_local_id,
};
enum class ImageQuery : std::uint8_t { width, height, depth, layers, data_type, channel_order };

// How an atomic or a collective joins two values.
enum class Combine : std::uint8_t {
  keep, replace, compare_exchange, add, sub, mul, min, max, bit_and, bit_or, bit_xor,
};
enum class Collective : std::uint8_t {
  reduce, scan_inclusive, scan_exclusive, clustered_reduce, shuffle, first,
};
// clang-format on

template <class Number>
constexpr Relation relation_of(Number a, Number b) {
  if (a == b) return equal;
  return a < b ? less : (a > b ? greater : unordered);
}
// The relations of b to a, given those of a to b.
constexpr std::uint8_t mirrored(std::uint8_t relations) {
  return (relations & (equal | unordered)) | ((relations & less) != 0 ? greater : 0) |
         ((relations & greater) != 0 ? less : 0);
}

enum class Scope : std::uint8_t { work_item, sub_group, work_group, device };
enum class MemoryOrder : std::uint8_t { relaxed, acquire, release, acq_rel, seq_cst };
enum FenceFlag : std::uint8_t { local_fence = 1, global_fence = 2, image_fence = 4, unknown_fences = 0xff };

// The bits of a sampler, as opencl-c-base.h gives them.
enum class Addressing : std::uint8_t { none = 0, edge = 2, border = 4, repeat = 6, mirrored = 8 };
struct Sampler {
  Bits bits = 0x10;
  bool normalised() const { return (bits & 1) != 0; }
  bool linear() const { return (bits & 0x20) != 0; }
  Addressing addressing() const { return static_cast<Addressing>(bits & 0xe); }
};

// What the pragmas around an operation permit. Build options are not folded in.
struct Permissions {
  bool contract = false;
  bool reassociate = false;
};

struct Op {
  Opcode code = Opcode::undefined;
  Type type = Type::none;
  std::vector<ValueId> args;
  Bits bits = 0;  // of a constant; the alignment of a memory access
  std::string name;
  std::uint8_t mask = 0;  // a Relation, FloatClass, FenceFlag, Query, ImageQuery, Collective or Space
  std::uint8_t lane = 0;
  Rounding rounding = Rounding::nearest;
  Combine combine = Combine::keep;
  Scope scope = Scope::work_group;
  Scope fence_scope = Scope::work_group;  // of a barrier, whose `scope` says who waits
  MemoryOrder order = MemoryOrder::relaxed;
  bool is_signed = false;
  bool saturates = false;
  bool default_rounding = true;  // a conversion that names no rounding mode
  bool uniform = true;           // a collective that every member has to reach
  bool internal = false;         // part of a built-in's definition, and so no decision of the author's
  bool is_in_sum = false;        // a product that Clang itself may put into an `llvm.fmuladd`
  Permissions permits;
  SpanId span{};
};

// Whether the result is a function of the arguments alone.
constexpr bool is_pure(Opcode code) { return code > Opcode::phi && code <= Opcode::call; }
constexpr bool is_float_arithmetic(Opcode code) { return code >= Opcode::fadd && code <= Opcode::call; }
constexpr bool is_sum(Opcode code) { return code == Opcode::fadd || code == Opcode::fsub; }
constexpr bool writes_memory(Opcode code) {
  return code == Opcode::store || code == Opcode::atomic || code == Opcode::image_write;
}
constexpr bool reads_memory(Opcode code) {
  return code == Opcode::load || code == Opcode::atomic || code == Opcode::image_read;
}
constexpr bool synchronises(Opcode code) { return code == Opcode::barrier || code == Opcode::collective; }
constexpr bool has_effect(Opcode code) {
  return writes_memory(code) || synchronises(code) || code == Opcode::fence || code == Opcode::unsupported;
}

}  // namespace cldrift::ir
