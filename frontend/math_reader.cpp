#include "frontend/math_reader.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Decl.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

// By a pragma of Clang's own. Contraction does the library no harm.
bool is_relaxed(const llvm::Function& function) {
  return std::ranges::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    if (!llvm::isa<llvm::FPMathOperator>(instruction)) return false;
    llvm::FastMathFlags flags = instruction.getFastMathFlags();
    flags.setAllowContract(false);
    return flags.any();
  });
}

// A sine with its cosine is two operations, and the IR has its own for the extremes.
bool is_one_operation(const Call& call) {
  const math::Function* row = math::function_for(std::string_view(call.name).substr(math::prefix.size()));
  return row != nullptr &&
         (row->of_floats != nullptr || llvm::is_contained({"sincos", "fmin", "fmax"}, row->replaces)) &&
         call.parameters[0].scalar.type != Type::f16;
}

void mark_atomics(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        call != nullptr && demangle(call->getCalledFunction()->getName().str()).name.starts_with("atomic_"))
      instruction.setMetadata(math_mark, llvm::MDNode::get(function.getContext(), {}));
}

}  // namespace

class MathReader::MacroWatcher : public clang::PPCallbacks {
 public:
  explicit MacroWatcher(MathReader& reader) : reader_(reader) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (!reader_.holds(name.getLocation())) return;
    const clang::SourceLocation definition = macro.getMacroInfo()->getDefinitionLoc();
    const clang::SourceManager& sources = reader_.sources_;
    reader_.is_altered_ |= sources.isWrittenInCommandLineFile(definition) ||
                           !(sources.isInSystemHeader(definition) || reader_.holds(definition));
  }

 private:
  MathReader& reader_;
};

class MathReader::Consumer : public clang::ASTConsumer {
 public:
  explicit Consumer(MathReader& reader) : reader_(reader) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (const clang::Decl* declaration : group) {
      const auto* named = llvm::dyn_cast<clang::NamedDecl>(declaration);
      if (named == nullptr) continue;
      const clang::SourceLocation at = reader_.sources_.getExpansionLoc(named->getLocation());
      if (reader_.holds(at))
        reader_.functions_.insert(named->getNameAsString());
      else if (!reader_.sources_.isInSystemHeader(at))
        others_.insert(named->getNameAsString());
    }
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext&) override {
    for (const math::Section* section : reader_.sections_)
      for (const std::string& name : others_) reader_.is_altered_ |= relies_on(*section, name);
  }

 private:
  MathReader& reader_;
  std::set<std::string> others_;
};

MathReader::MathReader(clang::Preprocessor& preprocessor) : sources_(preprocessor.getSourceManager()) {
  preprocessor.addPPCallbacks(std::make_unique<MacroWatcher>(*this));
}

bool MathReader::holds(clang::SourceLocation at) {
  if (at.isInvalid()) return false;
  const auto [file, offset] = sources_.getDecomposedSpellingLoc(at);
  const auto [entry, is_new] = copies_.try_emplace(file);
  if (is_new && sources_.getFileEntryRefForID(file)) {
    entry->second = math_copies_in(sources_.getBufferData(file));
    std::erase_if(entry->second, [](const MathCopy& copy) { return copy.is_altered; });
  }
  const auto copy = std::ranges::upper_bound(entry->second, offset, {}, &MathCopy::end);
  if (copy == entry->second.end() || offset < copy->begin) return false;
  sections_.insert(copy->section);
  return true;
}

std::unique_ptr<clang::ASTConsumer> MathReader::make_consumer() { return std::make_unique<Consumer>(*this); }

bool MathReader::seal(llvm::Module& module) const {
  if (is_altered_ || functions_.empty()) return false;
  std::vector<std::pair<llvm::Function*, Call>> own;
  for (llvm::Function& function : module) {
    Call call = demangle(function.getName().str());
    if (function.isDeclaration() || !functions_.contains(call.name)) continue;
    if (is_relaxed(function)) return false;
    own.emplace_back(&function, std::move(call));
  }
  for (const auto& [function, call] : own) {
    llvm::stripDebugInfo(*function);
    mark_atomics(*function);
    if (!is_one_operation(call)) continue;
    function->deleteBody();
    function->addFnAttr(math_mark);
  }
  return true;
}

}  // namespace cldrift::frontend
