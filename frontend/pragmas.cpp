#include "frontend/pragmas.h"

#include <clang/AST/Decl.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Token.h>

namespace cldrift::frontend {

// Clang gives the same token for `OPENCL FP_CONTRACT` and `STDC FP_CONTRACT`, at the second word.
bool PragmaReader::is_of_opencl(const clang::Token& pragma) const {
  const auto [file, offset] = sources_.getDecomposedSpellingLoc(pragma.getLocation());
  const llvm::StringRef before = sources_.getBufferData(file).take_front(offset);
  return before.rtrim(" \t\r\n\\").ends_with("OPENCL");
}

void PragmaReader::read(clang::Token& token) {
  namespace tok = clang::tok;
  if (token.is(tok::l_brace)) is_off_.push_back(is_off_.back());
  if (token.is(tok::r_brace) && is_off_.size() > 1) is_off_.pop_back();
  if (is_off_.back() && tok::getPunctuatorSpelling(token.getKind()) != nullptr)
    off_at_.insert(token.getLocation());
  facts_.has_foreign_pragmas |= token.isOneOf(tok::annot_pragma_fp, tok::annot_pragma_float_control);
  if (token.isNot(tok::annot_pragma_fp_contract)) return;
  const bool says_off = reinterpret_cast<std::uintptr_t>(token.getAnnotationValue()) == tok::OOS_OFF;
  const bool binds = is_of_opencl(token);
  facts_.has_foreign_pragmas |= !binds;
  if (binds || !says_off) is_off_.back() = says_off;
  // To Clang, an explicit ON means "within one expression" and drops the flag. In OpenCL it is the default.
  const std::uintptr_t state = is_off_.back() ? tok::OOS_OFF : tok::OOS_DEFAULT;
  token.setAnnotationValue(reinterpret_cast<void*>(state));  // NOLINT(performance-no-int-to-ptr)
}

bool PragmaReader::HandleTopLevelDecl(clang::DeclGroupRef group) {
  std::vector<clang::Stmt*> work;
  if (!facts_.has_foreign_pragmas) return true;
  for (clang::Decl* declaration : group) {
    auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    work.push_back(variable != nullptr ? variable->getInit() : declaration->getBody());
  }
  while (!work.empty()) {
    clang::Stmt* node = work.back();
    work.pop_back();
    if (node == nullptr) continue;
    work.insert(work.end(), node->child_begin(), node->child_end());
    if (auto* block = llvm::dyn_cast<clang::BlockExpr>(node)) work.push_back(block->getBody());
    auto* binary = llvm::dyn_cast<clang::BinaryOperator>(node);
    if (binary == nullptr || !binary->hasStoredFPFeatures()) continue;
    clang::FPOptionsOverride features = binary->getStoredFPFeatures();
    if (features.hasFPEvalMethodOverride() &&
        features.getFPEvalMethodOverride() != clang::LangOptions::FEM_Source)
      facts_.unmodelled = "'#pragma clang fp eval_method', which only some compilers heed";
    const bool is_off = off_at_.contains(binary->getOperatorLoc()) && features.hasFPContractModeOverride() &&
                        features.getFPContractModeOverride() == clang::LangOptions::FPM_Off;
    if (!is_off) features.setAllowFPContractAcrossStatement();
    binary->setStoredFPFeatures(features);
  }
  return true;
}

}  // namespace cldrift::frontend
