#include "frontend/inliner.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

#include <fmt/core.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "ir/question.h"

namespace cldrift::frontend {
namespace {

constexpr std::uint64_t max_instructions = 1'000'000;

llvm::Function* defined_callee(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

// A function that is still being measured has no size yet, which is how recursion shows.
using Sizes = std::map<llvm::Function*, std::optional<std::uint64_t>>;

std::uint64_t inlined_size(llvm::Function& function, Sizes& sizes) {
  if (const auto [known, fresh] = sizes.try_emplace(&function); !fresh) {
    if (const std::optional<std::uint64_t> size = known->second) return *size;
    throw ir::InputError(
        fmt::format("calls '{}' recursively, which OpenCL C forbids", function.getName().str()));
  }
  std::uint64_t size = function.getInstructionCount();
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (llvm::Function* callee = defined_callee(instruction)) size += inlined_size(*callee, sizes);
  if (size > max_instructions)
    throw ir::InputError(
        fmt::format("has more than {} instructions once its calls are inlined", max_instructions));
  sizes[&function] = size;
  return size;
}

// A struct that is passed by value is the callee's own.
llvm::Value* argument_for(const llvm::Argument& parameter, llvm::CallBase& call) {
  llvm::Value* argument = call.getArgOperand(parameter.getArgNo());
  llvm::Type* type = parameter.getParamByValType();
  if (type == nullptr) return argument;
  llvm::BasicBlock& entry = call.getFunction()->getEntryBlock();
  llvm::AllocaInst* copy =
      llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type, nullptr, parameter.getName());
  copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
  llvm::IRBuilder<>(&call).CreateMemCpy(copy, copy->getAlign(), argument, parameter.getParamAlign(),
                                        call.getModule()->getDataLayout().getTypeStoreSize(type));
  return copy;
}

// Says in each place of the copy which call it stands for.
void place_within(llvm::Instruction& instruction, llvm::DILocation* site) {
  const auto within = [&](const llvm::DebugLoc& at) {
    return at ? llvm::DILocation::get(site->getContext(), at.getLine(), at.getCol(), at.getScope(), site)
              : site;
  };
  for (llvm::DbgRecord& record : instruction.getDbgRecordRange())
    record.setDebugLoc(within(record.getDebugLoc()));
  if (!llvm::isa<llvm::AllocaInst>(instruction)) instruction.setDebugLoc(within(instruction.getDebugLoc()));
}

class Inliner {
 public:
  explicit Inliner(llvm::Function& function) : function_(function) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) note_call(instruction);
  }

  void run() {
    while (!calls_.empty()) {
      llvm::CallBase* call = calls_.back();
      calls_.pop_back();
      replace(*call);
    }
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(function_))
      if (seams_.contains(&block)) llvm::MergeBlockIntoPredecessor(&block);
  }

 private:
  void note_call(llvm::Instruction& instruction) {
    if (defined_callee(instruction) != nullptr) calls_.push_back(llvm::cast<llvm::CallBase>(&instruction));
  }

  void replace(llvm::CallBase& call) {
    const llvm::Function& callee = *call.getCalledFunction();
    llvm::ValueToValueMapTy copies;
    for (const llvm::Argument& parameter : callee.args()) copies[&parameter] = argument_for(parameter, call);
    llvm::BasicBlock* before = call.getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&call);
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    for (const llvm::BasicBlock& block : callee) {
      copies[&block] = blocks.emplace_back(llvm::CloneBasicBlock(&block, copies));
      blocks.back()->insertInto(&function_, after);
    }
    llvm::remapInstructionsInBlocks(blocks, copies);
    before->getTerminator()->setSuccessor(0, blocks.front());
    seams_.insert({blocks.front(), after});

    llvm::DILocation* site = call.getDebugLoc();
    if (site != nullptr) site = llvm::MDNode::replaceWithDistinct(site->clone());
    llvm::BasicBlock& entry = function_.getEntryBlock();
    const llvm::BasicBlock::iterator first = entry.begin();
    llvm::PHINode* result =
        call.use_empty() ? nullptr : llvm::PHINode::Create(call.getType(), 1, "", after->begin());
    for (llvm::BasicBlock* block : blocks) {
      for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
        if (site != nullptr) place_within(instruction, site);
        note_call(instruction);
        if (llvm::isa<llvm::AllocaInst>(instruction)) instruction.moveBefore(entry, first);
      }
      auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block->getTerminator());
      if (exit == nullptr) continue;
      if (result != nullptr) result->addIncoming(exit->getReturnValue(), block);
      llvm::ReplaceInstWithInst(exit, llvm::BranchInst::Create(after));
    }
    if (result != nullptr) call.replaceAllUsesWith(result);
    call.eraseFromParent();
  }

  llvm::Function& function_;
  std::vector<llvm::CallBase*> calls_;
  std::set<const llvm::BasicBlock*> seams_;  // the blocks that begin where a call did, or ended
};

}  // namespace

void unwrap_kernels(llvm::Module& module) {
  for (llvm::Function& wrapper : llvm::make_early_inc_range(module)) {
    if (wrapper.getCallingConv() != llvm::CallingConv::SPIR_KERNEL) continue;
    llvm::Function* body = nullptr;
    for (const llvm::Instruction& instruction : llvm::instructions(wrapper))
      if (llvm::Function* callee = defined_callee(instruction)) body = callee;
    if (body == nullptr || body->getFunctionType() != wrapper.getFunctionType()) continue;
    body->takeName(&wrapper);
    wrapper.replaceAllUsesWith(body);
    wrapper.eraseFromParent();
  }
}

void inline_calls(llvm::Function& function, void (&prepare)(llvm::Function&)) {
  Sizes sizes;
  inlined_size(function, sizes);
  for (const auto& [reached, size] : sizes) prepare(*reached);
  Inliner(function).run();
}

}  // namespace cldrift::frontend
