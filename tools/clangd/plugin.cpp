// The Clang frontend plugin: it hands the buffer and its options to `diagnose`, and reports what comes back.
// clangd may run it on several files at once, so it has no state of its own.
#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/core.h>

#include "tools/clangd/diagnostics.h"

namespace cldrift::clangd {
namespace {

std::string absolute(const clang::CompilerInstance& compiler, llvm::StringRef path) {
  llvm::SmallString<256> full(path);
  compiler.getFileManager().makeAbsolutePath(full);
  llvm::sys::path::remove_dots(full, /*remove_dot_dot=*/true);
  return full.str().str();
}

// The command line itself will not do: it names clangd's temporary files. What the compiler adds is left out.
std::vector<std::string> build_options(const clang::CompilerInstance& compiler) {
  std::vector<std::string> words;
  for (const auto& [macro, is_undefined] : compiler.getPreprocessorOpts().Macros)
    if (!macro.starts_with("__GCC_")) words.insert(words.end(), {is_undefined ? "-U" : "-D", macro});
  for (const clang::HeaderSearchOptions::Entry& entry : compiler.getHeaderSearchOpts().UserEntries)
    if (entry.Group == clang::frontend::Angled || entry.Group == clang::frontend::Quoted)
      words.insert(words.end(), {"-I", absolute(compiler, entry.Path)});
  for (const std::string& file : compiler.getPreprocessorOpts().Includes) {
    if (file.starts_with("opencl-c") || file.ends_with("__preamble_patch__.h")) continue;
    const std::string path = absolute(compiler, file);
    words.insert(words.end(), {"-include", llvm::sys::fs::exists(path) ? path : file});
  }
  const clang::LangOptions& language = compiler.getLangOpts();
  const clang::CodeGenOptions& code = compiler.getCodeGenOpts();
  // The default goes unsaid, so that cldrift.toml can choose another.
  if (language.OpenCLVersion != 120)
    words.push_back(
        fmt::format("-cl-std=CL{}.{}", language.OpenCLVersion / 100, language.OpenCLVersion / 10 % 10));
  const auto add = [&](const char* option, bool is_on) {
    if (is_on) words.emplace_back(option);
  };
  add("-cl-fast-relaxed-math", language.FastRelaxedMath);
  add("-cl-unsafe-math-optimizations", language.CLUnsafeMath && !language.FastRelaxedMath);
  add("-cl-finite-math-only", language.NoHonorInfs && language.NoHonorNaNs && !language.FastRelaxedMath);
  add("-cl-no-signed-zeros", language.CLNoSignedZero);
  add("-cl-mad-enable", code.LessPreciseFPMAD && !language.CLUnsafeMath && !language.FastRelaxedMath);
  add("-cl-single-precision-constant", language.SinglePrecisionConstants);
  add("-cl-fp32-correctly-rounded-divide-sqrt", code.OpenCLCorrectlyRoundedDivSqrt);
  return words;
}

class Consumer : public clang::ASTConsumer {
 public:
  explicit Consumer(clang::CompilerInstance& compiler)
      : compiler_(compiler), sources_(compiler.getSourceManager()) {}

  void Initialize(clang::ASTContext&) override {
    const clang::FileID main = sources_.getMainFileID();
    const clang::OptionalFileEntryRef file = sources_.getFileEntryRefForID(main);
    document_ = {absolute(compiler_, file ? file->getName() : "<stdin>"), sources_.getBufferData(main),
                 build_options(compiler_)};
    report_ = start_check(document_);
  }

  // It runs after errors too: cldrift.toml may supply what the compiler lacks.
  void HandleTranslationUnit(clang::ASTContext&) override {
    document_.has_errors = compiler_.getDiagnostics().hasErrorOccurred();
    for (const Diagnostic& diagnostic : diagnose(document_, std::move(report_))) show(diagnostic);
  }

 private:
  // cldrift counts columns without a byte-order mark. A place past the end of its line or file is put at that
  // end.
  clang::SourceLocation locate(const std::string& path, unsigned line, unsigned column) const {
    clang::FileID file = sources_.getMainFileID();
    if (path != document_.path) {
      const clang::OptionalFileEntryRef entry = compiler_.getFileManager().getOptionalFileRef(path);
      if (!entry) return sources_.getLocForStartOfFile(file);
      file = sources_.getOrCreateFileID(*entry, clang::SrcMgr::C_User);
    }
    const bool has_mark = line == 1 && sources_.getBufferData(file).starts_with("\xef\xbb\xbf");
    return sources_.translateLineCol(file, std::max(line, 1U), std::max(column, 1U) + (has_mark ? 3 : 0));
  }

  // The diagnostic goes out when what this gives is destroyed.
  clang::DiagnosticBuilder emit(clang::DiagnosticsEngine::Level level, const report::Place& place,
                                const std::string& message) const {
    clang::DiagnosticsEngine& engine = compiler_.getDiagnostics();
    clang::DiagnosticBuilder builder =
        engine.Report(locate(place.file, place.line, place.column), engine.getCustomDiagID(level, "%0"));
    builder << message;
    if (place.end_column > place.first_column)
      builder << clang::CharSourceRange::getCharRange(locate(place.file, place.line, place.first_column),
                                                      locate(place.file, place.line, place.end_column));
    return builder;
  }

  // clangd makes a code action of each note that has fix-its.
  void show(const Diagnostic& diagnostic) const {
    using Engine = clang::DiagnosticsEngine;
    emit(diagnostic.is_error ? Engine::Error : Engine::Warning, diagnostic.place, diagnostic.message);
    for (const report::Note& note : diagnostic.notes) emit(Engine::Note, note.place, note.message);
    for (const report::Fix& fix : diagnostic.fixes) {
      const clang::DiagnosticBuilder builder =
          emit(Engine::Note, {document_.path, fix.edits[0].line, fix.edits[0].column}, fix.heading());
      for (const report::Edit& edit : fix.edits)
        builder << clang::FixItHint::CreateReplacement(
            clang::CharSourceRange::getCharRange(locate(document_.path, edit.line, edit.column),
                                                 locate(document_.path, edit.end_line, edit.end_column)),
            edit.text);
    }
  }

  clang::CompilerInstance& compiler_;
  clang::SourceManager& sources_;
  Document document_;
  std::future<report::Report> report_;
};

class Action : public clang::PluginASTAction {
 protected:
  ActionType getActionType() override { return AddAfterMainAction; }

  // clangd skips bodies in all parses but the one whose diagnostics it shows.
  bool ParseArgs(const clang::CompilerInstance& compiler, const std::vector<std::string>&) override {
    return compiler.getLangOpts().OpenCL && !compiler.getLangOpts().OpenCLCPlusPlus &&
           !compiler.getFrontendOpts().SkipFunctionBodies;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    return std::make_unique<Consumer>(compiler);
  }
};

const clang::FrontendPluginRegistry::Add<Action> registration("cldrift",
                                                              "Checks that OpenCL kernels are portable");

}  // namespace
}  // namespace cldrift::clangd
