// Watches the preprocessed tokens: records them for the outline, and ends a parse that passes a limit.
// Only codegen.cpp includes this, because Clang's headers are slow to compile.
#pragma once

#include <cstring>

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Decl.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

#include "frontend/math_reader.h"
#include "frontend/outline.h"
#include "support/digest.h"

namespace cldrift::frontend {

class TokenReader : public clang::ASTConsumer {
 public:
  static constexpr std::size_t max_tokens = 2'000'000;

  TokenReader(clang::Preprocessor& preprocessor, MathReader& math, Tokens& tokens)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        math_(math),
        tokens_(tokens) {}

  // Past a limit, every token becomes the end of the file.
  void read(clang::Token& token) {
    namespace tok = clang::tok;
    run_ = token.isOneOf(tok::semi, tok::comma, tok::l_brace, tok::r_brace) ? 0 : run_ + 1;
    if (tokens_.tokens.size() > max_tokens)
      refuse(token,
             fmt::format("this file has more than {} tokens once its macros are expanded", max_tokens));
    if (run_ > max_run) refuse(token, fmt::format("this expression has more than {} tokens", max_run));
    if (stack_start_ - static_cast<char*>(__builtin_frame_address(0)) > max_stack)
      refuse(token, "statements or operators are nested too deeply here");
    if (has_refused_) return token.setKind(tok::eof);
    const bool is_scoped =
        token.isOneOf(tok::annot_pragma_fp_contract, tok::annot_pragma_loop_hint, tok::annot_pragma_fp);
    tokens_.tokens.push_back({hash_of(token) + std::exchange(in_pragma_, std::nullopt).value_or(0),
                              token.isAnnotation() && !is_scoped});
    marks_.push_back({token.getLocation(), token.isAnnotation() || token.isOneOf(tok::semi, tok::r_brace)});
  }

  // No token shows what a macro in a pragma stands for, so its definition goes into the next token's hash.
  std::unique_ptr<clang::PPCallbacks> pragma_watcher() { return std::make_unique<PragmaWatcher>(*this); }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (const clang::Decl* declaration : group)
      if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
          function != nullptr && function->doesThisDeclarationHaveABody() && !function->isInvalidDecl() &&
          !has_refused_)
        add(*function);
    return true;
  }

 private:
  static constexpr std::size_t max_run = 50'000;
  static constexpr std::ptrdiff_t max_stack = 6 << 20;

  struct Mark {
    clang::SourceLocation location;
    bool ends_declaration;
  };

  class PragmaWatcher : public clang::PPCallbacks {
   public:
    explicit PragmaWatcher(TokenReader& reader) : reader_(reader) {}

    void PragmaDirective(clang::SourceLocation, clang::PragmaIntroducerKind) override {
      reader_.in_pragma_ = reader_.in_pragma_.value_or(0);
    }
    void MacroExpands(const clang::Token&, const clang::MacroDefinition& macro, clang::SourceRange,
                      const clang::MacroArgs*) override {
      if (std::optional<std::uint64_t>& hash = reader_.in_pragma_)
        for (const clang::Token& token : macro.getMacroInfo()->tokens())
          hash = XXH3_64bits_withSeed(&*hash, sizeof *hash, reader_.hash_of(token));
    }

   private:
    TokenReader& reader_;
  };

  void refuse(const clang::Token& token, const std::string& message) {
    clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    if (!std::exchange(has_refused_, true))
      diagnostics.Report(sources_.getExpansionLoc(token.getLocation()),
                         diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
          << message;
  }

  std::uint64_t hash_of(const clang::Token& token) const {
    std::string_view spelling;
    if (token.isAnnotation()) {
      const char* start = sources_.getCharacterData(token.getLocation());
      const char* end = start + std::strcspn(start, "\r\n");
      while (end > start && end[-1] == '\\' && *end != '\0') {
        end += std::strspn(end, "\r\n");
        end += std::strcspn(end, "\r\n");
      }
      spelling = {start, end};
      if (token.is(clang::tok::annot_pragma_fp_contract))
        return ~reinterpret_cast<std::uintptr_t>(token.getAnnotationValue());
    } else if (token.isLiteral()) {
      spelling = {token.getLiteralData(), token.getLength()};
    } else if (token.getIdentifierInfo() != nullptr) {
      spelling = token.getIdentifierInfo()->getName();
    }
    return XXH3_64bits_withSeed(spelling.data(), spelling.size(), token.getKind());
  }

  // A function runs from just after the declaration before it, to its closing brace.
  void add(const clang::FunctionDecl& function) {
    const std::size_t floor = tokens_.functions.empty() ? 0 : tokens_.functions.back().end;
    std::size_t end = marks_.size();
    while (end > floor && marks_[end - 1].location != function.getEndLoc()) --end;
    std::size_t begin = end;
    while (begin > floor && marks_[begin - 1].location != function.getLocation()) --begin;
    if (begin == floor) return;  // its tokens then count for every kernel
    const std::uint64_t name_hash = tokens_.tokens[--begin].hash;
    while (begin > floor && !marks_[begin - 1].ends_declaration) --begin;
    Tokens::Function& added =
        tokens_.functions.emplace_back(Tokens::Function{function.getNameAsString(), name_hash, begin, end});
    const auto [file, first] = sources_.getDecomposedExpansionLoc(marks_[begin].location);
    const auto [last_file, last] =
        sources_.getDecomposedLoc(sources_.getExpansionRange(function.getEndLoc()).getEnd());
    if (file != last_file) return;
    const llvm::StringRef name = sources_.getBufferName(sources_.getLocForStartOfFile(file));
    added.region = {
        (file == sources_.getMainFileID() ? name : llvm::sys::path::remove_leading_dotslash(name)).str(),
        sources_.getLineNumber(file, first), sources_.getLineNumber(file, last)};
    const llvm::StringRef text = sources_.getBufferData(file);
    added.text = support::digest_of(
        text.slice(text.find_last_of("\r\n", first) + 1, text.find_first_of("\r\n", last)));
    const bool is_apart =
        (begin == 0 || sources_.getExpansionLoc(marks_[begin - 1].location) !=
                           sources_.getExpansionLoc(marks_[begin].location)) &&
        !sources_.isBeforeInTranslationUnit(function.getBeginLoc(), marks_[begin].location) &&
        (function.getEndLoc().isFileID() || preprocessor_.isAtEndOfMacroExpansion(function.getEndLoc()));
    // A section of the math library is known only while it is whole.
    if (file == sources_.getMainFileID() && is_apart && !math_.holds(function.getLocation()))
      added.bytes = {first, last + clang::Lexer::MeasureTokenLength(sources_.getComposedLoc(file, last),
                                                                    sources_, preprocessor_.getLangOpts())};
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  MathReader& math_;
  Tokens& tokens_;
  std::vector<Mark> marks_;  // one for each token
  const char* stack_start_ = static_cast<char*>(__builtin_frame_address(0));
  std::size_t run_ = 0;  // tokens since the last separator
  bool has_refused_ = false;
  std::optional<std::uint64_t> in_pragma_;  // since the last token: a hash of the macros that it used
};

}  // namespace cldrift::frontend
