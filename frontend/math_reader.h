// Knows where one compilation holds sections of cldrift_math.h, and whether they mean what they say there.
#pragma once

#include <map>
#include <memory>
#include <set>

#include <clang/Basic/SourceLocation.h>

#include "frontend/math_copies.h"

namespace clang {
class ASTConsumer;
class Preprocessor;
}  // namespace clang

namespace llvm {
class Module;
}  // namespace llvm

namespace cldrift::frontend {

// The attribute of a function whose calls are single operations, and the metadata on an atomic of a sum.
inline constexpr const char* math_mark = "cldrift.math";

class MathReader {
 public:
  // It must outlive the preprocessing.
  explicit MathReader(clang::Preprocessor& preprocessor);

  // Whether it is spelled in a section.
  bool holds(clang::SourceLocation at);
  // Looks for declarations that stand in for a part of the library, or for a built-in that it calls.
  std::unique_ptr<clang::ASTConsumer> make_consumer();
  // Takes the bodies out of the functions that are single operations, and gives the code of the others the
  // places of their calls. It leaves the module alone, and gives false, unless all sections are as written.
  bool seal(llvm::Module& module) const;

 private:
  class MacroWatcher;
  class Consumer;

  const clang::SourceManager& sources_;
  std::map<clang::FileID, std::vector<MathCopy>> copies_;
  std::set<const math::Section*> sections_;
  std::set<std::string> functions_;  // that the sections define
  bool is_altered_ = false;
};

}  // namespace cldrift::frontend
