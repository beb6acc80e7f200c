// Which types and values may be others in another build of the same text, so that no edit may write them out.
// Only syntax.cpp includes this, because Clang's headers are slow to compile.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "frontend/raw_tokens.h"

namespace cldrift::frontend {

// A host can set any macro, and through it any typedef and any arm of a conditional. So all of those count,
// even where this build's text defines them outright.
class HostSettings {
 public:
  explicit HostSettings(const clang::SourceManager& sources) : sources_(sources) {}

  bool is_from_macro(clang::SourceLocation at) const {
    while (sources_.isMacroArgExpansion(at)) at = sources_.getImmediateSpellingLoc(at);
    if (at.isFileID()) return false;
    return !sources_.isInSystemHeader(sources_.getSpellingLoc(at)) ||
           is_from_macro(sources_.getImmediateExpansionRange(at).getBegin());
  }

  bool spells_with_macro(const clang::Stmt& node) const {
    return is_from_macro(node.getBeginLoc()) || is_from_macro(node.getEndLoc()) ||
           std::ranges::any_of(node.children(), [&](const clang::Stmt* child) {
             return child != nullptr && spells_with_macro(*child);
           });
  }

  // One that takes arguments may do anything to them.
  bool calls_macro(const clang::Stmt& node) const {
    const auto is_call = [&](clang::SourceLocation at) {
      for (; at.isMacroID(); at = sources_.getImmediateExpansionRange(at).getBegin())
        if (sources_.getSLocEntry(sources_.getFileID(at)).getExpansion().isFunctionMacroExpansion() &&
            is_from_macro(at))
          return true;
      return false;
    };
    return is_call(node.getBeginLoc()) || std::ranges::any_of(node.children(), [&](const clang::Stmt* child) {
             return child != nullptr && calls_macro(*child);
           });
  }

  // Whether it is a float in every build.
  bool is_surely_float(const clang::Expr& node) {
    const clang::Expr& bare = *node.IgnoreParenImpCasts();
    if (!bare.getType()->hasFloatingRepresentation() || is_from_macro(bare.getExprLoc())) return false;
    if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&bare);
        binary != nullptr && (binary->isAdditiveOp() || binary->isMultiplicativeOp()))
      return is_surely_float(*binary->getLHS()) || is_surely_float(*binary->getRHS());
    return !may_set_type(bare);
  }

  // The macro or typedef that a variable's type is written with, for an expression that only reads one.
  std::string type_name_of(const clang::Expr& node) const {
    const clang::Expr* bare = node.IgnoreParenImpCasts();
    if (is_from_macro(bare->getExprLoc())) return "";
    if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(bare))
      return type_name_of(*element->getBase());
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(bare))
      return type_name_of(*unary->getSubExpr());
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(bare);
    const auto* variable = name != nullptr ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    if (variable == nullptr || variable->getTypeSourceInfo() == nullptr) return "";
    const llvm::StringRef written = sources_.getCharacterData(
        sources_.getExpansionLoc(innermost(*variable->getTypeSourceInfo()).getBeginLoc()));
    return written.take_while([](char byte) { return llvm::isAlnum(byte) || byte == '_'; }).str();
  }

  // Whether a conditional opens, divides or closes within it.
  bool is_divided(clang::SourceRange range) {
    const auto [file, first] = sources_.getDecomposedExpansionLoc(range.getBegin());
    const unsigned last = sources_.getDecomposedExpansionLoc(range.getEnd()).second;
    const auto is_inside = [&, &from = first](unsigned offset) { return from <= offset && offset <= last; };
    return std::ranges::any_of(conditionals_in(file).arms, [&](const auto& arm) {
      return is_inside(arm.first) || is_inside(arm.second);
    });
  }

  // Whether the token before this one, or the one after it, belongs to a conditional's directive.
  bool touches_arm(clang::SourceLocation at, int side) {
    const clang::CharSourceRange range = sources_.getExpansionRange(at);
    const auto [file, offset] = sources_.getDecomposedLoc(side < 0 ? range.getBegin() : range.getEnd());
    return conditionals_in(file).beside.contains({offset, side});
  }

  // Whether the macro whose definition holds this token, or one that uses that macro, is named in an arm that
  // lacks the definition.
  bool is_macro_of_an_arm(clang::SourceLocation at) {
    std::vector<std::string> names{
        clang::Lexer::getImmediateMacroName(sources_.getTopMacroCallerLoc(at), sources_, {}).str()};
    const auto [home, offset] = sources_.getDecomposedSpellingLoc(at);
    for (std::size_t next = 0; next < names.size(); ++next)
      for (const clang::FileID file : {home, sources_.getMainFileID()}) {
        const Conditionals& conditionals = conditionals_in(file);
        for (auto [use, last] = conditionals.words.equal_range(names[next]); use != last; ++use)
          for (const auto& [begin, end] : conditionals.arms)
            if (begin <= use->second && use->second < end &&
                !(file == home && begin <= offset && offset < end))
              return true;
        for (auto [use, last] = conditionals.users.equal_range(names[next]); use != last; ++use)
          if (std::ranges::count(names, use->second) == 0) names.push_back(use->second);
      }
    return false;
  }

  // By `#define float double`, in any arm.
  bool may_redefine_floats() {
    if (!redefines_floats_) {
      const llvm::Regex type("^[ \t]+(float|double)[0-9]*[ \t]");
      redefines_floats_ =
          std::any_of(sources_.fileinfo_begin(), sources_.fileinfo_end(), [&](const auto& file) {
            return llvm::any_of(
                llvm::drop_begin(llvm::split(file.second->getBufferDataIfLoaded().value_or(""), "define")),
                [&](llvm::StringRef rest) { return type.match(rest.take_front(32)); });
          });
    }
    return *redefines_floats_;
  }

  bool may_set_type(const clang::Stmt& node) {
    if (const auto known = types_.find(&node); known != types_.end()) return known->second;
    const bool answer = derive(node);
    return types_[&node] = answer;
  }

  // Whether the name may stand for another declaration in another build.
  bool may_be_another(const clang::DeclaratorDecl& declaration, clang::SourceLocation use) {
    return is_chosen_apart(declaration.getLocation(), use) ||
           is_divided({declaration.getBeginLoc(), declaration.getLocation()}) ||
           may_be_shadowed(declaration, use);
  }

  bool may_set_type(const clang::DeclaratorDecl& declaration, clang::SourceLocation use) {
    if (declaration.isImplicit() || sources_.isInSystemHeader(declaration.getLocation())) return false;
    return may_be_another(declaration, use) || may_set_type(declaration.getTypeSourceInfo());
  }

 private:
  struct Conditionals {
    std::vector<std::pair<unsigned, unsigned>> arms;  // all but an include guard
    std::multimap<std::string, unsigned> names;       // that an arm may declare or define, with their offsets
    std::multimap<std::string, unsigned> words;       // that an arm uses
    std::multimap<std::string, std::string> users;    // each word of a macro's body, with that macro
    std::set<std::pair<unsigned, int>> beside;        // the tokens with a conditional on that side
  };

  static bool is_conditional(const RawToken& token) {
    return token.directive.starts_with("if") || token.directive.starts_with("el") ||
           token.directive == "endif";
  }

  static clang::TypeLoc innermost(const clang::TypeSourceInfo& written) {
    clang::TypeLoc at = written.getTypeLoc();
    while (!at.getNextTypeLoc().isNull()) at = at.getNextTypeLoc();
    return at;
  }

  bool derive(const clang::Stmt& node) {
    const auto* expression = llvm::dyn_cast<clang::Expr>(&node);
    if (is_from_macro(expression != nullptr ? expression->getExprLoc() : node.getBeginLoc())) return true;
    const auto declared = [&](const clang::Decl* declaration) {
      const auto* declarator = llvm::dyn_cast<clang::DeclaratorDecl>(declaration);
      return declarator != nullptr && may_set_type(*declarator, node.getBeginLoc());
    };
    if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&node)) return declared(name->getDecl());
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&node))
      return declared(member->getMemberDecl()) || may_set_type(*member->getBase());
    if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(&node))
      return may_set_type(*element->getBase());
    if (const auto* cast = llvm::dyn_cast<clang::ExplicitCastExpr>(&node))
      return may_set_type(cast->getTypeInfoAsWritten());
    if (const auto* literal = llvm::dyn_cast<clang::CompoundLiteralExpr>(&node))
      return may_set_type(literal->getTypeSourceInfo());
    if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&node))
      return may_set_type(*choice->getTrueExpr()) || may_set_type(*choice->getFalseExpr());
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
        call != nullptr && call->getDirectCallee() != nullptr && call->getDirectCallee()->hasBody())
      return may_set_type(*call->getCallee());
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&node);
        declarations != nullptr && std::ranges::any_of(declarations->decls(), declared))
      return true;
    // An integer's type has no bearing on that of a float which it is converted to.
    return std::ranges::any_of(node.children(), [&](const clang::Stmt* child) {
      const auto* cast = llvm::dyn_cast_or_null<clang::ImplicitCastExpr>(child);
      return child != nullptr && (cast == nullptr || cast->getCastKind() != clang::CK_IntegralToFloating) &&
             may_set_type(*child);
    });
  }

  bool may_set_type(const clang::TypeSourceInfo* written) {
    if (written == nullptr) return false;
    const clang::TypeLoc at = innermost(*written);
    if (is_from_macro(at.getBeginLoc()) ||
        !llvm::isa<clang::BuiltinType, clang::TagType, clang::TypedefType>(at.getTypePtr()))
      return true;
    const auto alias = at.getAs<clang::TypedefTypeLoc>();
    if (!alias) return false;
    const clang::SourceLocation declared = alias.getTypePtr()->getDecl()->getLocation();
    if (sources_.isInSystemHeader(declared)) return false;
    // The members of a struct answer for themselves.
    return !alias.getType()->isRecordType() || is_chosen_apart(declared, at.getBeginLoc());
  }

  // Whether another build may have the use with another declaration: from another arm of a conditional, or
  // from another file that includes the use.
  bool is_chosen_apart(clang::SourceLocation declaration, clang::SourceLocation use) {
    const auto [use_file, use_offset] = sources_.getDecomposedExpansionLoc(use);
    auto [file, offset] = sources_.getDecomposedExpansionLoc(declaration);
    for (; file.isValid(); std::tie(file, offset) = sources_.getDecomposedIncludedLoc(file)) {
      for (const auto& [begin, end] : conditionals_in(file).arms)
        if (begin <= offset && offset < end && !(file == use_file && begin <= use_offset && use_offset < end))
          return true;
      if (file == use_file) return false;
      if (!lies_beside_includer(file)) return true;
    }
    return true;
  }

  // Otherwise a macro or the host's -I has chosen the file.
  bool lies_beside_includer(clang::FileID file) const {
    const clang::SourceLocation directive = sources_.getIncludeLoc(file);
    if (directive.isInvalid() || *sources_.getCharacterData(directive) != '"') return false;
    const std::string name = llvm::StringRef(sources_.getCharacterData(directive) + 1).split('"').first.str();
    std::error_code ignored;
    return exists(std::filesystem::path(sources_.getBufferName(directive).str()).parent_path() / name,
                  ignored);
  }

  // By a declaration in an arm that stands between the two.
  bool may_be_shadowed(const clang::NamedDecl& declaration, clang::SourceLocation use) {
    const auto [file, offset] = sources_.getDecomposedExpansionLoc(use);
    const auto [own_file, own_offset] = sources_.getDecomposedExpansionLoc(declaration.getLocation());
    const unsigned after = own_file == file ? own_offset : 0;
    const Conditionals& conditionals = conditionals_in(file);
    for (auto [at, last] = conditionals.names.equal_range(declaration.getNameAsString()); at != last; ++at)
      for (const auto& [begin, end] : conditionals.arms)
        if (after < begin && begin <= at->second && at->second < end && end < offset) return true;
    return false;
  }

  const Conditionals& conditionals_in(clang::FileID file) {
    const auto [entry, is_new] = conditionals_.try_emplace(file);
    if (!is_new) return entry->second;
    const std::string text = sources_.getBufferData(file).str();
    std::vector<RawToken> tokens = raw_tokens(text);
    std::erase_if(tokens, [](const RawToken& token) { return token.kind == RawToken::Kind::comment; });
    const bool has_guard = tokens.size() > 5 && tokens[0].directive == "ifndef" &&
                           tokens[3].directive == "define" && tokens[2].text == tokens[5].text;
    std::vector<unsigned> open;
    std::string_view macro;
    for (const RawToken& token : tokens) {
      if ((token.divides_conditional() || token.closes_conditional()) && !open.empty()) {
        if (!(has_guard && open.back() == tokens[0].offset && &token + 1 == &tokens.back()))
          entry->second.arms.emplace_back(open.back(), token.offset);
        open.pop_back();
      }
      if (token.opens_conditional() || token.divides_conditional()) open.push_back(token.offset);
      if (!open.empty() && token.kind == RawToken::Kind::word && (&token)[-1].kind == RawToken::Kind::word &&
          (&token)[-1].text != "return")
        entry->second.names.emplace(token.text, token.offset);
      const bool is_defined =
          token.directive == "define" && !token.starts_directive && (&token)[-1].text == "define";
      if (is_defined) macro = token.text;
      if (token.kind == RawToken::Kind::word && !is_defined) {
        if (!open.empty()) entry->second.words.emplace(token.text, token.offset);
        if (token.directive == "define") entry->second.users.emplace(token.text, macro);
      }
      if (&token == tokens.data()) continue;
      const RawToken& previous = (&token)[-1];
      if (is_conditional(previous)) entry->second.beside.emplace(token.offset, -1);
      if (is_conditional(token)) entry->second.beside.emplace(previous.offset, 1);
    }
    return entry->second;
  }

  const clang::SourceManager& sources_;
  std::map<const clang::Stmt*, bool> types_;
  std::map<clang::FileID, Conditionals> conditionals_;
  std::optional<bool> redefines_floats_;
};

}  // namespace cldrift::frontend
