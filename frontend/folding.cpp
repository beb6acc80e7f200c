#include "frontend/folding.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

#include "frontend/folded_types.h"

namespace cldrift::frontend {
namespace {

using clang::Expr;
using clang::Stmt;
using ir::Type;

ExpressionKey key_of(const Expr& expression) {
  const Expr& written = *expression.IgnoreParenImpCasts();
  return {written.getBeginLoc().getRawEncoding(), written.getEndLoc().getRawEncoding(),
          written.getStmtClass()};
}

// `none` for what is no number.
Type type_of(const Expr& expression, const clang::ASTContext& context) {
  const clang::QualType type = expression.getType();
  if (type.isNull() || !expression.isPRValue() || !type->isRealType()) return Type::none;
  const auto width = static_cast<unsigned>(context.getTypeSize(type));
  if (!type->isRealFloatingType()) return ir::integer_type(width);
  return width == 16 ? Type::f16 : (width == 32 ? Type::f32 : Type::f64);
}

bool is_double(const Stmt& node) {
  const auto* literal = llvm::dyn_cast<clang::FloatingLiteral>(&node);
  return literal != nullptr && literal->getType()->isSpecificBuiltinType(clang::BuiltinType::Double);
}

// Whether it is one double literal, at most negated or converted to float: the model narrows that itself.
bool is_lone_double(const Expr& expression) {
  const Expr* inner = expression.IgnoreParens();
  if (!inner->getType()->isRealFloatingType() || inner->getType()->isHalfType()) return false;
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(inner)) return is_lone_double(*cast->getSubExpr());
  if (const auto* sign = llvm::dyn_cast<clang::UnaryOperator>(inner))
    return is_lone_double(*sign->getSubExpr());
  return is_double(*inner);
}

Stmt* code_of(clang::Decl& declaration) {
  auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
  if (variable != nullptr) return variable->getInit();
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  return function != nullptr && function->doesThisDeclarationHaveABody() ? function->getBody() : nullptr;
}

// `Stmt::children` leaves these out.
llvm::SmallVector<const Stmt*> designators_of(const Stmt& node) {
  llvm::SmallVector<const Stmt*> indices;
  const auto* list = llvm::dyn_cast<clang::InitListExpr>(&node);
  if (list == nullptr || list->getSyntacticForm() == nullptr) return indices;
  for (const Expr* element : list->getSyntacticForm()->inits())
    if (const auto* designated = llvm::dyn_cast<clang::DesignatedInitExpr>(element))
      llvm::append_range(indices, llvm::drop_begin(designated->children()));
  return indices;
}

llvm::SmallVector<const Stmt*> parts_of(const Stmt& node) {
  llvm::SmallVector<const Stmt*> parts = designators_of(node);
  if (const auto* block = llvm::dyn_cast<clang::BlockExpr>(&node)) parts.push_back(block->getBody());
  llvm::copy_if(node.children(), std::back_inserter(parts),
                [](const Stmt* child) { return child != nullptr; });
  return parts;
}

// What an expression is to Clang. It emits a constant for `(n = 3) * 0.1`, although that names a variable.
enum class Constancy : std::uint8_t { varies, emitted_as_constant, fixed };

// Code generation folds such a call, as `__builtin_expect(1, x)`, whatever its other arguments are.
bool calls_clang_builtin(const Stmt& node) {
  const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
  return call != nullptr && call->getBuiltinCallee() != 0;
}

bool is_emitted_as_constant(const Stmt& node, std::span<const Constancy> parts) {
  const auto folds = [](Constancy part) { return part != Constancy::varies; };
  if (parts.empty()) return false;
  if (calls_clang_builtin(node)) return true;
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&node);
  if (binary != nullptr && binary->isLogicalOp()) return std::ranges::any_of(parts, folds);
  if (llvm::isa<clang::CompoundStmt>(node) ||
      (binary != nullptr && (binary->isCommaOp() || binary->getOpcode() == clang::BO_Assign)))
    return folds(parts.back());
  if (llvm::isa<clang::AbstractConditionalOperator, clang::ChooseExpr, clang::GenericSelectionExpr>(node))
    return std::ranges::count_if(parts, folds) >= 2 &&
           (folds(parts[0]) || !llvm::isa<clang::ConditionalOperator>(node));
  return llvm::isa<Expr>(node) && std::ranges::all_of(parts, folds);
}

class ConstantReader : public clang::ASTConsumer {
 public:
  ConstantReader(Constants& constants, const SourceFacts& facts) : constants_(constants), facts_(facts) {}

  void Initialize(clang::ASTContext& context) override { context_ = &context; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    if (facts_.double_literals == 0 || facts_.says_double || context_->getDiagnostics().hasErrorOccurred())
      return true;
    for (clang::Decl* declaration : group) {
      read_settled(*declaration, constants_);
      if (const Stmt* code = code_of(*declaration); code != nullptr && read(*code) == Constancy::fixed)
        record(*code, false);
    }
    return true;
  }

 private:
  // A fixed node names no variable that can change. Of any other, the parts that are fixed are recorded.
  Constancy read(const Stmt& node) {
    if (llvm::isa<clang::UnaryExprOrTypeTraitExpr>(node)) return Constancy::fixed;
    if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&node)) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
      return variable == nullptr || (variable->getType().isConstant(*context_) && variable->hasInit())
                 ? Constancy::fixed
                 : Constancy::varies;
    }
    const llvm::SmallVector<const Stmt*> parts = parts_of(node);
    llvm::SmallVector<Constancy> kinds;
    for (const Stmt* part : parts) kinds.push_back(read(*part));
    if (llvm::isa<Expr>(node) && llvm::count(kinds, Constancy::fixed) == std::ssize(kinds))
      return Constancy::fixed;
    const bool folds_on = is_emitted_as_constant(node, kinds);
    for (const auto& [part, kind] : llvm::zip(parts, kinds))
      if (kind == Constancy::fixed) record(*part, folds_on);
    return folds_on ? Constancy::emitted_as_constant : Constancy::varies;
  }

  void record(const Stmt& node, bool folds_on) {
    const auto* expression = llvm::dyn_cast<Expr>(&node);
    std::optional<Folded> folded = expression != nullptr ? fold(*expression) : std::nullopt;
    if (!folded) {
      // Code generation folds more than Clang's evaluator does, such as `as_float(1)`. Only a call stops it.
      const bool may_fold = !llvm::isa<clang::CallExpr>(node) || calls_clang_builtin(node);
      for (const Stmt* part : parts_of(node)) record(*part, may_fold);
      return;
    }
    // As a condition, a number that is zero only as a float leaves no trace of itself.
    const bool vanishes = folded->value != 0 && ir::rounded_value(Type::f32, folded->value) == 0;
    folded->folds_on = folded->type == Type::f64 && (folds_on || vanishes);
    if (constants_.values.emplace(key_of(*expression), *folded).second && is_lone_double(*expression) &&
        !folded->folds_on)
      ++constants_.lone_doubles;
  }

  std::optional<Folded> fold(const Expr& expression) const {
    const Type type = type_of(expression, *context_);
    Expr::EvalResult result;
    if (type == Type::none || !expression.EvaluateAsRValue(result, *context_) || result.HasSideEffects ||
        result.HasUndefinedBehavior)
      return std::nullopt;
    if (result.Val.isFloat()) return Folded{type, result.Val.getFloat().convertToDouble()};
    if (!result.Val.isInt()) return std::nullopt;
    const llvm::APSInt& whole = result.Val.getInt();
    if (whole.isRepresentableByInt64()) return Folded{type, static_cast<ir::Real>(whole.getExtValue())};
    if (whole.getActiveBits() > 64) return std::nullopt;
    return Folded{type, static_cast<ir::Real>(whole.getZExtValue())};
  }

  Constants& constants_;
  const SourceFacts& facts_;
  clang::ASTContext* context_ = nullptr;
};

class Refolder : public clang::ASTConsumer {
 public:
  Refolder(const Refolds& refolds, SourceFacts& facts) : refolds_(refolds), facts_(facts) {}

  void Initialize(clang::ASTContext& context) override { context_ = &context; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group)
      if (!refolds_.empty()) refold(*declaration);
    return true;
  }

 private:
  const Refolds::mapped_type* refold_of(const Stmt* node) const {
    const auto* expression = llvm::dyn_cast_or_null<Expr>(node);
    const Type type = expression != nullptr ? type_of(*expression, *context_) : Type::none;
    const auto found = type != Type::none ? refolds_.find(key_of(*expression)) : refolds_.end();
    return found != refolds_.end() && found->second.first.type == type ? &found->second : nullptr;
  }

  bool differs(const Stmt* node) const {
    if (const auto* name = llvm::dyn_cast_or_null<clang::DeclRefExpr>(node);
        name != nullptr && refolded_.contains(name->getDecl()))
      return true;
    return node != nullptr &&
           (refold_of(node) != nullptr ||
            llvm::any_of(parts_of(*node), [&](const Stmt* part) { return differs(part); }));
  }

  void refold(clang::Decl& declaration) {
    Stmt* code = code_of(declaration);
    if (!differs(code)) return;
    auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    if (variable != nullptr) refolded_.insert(variable);
    if (variable != nullptr && variable->hasGlobalStorage())
      return variable->addAttr(clang::SectionAttr::CreateImplicit(*context_, folded_section));
    refold(code);
    if (variable != nullptr) variable->setInit(llvm::cast<Expr>(code));  // it forgets the folded value too
  }

  void refold(Stmt*& node) {
    if (node == nullptr) return;
    if (llvm::any_of(designators_of(*node), [&](const Stmt* index) { return differs(index); }))
      facts_.unmodelled = "a designator whose value is another on a device without doubles";
    if (auto* block = llvm::dyn_cast<clang::BlockExpr>(node)) {
      Stmt* body = block->getBody();
      refold(body);
    } else if (auto* declarations = llvm::dyn_cast<clang::DeclStmt>(node)) {
      for (clang::Decl* declaration : declarations->decls()) refold(*declaration);
    } else if (llvm::isa<clang::ConstantExpr>(node)) {
      if (differs(node)) facts_.unmodelled = "a label whose value is another on a device without doubles";
    } else if (const Refolds::mapped_type* values = refold_of(node); values == nullptr) {
      for (Stmt*& child : node->children()) refold(child);
    } else if (values->second) {
      node = either(*llvm::cast<Expr>(node), values->first.value, values->second->value);
    } else {
      unfold(node);
    }
  }

  // Without doubles this does not fold, as after a conversion out of range. It is left to be run.
  void unfold(Stmt*& node) {
    if (node == nullptr) return;
    if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node);
        name != nullptr && !llvm::isa<clang::FunctionDecl>(name->getDecl()))
      facts_.unmodelled = "a constant that has no value on a device without doubles";
    if (is_double(*node)) {
      const ir::Real value = llvm::cast<clang::FloatingLiteral>(node)->getValue().convertToDouble();
      node = either(*llvm::cast<Expr>(node), value, value);
      return;
    }
    for (Stmt*& child : node->children()) unfold(child);
  }

  Expr* literal(clang::QualType type, ir::Real value, clang::SourceLocation at) const {
    if (!type->isRealFloatingType()) {
      const ir::Bits bits = ir::Scalar{Type::i64, value < 0}.bits(value);
      return clang::IntegerLiteral::Create(
          *context_, llvm::APInt(context_->getIntWidth(type), bits, value < 0), type, at);
    }
    llvm::APFloat number(static_cast<double>(value));
    bool is_inexact = false;
    number.convert(context_->getFloatTypeSemantics(type), llvm::APFloat::rmNearestTiesToEven, &is_inexact);
    return clang::FloatingLiteral::Create(*context_, number, true, type, at);
  }

  // has_doubles() ? wide : narrow
  Expr* either(const Expr& replaced, ir::Real wide, ir::Real narrow) {
    clang::ASTContext& context = *context_;
    const clang::SourceLocation at = replaced.IgnoreParenImpCasts()->getExprLoc();
    const clang::QualType signature = context.getFunctionType(context.BoolTy, {}, {});
    if (test_ == nullptr)
      test_ = clang::FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {},
                                          &context.Idents.get(has_doubles_function), signature, nullptr,
                                          clang::SC_Extern);
    Expr* callee =
        clang::DeclRefExpr::Create(context, {}, {}, test_, false, at, signature, clang::VK_PRValue);
    callee = clang::ImplicitCastExpr::Create(context, context.getPointerType(signature),
                                             clang::CK_FunctionToPointerDecay, callee, nullptr,
                                             clang::VK_PRValue, {});
    Expr* call = clang::CallExpr::Create(context, callee, {}, context.BoolTy, clang::VK_PRValue, at, {});
    const clang::QualType type = replaced.getType();
    Expr* choice = new (context)
        clang::ConditionalOperator(call, at, literal(type, wide, at), at, literal(type, narrow, at), type,
                                   clang::VK_PRValue, clang::OK_Ordinary);
    // As a condition it has to stay a value. Clang would branch on the call, which is no decision of the
    // source.
    return clang::ImplicitCastExpr::Create(context, type, clang::CK_NoOp, choice, nullptr, clang::VK_PRValue,
                                           {});
  }

  const Refolds& refolds_;
  SourceFacts& facts_;
  clang::ASTContext* context_ = nullptr;
  clang::FunctionDecl* test_ = nullptr;
  std::set<const clang::Decl*> refolded_;  // the variables whose first values differ
};

}  // namespace

bool is_double_literal(std::string_view spelling) {
  const bool is_hex = spelling.starts_with("0x") || spelling.starts_with("0X");
  return spelling.find_first_of(is_hex ? "pP" : ".eE") != std::string_view::npos &&
         std::string_view("fFhH").find(spelling.back()) == std::string_view::npos;
}

std::unique_ptr<clang::ASTConsumer> make_constant_reader(Constants& constants, const SourceFacts& facts) {
  return std::make_unique<ConstantReader>(constants, facts);
}

Refolds differences(const Constants& with_doubles, const Constants& without) {
  Refolds refolds;
  for (const auto& [key, wide] : with_doubles.values) {
    const Type narrowed = wide.type == Type::f64 ? Type::f32 : wide.type;
    const auto found = without.values.find(key);
    if (found == without.values.end() ||
        (found->second.type != narrowed && found->second.type != wide.type)) {
      refolds[key] = {wide, std::nullopt};
      continue;
    }
    // The model rounds a double constant to float itself.
    const Folded narrow = found->second;
    const ir::Real expected = narrow.type != wide.type ? ir::rounded_value(narrowed, wide.value) : wide.value;
    const bool is_same = std::isnan(expected) ? std::isnan(narrow.value)
                                              : narrow.value == expected &&
                                                    std::signbit(narrow.value) == std::signbit(expected);
    if (!is_same || wide.folds_on) refolds[key] = {wide, narrow};
  }
  return refolds;
}

std::unique_ptr<clang::ASTConsumer> make_refolder(const Refolds& refolds, SourceFacts& facts) {
  return std::make_unique<Refolder>(refolds, facts);
}

}  // namespace cldrift::frontend
