// What the capture layer recorded of a program's run.
#pragma once

#include <map>
#include <set>

#include "report/report.h"

namespace cldrift::devices {

struct Records {
  struct Program {
    std::string text;
    std::string options;
    std::string folder;  // in which the host ran
    std::map<std::string, std::string> headers;
  };
  struct KernelKey {
    std::string program;
    std::string name;
    auto operator<=>(const KernelKey&) const = default;
  };
  struct ArgumentKey {
    KernelKey kernel;
    unsigned index = 0;
    auto operator<=>(const ArgumentKey&) const = default;
  };
  // Each is as "16x16". The local size is empty where the driver chose it, and the offset where it is zero.
  struct Sizes {
    std::string global;
    std::string local;
    std::string offset;
    auto operator<=>(const Sizes&) const = default;
  };
  struct Argument {
    std::set<std::string> sizes;
    std::vector<report::Bytes> contents;  // all that it ever held, unless `is_varied`
    bool is_varied = false;
    bool is_unread = false;  // the layer missed some of its contents
    // Some of its values, among them the extremes, under each type that it may have.
    std::map<std::pair<ir::Type, bool>, std::set<ir::Bits>> extremes;
    // At each launch, the arguments as which its buffer was passed before, the latest first.
    std::vector<std::vector<ArgumentKey>> histories;
    std::set<std::string> channel_types;  // of an image, as "CL_FLOAT"
    // The shapes that all its contents had, under each type of integer. Older layers record none.
    std::optional<std::set<std::tuple<ir::Shape, ir::Type, bool>>> orders;
  };
  // The sizes of one launch, and the arguments that it passed by value.
  struct Call {
    Sizes sizes;
    std::map<unsigned, report::Bytes> values;
  };
  struct KeptArgument {
    std::string shape;  // of an image; of local memory, its size
    unsigned exact_channels = 0;
    report::Bytes before;
    std::optional<report::Bytes> after;
  };
  struct Kept {
    KernelKey kernel;
    Sizes sizes;
    std::map<unsigned, KeptArgument> arguments;
  };

  std::map<std::string, Program> programs;
  std::vector<KernelKey> kernels;  // in the order of their first launches
  std::map<KernelKey, std::set<Sizes>> launches;
  std::map<KernelKey, std::vector<Call>> calls;
  std::set<KernelKey> has_unlisted_calls;
  std::map<ArgumentKey, Argument> arguments;
  std::set<std::string> from_binaries;  // kernels whose source was never seen
  std::optional<Kept> kept;
  unsigned damaged_lines = 0;
};

// Throws ir::InputError.
Records read_records(const std::string& path);

}  // namespace cldrift::devices
