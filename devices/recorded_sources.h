// From a program as the layer recorded it to sources that cldrift compiles as the driver did.
#pragma once

#include <functional>

#include "devices/records.h"
#include "frontend/frontend.h"
#include "ir/flow.h"

namespace cldrift::devices {

using Words = std::vector<std::string>;

// Of a kernel that a device's macros can turn into other code. The records do not tell which code ran.
struct OtherBuilds {
  std::string example;      // "with FP_FAST_FMAF"
  std::set<unsigned> read;  // the arguments that one of them may read
  std::set<unsigned> written;
  std::set<unsigned> retyped;  // that hold other types in one of them
};

struct RecordedSource {
  ir::SourceFile file;  // with its headers
  Words options;
  Words names;                                // of the kernels that were asked for and stand in it
  std::map<std::string, ir::Kernel> kernels;  // those of them that cldrift compiles
  std::map<std::string, OtherBuilds> other_builds;
  Words warnings;

  // Fills in `kernels` and `other_builds`, and gives the errors.
  std::vector<frontend::Error> compile();
};

// One source for each unit that has one of these kernels. `path_for` gets the first of them.
std::vector<RecordedSource> sources_of(const Records::Programs& programs, const std::string& program,
                                       Words names,
                                       const std::function<std::string(const std::string&)>& path_for);

// Whether it has an operation of which cldrift cannot tell what it does, such as a call without a definition.
bool is_opaque(const ir::Kernel& kernel);

// Whether they have numbers of the same types in the same places.
bool are_alike(const ir::Layout& a, const ir::Layout& b);

// As declared, unless the kernel reads and writes the buffer in one other type.
ir::Layout accessed_layout(const ir::Kernel& kernel, const ir::Flow& flow, ir::ObjectId argument);
// States such types beside the kernels.
void state_accessed_types(RecordedSource& source);

}  // namespace cldrift::devices
