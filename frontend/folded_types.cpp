#include "frontend/folded_types.h"

#include <clang/AST/RecursiveASTVisitor.h>

namespace cldrift::frontend {
namespace {

// NOLINTBEGIN(readability-identifier-naming): Clang finds these by name
class SettledReader : public clang::RecursiveASTVisitor<SettledReader> {
 public:
  SettledReader(clang::ASTContext& context, Constants& constants)
      : context_(context), constants_(constants) {}

  bool VisitConstantArrayTypeLoc(clang::ConstantArrayTypeLoc type) {
    return add(type.getLBracketLoc(), type.getTypePtr()->getZExtSize());
  }
  bool VisitVectorTypeLoc(clang::VectorTypeLoc type) {
    return add(type.getNameLoc(), type.getTypePtr()->getNumElements());
  }
  bool VisitAlignedAttr(clang::AlignedAttr* aligned) {
    return add(aligned->getLocation(), aligned->getAlignment(context_));
  }
  bool VisitChooseExpr(clang::ChooseExpr* choice) {
    return add(choice->getBeginLoc(), choice->isConditionTrue() ? 1 : 0);
  }
  bool VisitGenericSelectionExpr(clang::GenericSelectionExpr* selection) {
    constants_.selects_by_type = true;
    return add(selection->getBeginLoc(), selection->getResultIndex());
  }

 private:
  bool add(clang::SourceLocation at, std::uint64_t number) {
    constants_.settled.emplace(at.getRawEncoding(), number);
    return true;
  }

  clang::ASTContext& context_;
  Constants& constants_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

void read_settled(clang::Decl& declaration, Constants& constants) {
  SettledReader(declaration.getASTContext(), constants).TraverseDecl(&declaration);
}

}  // namespace cldrift::frontend
