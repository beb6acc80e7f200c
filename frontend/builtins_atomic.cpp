// Atomics of OpenCL C 1.x and 2.0, fences and barriers.
#include <array>
#include <map>

#include <llvm/ADT/StringRef.h>

#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

using ir::Combine;
using ir::MemoryOrder;
using ir::Scope;

// By the values of memory_order and memory_scope in opencl-c-base.h.
constexpr std::array orders{MemoryOrder::relaxed, MemoryOrder::acquire, MemoryOrder::acquire,
                            MemoryOrder::release, MemoryOrder::acq_rel, MemoryOrder::seq_cst};
constexpr std::array scopes{Scope::work_item, Scope::work_group, Scope::device, Scope::device,
                            Scope::sub_group};

// An argument that is not a constant counts as the weakest that it could be, the table's first.
template <class Table>
auto look_up(const Builder& builder, const Table& table, ValueId value) {
  const ir::Bits index = builder.kernel.constant(value).value_or(0);
  return table.at(index < table.size() ? index : 0);
}

Lowered lower_barrier(Builder& builder, const Call& call) {
  const bool waits =
      call.name == "barrier" || call.name == "work_group_barrier" || call.name == "sub_group_barrier";
  const bool explicit_fence = call.name == "atomic_work_item_fence";
  if (!waits && !explicit_fence && !call.name.ends_with("mem_fence")) return std::nullopt;
  // Flags that are not a constant may be any, and a race is reported only where it is certain.

  builder.emit(
      {.code = waits ? Opcode::barrier : Opcode::fence,
       .name = waits ? "" : std::string(call.name),
       .mask = static_cast<std::uint8_t>(builder.kernel.constant(call.arg(0)).value_or(ir::unknown_fences)),
       .scope = explicit_fence ? look_up(builder, scopes, call.arg(2))
                               : (call.name.starts_with("sub") ? Scope::sub_group : Scope::work_group),
       .fence_scope =
           waits && call.args.size() > 1 ? look_up(builder, scopes, call.arg(1)) : Scope::work_group,
       .order = explicit_fence ? look_up(builder, orders, call.arg(1)) : MemoryOrder::acq_rel});
  return Lanes{};
}

// The parts that all forms share; `operands` counts the arguments before the memory orders.
ir::Op atomic_op(Builder& builder, const Call& call, Combine combine, std::size_t operands) {
  const Type type = call.parameters[0].scalar.type;
  const ValueId zero = builder.constant(type, 0);
  ir::Op op{.code = Opcode::atomic,
            .type = type,
            .args = {call.arg(0), operands > 1 ? call.arg(operands - 1) : zero, zero},
            .bits = ir::size_of(type),
            .combine = combine,
            .scope = Scope::device,
            .is_signed = call.is_signed()};
  const std::size_t order_count = combine == Combine::compare_exchange ? 2 : 1;
  if (call.args.size() > operands) op.order = look_up(builder, orders, call.arg(operands));
  if (call.args.size() > operands + order_count) op.scope = look_up(builder, scopes, call.args.back()[0]);
  return op;
}

Lowered lower_legacy(Builder& builder, const Call& call, llvm::StringRef verb) {
  if (verb == "inc" || verb == "dec") {
    ir::Op op = atomic_op(builder, call, verb == "inc" ? Combine::add : Combine::sub, 1);
    op.args[1] = builder.constant(op.type, 1);
    return Lanes{builder.emit(op)};
  }
  if (verb == "cmpxchg") {
    ir::Op op = atomic_op(builder, call, Combine::compare_exchange, 3);
    op.args[2] = call.arg(1);
    return Lanes{builder.emit(op)};
  }
  const std::optional<Combine> combine = verb == "xchg" ? Combine::replace : combine_named(verb);
  return combine ? Lowered(Lanes{builder.emit(atomic_op(builder, call, *combine, 2))}) : std::nullopt;
}

Lowered lower_c11(Builder& builder, const Call& call, llvm::StringRef verb) {
  const bool sequential = !verb.consume_back("_explicit");
  const auto make = [&](Combine combine, std::size_t operands) {
    ir::Op op = atomic_op(builder, call, combine, operands);
    if (sequential) op.order = MemoryOrder::seq_cst;
    return op;
  };
  const auto give = [&](ValueId old) { return call.count == 0 ? Lanes{} : Lanes{old}; };
  if (verb == "load") return give(builder.emit(make(Combine::keep, 1)));
  if (verb == "store" || verb == "exchange") return give(builder.emit(make(Combine::replace, 2)));
  if (verb.consume_front("flag_")) {
    ir::Op op = make(Combine::replace, 1);
    op.args[1] = builder.constant(op.type, verb == "clear" ? 0 : 1);
    return give(builder.is_nonzero(builder.emit(op)));
  }
  if (verb.starts_with("compare_exchange")) {
    ir::Op op = make(Combine::compare_exchange, 3);
    op.name = verb.str();
    op.args[2] = builder.load(op.type, call.arg(1), op.bits);
    const ValueId old = builder.emit(op);
    builder.store(call.arg(1), old, op.bits);
    const Type bits = ir::integer_type(ir::width_of(op.type));
    return give(builder.compare({ir::equal}, builder.bitcast(old, bits), builder.bitcast(op.args[2], bits)));
  }
  const std::optional<Combine> combine = verb.consume_front("fetch_") ? combine_named(verb) : std::nullopt;
  return combine ? Lowered(give(builder.emit(make(*combine, 2)))) : std::nullopt;
}

}  // namespace

std::optional<Combine> combine_named(std::string_view name) {
  static const std::map<std::string_view, Combine> names{
      {"add", Combine::add}, {"sub", Combine::sub},     {"mul", Combine::mul},   {"min", Combine::min},
      {"max", Combine::max}, {"and", Combine::bit_and}, {"or", Combine::bit_or}, {"xor", Combine::bit_xor}};
  const auto found = names.find(name);
  return found != names.end() ? std::optional(found->second) : std::nullopt;
}

Lowered lower_atomic(Builder& builder, const Call& call) {
  if (Lowered barrier = lower_barrier(builder, call)) return barrier;
  llvm::StringRef verb = call.name;
  if (!verb.consume_front("atomic_") && !verb.consume_front("atom_")) return std::nullopt;
  if (call.parameters.empty() || !call.parameters[0].is_pointer) return std::nullopt;
  if (verb == "init") {
    builder.store(call.arg(0), call.arg(1), ir::size_of(builder.type_of(call.arg(1))));
    return Lanes{};
  }
  if (Lowered legacy = lower_legacy(builder, call, verb)) return legacy;
  return lower_c11(builder, call, verb);
}

}  // namespace cldrift::frontend
