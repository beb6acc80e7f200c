// The functions that a work-group or a sub-group calls together.
#include <array>

#include <llvm/ADT/StringRef.h>

#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

using ir::Collective;
using ir::Combine;

class Group {
 public:
  Group(Builder& builder, const Call& call) : builder_(builder), call_(call), verb_(call.name) {}

  Lowered lower() {
    if (verb_.starts_with("get_sub_group_") && verb_.ends_with("_mask")) return own_mask();
    if (verb_.consume_front("sub_group_"))
      scope_ = ir::Scope::sub_group;
    else if (!verb_.consume_front("work_group_"))
      return std::nullopt;
    uniform_ = !verb_.consume_front("non_uniform_");
    for (const auto family : {&Group::arithmetic, &Group::vote, &Group::movement, &Group::ballot})
      if (Lowered lanes = (this->*family)()) return lanes;
    return std::nullopt;
  }

 private:
  ValueId emit(Collective kind, Combine combine, ValueId value, std::optional<ValueId> extra = std::nullopt) {
    return builder_.emit({.code = Opcode::collective,
                          .type = builder_.type_of(value),
                          .args = {value, builder_.resize(extra.value_or(number(0)), {Type::i32})},
                          .mask = static_cast<std::uint8_t>(kind),
                          .combine = combine,
                          .scope = scope_,
                          .is_signed = !call_.parameters.empty() && call_.is_signed(),
                          .uniform = uniform_});
  }
  ValueId number(ir::Bits value) { return builder_.constant(Type::i32, value); }
  ValueId op(Opcode code, ValueId a, ValueId b) { return builder_.binary(code, a, b); }
  ValueId own_lane() { return builder_.query(ir::Query::sub_group_local_id, 0); }
  ValueId truth(ValueId value) { return builder_.resize(builder_.is_nonzero(value), {Type::i32}); }

  Lowered arithmetic() {
    constexpr std::array<std::pair<llvm::StringRef, Collective>, 4> kinds{
        {{"reduce_", Collective::reduce},
         {"scan_inclusive_", Collective::scan_inclusive},
         {"scan_exclusive_", Collective::scan_exclusive},
         {"clustered_reduce_", Collective::clustered_reduce}}};
    for (const auto& [prefix, kind] : kinds) {
      llvm::StringRef rest = verb_;
      if (!rest.consume_front(prefix)) continue;
      const bool logical = rest.consume_front("logical_");
      const std::optional<Combine> combine = combine_named(rest);
      if (!combine) return std::nullopt;
      const bool clustered = kind == Collective::clustered_reduce;
      uniform_ &= !clustered;
      const ValueId result = emit(kind, *combine, logical ? truth(call_.arg(0)) : call_.arg(0),
                                  clustered ? call_.arg(1) : number(0));
      return Lanes{logical ? truth(result) : result};
    }
    return std::nullopt;
  }

  Lowered vote() {
    if (verb_ == "all" || verb_ == "any")
      return Lanes{
          emit(Collective::reduce, verb_ == "all" ? Combine::bit_and : Combine::bit_or, truth(call_.arg(0)))};
    if (verb_ != "elect" && verb_ != "all_equal") return std::nullopt;
    uniform_ = false;
    const ValueId own = verb_ == "elect" ? own_lane() : call_.arg(0);
    const ValueId same = builder_.resize(
        builder_.compare({ir::equal}, own, emit(Collective::first, Combine::keep, own)), {Type::i32});
    return Lanes{verb_ == "elect" ? same : emit(Collective::reduce, Combine::bit_and, same)};
  }

  std::optional<ValueId> source() {
    if (verb_ == "shuffle") return call_.arg(1);
    if (verb_ == "shuffle_xor") return op(Opcode::bit_xor, own_lane(), call_.arg(1));
    if (verb_ == "shuffle_up") return op(Opcode::sub, own_lane(), call_.arg(1));
    if (verb_ == "shuffle_down") return op(Opcode::add, own_lane(), call_.arg(1));
    if (verb_ == "rotate" || verb_ == "clustered_rotate") {
      const ValueId size =
          verb_ == "rotate" ? builder_.query(ir::Query::max_sub_group_size, 0) : call_.arg(2);
      const ValueId low = op(Opcode::sub, size, number(1));
      const ValueId moved = op(Opcode::bit_and, op(Opcode::add, own_lane(), call_.arg(1)), low);
      return op(Opcode::bit_or, op(Opcode::bit_and, own_lane(), builder_.complement(low)), moved);
    }
    if (verb_ != "broadcast") return std::nullopt;
    ValueId id = call_.args.back()[0];
    for (auto d = static_cast<unsigned>(call_.args.size() - 2); d-- > 0;)
      id = op(Opcode::add, op(Opcode::mul, id, builder_.query(ir::Query::local_size, d)), call_.arg(d + 1));
    return id;
  }

  Lowered movement() {
    const std::optional<ValueId> from = source();
    if (!from && verb_ != "broadcast_first") return std::nullopt;
    uniform_ &= verb_ == "broadcast";
    return call_.each_lane([&](unsigned lane) {
      return emit(from ? Collective::shuffle : Collective::first, Combine::keep, call_.arg(0, lane), from);
    });
  }

  // A ballot is held in 64 bits, since no sub-group is wider.
  ValueId wide(ir::Bits bits) { return builder_.constant(Type::i64, bits); }
  ValueId bit(ValueId lane) { return op(Opcode::shl, wide(1), builder_.resize(lane, {Type::i64})); }
  ValueId up_to(ValueId lane) { return op(Opcode::sub, op(Opcode::shl, bit(lane), wide(1)), wide(1)); }
  ValueId below_own() { return op(Opcode::sub, bit(own_lane()), wide(1)); }
  ValueId members() {
    return up_to(op(Opcode::sub, builder_.query(ir::Query::sub_group_size, 0), number(1)));
  }
  Lanes spread(ValueId mask) {
    Lanes lanes = builder_.bitcast(Lanes{mask}, Type::i32);
    lanes.resize(4, number(0));
    return lanes;
  }

  Lanes own_mask() {
    const llvm::StringRef which = verb_.drop_back(5).take_back(2);
    if (which == "eq") return spread(bit(own_lane()));
    const ValueId low = which == "lt" || which == "ge" ? below_own() : up_to(own_lane());
    return spread(which.starts_with("l") ? low : op(Opcode::bit_and, builder_.complement(low), members()));
  }

  Lowered ballot() {
    if (!verb_.contains("ballot")) return std::nullopt;
    uniform_ = false;
    if (verb_ == "ballot")
      return spread(emit(Collective::reduce, Combine::bit_or,
                         builder_.select(builder_.is_nonzero(call_.arg(0)), bit(own_lane()), wide(0))));
    const ValueId mask = op(Opcode::bit_and, builder_.bitcast(call_.args[0], Type::i64)[0], members());
    const auto count = [&](Opcode code, ValueId bits) {
      return builder_.resize(builder_.unary(code, bits), {Type::i32});
    };
    if (verb_ == "inverse_ballot") return Lanes{truth(op(Opcode::bit_and, mask, bit(own_lane())))};
    if (verb_ == "ballot_bit_extract") return Lanes{truth(op(Opcode::bit_and, mask, bit(call_.arg(1))))};
    if (verb_ == "ballot_bit_count") return Lanes{count(Opcode::popcount, mask)};
    if (verb_ == "ballot_inclusive_scan")
      return Lanes{count(Opcode::popcount, op(Opcode::bit_and, mask, up_to(own_lane())))};
    if (verb_ == "ballot_exclusive_scan")
      return Lanes{count(Opcode::popcount, op(Opcode::bit_and, mask, below_own()))};
    if (verb_ == "ballot_find_lsb") return Lanes{count(Opcode::ctz, mask)};
    if (verb_ == "ballot_find_msb") return Lanes{op(Opcode::sub, number(63), count(Opcode::clz, mask))};
    return std::nullopt;
  }

  Builder& builder_;
  const Call& call_;
  llvm::StringRef verb_;
  ir::Scope scope_ = ir::Scope::work_group;
  bool uniform_ = true;
};

}  // namespace

Lowered lower_collective(Builder& builder, const Call& call) { return Group(builder, call).lower(); }

}  // namespace cldrift::frontend
