// Kernels that run in place of the host's. The host's own programs stay as they are, and so do their
// binaries.
#pragma once

#include <map>

#include "launches.h"

namespace cldrift::layer {

class StandIns {
 public:
  // Each line of the file has a program's name, a kernel's, a build option, and the path of a source that has
  // a kernel with the same parameters. That one's name starts with "stand_in_for_".
  explicit StandIns(const std::string& path);

  // With the launch's arguments set. Null if there is none, or if the driver refuses it; `log` may say why.
  cl_kernel for_launch(const Launch& launch, std::string& log);

 private:
  struct Source {
    std::string option;
    std::string path;
  };
  using Key = std::tuple<cl_context, cl_device_id, std::string>;

  static cl_program build(const Key& key, const Source& source, std::string& log);

  std::map<std::string, Source> sources_;
  std::map<Key, cl_program> programs_;  // each keeps its context, so no other can get that handle
  std::map<Key, cl_kernel> kernels_;
};

}  // namespace cldrift::layer
