#include "frontend/macro_watcher.h"

#include <map>

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

#include "frontend/raw_tokens.h"

namespace cldrift::frontend {
namespace {

using clang::MacroDefinition;
using clang::SourceLocation;
using clang::SourceRange;
using clang::Token;

class MacroWatcher : public clang::PPCallbacks {
 public:
  MacroWatcher(clang::Preprocessor& preprocessor, MacroLog& log)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), log_(log) {
    listen_from({});
  }

  void Ifdef(SourceLocation at, const Token& name, const MacroDefinition& macro) override {
    tested(name, macro);
    branch(at, static_cast<bool>(macro));
  }
  void Ifndef(SourceLocation at, const Token& name, const MacroDefinition& macro) override {
    tested(name, macro);
    branch(at, !macro);
  }
  void Elifdef(SourceLocation at, const Token& name, const MacroDefinition& macro) override {
    Ifdef(at, name, macro);
  }
  void Elifndef(SourceLocation at, const Token& name, const MacroDefinition& macro) override {
    Ifndef(at, name, macro);
  }
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;
  void Defined(const Token& name, const MacroDefinition& macro, SourceRange) override { tested(name, macro); }
  void If(SourceLocation at, SourceRange, ConditionValueKind value) override {
    branch(at, value == CVK_True);
  }
  void Elif(SourceLocation at, SourceRange, ConditionValueKind value, SourceLocation) override {
    if (value != CVK_NotEvaluated) branch(at, value == CVK_True);
  }

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange,
                    const clang::MacroArgs*) override {
    if (preprocessor_.isParsingIfOrElifDirective())
      read(*name.getIdentifierInfo(), name.getLocation(), macro.getMacroInfo());
    else if (MacroUse* use = use_of(*name.getIdentifierInfo(), name.getLocation(), macro.getMacroInfo()))
      use->is_in_code = true;
  }

  void read(const clang::IdentifierInfo& name, SourceLocation at, const clang::MacroInfo* macro) {
    MacroUse* use = use_of(name, at, macro);
    if (use == nullptr) return;
    use->tests_value = true;
    const std::string line(span_at(at).text());
    for (const RawToken& token : raw_tokens(line))
      if (std::uint64_t number = 0; !llvm::StringRef(token.text).consumeInteger(0, number))
        use->compared.insert(number);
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
    if (state == enable && !sources_.isInSystemHeader(at)) log_.enabled.insert(name->getName().str());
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
    if (MacroUse* use = use_of(*name.getIdentifierInfo(), name.getLocation(), macro.getMacroInfo()))
      use->tests_definition = true;
  }

  void branch(SourceLocation at, bool is_taken) {
    if (is_in_source(at)) log_.conditionals.push_back({span_at(at), is_taken});
  }

  // `#pragma pop_macro` can bring back a definition that is not the source's.
  MacroUse* use_of(const clang::IdentifierInfo& name, SourceLocation at, const clang::MacroInfo* macro) {
    const bool is_own = macro != nullptr ? is_in_source(macro->getDefinitionLoc()) : own_.contains(&name);
    if (is_own || !is_in_source(sources_.getExpansionLoc(at))) return nullptr;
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
  MacroLog& log_;
  std::map<const clang::IdentifierInfo*, std::size_t> indices_;  // into the log's uses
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

void watch_macros(clang::Preprocessor& preprocessor, MacroLog& log) {
  auto watcher = std::make_unique<MacroWatcher>(preprocessor, log);
  clang::DiagnosticsEngine& diagnostics = preprocessor.getDiagnostics();
  diagnostics.setClient(new UndefinedNames(*watcher, *diagnostics.getClient()), /*ShouldOwnClient=*/true);
  preprocessor.addPPCallbacks(std::move(watcher));
}

}  // namespace cldrift::frontend
