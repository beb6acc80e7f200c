#include "frontend/macro_watcher.h"

#include <algorithm>
#include <map>
#include <utility>

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

#include "frontend/device_kinds.h"
#include "frontend/raw_tokens.h"

namespace cldrift::frontend {
namespace {

using clang::MacroDefinition;
using clang::SourceLocation;
using clang::SourceRange;
using clang::Token;

// Otherwise it is empty, or only adorns a declaration, as `#define __forceinline inline` does.
bool stands_for_value(const clang::MacroInfo& macro) {
  using namespace clang::tok;
  for (const Token& token : macro.tokens()) {
    if (token.is(kw___attribute)) return false;
    if (!token.isOneOf(kw_inline, kw_static, kw_const, kw_restrict, kw___kernel, kw___global, kw___local,
                       kw___constant, kw___private))
      return true;
  }
  return false;
}

class MacroWatcher : public clang::PPCallbacks {
 public:
  MacroWatcher(clang::Preprocessor& preprocessor, MathReader& math, MacroLog& log)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), math_(math), log_(log) {
    listen_from({});
  }

  void Ifdef(SourceLocation at, const Token& name, const MacroDefinition& macro) override {
    tested(name, macro);
    open(at, static_cast<bool>(macro));
  }
  void Ifndef(SourceLocation at, const Token& name, const MacroDefinition& macro) override {
    tested(name, macro);
    open(at, !macro);
  }
  void Elifdef(SourceLocation at, const Token& name, const MacroDefinition& macro) override {
    tested(name, macro);
    divide();
    branch(at, static_cast<bool>(macro));
  }
  void Elifndef(SourceLocation at, const Token& name, const MacroDefinition& macro) override {
    tested(name, macro);
    divide();
    branch(at, !macro);
  }
  void Elifdef(SourceLocation, SourceRange, SourceLocation) override { divide(); }
  void Elifndef(SourceLocation, SourceRange, SourceLocation) override { divide(); }
  void Defined(const Token& name, const MacroDefinition& macro, SourceRange) override { tested(name, macro); }
  void If(SourceLocation at, SourceRange, ConditionValueKind value) override { open(at, value == CVK_True); }
  void Elif(SourceLocation at, SourceRange, ConditionValueKind value, SourceLocation) override {
    divide();
    if (value != CVK_NotEvaluated) branch(at, value == CVK_True);
  }
  void Else(SourceLocation, SourceLocation) override { divide(); }
  // A guard's conditional holds its definition.
  void Endif(SourceLocation, SourceLocation) override {
    if (open_.empty()) return;
    for (const std::size_t index : open_.back())
      log_.uses[index].is_more_than_guard |= !log_.uses[index].is_defined_later;
    open_.pop_back();
  }

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange,
                    const clang::MacroArgs* arguments) override {
    const clang::MacroInfo& info = *macro.getMacroInfo();
    if (const auto used = indices_.find(name.getIdentifierInfo()); used != indices_.end())
      if (MacroUse& use = log_.uses[used->second]; use.is_defined_later && stands_for_value(info))
        use.is_more_than_guard = true;
    if (arguments != nullptr) note_pasted(info, *arguments);
    if (preprocessor_.isParsingIfOrElifDirective()) {
      read(*name.getIdentifierInfo(), name.getLocation(), &info);
    } else if (MacroUse* use = use_of(*name.getIdentifierInfo(), name.getLocation(), &info)) {
      use->is_in_code = true;
      if (use->tests_definition) note_numbers(*use, name.getLocation());
    }
  }

  void read(const clang::IdentifierInfo& name, SourceLocation at, const clang::MacroInfo* macro) {
    MacroUse* use = use_of(name, at, macro);
    if (use == nullptr) return;
    use->tests_value = true;
    in_condition_.push_back(indices_.at(&name));
    note_numbers(*use, at);
  }

  void MacroDefined(const Token& name, const clang::MacroDirective*) override {
    if (take_over(name))
      if (const auto used = indices_.find(name.getIdentifierInfo()); used != indices_.end())
        log_.uses[used->second].is_defined_later = true;
  }
  void MacroUndefined(const Token& name, const MacroDefinition&, const clang::MacroDirective*) override {
    take_over(name);
  }

  void PragmaOpenCLExtension(SourceLocation at, const clang::IdentifierInfo* name, SourceLocation,
                             unsigned state) override {
    constexpr unsigned enable = 1;
    if (state == enable && !sources_.isInSystemHeader(at) && !math_.holds(at))
      log_.enabled.insert(name->getName().str());
  }
  void PragmaDiagnostic(SourceLocation at, llvm::StringRef, clang::diag::Severity, llvm::StringRef) override {
    listen_from(at);
  }

 private:
  // Only this diagnostic tells of each name in a condition that is no macro, however it got there. As a
  // remark, it passes `-w`.
  void listen_from(SourceLocation at) {
    preprocessor_.getDiagnostics().setSeverity(clang::diag::warn_pp_undef_identifier,
                                               clang::diag::Severity::Remark, at);
  }

  bool is_in_source(SourceLocation at) const {
    return at.isValid() && !sources_.isInSystemHeader(at) && !sources_.isWrittenInCommandLineFile(at) &&
           !sources_.isWrittenInBuiltinFile(at);
  }
  bool take_over(const Token& name) {
    if (!is_in_source(name.getLocation())) return false;
    own_.insert(name.getIdentifierInfo());
    return true;
  }

  void tested(const Token& name, const MacroDefinition& macro) {
    MacroUse* use = use_of(*name.getIdentifierInfo(), name.getLocation(), macro.getMacroInfo());
    if (use == nullptr) return;
    use->tests_definition = true;
    in_condition_.push_back(indices_.at(name.getIdentifierInfo()));
  }

  void note_numbers(MacroUse& use, SourceLocation at) {
    const std::string line(span_at(at).text());
    for (const RawToken& token : raw_tokens(line))
      if (std::uint64_t number = 0; !llvm::StringRef(token.text).consumeInteger(0, number))
        use.compared.insert(number);
  }

  // A name that is no macro here leaves no other trace once `##` or `#` has taken it.
  void note_pasted(const clang::MacroInfo& macro, const clang::MacroArgs& arguments) {
    const llvm::ArrayRef<Token> body = macro.tokens();
    for (std::size_t i = 0; i < body.size(); ++i) {
      const bool is_pasted = (i > 0 && body[i - 1].isOneOf(clang::tok::hashhash, clang::tok::hash)) ||
                             (i + 1 < body.size() && body[i + 1].is(clang::tok::hashhash));
      const int parameter = is_pasted ? macro.getParameterNum(body[i].getIdentifierInfo()) : -1;
      if (parameter < 0) continue;
      const Token* first = arguments.getUnexpArgument(static_cast<unsigned>(parameter));
      for (const Token& token : llvm::ArrayRef<Token>(first, clang::MacroArgs::getArgLength(first))) {
        if (token.isNot(clang::tok::identifier)) continue;
        const clang::IdentifierInfo& name = *token.getIdentifierInfo();
        if (name.hasMacroDefinition() || !looks_like_device_macro(name.getName())) continue;
        if (MacroUse* use = use_of(name, token.getLocation(), nullptr)) use->is_more_than_guard = true;
      }
    }
  }

  void open(SourceLocation at, bool is_taken) {
    open_.push_back(std::exchange(in_condition_, {}));
    branch(at, is_taken);
  }
  // A guard's conditional has one arm.
  void divide() {
    for (const std::size_t index : std::exchange(in_condition_, {}))
      log_.uses[index].is_more_than_guard = true;
    if (open_.empty()) return;
    for (const std::size_t index : open_.back()) log_.uses[index].is_more_than_guard = true;
  }

  void branch(SourceLocation at, bool is_taken) {
    if (is_in_source(at) && !math_.holds(at)) log_.conditionals.push_back({span_at(at), is_taken});
  }

  // `#pragma pop_macro` can bring back a definition that is not the source's.
  MacroUse* use_of(const clang::IdentifierInfo& name, SourceLocation at, const clang::MacroInfo* macro) {
    const bool is_own = macro != nullptr ? is_in_source(macro->getDefinitionLoc()) : own_.contains(&name);
    const SourceLocation use = sources_.getExpansionLoc(at);
    if (is_own || !is_in_source(use) || math_.holds(use)) return nullptr;
    const auto [entry, is_new] = indices_.try_emplace(&name, log_.uses.size());
    if (is_new)
      log_.uses.push_back({name.getName().str(), macro != nullptr ? body_of(*macro) : "", span_at(at)});
    return &log_.uses[entry->second];
  }

  std::string body_of(const clang::MacroInfo& macro) const {
    std::string body;
    for (const Token& token : macro.tokens()) body += preprocessor_.getSpelling(token);
    return body.empty() ? " " : body;
  }

  // It covers the whole line.
  ir::Span span_at(SourceLocation at) {
    const auto [file, offset] = sources_.getDecomposedExpansionLoc(at);
    const llvm::StringRef text = sources_.getBufferData(file);
    std::shared_ptr<const ir::SourceFile>& source = files_[file];
    if (!source) {
      const llvm::StringRef path = sources_.getBufferName(sources_.getLocForStartOfFile(file));
      source = std::make_shared<ir::SourceFile>(ir::SourceFile{
          (file == sources_.getMainFileID() ? path : llvm::sys::path::remove_leading_dotslash(path)).str(),
          text.str()});
    }
    const unsigned column = sources_.getColumnNumber(file, offset);
    return {source,
            sources_.getLineNumber(file, offset),
            column,
            offset,
            offset - (column - 1),
            static_cast<unsigned>(std::min(text.find_first_of("\r\n", offset), text.size()))};
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  MathReader& math_;
  MacroLog& log_;
  std::map<const clang::IdentifierInfo*, std::size_t> indices_;  // into the log's uses
  std::vector<std::size_t> in_condition_;                        // those of the directive that is being read
  std::vector<std::vector<std::size_t>> open_;  // those of each `#if` whose `#endif` is yet to come
  std::set<const clang::IdentifierInfo*> own_;
  std::map<clang::FileID, std::shared_ptr<const ir::SourceFile>> files_;
};

// Stands in front of the consumer that takes all other diagnostics.
class UndefinedNames : public clang::DiagnosticConsumer {
 public:
  UndefinedNames(MacroWatcher& watcher, clang::DiagnosticConsumer& next) : watcher_(watcher), next_(next) {}

  void EndSourceFile() override { next_.EndSourceFile(); }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (diagnostic.getID() == clang::diag::warn_pp_undef_identifier)
      watcher_.read(*diagnostic.getArgIdentifier(0), diagnostic.getLocation(), nullptr);
    else
      next_.HandleDiagnostic(level, diagnostic);
  }

 private:
  MacroWatcher& watcher_;
  clang::DiagnosticConsumer& next_;
};

}  // namespace

void watch_macros(clang::Preprocessor& preprocessor, MathReader& math, MacroLog& log) {
  auto watcher = std::make_unique<MacroWatcher>(preprocessor, math, log);
  clang::DiagnosticsEngine& diagnostics = preprocessor.getDiagnostics();
  diagnostics.setClient(new UndefinedNames(*watcher, *diagnostics.getClient()), /*ShouldOwnClient=*/true);
  preprocessor.addPPCallbacks(std::move(watcher));
}

}  // namespace cldrift::frontend
