#include "frontend/compilation_database.h"

#include <algorithm>
#include <map>
#include <utility>

#include <clang/Basic/Version.inc>
#if CLANG_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
#else
#include <clang/Driver/Options.h>
#endif
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <fmt/core.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/CommandLine.h>

#include "frontend/options.h"
#include "support/files.h"
#include "support/paths.h"

namespace cldrift::frontend {
namespace {

#if CLANG_VERSION_MAJOR >= 22
namespace options = clang::options;
using clang::getDriverOptTable;
#else
namespace options = clang::driver::options;
using clang::driver::getDriverOptTable;
#endif
using Words = std::vector<std::string>;

constexpr const char* fast_math = "-cl-fast-relaxed-math";
constexpr const char* unsafe_math = "-cl-unsafe-math-optimizations";
constexpr const char* finite_math = "-cl-finite-math-only";
constexpr const char* flushing = "-cl-denorms-are-zero";

// Under -ffp-contract=fast, Clang fuses whatever pragmas say. No value of it is as strict as the pragma.
const std::map<std::string_view, const char*> relaxing{
    {"-ffast-math", fast_math},
    {"-Ofast", fast_math},
    {"-ffp-model=fast", fast_math},
    {"-ffp-model=aggressive", fast_math},
    {"-funsafe-math-optimizations", unsafe_math},
    {"-fassociative-math", unsafe_math},
    {"-freciprocal-math", unsafe_math},
    {"-fapprox-func", unsafe_math},
    {"-mreassociate", unsafe_math},
    {"-ffinite-math-only", finite_math},
    {"-fno-honor-nans", finite_math},
    {"-fno-honor-infinities", finite_math},
    {"-menable-no-nans", finite_math},
    {"-menable-no-infs", finite_math},
    {"-fno-signed-zeros", "-cl-no-signed-zeros"},
    {"-ffp-contract=fast", "-cl-mad-enable"},
    {"/fp:fast", fast_math},
    {"-fgpu-flush-denormals-to-zero", flushing},
};

const std::map<unsigned, const char*> with_value{
    {options::OPT_D, "-D"},
    {options::OPT_U, "-U"},
    {options::OPT_I, "-I"},
    {options::OPT_isystem, "-I"},
    {options::OPT_iquote, "-I"},
    {options::OPT_idirafter, "-I"},
    {options::OPT_include, "-include"},
    {options::OPT_imacros, "-include"},
};

class Translator {
 public:
  Words kept;
  Words relaxed;

  void read(llvm::ArrayRef<const char*> words) {
    unsigned missing_at = 0;
    unsigned missing = 0;
    const llvm::opt::InputArgList parsed = getDriverOptTable().ParseArgs(
        words, missing_at, missing, llvm::opt::Visibility(options::ClangOption | options::CC1Option));
    std::vector<const char*> passed_on;
    for (const llvm::opt::Arg* arg : parsed) {
      const unsigned id = arg->getOption().getUnaliasedOption().getID();
      if (id == options::OPT_Xclang || id == options::OPT_Wp_COMMA || id == options::OPT_Xpreprocessor ||
          id == options::OPT_Xarch_device)
        passed_on.insert(passed_on.end(), arg->getValues().begin(), arg->getValues().end());
      else if (with_value.contains(id))
        add_with_value(with_value.at(id), *arg, parsed.getArgString(arg->getIndex()));
      else
        for (const std::string& word : support::split_words(parsed.getArgString(arg->getIndex())))
          add(word, id == options::OPT_UNKNOWN);
    }
    if (!passed_on.empty()) read(passed_on);
  }

 private:
  void add_with_value(const std::string& name, const llvm::opt::Arg& arg, llvm::StringRef word) {
    if (name == "-include" && llvm::StringRef(arg.getValue()).starts_with("opencl-c")) return;
    if (name == "-include" || word == arg.getSpelling())
      kept.insert(kept.end(), {name, arg.getValue()});
    else
      kept.push_back(name + arg.getValue());
  }

  // A `-cl-` option that Clang does not know either is kept, so that a slip in it is refused.
  void add(llvm::StringRef word, bool is_unknown) {
    if (const auto found = relaxing.find(word); found != relaxing.end())
      relaxed.emplace_back(found->second);
    else if (word.starts_with("-fdenormal-fp-math") && !word.ends_with("=ieee") &&
             !word.ends_with("=ieee,ieee"))
      relaxed.emplace_back(flushing);
    else if (word == "-fno-fast-math")
      std::erase(relaxed, fast_math);
    else if (word.starts_with("-ffp-contract="))
      std::erase(relaxed, "-cl-mad-enable");
    else if (word.starts_with_insensitive("-cl-std=") || word.starts_with_insensitive("-std=cl"))
      kept.push_back("-cl-std=" + word.split('=').second.upper());
    else if ((word.starts_with("-cl-") && (is_unknown || is_build_option(word.str()))) ||
             (is_unknown && word.starts_with("-D")))
      kept.push_back(word.str());
  }
};

}  // namespace

std::vector<CompileCommand> read_compile_commands(const std::string& path) {
  std::string error;
  const std::string text = support::read_text(path);
  const auto database = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      text, error, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database) throw ir::InputError(fmt::format("{} is no compilation database: {}", path, error));
  std::vector<CompileCommand> commands;
  for (clang::tooling::CompileCommand& entry : database->getAllCompileCommands()) {
    if (!entry.CommandLine.empty()) entry.CommandLine.erase(entry.CommandLine.begin());
    commands.push_back({support::Path(path).parent_path() / entry.Directory, std::move(entry.Filename),
                        std::move(entry.CommandLine)});
  }
  return commands;
}

CompileCommand read_compile_flags(const std::string& path) {
  std::string error;
  const std::string folder = support::Path(path).parent_path();
  // It puts a compiler before the words, and the file after them.
  const Words words =
      clang::tooling::FixedCompilationDatabase::loadFromBuffer(folder, support::read_text(path), error)
          ->getCompileCommands("")[0]
          .CommandLine;
  return {folder, "", {words.begin() + 1, words.end() - 1}};
}

Words build_options_of(const CompileCommand& command) {
  llvm::SmallVector<const char*> words;
  Words spelled = command.words;
  for (std::size_t i = 0; i < spelled.size(); ++i) {  // a configuration file is read as a response file is
    if (spelled[i] == "--config" && i + 1 < spelled.size())
      spelled[i + 1].insert(0, std::exchange(spelled[i], "-w") + "=");
    if (spelled[i].starts_with("--config=")) spelled[i].replace(0, spelled[i].find('=') + 1, "@");
  }
  for (const std::string& word : spelled) words.push_back(word.c_str());
  llvm::BumpPtrAllocator allocator;
  llvm::cl::ExpansionContext expansion(allocator, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = expansion.setCurrentDir(command.folder).expandResponseFiles(words))
    throw ir::InputError(fmt::format("a compilation database names a response file that cannot be read: {}",
                                     llvm::toString(std::move(error))));
  for (const char* word : words)
    if (word[0] == '@')
      throw ir::InputError(fmt::format("a compilation database names the response file {}, which {} lacks",
                                       word + 1, command.folder));
  Translator translator;
  translator.read(words);
  for (const std::string& word : translator.relaxed)
    if (std::ranges::count(translator.kept, word) == 0) translator.kept.push_back(word);
  return std::move(translator.kept);
}

bool relaxes_arithmetic(const std::string& build_option) {
  return std::ranges::any_of(relaxing, [&](const auto& entry) { return entry.second == build_option; });
}

}  // namespace cldrift::frontend
