#include "capture.h"

#include <utility>

#include <unistd.h>

#include "../hex.h"
#include "recorder.h"

namespace cldrift::layer {
namespace {

std::string name_of(const Signature& kernel) { return kernel.program->name + " " + kernel.name; }

// A float picks no element and enters no condition, and a time step would make every launch a new one.
bool is_float(const Parameter& parameter) { return parameter.type == "float" || parameter.type == "double"; }

class Capture : public Observer {
 public:
  explicit Capture(const std::string& path) : recorder_(path.c_str()) {}

  std::function<void()> prepare(Launch& launch) override {
    const Signature& kernel = *launch.kernel.signature;
    if (kernel.program->lines.empty()) {
      return [&] {
        recorder_.add_fact("binary " + kernel.name);
        become_user(launch);
      };
    }
    const bool keeps = kernel.name == kernel_to_keep_;
    for (cl_uint index = 0; index < launch.memories.size(); ++index)
      if (launch.memories[index]) read_input(launch, index, keeps);
    return [this, &launch, keeps] {
      recorder_.open();
      if (programs_.insert(launch.kernel.signature->program->name).second)
        recorder_.add_lines(launch.kernel.signature->program->lines);
      record_call(launch, keeps);
      record_sharing(launch);
      become_user(launch);
      if (keeps) keep_results(launch);
    };
  }

  void miss(const std::string& what) override { recorder_.add_fact("missed " + hex(what)); }
  void close(int /*status*/) override { recorder_.close(); }

 private:
  static std::string kept(const char* when, cl_uint index) {
    return when + std::to_string(getpid()) + " " + std::to_string(index) + " ";
  }

  void keep(const std::string& line, const Snapshot& snapshot) {
    if (!snapshot.is_lost && !snapshot.is_raw)
      recorder_.add_bytes(line + snapshot.shape + " " + std::to_string(snapshot.exact_channels),
                          snapshot.bytes);
  }

  void read_input(Launch& launch, cl_uint index, bool keeps) {
    const std::string name = name_of(*launch.kernel.signature) + " " + std::to_string(index);
    const bool is_buffer = launch.memories[index]->is_buffer;
    launch.read(*launch.memories[index], [=, this](const Snapshot& snapshot) {
      if (!is_buffer)
        recorder_.add_fact("format " + name + " " +
                           (snapshot.channel_type.empty() ? "other" : snapshot.channel_type));
      if (snapshot.is_lost || snapshot.is_raw) return recorder_.add_fact("unread " + name);
      recorder_.add_fact("size " + name + " " +
                         (is_buffer ? std::to_string(snapshot.bytes.size()) : snapshot.shape));
      recorder_.add_contents(name, snapshot.bytes, is_buffer);
      if (keeps) keep(kept("before ", index), snapshot);
    });
  }

  // A launch is written down only once its inputs are, so one that a crash cuts off leaves no wrong range.
  void record_call(Launch& launch, bool keeps) {
    const Signature& kernel = *launch.kernel.signature;
    const std::string name = name_of(kernel);
    std::string call = launch.sizes;
    for (cl_uint index = 0; index < launch.memories.size(); ++index) {
      const Argument& argument = launch.kernel.arguments[index];
      const Parameter& parameter = kernel.parameters[index];
      const std::string own = name + " " + std::to_string(index);
      if (launch.memories[index]) continue;
      const Bytes value = argument.value();
      if (argument.kind == Argument::Kind::unseen || argument.kind == Argument::Kind::shared_pointer) {
        recorder_.add_fact("unread " + own);
      } else if (parameter.is_memory()) {
        recorder_.add_fact("null " + own);
      } else if (argument.kind == Argument::Kind::size) {
        recorder_.add_fact("size " + own + " " + std::to_string(argument.size));
        if (keeps) recorder_.add_bytes(kept("before ", index) + std::to_string(argument.size) + " 0", {});
      } else {
        if (parameter.passing == Parameter::Passing::unknown && argument.handle() != nullptr)
          recorder_.add_fact("handle " + own);
        recorder_.add_contents(own, value, false);
        if (keeps) recorder_.add_bytes(kept("before ", index) + " 0", value);
        if (!is_float(parameter)) call += " " + std::to_string(index) + " " + hex(value);
      }
    }
    recorder_.add_call(name, call);
    launch.then([this, line = "launch " + name + " " + launch.sizes] { recorder_.add_fact(line); });
  }

  void record_sharing(const Launch& launch) {
    const std::string name = name_of(*launch.kernel.signature) + " ";
    for (cl_uint index = 0; index < launch.memories.size(); ++index) {
      const std::shared_ptr<Memory>& memory = launch.memories[index];
      if (!memory) continue;
      std::string line = "history " + name + std::to_string(index);
      for (const User& user : users_of(*memory)) {
        const bool covers = user.is_whole && user.begin <= memory->begin && memory->end <= user.end;
        line.append(" ").append(name_of(*user.kernel)).append(" ").append(std::to_string(user.index));
        line.append(covers ? " 1" : " 0");
      }
      recorder_.add_fact(line);
      for (cl_uint other = 0; other < index; ++other)
        if (launch.memories[other] && memory->overlaps(*launch.memories[other]))
          recorder_.add_fact(
              "alias " + name + std::to_string(other) + " " + std::to_string(index) + " " +
              std::to_string(static_cast<std::int64_t>(memory->begin - launch.memories[other]->begin)));
    }
  }

  static void become_user(const Launch& launch) {
    for (cl_uint index = 0; index < launch.memories.size(); ++index)
      if (launch.memories[index]) add_user(*launch.memories[index], launch.kernel.signature, index);
  }

  void keep_results(Launch& launch) {
    kernel_to_keep_.clear();
    recorder_.add_fact("kept " + std::to_string(getpid()) + " " + name_of(*launch.kernel.signature) + " " +
                       launch.sizes);
    for (cl_uint index = 0; index < launch.memories.size(); ++index)
      if (launch.memories[index])
        launch.read(*launch.memories[index],
                    [this, index](const Snapshot& snapshot) { keep(kept("after ", index), snapshot); });
  }

  Recorder recorder_;
  std::set<std::string> programs_;
  std::string kernel_to_keep_ = environment("CLDRIFT_KEEP");
};

}  // namespace

std::unique_ptr<Observer> make_capture(const std::string& path) { return std::make_unique<Capture>(path); }

}  // namespace cldrift::layer
