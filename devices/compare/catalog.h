// What is known of the kernels in a trace: their code, and what they read and write.
#pragma once

#include <deque>

#include "devices/compare/trace.h"
#include "devices/recorded_sources.h"

namespace cldrift::devices {

struct KnownKernel {
  struct Parameter {
    std::string name;
    std::string type;   // as the driver gives it
    ir::Layout layout;  // it has no fields if the type is not known
    bool is_read = true;
    std::optional<bool> is_written;
    std::set<std::uint32_t> exact;  // the offsets of fields that hold something else, and so have to be equal
  };

  Records::KernelKey key;
  const RecordedSource* source = nullptr;  // null for one that came from a binary
  const ir::Kernel* code = nullptr;        // null too if cldrift cannot compile it
  std::vector<Parameter> parameters;
  bool follows_host_pointer = false;  // to memory that is no argument
};

class Catalog {
 public:
  // Compiles the kernels that it does not know yet.
  void add(const Trace& trace);

  Records::Programs programs;
  std::map<Records::KernelKey, KnownKernel> kernels;

 private:
  std::deque<RecordedSource> sources_;
};

}  // namespace cldrift::devices
