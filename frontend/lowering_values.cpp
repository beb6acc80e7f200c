// Constants, arithmetic, casts and calls.
#include <map>

#include <fmt/core.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "frontend/builtins.h"
#include "frontend/flatten.h"
#include "frontend/folding.h"
#include "frontend/lowering.h"
#include "frontend/math_reader.h"

namespace cldrift::frontend {
namespace {

using llvm::Instruction;

const std::map<unsigned, Opcode> arithmetic{
    {Instruction::Add, Opcode::add},     {Instruction::Sub, Opcode::sub},
    {Instruction::Mul, Opcode::mul},     {Instruction::UDiv, Opcode::udiv},
    {Instruction::SDiv, Opcode::sdiv},   {Instruction::URem, Opcode::urem},
    {Instruction::SRem, Opcode::srem},   {Instruction::Shl, Opcode::shl},
    {Instruction::LShr, Opcode::lshr},   {Instruction::AShr, Opcode::ashr},
    {Instruction::And, Opcode::bit_and}, {Instruction::Or, Opcode::bit_or},
    {Instruction::Xor, Opcode::bit_xor}, {Instruction::FAdd, Opcode::fadd},
    {Instruction::FSub, Opcode::fsub},   {Instruction::FMul, Opcode::fmul},
    {Instruction::FDiv, Opcode::fdiv}};

// Clang's own `__builtin_` forms, by the OpenCL function that they stand for.
const std::map<llvm::Intrinsic::ID, const char*> intrinsics{
    {llvm::Intrinsic::sqrt, "sqrt"},   {llvm::Intrinsic::fma, "fma"},
    {llvm::Intrinsic::fabs, "fabs"},   {llvm::Intrinsic::minnum, "fmin"},
    {llvm::Intrinsic::maxnum, "fmax"}, {llvm::Intrinsic::copysign, "copysign"},
    {llvm::Intrinsic::floor, "floor"}, {llvm::Intrinsic::ceil, "ceil"},
    {llvm::Intrinsic::trunc, "trunc"}, {llvm::Intrinsic::rint, "rint"},
    {llvm::Intrinsic::round, "round"}, {llvm::Intrinsic::ctpop, "popcount"},
    {llvm::Intrinsic::ctlz, "clz"},    {llvm::Intrinsic::cttz, "ctz"},
    {llvm::Intrinsic::sin, "sin"},     {llvm::Intrinsic::cos, "cos"},
    {llvm::Intrinsic::exp, "exp"},     {llvm::Intrinsic::exp2, "exp2"},
    {llvm::Intrinsic::log, "log"},     {llvm::Intrinsic::log2, "log2"},
    {llvm::Intrinsic::log10, "log10"}, {llvm::Intrinsic::pow, "pow"},
    {llvm::Intrinsic::fmuladd, "mad"}};

// What `__builtin_isnan` and its like ask of llvm.is.fpclass.
const char* test_named(const llvm::CallInst& call) {
  switch (llvm::cast<llvm::ConstantInt>(call.getArgOperand(1))->getZExtValue()) {
    case llvm::fcNan: return "isnan";
    case llvm::fcInf: return "isinf";
    case llvm::fcNormal: return "isnormal";
    case llvm::fcFinite: return "isfinite";
    default: throw Unsupported("a test for an unusual class of floats");
  }
}

// Whether the address is reached from a variable or an argument by whole structs and their members, so that
// no cast has shifted it.
bool is_member(const llvm::Value* address) {
  for (; const auto* step = llvm::dyn_cast<llvm::GEPOperator>(address); address = step->getPointerOperand())
    if (!step->getSourceElementType()->isAggregateType()) return false;
  return llvm::isa<llvm::Argument, llvm::GlobalVariable>(address);
}

Comparison comparison_of(const llvm::CmpInst& compare) {
  // LLVM numbers its float predicates by the same bits as ir::Relation.
  if (compare.isFPPredicate()) return {static_cast<std::uint8_t>(compare.getPredicate())};
  std::uint8_t relations = compare.isTrueWhenEqual() ? ir::equal : 0;
  const llvm::CmpInst::Predicate predicate = compare.getPredicate();
  if (llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate) ||
      predicate == llvm::CmpInst::ICMP_NE)
    relations |= ir::less;
  if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate) ||
      predicate == llvm::CmpInst::ICMP_NE)
    relations |= ir::greater;
  return {relations, compare.isSigned()};
}

}  // namespace

Lanes Lowering::lanes_of(const llvm::Value* value) {
  if (const auto known = values_.find(value); known != values_.end()) return known->second;
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return lower_constant(*constant);
  throw Unsupported("an integer of unusual width");
}

Lanes Lowering::lower_constant(const llvm::Constant& constant) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&constant))
    return {lower_global(*variable)};
  if (const auto* address = llvm::dyn_cast<llvm::GEPOperator>(&constant)) return {lower_address(*address)};
  if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant)) {
    if (const llvm::Constant* folded = llvm::ConstantFoldConstant(expression, layout_); folded != expression)
      return lanes_of(folded);
    const llvm::unique_value instruction(expression->getAsInstruction());
    return lower_instruction(llvm::cast<Instruction>(*instruction));
  }
  const std::vector<Leaf> leaves = leaves_of(constant.getType());
  Lanes lanes;
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    for (const Leaf& leaf : leaves)
      lanes.push_back(
          builder_.constant(leaf.type, integer->getValue().extractBitsAsZExtValue(
                                           ir::width_of(leaf.type), static_cast<unsigned>(8 * leaf.offset))));
    return lanes;
  }
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    return {builder_.constant(leaves[0].type, real->getValue().bitcastToAPInt().getZExtValue())};
  if (llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue()) {
    for (const Leaf& leaf : leaves)
      lanes.push_back(constant.isNullValue() ? builder_.constant(leaf.type, 0)
                                             : builder_.undefined(leaf.type));
    return lanes;
  }
  for (unsigned i = 0; const llvm::Constant* element = constant.getAggregateElement(i); ++i) {
    const Lanes part = lanes_of(element);
    lanes.insert(lanes.end(), part.begin(), part.end());
  }
  if (lanes.size() != leaves.size()) throw Unsupported("a block or a pointer to a function");
  return lanes;
}

Lanes Lowering::lower_instruction(const Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return lower_call(*call);
  if (const auto* address = llvm::dyn_cast<llvm::GEPOperator>(&instruction)) return {lower_address(*address)};
  if (llvm::isa<llvm::AllocaInst, llvm::LoadInst, llvm::StoreInst>(instruction))
    return lower_access(instruction);
  if (llvm::isa<llvm::CastInst, llvm::BinaryOperator, llvm::CmpInst>(instruction) &&
      (is_byte_string(*instruction.getType()) || is_byte_string(*instruction.getOperand(0)->getType())))
    return lower_byte_string(instruction);
  if (instruction.isCast())
    return lower_cast(instruction.getOpcode(), instruction.getOperand(0), instruction.getType());
  if (llvm::isa<llvm::FreezeInst>(instruction)) return lanes_of(instruction.getOperand(0));
  if (llvm::isa<llvm::UnaryOperator, llvm::CmpInst, llvm::SelectInst>(instruction) ||
      arithmetic.contains(instruction.getOpcode()))
    return lower_arithmetic(instruction);
  return lower_rearrangement(instruction);
}

Lanes Lowering::lower_arithmetic(const Instruction& instruction) {
  std::vector<Lanes> operands;
  for (const llvm::Value* operand : instruction.operand_values()) operands.push_back(lanes_of(operand));
  Lanes lanes;
  for (std::size_t lane = 0; lane < operands.back().size(); ++lane) {
    const ValueId first = operands[0][operands[0].size() == 1 ? 0 : lane];
    const ValueId last = operands.back()[lane];
    if (llvm::isa<llvm::UnaryOperator>(instruction)) {
      lanes.push_back(builder_.unary(Opcode::fneg, first));
    } else if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction)) {
      lanes.push_back(builder_.compare(comparison_of(*compare), builder_.or_null(first, last),
                                       builder_.or_null(last, first)));
    } else if (llvm::isa<llvm::SelectInst>(instruction)) {
      lanes.push_back(builder_.select(first, operands[1][lane], last));
    } else {
      lanes.push_back(builder_.binary(arithmetic.at(instruction.getOpcode()), first, last));
      if (instruction.hasMetadata(in_sum_mark)) kernel_.ops[lanes.back()].is_in_sum = true;
      if (llvm::isa<llvm::FPMathOperator>(instruction))
        kernel_.ops[lanes.back()].permits = {
            instruction.hasAllowContract(),
            instruction.hasAllowReassoc() ||
                (instruction.getOpcode() == Instruction::FDiv && instruction.hasAllowReciprocal())};
      else if (llvm::isa<llvm::OverflowingBinaryOperator>(instruction) && instruction.hasNoSignedWrap())
        kernel_.has_partial_integer_ops = true;
      if (ir::Op& made = kernel_.ops[lanes.back()]; lanes.back() != first && !ir::is_immediate(made.code))
        made.must_not_wrap =
            llvm::isa<llvm::OverflowingBinaryOperator>(instruction) && instruction.hasNoSignedWrap();
    }
  }
  return lanes;
}

Lanes Lowering::lower_byte_string(const Instruction& instruction) {
  if (instruction.isBitwiseLogicOp()) return lower_arithmetic(instruction);
  if (!llvm::isa<llvm::ZExtInst, llvm::TruncInst, llvm::BitCastInst>(instruction) &&
      !instruction.isLogicalShift())
    throw Unsupported("arithmetic on an integer of unusual width");
  Lanes bytes = builder_.bitcast(lanes_of(instruction.getOperand(0)), Type::i8);
  const ValueId zero = builder_.constant(Type::i8, 0);
  if (instruction.isLogicalShift()) {
    const auto* count = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
    if (count == nullptr || count->getLimitedValue(8 * bytes.size()) % 8 != 0)
      throw Unsupported("a shift of an integer of unusual width");
    const std::uint64_t by = count->getLimitedValue(8 * bytes.size()) / 8;
    if (instruction.getOpcode() == Instruction::Shl)
      bytes.insert(bytes.begin(), by, zero);
    else
      bytes.erase(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(by));
  }
  const std::vector<Leaf> leaves = leaves_of(instruction.getType());
  bytes.resize(leaves.size() * ir::size_of(leaves[0].type), zero);
  return builder_.bitcast(bytes, leaves[0].type);
}

Lanes Lowering::lower_rearrangement(const Instruction& instruction) {
  const auto operand = [&](unsigned index) { return lanes_of(instruction.getOperand(index)); };
  // The position of a member among the scalars of its aggregate.
  const auto first_lane = [&](llvm::Type* type, llvm::ArrayRef<unsigned> path) {
    std::size_t lane = 0;
    for (const unsigned index : path) {
      for (unsigned i = 0; i < index; ++i)
        lane += leaves_of(llvm::ExtractValueInst::getIndexedType(type, i)).size();
      type = llvm::ExtractValueInst::getIndexedType(type, index);
    }
    return static_cast<std::ptrdiff_t>(lane);
  };
  if (llvm::isa<llvm::ExtractElementInst>(instruction)) return {builder_.pick(operand(0), operand(1)[0])};
  if (llvm::isa<llvm::InsertElementInst>(instruction)) {
    Lanes lanes = operand(0);
    const ValueId index = operand(2)[0];
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      const std::optional<ir::Bits> known = kernel_.constant(index);
      const ValueId here =
          known ? builder_.constant(Type::i1, *known == i ? 1 : 0)
                : builder_.compare({ir::equal}, index, builder_.constant(builder_.type_of(index), i));
      lanes[i] = builder_.select(here, operand(1)[0], lanes[i]);
    }
    return lanes;
  }
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    Lanes both = operand(0);
    std::ranges::copy(operand(1), std::back_inserter(both));
    Lanes lanes;
    for (const int index : shuffle->getShuffleMask())
      lanes.push_back(index < 0 ? builder_.undefined(builder_.type_of(both[0]))
                                : both[static_cast<std::size_t>(index)]);
    return lanes;
  }
  if (const auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    const Lanes whole = operand(0);
    const auto start =
        whole.begin() + first_lane(extract->getAggregateOperand()->getType(), extract->getIndices());
    return {start, start + std::ssize(leaves_of(extract->getType()))};
  }
  if (const auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
    Lanes whole = operand(0);
    std::ranges::copy(operand(1), whole.begin() + first_lane(insert->getType(), insert->getIndices()));
    return whole;
  }
  throw Unsupported(fmt::format("the operation '{}'", instruction.getOpcodeName()));
}

Lanes Lowering::lower_cast(unsigned opcode, const llvm::Value* value, llvm::Type* to) {
  const Type type = leaves_of(to)[0].type;
  Lanes lanes = lanes_of(value);
  if (opcode == Instruction::BitCast || opcode == Instruction::AddrSpaceCast)
    return builder_.bitcast(lanes, type);
  const bool is_signed =
      opcode == Instruction::SExt || opcode == Instruction::SIToFP || opcode == Instruction::FPToSI;
  for (ValueId& lane : lanes) {
    ir::Op op{.code = Opcode::fconvert, .type = type, .args = {lane}, .is_signed = is_signed};
    if (opcode == Instruction::SIToFP || opcode == Instruction::UIToFP) op.code = Opcode::int_to_float;
    if (opcode == Instruction::FPToSI || opcode == Instruction::FPToUI) {
      op.code = Opcode::float_to_int;
      op.rounding = ir::Rounding::toward_zero;
    }
    if (ir::is_float(type) || ir::is_float(builder_.type_of(lane)))
      lane = builder_.emit(op);
    else if (opcode == Instruction::IntToPtr)
      lane = builder_.bitcast(builder_.resize(lane, {Type::i64}), Type::ptr);
    else
      lane = builder_.resize(opcode == Instruction::PtrToInt ? builder_.bitcast(lane, Type::i64) : lane,
                             {type, is_signed});
  }
  return lanes;
}

Lanes Lowering::lower_call(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr) throw Unsupported(call.isInlineAsm() ? "inline assembly" : "a call of a block");
  if (const auto* transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    lower_block_transfer(*transfer);
    return {};
  }
  if (callee->getIntrinsicID() == llvm::Intrinsic::expect) return lanes_of(call.getArgOperand(0));
  if (const auto* hint = llvm::dyn_cast<llvm::IntrinsicInst>(&call);
      hint != nullptr && hint->isAssumeLikeIntrinsic() && call.getType()->isVoidTy())
    return {};
  if (callee->getIntrinsicID() == llvm::Intrinsic::arithmetic_fence) {
    Lanes lanes = lanes_of(call.getArgOperand(0));
    for (ValueId& lane : lanes) lane = builder_.volatile_read(lane);
    return lanes;
  }
  if (callee->getName() == has_doubles_function) return {builder_.has_doubles()};
  if (callee->getName() == "printf") return {builder_.constant(Type::i32, 0)};  // what it prints is no result

  Call builtin = demangle(callee->getName().str());
  for (const llvm::Value* arg : call.args()) builtin.args.push_back(lanes_of(arg));
  if (!call.getType()->isVoidTy()) {
    const std::vector<Leaf> leaves = leaves_of(call.getType());
    builtin.type = leaves[0].type;
    builtin.count = static_cast<unsigned>(leaves.size());
  }
  if (const auto intrinsic = intrinsics.find(callee->getIntrinsicID()); intrinsic != intrinsics.end()) {
    builtin.name = intrinsic->second;
    builtin.parameters.assign(builtin.args.size(), {{builtin.type}});
  } else if (callee->getIntrinsicID() == llvm::Intrinsic::is_fpclass) {
    builtin.name = test_named(call);
  } else if ((builtin.parameters.size() != builtin.args.size() && !builtin.name.starts_with("__t")) ||
             builtin.name.starts_with(math::prefix) != callee->hasFnAttribute(math_mark)) {
    throw Unsupported(fmt::format("the function '{}', which has no body here", builtin.name));
  }
  Lanes lanes = lower_builtin(builder_, builtin);
  if (call.hasMetadata(math_mark) && is_member(call.getArgOperand(0)))
    kernel_.ops[lanes[0]].name = math::sum_atomic;
  return lanes;
}

}  // namespace cldrift::frontend
