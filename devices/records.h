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
    // Of one that was linked, and has nothing else: each unit's name, with the options that it was linked
    // with.
    std::vector<std::pair<std::string, std::string>> units;
  };
  using Programs = std::map<std::string, Program>;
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
  struct User {
    ArgumentKey argument;
    bool is_whole = true;  // it had all the bytes of the later argument
  };
  // The least and the greatest float that each word has held: of 32 bits, and then of 64.
  using Envelope = std::array<report::Bytes, 4>;
  // Two arguments that shared memory, and how far behind the first the second began.
  struct Alias {
    unsigned first = 0;
    unsigned second = 0;
    std::int64_t distance = 0;
  };
  struct Argument {
    std::set<std::string> sizes;
    std::vector<report::Bytes> contents;  // all that it ever held, unless `is_varied`
    bool is_varied = false;
    bool is_unread = false;  // the layer missed some of its contents
    bool was_null = false;
    bool was_handle = false;  // if it is a buffer, the layer did not know it for one
    // Some of its values, among them the extremes, under each type that it may have.
    std::map<std::pair<ir::Type, bool>, std::set<ir::Bits>> extremes;
    // At each launch, the arguments as which its buffer was passed before, the latest first.
    std::vector<std::vector<User>> histories;
    std::vector<Envelope> envelopes;      // together they cover every launch, unless there are none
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
    std::optional<ir::ImageFormat> format;
  };
  struct Kept {
    KernelKey kernel;
    Sizes sizes;
    std::map<unsigned, KeptArgument> arguments;
  };

  Programs programs;
  std::vector<KernelKey> kernels;  // in the order of their first launches
  std::map<KernelKey, std::set<Sizes>> launches;
  std::map<KernelKey, std::vector<Call>> calls;
  std::set<KernelKey> has_unlisted_calls;
  std::map<ArgumentKey, Argument> arguments;
  std::map<KernelKey, std::vector<Alias>> aliases;
  std::set<std::string> missed;         // how launches got past the layer
  std::set<std::string> from_binaries;  // kernels whose source was never seen
  std::optional<Kept> kept;
  unsigned damaged_lines = 0;
};

// Throws ir::InputError.
Records read_records(const std::string& path);

}  // namespace cldrift::devices
