// The operations of the transition system. All are scalar: a vector operation is one for each lane.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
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

// Each includes those before it.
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
  // Which is undefined without normalising. So is any other value of these bits.
  bool repeats() const {
    return addressing() != Addressing::none && addressing() != Addressing::edge &&
           addressing() != Addressing::border;
  }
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
  // Of integer arithmetic that is defined only if its result fits as a signed number, or if its operands have
  // at most so many bits.
  bool must_not_wrap = false;
  std::uint8_t operand_bits = 0;
  Permissions permits;
  SpanId span{};
};

namespace opcodes {

enum Trait : std::uint16_t {
  immediate = 1 << 0,  // it stands in no location
  pure = 1 << 1,       // the result is a function of the arguments alone
  integer = pure | 1 << 2,
  floating = pure | 1 << 3,
  division = 1 << 4,  // of integers, so that some operands give no defined result
  resize = 1 << 5,
  polynomial = 1 << 6,  // a compiler may regroup it with those around it
  sum = 1 << 7,
  exact = 1 << 8,  // the result is an operand, a whole number no longer than it, or no float at all
  effect = 1 << 9,
  reads = 1 << 10,
  writes = effect | 1 << 11,
  by_pointer = 1 << 12,  // its first argument is the address
  waits = effect | 1 << 13,
};

struct Row {
  Opcode code;
  std::string_view name;
  unsigned traits;
};

// clang-format off
inline constexpr std::array table{
    Row{Opcode::constant, "constant", immediate},
    Row{Opcode::undefined, "undefined", immediate},
    Row{Opcode::phi, "phi", 0},
    Row{Opcode::add, "add", integer},
    Row{Opcode::sub, "sub", integer},
    Row{Opcode::mul, "mul", integer},
    Row{Opcode::udiv, "udiv", integer | division},
    Row{Opcode::sdiv, "sdiv", integer | division},
    Row{Opcode::urem, "urem", integer | division},
    Row{Opcode::srem, "srem", integer | division},
    Row{Opcode::shl, "shl", integer},
    Row{Opcode::lshr, "lshr", integer},
    Row{Opcode::ashr, "ashr", integer},
    Row{Opcode::bit_and, "and", integer},
    Row{Opcode::bit_or, "or", integer},
    Row{Opcode::bit_xor, "xor", integer},
    Row{Opcode::umin, "umin", integer},
    Row{Opcode::umax, "umax", integer},
    Row{Opcode::smin, "smin", integer},
    Row{Opcode::smax, "smax", integer},
    Row{Opcode::umul_hi, "umul_hi", integer},
    Row{Opcode::smul_hi, "smul_hi", integer},
    Row{Opcode::clz, "clz", integer},
    Row{Opcode::ctz, "ctz", integer},
    Row{Opcode::popcount, "popcount", integer},
    Row{Opcode::icmp, "icmp", integer},
    Row{Opcode::zext, "zext", integer | resize},
    Row{Opcode::sext, "sext", integer | resize},
    Row{Opcode::trunc, "trunc", integer | resize},
    Row{Opcode::bitcast, "bitcast", pure},
    Row{Opcode::select, "select", pure},
    Row{Opcode::offset, "offset", pure},
    Row{Opcode::fadd, "fadd", floating | polynomial | sum},
    Row{Opcode::fsub, "fsub", floating | polynomial | sum},
    Row{Opcode::fmul, "fmul", floating | polynomial},
    Row{Opcode::fdiv, "fdiv", floating | polynomial},
    Row{Opcode::fma, "fma", floating | polynomial},
    Row{Opcode::sqrt, "sqrt", floating},
    Row{Opcode::fneg, "fneg", floating | exact},
    Row{Opcode::fabs, "fabs", floating | exact},
    Row{Opcode::copysign, "copysign", floating | exact},
    Row{Opcode::fmin, "fmin", floating | exact},
    Row{Opcode::fmax, "fmax", floating | exact},
    Row{Opcode::fround, "fround", floating | exact},
    Row{Opcode::fcmp, "fcmp", floating | exact},
    Row{Opcode::classify, "classify", floating},
    Row{Opcode::fconvert, "fconvert", floating},
    Row{Opcode::int_to_float, "int_to_float", floating},
    Row{Opcode::float_to_int, "float_to_int", floating | exact},
    Row{Opcode::call, "call", floating},
    Row{Opcode::query, "query", 0},
    Row{Opcode::in_space, "in_space", 0},
    Row{Opcode::load, "load", reads | by_pointer},
    Row{Opcode::store, "store", writes | by_pointer},
    Row{Opcode::atomic, "atomic", reads | writes | by_pointer},
    Row{Opcode::fence, "fence", effect},
    Row{Opcode::barrier, "barrier", waits},
    Row{Opcode::collective, "collective", waits},
    Row{Opcode::image_read, "image_read", reads},
    Row{Opcode::image_write, "image_write", writes},
    Row{Opcode::image_query, "image_query", 0},
    Row{Opcode::unsupported, "unsupported", effect},
};
// clang-format on

// The same rows by opcode, so that neither list has to keep an order.
inline constexpr auto by_code = [] {
  std::array<Row, table.size()> rows{};
  for (const Row& row : table) rows.at(static_cast<std::size_t>(row.code)) = row;
  return rows;
}();

constexpr const Row& row_of(Opcode code) { return by_code.at(static_cast<std::size_t>(code)); }
constexpr bool has(Opcode code, Trait trait) { return (row_of(code).traits & trait) == trait; }

}  // namespace opcodes

constexpr std::string_view name_of(Opcode code) { return opcodes::row_of(code).name; }
constexpr bool is_immediate(Opcode code) { return opcodes::has(code, opcodes::immediate); }
constexpr bool is_pure(Opcode code) { return opcodes::has(code, opcodes::pure); }
constexpr bool is_integer_arithmetic(Opcode code) { return opcodes::has(code, opcodes::integer); }
constexpr bool is_integer_division(Opcode code) { return opcodes::has(code, opcodes::division); }
constexpr bool resizes(Opcode code) { return opcodes::has(code, opcodes::resize); }
constexpr bool is_float_arithmetic(Opcode code) { return opcodes::has(code, opcodes::floating); }
constexpr bool is_polynomial(Opcode code) { return opcodes::has(code, opcodes::polynomial); }
constexpr bool is_sum(Opcode code) { return opcodes::has(code, opcodes::sum); }
constexpr bool is_exact(Opcode code) { return opcodes::has(code, opcodes::exact); }
constexpr bool reads_memory(Opcode code) { return opcodes::has(code, opcodes::reads); }
constexpr bool writes_memory(Opcode code) { return opcodes::has(code, opcodes::writes); }
constexpr bool accesses_by_pointer(Opcode code) { return opcodes::has(code, opcodes::by_pointer); }
constexpr bool synchronises(Opcode code) { return opcodes::has(code, opcodes::waits); }
constexpr bool has_effect(Opcode code) { return opcodes::has(code, opcodes::effect); }

constexpr bool is_id(Query what) {
  return what == Query::global_id || what == Query::local_id || what == Query::group_id;
}
constexpr bool is_size(Query what) {
  return what == Query::global_size || what == Query::local_size || what == Query::num_groups;
}
constexpr bool has_dimension(Query what) {
  return is_id(what) || is_size(what) || what == Query::global_offset;
}
constexpr bool is_of_sub_groups(Query what) { return !has_dimension(what) && what != Query::work_dim; }

// Whether it makes a new value of the two, and does not just keep one.
constexpr bool computes(Combine combine) {
  return combine != Combine::keep && combine != Combine::replace && combine != Combine::compare_exchange;
}

}  // namespace cldrift::ir
