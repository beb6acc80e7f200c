#include "frontend/macro_watcher.h"

#include <algorithm>
#include <set>

#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

namespace cldrift::frontend {
namespace {

using clang::MacroDefinition;
using clang::SourceLocation;
using clang::SourceRange;
using clang::Token;

// These tell of the device, whoever defines them.
constexpr std::array device_prefixes{
    "cl_",  "cles_", "FP_FAST_FMA", "FP_ILOGB",          "__opencl_c_",       "__OPENCL_VERSION__",
    "__NV", "__AMD", "__APPLE__",   "__ENDIAN_LITTLE__", "__IMAGE_SUPPORT__", "__EMBEDDED_PROFILE__"};
// Of the macros that the compiler itself defines, these have one value everywhere.
constexpr std::array fixed_prefixes{"__LINE__",    "__FILE__", "__COUNTER__",         "_Pragma",
                                    "CL_VERSION_", "__FLT_",   "__OPENCL_C_VERSION__"};

bool starts_with_any(llvm::StringRef name, llvm::ArrayRef<const char*> prefixes) {
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

class MacroWatcher : public clang::PPCallbacks {
 public:
  MacroWatcher(clang::Preprocessor& preprocessor, SourceFacts& facts)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), facts_(facts) {}

  void Ifdef(SourceLocation, const Token& name, const MacroDefinition&) override { tested(name); }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition&) override { tested(name); }
  void Elifdef(SourceLocation, const Token& name, const MacroDefinition&) override { tested(name); }
  void Elifndef(SourceLocation, const Token& name, const MacroDefinition&) override { tested(name); }
  void Defined(const Token& name, const MacroDefinition&, SourceRange) override { tested(name); }
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;

  void If(SourceLocation start, SourceRange, ConditionValueKind) override { read_condition(start); }
  void Elif(SourceLocation start, SourceRange, ConditionValueKind value, SourceLocation) override {
    if (value != CVK_NotEvaluated) read_condition(start);
  }

  void MacroExpands(const Token& name, const MacroDefinition& definition, SourceRange,
                    const clang::MacroArgs*) override {
    if (sources_.isInSystemHeader(sources_.getSpellingLoc(name.getLocation()))) return;
    const clang::MacroInfo& macro = *definition.getMacroInfo();
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    is_certain_ |= starts_with_any(text, device_prefixes) ||
                   (is_predefined(macro) && !starts_with_any(text, fixed_prefixes));
    // A name that nothing defines counts as 0 in a condition, also where a macro has put it there.
    if (preprocessor_.isParsingIfOrElifDirective() && is_own(macro))
      for (const Token& token : macro.tokens())
        if (token.is(clang::tok::identifier) && macro.getParameterNum(token.getIdentifierInfo()) < 0)
          if_undefined(*token.getIdentifierInfo());
    update();
  }

  // So it was an include guard, or a default.
  void MacroDefined(const Token& name, const clang::MacroDirective*) override {
    undefined_.erase(name.getIdentifierInfo());
    update();
  }

 private:
  bool is_predefined(const clang::MacroInfo& macro) const {
    return macro.isBuiltinMacro() || sources_.isWrittenInBuiltinFile(macro.getDefinitionLoc());
  }
  bool is_own(const clang::MacroInfo& macro) const {
    return !is_predefined(macro) && !sources_.isInSystemHeader(macro.getDefinitionLoc());
  }

  void tested(const Token& name) {
    if (sources_.isInSystemHeader(name.getLocation())) return;
    const clang::IdentifierInfo& identifier = *name.getIdentifierInfo();
    const clang::MacroInfo* macro = preprocessor_.getMacroInfo(&identifier);
    is_certain_ |= starts_with_any(identifier.getName(), device_prefixes) ||
                   identifier.getName() == "__FAST_RELAXED_MATH__" || (macro != nullptr && !is_own(*macro));
    if_undefined(identifier);
    update();
  }

  void if_undefined(const clang::IdentifierInfo& name) {
    if (name.hasMacroDefinition() || name.isStr("defined") || name.isStr("true") || name.isStr("false"))
      return;
    is_certain_ |= starts_with_any(name.getName(), device_prefixes);
    undefined_.insert(&name);
  }

  // No callback tells of the names in `#if` that are no macros.
  void read_condition(SourceLocation keyword) {
    if (sources_.isInSystemHeader(keyword)) return;
    const auto [file, offset] = sources_.getDecomposedLoc(keyword);
    const llvm::StringRef text = sources_.getBufferData(file);
    clang::Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(),
                       text.begin() + offset, text.end());
    Token token;
    lexer.LexFromRawLexer(token);
    for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof) && !token.isAtStartOfLine();
         lexer.LexFromRawLexer(token))
      if (token.is(clang::tok::raw_identifier)) if_undefined(*preprocessor_.LookUpIdentifierInfo(token));
    update();
  }

  void update() { facts_.tests_device_macros = is_certain_ || !undefined_.empty(); }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  SourceFacts& facts_;
  bool is_certain_ = false;
  std::set<const clang::IdentifierInfo*> undefined_;  // tested, and not defined by the source since
};

}  // namespace

std::unique_ptr<clang::PPCallbacks> make_macro_watcher(clang::Preprocessor& preprocessor,
                                                       SourceFacts& facts) {
  return std::make_unique<MacroWatcher>(preprocessor, facts);
}

}  // namespace cldrift::frontend
