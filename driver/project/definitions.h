// Which files of a project define a name in OpenCL C.
#pragma once

#include "driver/project/discover.h"
#include "frontend/names.h"

namespace cldrift::driver {

// How many folders two paths have in common.
std::size_t shared_folders(const std::string& a, const std::string& b);

class Definitions {
 public:
  struct File {
    frontend::Names names;
    bool has_kernels = false;
  };

  // Reads the OpenCL files and the headers in the project's folders, but for headers that only a host can
  // take.
  explicit Definitions(const Project& project);

  const File& at(const std::string& path) const { return files_.at(path); }
  bool has_kernels(const std::string& path) const { return files_.contains(path) && at(path).has_kernels; }
  // Other than `user`, and the nearest to it first.
  Words files_with(const std::string& name, const std::string& user) const;

 private:
  std::map<std::string, File> files_;
  std::multimap<std::string, std::string> by_name_;
};

}  // namespace cldrift::driver
