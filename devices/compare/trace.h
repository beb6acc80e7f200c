// What the layer recorded of one whole run, read launch by launch.
#pragma once

#include <filesystem>
#include <fstream>

#include "devices/records.h"

namespace cldrift::devices {

struct TracedKernel {
  struct Parameter {
    std::string name;  // both are empty where the driver did not tell
    std::string type;
  };

  Records::KernelKey key;
  std::vector<Parameter> parameters;
  std::uint64_t launches = 0;
};

// The contents of a buffer or an image at one time.
struct Contents {
  std::uint64_t size = 0;
  std::uint64_t stride = 1;  // of the blocks that were stored
  std::uint64_t digest = 0;
  std::uint64_t offset = 0;
};

struct TracedArgument {
  enum class Kind : std::uint8_t { value, local, null, memory, unseen };

  Kind kind = Kind::unseen;
  report::Bytes value;
  std::string shape;  // of an image; of local memory, its size
  std::string channel_type;
  unsigned exact_channels = 0;
  bool is_shared = false;  // with another argument
  bool is_result = false;  // the layer took it that the kernel may write to it
  std::optional<Contents> before;
  std::optional<Contents> after;  // neither is there if the read failed
};

struct TracedLaunch {
  const TracedKernel* kernel = nullptr;
  bool had_stand_in = false;
  Records::Sizes sizes;
  std::vector<TracedArgument> arguments;
};

class Trace {
 public:
  // A folder that is missing has no launches. Throws ir::InputError.
  explicit Trace(const std::filesystem::path& folder);

  Records::Programs programs;
  std::map<Records::KernelKey, TracedKernel> kernels;
  std::vector<std::string> devices;
  std::uint64_t launches = 0;
  std::vector<std::string> flaws;  // each completes "the record is not whole: ..."
  std::string refusal;             // the driver's log of a stand-in that did not build
  bool has_ended = true;           // every process came to its exit handlers
  int status = 0;                  // the last that was not 0

  // The processes follow each other, by rank and then by their first launches.
  class Cursor {
   public:
    explicit Cursor(const Trace& trace) : trace_(trace) {}

    // False at the end.
    bool advance();
    TracedLaunch launch;
    // False if the sample has left them out. Throws ir::InputError if they are damaged.
    bool read(const Contents& contents, report::Bytes& bytes);

   private:
    const Trace& trace_;
    std::size_t next_process_ = 0;
    std::uint64_t left_ = 0;
    std::ifstream log_;
    std::ifstream data_;
  };

 private:
  struct Process {
    std::filesystem::path log;
    unsigned rank = 0;
    std::uint64_t launches = 0;
    std::vector<TracedKernel*> kernels;
  };
  void scan(Process& process);

  std::vector<Process> processes_;
};

}  // namespace cldrift::devices
