// The vendors' own functions, in terms of the standard ones. Those that are not here are unsupported.
#include <map>

#include <llvm/ADT/StringRef.h>

#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

const std::map<std::string_view, std::string> standard_names{
    {"intel_sub_group_shuffle", "sub_group_shuffle"},
    {"intel_sub_group_shuffle_xor", "sub_group_shuffle_xor"},
    {"__builtin_amdgcn_rcpf", "native_recip"},
    {"__builtin_amdgcn_rsqf", "native_rsqrt"},
    {"__builtin_amdgcn_sqrtf", "native_sqrt"},
    {"__builtin_amdgcn_exp2f", "native_exp2"},
    {"__builtin_amdgcn_logf", "native_log2"}};

class Vendor {
 public:
  Vendor(Builder& builder, const Call& call) : builder_(builder), call_(call), name_(call.name) {}

  Lowered lower() {
    if (const auto standard = standard_names.find(call_.name); standard != standard_names.end())
      return as(standard->second, call_.args);
    if (name_ == "intel_sub_group_shuffle_down" || name_ == "intel_sub_group_shuffle_up") return shift_pair();
    if (name_.starts_with("intel_sub_group_block_") && call_.parameters[0].is_pointer) return move_block();
    if (name_ == "qcom_sub_group_shuffle_xor") return exchange();
    if (name_ == "arm_dot" || name_ == "arm_dot_acc") return Lanes{byte_product()};
    if (!name_.starts_with("amd_") || call_.type != Type::i32 || call_.args.size() < 2) return std::nullopt;
    Lanes lanes;
    for (unsigned lane = 0; lane < call_.count; ++lane)
      if (const std::optional<ValueId> value = media(lane)) lanes.push_back(*value);
    return lanes.empty() ? Lowered() : lanes;
  }

 private:
  Lanes as(const std::string& name, std::vector<Lanes> args) {
    Call standard = call_;
    standard.name = name;
    standard.args = std::move(args);
    return lower_builtin(builder_, standard);
  }
  ValueId number(ir::Bits value) { return builder_.constant(Type::i32, value); }
  ValueId op(Opcode code, ValueId a, ValueId b) { return builder_.binary(code, a, b); }
  ValueId is_below(ValueId a, ValueId b) {
    return builder_.compare({.relations = ir::less, .internal = true}, a, b);
  }
  ValueId own_lane() { return builder_.query(ir::Query::sub_group_local_id, 0); }
  ValueId width() { return builder_.query(ir::Query::max_sub_group_size, 0); }

  // The two arguments are one row of twice the width. Down starts in the first, and up in the second.
  Lanes shift_pair() {
    const ValueId index = name_.ends_with("down")
                              ? op(Opcode::add, own_lane(), call_.arg(2))
                              : op(Opcode::sub, op(Opcode::add, own_lane(), width()), call_.arg(2));
    const ValueId is_in_first = is_below(index, width());
    const ValueId from = builder_.select(is_in_first, index, op(Opcode::sub, index, width()));
    const Lanes first = as("sub_group_shuffle", {call_.args[0], {from}});
    const Lanes second = as("sub_group_shuffle", {call_.args[1], {from}});
    return call_.each_lane(
        [&](unsigned lane) { return builder_.select(is_in_first, first[lane], second[lane]); });
  }

  // Element i of a work-item is p[lane + i * width].
  Lanes move_block() {
    const bool writes = name_.contains("write");
    const Type element = call_.parameters[0].scalar.type;
    const std::uint64_t size = ir::size_of(element);
    Lanes loaded;
    for (unsigned i = 0; i < (writes ? call_.args[1].size() : call_.count); ++i) {
      const ValueId index =
          i == 0 ? own_lane() : op(Opcode::add, own_lane(), op(Opcode::mul, width(), number(i)));
      const ValueId address = builder_.offset(call_.arg(0), builder_.resize(index, {Type::i64}), size);
      if (writes)
        builder_.store(address, call_.args[1][i], size);
      else
        loaded.push_back(builder_.load(element, address, size));
    }
    return loaded;
  }

  // Only across a whole sub-group, where it is the standard shuffle.
  Lowered exchange() {
    if (builder_.kernel.constant(call_.arg(2)) != ir::Bits{0}) return std::nullopt;
    return as("sub_group_shuffle_xor", {call_.args[0], call_.args[1]});
  }

  ValueId byte_product() {
    const ir::Scalar wide{Type::i32, call_.is_signed()};
    ValueId sum = call_.args.size() == 3 ? call_.arg(2) : number(0);
    for (unsigned lane = 0; lane < 4; ++lane)
      sum = op(Opcode::add, sum,
               op(Opcode::mul, builder_.resize(call_.arg(0, lane), wide),
                  builder_.resize(call_.arg(1, lane), wide)));
    return sum;
  }

  std::optional<ValueId> media(unsigned lane) {
    const ValueId a = call_.arg(0, lane);
    const ValueId b = call_.arg(1, lane);
    const auto low_bits = [&](ValueId count) { return op(Opcode::bit_and, count, number(31)); };
    const auto ones = [&](ValueId count) {
      return op(Opcode::sub, op(Opcode::shl, number(1), count), number(1));
    };
    if (name_ == "amd_bfm") return op(Opcode::shl, ones(low_bits(a)), low_bits(b));
    if (call_.args.size() != 3) return std::nullopt;
    const ValueId c = call_.arg(2, lane);
    if (name_ == "amd_bitalign") return funnel(a, b, low_bits(c));
    if (name_ == "amd_bytealign") return funnel(a, b, low_bits(op(Opcode::shl, c, number(3))));
    if (name_ == "amd_bfe" && !call_.is_signed())
      return op(Opcode::bit_and, op(Opcode::lshr, a, low_bits(b)), ones(low_bits(c)));
    const Opcode min = call_.is_signed() ? Opcode::smin : Opcode::umin;
    const Opcode max = call_.is_signed() ? Opcode::smax : Opcode::umax;
    if (name_ == "amd_min3") return op(min, op(min, a, b), c);
    if (name_ == "amd_max3") return op(max, op(max, a, b), c);
    if (name_ == "amd_median3") return op(max, op(min, a, b), op(min, op(max, a, b), c));
    return std::nullopt;
  }

  ValueId funnel(ValueId high, ValueId low, ValueId by) {
    const auto wide = [&](ValueId value) { return builder_.resize(value, {Type::i64}); };
    const ValueId both =
        op(Opcode::add, op(Opcode::shl, wide(high), builder_.constant(Type::i64, 32)), wide(low));
    return builder_.resize(op(Opcode::lshr, both, wide(by)), {Type::i32});
  }

  Builder& builder_;
  const Call& call_;
  llvm::StringRef name_;
};

}  // namespace

Lowered lower_vendor(Builder& builder, const Call& call) { return Vendor(builder, call).lower(); }

}  // namespace cldrift::frontend
