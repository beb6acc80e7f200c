#include "frontend/codegen.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/Version.inc>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "frontend/ast_reader.h"
#include "frontend/clang_installation.h"
#include "frontend/device_kinds.h"
#include "frontend/folding.h"
#include "frontend/inliner.h"
#include "frontend/macro_watcher.h"
#include "frontend/math_reader.h"
#include "frontend/pragmas.h"
#include "frontend/token_reader.h"

namespace cldrift::frontend {
namespace {

// It holds cldrift's own copy of the math header, for a build that finds no other.
constexpr const char* math_folder = "/cldrift-math";

std::vector<std::string> arguments_for(const BuildOptions& options, Doubles doubles) {
  // Clang does not know OpenCL C 3.1, which only adds functions that were extensions.
  const unsigned version = std::min(options.language_version, 300U);
  std::vector<std::string> words{
      "-triple", "spir64", "-x", "cl", fmt::format("-cl-std=CL{}.{}", version / 100, version / 10 % 10), "-w",
      "-finclude-default-header", "-fdeclare-opencl-builtins", "-internal-isystem", clang_headers(), "-O0",
      "-disable-O0-optnone", "-disable-llvm-passes", "-fgnu89-inline", "-ferror-limit", "20",
      "-fno-spell-checking",
      // Otherwise Clang would search the host's headers, and a folder `include` in the working one.
      "-nostdsysteminc", "-nobuiltininc", "-debug-info-kind=line-tables-only", "-fdebug-compilation-dir=/",
      // Under `on`, a product and a sum in two statements would look the same as under FP_CONTRACT OFF.
      "-ffp-contract=fast",
      // `flatten` undoes this.
      "-fno-strict-float-cast-overflow",
      // spir64 claims every vendor's extensions. Without them, a kernel takes its portable path.
      "-cl-ext=-cl_amd_media_ops,-cl_amd_media_ops2,-cl_intel_subgroups,-cl_intel_subgroups_short",
      "-cl-ext=-cl_intel_device_side_avc_motion_estimation,-cles_khr_int64", "-D__opencl_subgroup_builtins=1",
      fmt::format("-D__OPENCL_VERSION__={}", std::max(options.language_version, 120U))};
  if (doubles == Doubles::absent) words.emplace_back("-cl-ext=-cl_khr_fp64,-__opencl_c_fp64");
  if (options.device.lacks(halves_macro)) words.emplace_back("-cl-ext=-cl_khr_fp16");
  // Clang sees only the macros of the math options: with the options, it would fold what devices may keep.
  if (options.math.fast_relaxed_math) words.emplace_back("-D__FAST_RELAXED_MATH__=1");
  if (options.math.fast_relaxed_math || options.math.finite_math)
    words.insert(words.end(), {"-U__FINITE_MATH_ONLY__", "-D__FINITE_MATH_ONLY__=1"});
  words.insert(words.end(), options.for_clang.begin(), options.for_clang.end());
  words.insert(words.end(), {"-idirafter", math_folder});
  return words;
}

Error::Missing missing_in(const clang::Diagnostic& diagnostic) {
  namespace diag = clang::diag;
  switch (diagnostic.getID()) {
    case diag::err_pp_file_not_found: return Error::Missing::header;
    case diag::err_undeclared_var_use: {
      // OpenCL C has no implicit declarations, so a call gets this error too.
      const clang::SourceManager& sources = diagnostic.getSourceManager();
      const std::optional<clang::Token> next =
          clang::Lexer::findNextToken(sources.getSpellingLoc(diagnostic.getLocation()), sources, {});
      return next && next->is(clang::tok::l_paren) ? Error::Missing::function : Error::Missing::macro;
    }
    case diag::warn_builtin_unknown: return Error::Missing::function;
    case diag::err_unknown_typename: return Error::Missing::type;
    default: return Error::Missing::nothing;
  }
}

// `#error` on the line after `#ifndef NAME` or `#if !defined(NAME)` asks for that macro.
llvm::StringRef macro_demanded(const clang::Diagnostic& diagnostic) {
  if (diagnostic.getID() != clang::diag::err_pp_hash_error) return {};
  const auto [file, offset] = diagnostic.getSourceManager().getDecomposedLoc(diagnostic.getLocation());
  const llvm::StringRef before =
      diagnostic.getSourceManager().getBufferData(file).take_front(offset).rtrim("# \t\r\n");
  llvm::SmallVector<llvm::StringRef, 3> groups;
  const llvm::Regex test(R"(^ *# *(ifndef|if *! *defined)[ (]+([A-Za-z0-9_]+)[ )]*$)");
  return test.match(before.substr(before.rfind('\n') + 1).trim(), &groups) ? groups[2] : "";
}

class ErrorCollector : public clang::DiagnosticConsumer {
 public:
  explicit ErrorCollector(std::vector<Error>& errors) : errors_(errors) {}

  void BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor* preprocessor) override {
    printer_.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { printer_.EndSourceFile(); }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    if (level >= clang::DiagnosticsEngine::Error) {
      llvm::SmallString<128> message;
      diagnostic.FormatDiagnostic(message);
      Error& error = errors_.emplace_back(Error{.message = message.str().str()});
      if (diagnostic.getLocation().isValid()) {
        const clang::PresumedLoc place =
            diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
        if (place.isValid()) error = {error.message, place.getFilename(), place.getLine(), place.getColumn()};
      }
      error.hides_text = diagnostic.getID() == clang::diag::err_unterminated_block_comment ||
                         (level == clang::DiagnosticsEngine::Fatal &&
                          diagnostic.getID() != clang::diag::fatal_too_many_errors);
      error.is_deliberate = diagnostic.getID() == clang::diag::err_pp_hash_error;
      error.missing = missing_in(diagnostic);
      if (error.missing != Error::Missing::nothing)
        error.missing_name = message.str().split('\'').second.split('\'').first;
      if (const llvm::StringRef macro = macro_demanded(diagnostic); !macro.empty()) {
        error.missing = Error::Missing::macro;
        error.missing_name = macro;
      }
    }
    printer_.HandleDiagnostic(level, diagnostic);
    if (!errors_.empty()) errors_.back().rendered += text_;
    text_.clear();
  }

 private:
  std::vector<Error>& errors_;
  std::string text_;
  llvm::raw_string_ostream stream_{text_};
#if CLANG_VERSION_MAJOR >= 22
  clang::DiagnosticOptions options_;
  clang::TextDiagnosticPrinter printer_{stream_, options_};
#else
  clang::TextDiagnosticPrinter printer_{stream_, new clang::DiagnosticOptions};
#endif
};

class AnnotationReader : public clang::CommentHandler {
 public:
  explicit AnnotationReader(SourceFacts& facts) : facts_(facts) {}

  bool HandleComment(clang::Preprocessor& preprocessor, clang::SourceRange range) override {
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    const auto [file, begin] = sources.getDecomposedLoc(range.getBegin());
    if (sources.isInSystemHeader(range.getBegin())) return false;
    for (Annotation& annotation :
         annotations_in(sources.getBufferData(file).slice(begin, sources.getFileOffset(range.getEnd())))) {
      annotation.begin += begin;
      annotation.end += begin;
      annotation.file = sources.getBufferName(range.getBegin());
      annotation.line = sources.getLineNumber(file, annotation.begin);
      facts_.loose_annotations.push_back(std::move(annotation));
    }
    return false;
  }

 private:
  SourceFacts& facts_;
};

// The library has its overloads for double only where the device has that type, so they ask for nothing.
void watch_token(const clang::Token& token, const clang::SourceManager& sources, MathReader& math,
                 SourceFacts& facts) {
  if (token.is(clang::tok::numeric_constant)) {
    if (is_double_literal({token.getLiteralData(), token.getLength()})) ++facts.double_literals;
  } else if (token.isOneOf(clang::tok::kw_double, clang::tok::identifier)) {
    llvm::StringRef name = token.getIdentifierInfo()->getName();
    const bool converts = name.starts_with("convert_double");
    const bool is_type =
        name.consume_front("double") && llvm::is_contained({"", "2", "3", "4", "8", "16"}, name);
    if (!converts && !is_type) return;
    // What `as_double` says, or a macro pastes together, is said where that is done.
    clang::SourceLocation at = token.getLocation();
    while (at.isMacroID() && (sources.isInSystemHeader(sources.getSpellingLoc(at)) ||
                              sources.isWrittenInScratchSpace(sources.getSpellingLoc(at))))
      at = sources.getImmediateMacroCallerLoc(at);
    facts.says_double |= !sources.isInSystemHeader(at) && !math.holds(at);
  }
}

class Action : public clang::EmitLLVMOnlyAction {
 public:
  Action(llvm::LLVMContext& context, Generated& generated, const Refolds& refolds)
      : EmitLLVMOnlyAction(&context),
        generated_(generated),
        refolds_(refolds),
        annotation_reader_(generated.facts) {}

  Constants constants;
  std::optional<MathReader> math;

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    const clang::SourceManager& sources = compiler.getSourceManager();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    MathReader& math_reader = math.emplace(preprocessor);
    auto token_reader = std::make_unique<TokenReader>(preprocessor, math_reader, generated_.tokens);
    preprocessor.addPPCallbacks(token_reader->pragma_watcher());
    watch_macros(preprocessor, math_reader, generated_.macros);
    auto pragma_reader = std::make_unique<PragmaReader>(sources, generated_.facts);
    preprocessor.setTokenWatcher([this, &sources, &math_reader, &pragmas = *pragma_reader,
                                  &reader = *token_reader](const clang::Token& token) {
      generated_.says_kernel |= token.is(clang::tok::kw___kernel);
      watch_token(token, sources, math_reader, generated_.facts);
      pragmas.read(const_cast<clang::Token&>(token));
      reader.read(const_cast<clang::Token&>(token));
    });
    preprocessor.addCommentHandler(&annotation_reader_);
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::move(token_reader));
    consumers.push_back(std::move(pragma_reader));
    consumers.push_back(math_reader.make_consumer());
    consumers.push_back(make_constant_reader(constants, generated_.facts));
    consumers.push_back(make_ast_reader(generated_.facts));
    consumers.push_back(make_refolder(refolds_, generated_.facts));
    consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

 private:
  Generated& generated_;
  const Refolds& refolds_;
  AnnotationReader annotation_reader_;
};

class ParseAction : public clang::ASTFrontendAction {
 public:
  explicit ParseAction(std::unique_ptr<clang::ASTConsumer> consumer) : consumer_(std::move(consumer)) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
    return std::move(consumer_);
  }

 private:
  std::unique_ptr<clang::ASTConsumer> consumer_;
};

class PreprocessAction : public clang::PreprocessorFrontendAction {
 public:
  explicit PreprocessAction(MacroLog& log) : log_(log) {}

 protected:
  // Past the limit, the compilation fails too.
  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    watch_macros(preprocessor, math_.emplace(preprocessor), log_);
    preprocessor.IgnorePragmas();
    preprocessor.EnterMainSourceFile();
    clang::Token token;
    for (std::size_t count = 0; count <= TokenReader::max_tokens; ++count) {
      preprocessor.Lex(token);
      if (token.is(clang::tok::eof)) return;
    }
  }

 private:
  MacroLog& log_;
  std::optional<MathReader> math_;
};

bool execute(clang::FrontendAction& action, const ir::SourceFile& source, const BuildOptions& options,
             Doubles doubles, Generated& generated) {
  ErrorCollector collector(generated.errors);
  clang::CompilerInstance compiler;
  compiler.setVerboseOutputStream(llvm::nulls());
  const std::vector<std::string> words = arguments_for(options, doubles);
  std::vector<const char*> pointers;
  std::ranges::transform(words, std::back_inserter(pointers),
                         [](const std::string& word) { return word.c_str(); });
#if CLANG_VERSION_MAJOR >= 22
  compiler.setVirtualFileSystem(recording_file_system(generated.lookups));
#endif
  compiler.createDiagnostics(&collector, /*ShouldOwnClient=*/false);
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), pointers,
                                                 compiler.getDiagnostics()))
    return false;
  compiler.createDiagnostics(&collector, /*ShouldOwnClient=*/false);  // now with the options
#if CLANG_VERSION_MAJOR >= 22
  compiler.createFileManager();
#else
  compiler.createFileManager(recording_file_system(generated.lookups));
#endif
  compiler.getFrontendOpts().Inputs = {clang::FrontendInputFile(source.path, clang::Language::OpenCL)};
  const auto stand_in = [&](const ir::SourceFile& file) {
    compiler.getPreprocessorOpts().addRemappedFile(
        file.path, llvm::MemoryBuffer::getMemBufferCopy(file.text, file.path).release());
  };
  stand_in(source);
  compiler.getPreprocessorOpts().addRemappedFile(
      fmt::format("{}/{}", math_folder, math::header_name),
      llvm::MemoryBuffer::getMemBuffer(math::header_text(),
                                       fmt::format("{}/{}", math_folder, math::header_name))
          .release());
  // Only after Clang's own header, which tests these macros.
  const auto prepend = [&](const ir::SourceFile& header) {
    stand_in(header);
    std::vector<std::string>& includes = compiler.getPreprocessorOpts().Includes;
    includes.insert(includes.begin() + 1, header.path);
  };
  if (options.language_version > 300)
    prepend({"/cldrift-version.h",
             "#pragma clang system_header\n#undef __OPENCL_C_VERSION__\n"
             "#define __OPENCL_C_VERSION__ 310\n#define CL_VERSION_3_1 310\n"});
  if (std::string prelude = prelude_for(options.device, options); !prelude.empty())
    prepend({"/cldrift-device.h", std::move(prelude)});
  std::ranges::for_each(options.edited_headers, stand_in);
  return compiler.ExecuteAction(action) && generated.errors.empty();
}

// Gives the values of its constant expressions too.
std::pair<Generated, Constants> generate_once(llvm::LLVMContext& context, const ir::SourceFile& source,
                                              const BuildOptions& options, Doubles doubles,
                                              const Refolds& refolds) {
  Generated generated;
  Action action(context, generated, refolds);
  if (execute(action, source, options, doubles, generated)) generated.module = action.takeModule();
  if (generated.module && CLANG_VERSION_MAJOR >= 22) unwrap_kernels(*generated.module);
  if (generated.module && action.math) generated.facts.knows_math = action.math->seal(*generated.module);
  generated.lookups.erase(source.path);  // what is on disk there was not read
  return {std::move(generated), std::move(action.constants)};
}

}  // namespace

Generated generate(llvm::LLVMContext& context, const ir::SourceFile& source, const BuildOptions& options,
                   Doubles doubles) {
  auto [generated, wide] = generate_once(context, source, options, doubles, {});
  const SourceFacts& facts = generated.facts;
  constexpr const char* floats_only = "-cl-single-precision-constant";
  if (!generated.module || doubles == Doubles::absent || facts.says_double ||
      (facts.double_literals == wide.lone_doubles && !wide.selects_by_type) ||
      llvm::is_contained(options.for_clang, floats_only))
    return std::move(generated);
  // With this option the file is preprocessed as before, so its expressions stand at the same places.
  BuildOptions in_float = options;
  in_float.for_clang.emplace_back(floats_only);
  Constants narrow;
  if (!parse(source, in_float, doubles, make_constant_reader(narrow, facts))) return std::move(generated);
  if (!std::ranges::includes(narrow.settled, wide.settled)) {
    generated.facts.unmodelled = "a type or a selection that is another on a device without doubles";
    return std::move(generated);
  }
  const Refolds refolds = differences(wide, narrow);
  return refolds.empty() ? std::move(generated)
                         : generate_once(context, source, options, doubles, refolds).first;
}

Generated preprocess(const ir::SourceFile& source, const BuildOptions& options, Doubles doubles) {
  Generated generated;
  PreprocessAction action(generated.macros);
  execute(action, source, options, doubles, generated);
  generated.lookups.erase(source.path);
  return generated;
}

bool parse(const ir::SourceFile& source, const BuildOptions& options, Doubles doubles,
           std::unique_ptr<clang::ASTConsumer> consumer) {
  Generated generated;
  ParseAction action(std::move(consumer));
  return execute(action, source, options, doubles, generated);
}

}  // namespace cldrift::frontend
