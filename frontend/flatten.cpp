#include "frontend/flatten.h"

#include <vector>

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/inliner.h"
#include "frontend/wide_integers.h"

namespace cldrift::frontend {
namespace {

constexpr std::uint64_t max_marked_bytes = 256;

// Nothing else can see private memory, so a `volatile` there becomes a value like any other. Compilers fuse
// straight through it, but regroup nothing across it, so a fence takes the place of each read.
void replace_private_volatile(llvm::Function& function) {
  std::vector<llvm::Instruction*> reads;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
    if (pointer == nullptr || !instruction.isVolatile() ||
        !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer)))
      continue;
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) store->setVolatile(false);
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      load->setVolatile(false);
      reads.push_back(load);
      for (llvm::User* user : load->users())
        if (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(user)) reads.push_back(cast);
    }
  }
  for (llvm::Instruction* read : reads) {
    if (!read->getType()->isFPOrFPVectorTy()) continue;
    llvm::IRBuilder<> builder(read->getNextNode());
    builder.SetCurrentDebugLocation(read->getDebugLoc());
    llvm::CallInst* fence = builder.CreateArithmeticFence(read, read->getType());
    read->replaceAllUsesWith(fence);
    fence->setArgOperand(0, read);
  }
}

// Clang's `tryEmitFMulAdd` looks at the code that it has just made: a product, or its negation, whose one use
// is the sum. That code is still here, until calls are inlined and variables promoted.
void mark_products_in_sums(llvm::Function& function) {
  const auto only_user = [](llvm::Value* value) {
    return value->hasOneUse() ? llvm::dyn_cast<llvm::Instruction>(value->user_back()) : nullptr;
  };
  for (llvm::Instruction& product : llvm::instructions(function)) {
    llvm::Instruction* user = product.getOpcode() == llvm::Instruction::FMul ? only_user(&product) : nullptr;
    if (user != nullptr && user->getOpcode() == llvm::Instruction::FNeg) user = only_user(user);
    if (user != nullptr &&
        (user->getOpcode() == llvm::Instruction::FAdd || user->getOpcode() == llvm::Instruction::FSub) &&
        user->hasAllowContract())
      product.setMetadata(in_sum_mark, llvm::MDNode::get(function.getContext(), {}));
  }
}

void store_undefined(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* address) {
  if (!type->isAggregateType()) {
    builder.CreateAlignedStore(builder.CreateFreeze(llvm::PoisonValue::get(type)), address, llvm::Align(1));
    return;
  }
  const auto count =
      static_cast<unsigned>(type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements());
  for (unsigned i = 0; i < count; ++i)
    store_undefined(builder, llvm::GetElementPtrInst::getTypeAtIndex(type, i),
                    builder.CreateConstInBoundsGEP2_32(type, address, 0, i));
}

// SROA would turn "x on one path, never set on the other" into x. A frozen poison keeps the read visible.
void mark_uninitialised(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getParent()->getDataLayout();
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable == nullptr || variable->getName().contains(".addr")) continue;
    llvm::Type* type = variable->getAllocatedType();
    if (type->isTargetExtTy() || type->isPointerTy() || layout.getTypeAllocSize(type) > max_marked_bytes)
      continue;
    llvm::IRBuilder<> builder(variable->getNextNode());
    builder.SetCurrentDebugLocation({});
    store_undefined(builder, type, variable);
  }
}

void promote_variables(llvm::Function& function) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses);
}

// Clang is asked for saturating casts, because it folds a plain one of a literal out of range to poison,
// where OpenCL gives a value of the device's choosing. They become plain again; such a literal passes through
// memory, which keeps it from being folded.
void restore_casts(llvm::Module& module) {
  for (llvm::Function& callee : module) {
    const llvm::Intrinsic::ID id = callee.getIntrinsicID();
    if (id != llvm::Intrinsic::fptosi_sat && id != llvm::Intrinsic::fptoui_sat) continue;
    const auto opcode =
        id == llvm::Intrinsic::fptosi_sat ? llvm::Instruction::FPToSI : llvm::Instruction::FPToUI;
    while (!callee.use_empty()) {
      auto* call = llvm::cast<llvm::CallInst>(callee.user_back());
      llvm::IRBuilder<> builder(call);
      llvm::Value* operand = call->getArgOperand(0);
      llvm::Value* cast = builder.CreateCast(opcode, operand, call->getType());
      if (llvm::isa<llvm::UndefValue>(cast)) {
        llvm::BasicBlock& entry = call->getFunction()->getEntryBlock();
        llvm::Value* slot = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(operand->getType());
        builder.CreateStore(operand, slot);
        cast = builder.CreateCast(opcode, builder.CreateLoad(operand->getType(), slot), call->getType());
      }
      call->replaceAllUsesWith(cast);
      call->eraseFromParent();
    }
  }
}

}  // namespace

llvm::Function& flatten(llvm::Function& kernel) {
  restore_casts(*kernel.getParent());
  llvm::ValueToValueMapTy copies;
  llvm::Function& function = *llvm::CloneFunction(&kernel, copies);
  inline_calls(function, mark_products_in_sums);
  llvm::EliminateUnreachableBlocks(function);
  replace_private_volatile(function);
  mark_uninitialised(function);
  promote_variables(function);
  split_wide_integers(function);
  return function;
}

}  // namespace cldrift::frontend
