// Appends operations to a kernel. It undoes the idioms that Clang spells out in bits, and never touches
// arithmetic.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <vector>

#include "ir/kernel.h"

namespace cldrift::frontend {

using ir::Opcode;
using ir::Type;
using ir::ValueId;

// A vector or an aggregate, scalar by scalar.
using Lanes = std::vector<ValueId>;

// Thrown at a construct that the IR cannot express. The text names it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Comparison {
  std::uint8_t relations;
  bool is_signed = false;
  bool internal = false;
};

class Builder {
 public:
  explicit Builder(ir::Kernel& target) : kernel(target) {}

  ir::Kernel& kernel;
  ir::LocationId location{};
  ir::SpanId span{};

  Type type_of(ValueId value) const { return kernel[value].type; }
  ValueId emit(ir::Op op);
  ValueId phi(ir::LocationId at, Type type);
  ValueId constant(Type type, ir::Bits bits);
  ValueId number(Type type, ir::Real value) {
    return constant(type, ir::Scalar{type, value < 0}.bits(value));
  }
  ValueId undefined(Type type) { return kernel.ops.add({.type = type}); }

  ValueId unary(Opcode code, ValueId value) { return emit({code, type_of(value), {value}}); }
  ValueId binary(Opcode code, ValueId left, ValueId right);
  ValueId complement(ValueId value) {
    return binary(Opcode::bit_xor, value, constant(type_of(value), ~ir::Bits{0}));
  }
  ValueId compare(Comparison how, ValueId left, ValueId right);
  ValueId is_nonzero(ValueId value) {
    return compare({ir::less | ir::greater}, value, constant(type_of(value), 0));
  }
  ValueId top_bit(ValueId value);
  // One side of a comparison. Against NULL, a proof must not know that the host has passed a buffer.
  ValueId or_null(ValueId side, ValueId other);
  ValueId select(ValueId condition, ValueId then, ValueId otherwise);
  ValueId volatile_read(ValueId value);
  // A truth value that is false exactly on a platform whose doubles are floats.
  ValueId has_doubles();
  ValueId pick(const Lanes& lanes, ValueId index);
  // Extends by the signedness of `to`, or truncates.
  ValueId resize(ValueId value, ir::Scalar to);
  ValueId bitcast(ValueId value, Type to);
  Lanes bitcast(const Lanes& lanes, Type to);
  ValueId query(ir::Query what, unsigned dimension);

  ValueId offset(ValueId pointer, std::int64_t bytes) {
    return offset(pointer, constant(Type::i64, static_cast<ir::Bits>(bytes)), 1);
  }
  ValueId offset(ValueId pointer, ValueId index, std::uint64_t stride);
  ValueId load(Type type, ValueId pointer, std::uint64_t alignment);
  void store(ValueId pointer, ValueId value, std::uint64_t alignment);

  struct Steps {
    ValueId first;
    ValueId end;
    ValueId stride;
  };
  // A loop over 64-bit indices. Building goes on after it.
  void repeat(Steps steps, const std::function<void(ValueId)>& body);

 private:
  std::optional<ValueId> flag_behind(ValueId value, Opcode extension) const;
  std::optional<ValueId> as_select(ValueId left, ValueId right);
  std::pair<std::optional<ValueId>, ir::Bits> split(ValueId pointer) const;
  bool rewrites_loaded_value(ValueId pointer, ValueId value) const;

  std::map<std::pair<Type, ir::Bits>, ValueId> constants_;
};

}  // namespace cldrift::frontend
