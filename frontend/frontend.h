// OpenCL C to transition systems.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "frontend/options.h"
#include "frontend/outline.h"
#include "frontend/sources.h"
#include "ir/kernel.h"

namespace cldrift::frontend {

struct Error {
  // What the source uses and nothing defines.
  enum class Missing : std::uint8_t { nothing, header, macro, type, function };

  std::string message;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string rendered;  // as Clang prints it, with its notes
  Missing missing = Missing::nothing;
  std::string missing_name;
  bool hides_text = false;  // some of the source was not read because of it
};

// An error of cldrift's own, in the same form. A line of zero is the whole file.
Error error_at(const std::string& file, unsigned line, const std::string& message);

enum class Contents : std::uint8_t {
  kernels,   // it has some, or speaks of them
  unclear,   // it names no kernel, but does not compile, and a name that it lacks may stand for the keyword
  fragment,  // it has no kernel, and would have none if it compiled
};

// A compiled file, whose kernels are lowered on demand.
class Translation {
 public:
  Translation(const ir::SourceFile& source, const BuildOptions& options);
  ~Translation();

  // The kernel with this index in `kernels`, or why it cannot be lowered.
  std::variant<ir::Kernel, Error> lower(std::size_t index);
  Excerpt excerpt(std::size_t index) const;

  std::vector<KernelOutline> kernels;  // in the order of the source
  std::vector<Error> errors;
  Lookups lookups;
  Doubles doubles = Doubles::available;
  Contents contents = Contents::kernels;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Program {
  std::vector<ir::Kernel> kernels;  // in the order of the source
  std::vector<Error> errors;
};

// Lowers every kernel of the file. A kernel that cannot be lowered costs an error, and not the others.
Program compile(const ir::SourceFile& source, const BuildOptions& options);

}  // namespace cldrift::frontend
