#include "frontend/wide_integers.h"

#include <optional>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Local.h>

namespace cldrift::frontend {
namespace {

using llvm::Instruction;
using llvm::Value;

bool is_wide(const Value* value) { return value->getType()->isIntegerTy(128); }

// SROA makes wide integers of structs too, but only moves their bytes.
bool computes_wide(const Instruction& instruction) {
  if (!llvm::isa<llvm::BinaryOperator, llvm::CmpInst, llvm::CastInst>(instruction) ||
      (!is_wide(&instruction) && !is_wide(instruction.getOperand(0))))
    return false;
  if (instruction.isLogicalShift()) {
    const auto* count = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
    return count == nullptr || count->getLimitedValue() % 8 != 0;
  }
  return !instruction.isBitwiseLogicOp() &&
         !llvm::isa<llvm::ZExtInst, llvm::TruncInst, llvm::BitCastInst>(instruction);
}

struct Halves {
  Value* low;
  Value* high;
};

class Splitter {
 public:
  explicit Splitter(llvm::Function& function)
      : function_(function),
        layout_(function.getParent()->getDataLayout()),
        build_(function.getContext(), llvm::InstSimplifyFolder(layout_)) {}

  void run() {
    std::vector<Instruction*> all;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_))
      for (Instruction& instruction : *block) all.push_back(&instruction);
    for (Instruction* instruction : all) visit(*instruction);
    // What still wants the whole value gets it by moves of bytes.
    llvm::SmallVector<llvm::WeakTrackingVH> unused;
    for (const auto& [wide, halves] : split_) {
      build_.SetInsertPoint(wide);
      Value* whole = build_.CreateOr(build_.CreateZExt(halves.low, wide->getType()),
                                     build_.CreateShl(build_.CreateZExt(halves.high, wide->getType()), 64));
      wide->replaceAllUsesWith(whole);
      unused.append({whole, wide});
    }
    llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
  }

 private:
  Value* word(std::uint64_t value) { return build_.getInt64(value); }
  bool fits_unsigned(const Value* value) const {
    return llvm::computeKnownBits(value, layout_).countMinLeadingZeros() >= 64;
  }
  bool fits_signed(const Value* value) const { return llvm::ComputeNumSignBits(value, layout_) > 64; }
  Halves extended(Value* low, bool is_signed) {
    return {low, is_signed ? build_.CreateAShr(low, 63) : word(0)};
  }

  Halves halves_of(Value* value) {
    if (const auto known = split_.find(llvm::dyn_cast<Instruction>(value)); known != split_.end())
      return known->second;
    return {build_.CreateTrunc(value, build_.getInt64Ty()),
            build_.CreateTrunc(build_.CreateLShr(value, 64), build_.getInt64Ty())};
  }

  // A phi or a load stays whole, and is cut where it is used.
  void visit(Instruction& instruction) {
    build_.SetInsertPoint(&instruction);
    if (is_wide(&instruction)) {
      if (const std::optional<Halves> halves = split(instruction))
        split_[&instruction] = fits_unsigned(&instruction) ? extended(halves->low, false) : *halves;
    } else if (llvm::isa<llvm::CastInst, llvm::ICmpInst>(instruction) && is_wide(instruction.getOperand(0))) {
      if (Value* replacement = narrowed(instruction)) {
        instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
      }
    }
  }

  std::optional<Halves> split(Instruction& instruction) {
    llvm::Type* half = build_.getInt64Ty();
    if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(instruction)) {
      const bool is_signed = llvm::isa<llvm::SExtInst>(instruction);
      if (instruction.getOperand(0)->getType()->getIntegerBitWidth() > 64) return std::nullopt;
      return extended(build_.CreateIntCast(instruction.getOperand(0), half, is_signed), is_signed);
    }
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction))
      return chosen(select->getCondition(), halves_of(select->getTrueValue()),
                    halves_of(select->getFalseValue()));
    auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&instruction);
    if (binary == nullptr) return std::nullopt;
    const Halves a = halves_of(binary->getOperand(0));
    const Halves b = halves_of(binary->getOperand(1));
    if (binary->isIntDivRem()) return divided(*binary, a, b);
    return binary->isShift() ? shifted(binary->getOpcode(), a, b.low) : combined(binary->getOpcode(), a, b);
  }

  Halves chosen(Value* condition, Halves then, Halves otherwise) {
    return {build_.CreateSelect(condition, then.low, otherwise.low),
            build_.CreateSelect(condition, then.high, otherwise.high)};
  }

  // A sum, a difference, a product or a bitwise operation.
  Halves combined(Instruction::BinaryOps code, Halves a, Halves b) {
    llvm::Type* half = build_.getInt64Ty();
    Value* low = build_.CreateBinOp(code, a.low, b.low);
    if (code == Instruction::Mul) {
      Value* carried = build_.CreateCall(
          function_.getParent()->getOrInsertFunction("_Z6mul_himm", half, half, half), {a.low, b.low});
      return {low, build_.CreateAdd(carried, build_.CreateAdd(build_.CreateMul(a.low, b.high),
                                                              build_.CreateMul(a.high, b.low)))};
    }
    Value* high = build_.CreateBinOp(code, a.high, b.high);
    if (Instruction::isBitwiseLogicOp(code)) return {low, high};
    Value* carries =
        code == Instruction::Add ? build_.CreateICmpULT(low, a.low) : build_.CreateICmpULT(a.low, b.low);
    return {low, build_.CreateBinOp(code, high, build_.CreateZExt(carries, half))};
  }

  Halves shifted(Instruction::BinaryOps code, Halves a, Value* count) {
    Value* by = build_.CreateAnd(count, 63);
    Value* back = build_.CreateSub(word(63), by);
    Value* is_short = build_.CreateICmpULT(count, word(64));
    if (code == Instruction::Shl) {
      Value* low = build_.CreateShl(a.low, by);
      Value* crossing = build_.CreateLShr(build_.CreateLShr(a.low, 1), back);
      return chosen(is_short, {low, build_.CreateOr(build_.CreateShl(a.high, by), crossing)}, {word(0), low});
    }
    Value* high = build_.CreateBinOp(code, a.high, by);
    Value* crossing = build_.CreateShl(build_.CreateShl(a.high, 1), back);
    return chosen(is_short, {build_.CreateOr(build_.CreateLShr(a.low, by), crossing), high},
                  extended(high, code == Instruction::AShr));
  }

  Halves negated_if(Value* condition, Halves value) {
    return chosen(condition, combined(Instruction::Sub, {word(0), word(0)}, value), value);
  }

  // Of signed operands that fit 64 bits. The quotient of the least one and -1 does not.
  Halves divided_by_magnitudes(bool is_quotient, Value* a, Value* b) {
    const auto is_negative = [&](Value* value) { return build_.CreateICmpSLT(value, word(0)); };
    const auto magnitude = [&](Value* value) {
      return build_.CreateSelect(is_negative(value), build_.CreateNeg(value), value);
    };
    Value* dividend = magnitude(a);
    Value* size =
        build_.CreateBinOp(is_quotient ? Instruction::UDiv : Instruction::URem, dividend, magnitude(b));
    return negated_if(is_negative(is_quotient ? build_.CreateXor(a, b) : a), extended(size, false));
  }

  std::optional<Halves> divided(llvm::BinaryOperator& division, Halves a, Halves b) {
    const Instruction::BinaryOps code = division.getOpcode();
    const bool is_signed = code == Instruction::SDiv || code == Instruction::SRem;
    const bool is_quotient = code == Instruction::SDiv || code == Instruction::UDiv;
    const auto both = [&](auto test) { return llvm::all_of(division.operand_values(), test); };
    if (both([&](const Value* value) { return fits_unsigned(value); }))
      return extended(build_.CreateBinOp(is_quotient ? Instruction::UDiv : Instruction::URem, a.low, b.low),
                      false);
    const auto* divisor = llvm::dyn_cast<llvm::ConstantInt>(division.getOperand(1));
    if (is_signed && both([&](const Value* value) { return fits_signed(value); }))
      return divisor != nullptr && !divisor->isMinusOne()
                 ? extended(build_.CreateBinOp(code, a.low, b.low), true)
                 : divided_by_magnitudes(is_quotient, a.low, b.low);
    if (divisor == nullptr || divisor->isZero() || divisor->getValue().getActiveBits() > 32)
      return std::nullopt;
    Value* is_negative = is_signed ? build_.CreateICmpSLT(a.high, word(0)) : build_.getFalse();
    // Long division, in digits of 32 bits.
    const Halves size = negated_if(is_negative, a);
    Halves quotient{word(0), build_.CreateUDiv(size.high, b.low)};
    Value* rest = build_.CreateURem(size.high, b.low);
    for (Value* digit : {build_.CreateLShr(size.low, 32), build_.CreateAnd(size.low, 0xffffffff)}) {
      Value* part = build_.CreateOr(build_.CreateShl(rest, 32), digit);
      quotient.low = build_.CreateOr(build_.CreateShl(quotient.low, 32), build_.CreateUDiv(part, b.low));
      rest = build_.CreateURem(part, b.low);
    }
    return negated_if(is_negative, is_quotient ? quotient : extended(rest, false));
  }

  // A comparison of wide integers, or a conversion of one. Null where it has to stay.
  Value* narrowed(Instruction& instruction) {
    Value* operand = instruction.getOperand(0);
    llvm::Type* type = instruction.getType();
    if (auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
      Value* other = compare->getOperand(1);
      const Halves a = halves_of(operand);
      const Halves b = halves_of(other);
      if (fits_signed(operand) && fits_signed(other))
        return build_.CreateICmp(compare->getPredicate(), a.low, b.low);
      return build_.CreateSelect(build_.CreateICmpEQ(a.high, b.high),
                                 build_.CreateICmp(compare->getUnsignedPredicate(), a.low, b.low),
                                 build_.CreateICmp(compare->getPredicate(), a.high, b.high));
    }
    if (llvm::isa<llvm::TruncInst>(instruction) && type->getIntegerBitWidth() <= 64)
      return build_.CreateTrunc(halves_of(operand).low, type);
    if (llvm::isa<llvm::UIToFPInst, llvm::SIToFPInst>(instruction) && fits_unsigned(operand))
      return build_.CreateUIToFP(halves_of(operand).low, type);
    if (llvm::isa<llvm::SIToFPInst>(instruction) && fits_signed(operand))
      return build_.CreateSIToFP(halves_of(operand).low, type);
    return nullptr;
  }

  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  llvm::IRBuilder<llvm::InstSimplifyFolder> build_;
  llvm::MapVector<Instruction*, Halves> split_;
};

}  // namespace

void split_wide_integers(llvm::Function& function) {
  if (llvm::any_of(llvm::instructions(function), computes_wide)) Splitter(function).run();
}

}  // namespace cldrift::frontend
