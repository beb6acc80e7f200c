// The operations at each place of the source. The lanes of a vector and the copies of a helper share one.
#pragma once

#include <map>

#include "ir/kernel.h"
#include "report/report.h"

namespace cldrift::checker {

class Places {
 public:
  // By the call that inlined them, or none for the kernel's own.
  using Copies = std::map<std::optional<ir::SpanId>, std::vector<ir::ValueId>>;

  explicit Places(const ir::Kernel& kernel) {
    for (const ir::ValueId id : kernel.placed()) {
      const ir::Span& span = kernel.span_of(id);
      copies_[{span.file->path, span.line, span.column}][span.caller].push_back(id);
    }
  }

  Copies at(const report::Place& place) const {
    const auto found = copies_.find({place.file, place.line, place.column});
    return found != copies_.end() ? found->second : Copies();
  }

 private:
  std::map<std::tuple<std::string_view, unsigned, unsigned>, Copies> copies_;
};

}  // namespace cldrift::checker
