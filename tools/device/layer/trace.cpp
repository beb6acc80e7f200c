// Each process that launches writes N.log and N.data. devices/compare/trace.cpp reads them, and lists the
// kinds of line.
#include "trace.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <unistd.h>

#include "../hex.h"
#include "../trace_format.h"
#include "stand_ins.h"
#include "steering.h"
#include "store.h"

namespace cldrift::layer {
namespace {

namespace fs = std::filesystem;
using Passing = Parameter::Passing;

constexpr std::size_t max_unwritten = 1 << 16;
constexpr std::uint64_t least_limit = 1 << 18;

// Processes that run side by side start in any order.
std::string rank_of_process() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"})
    if (const std::string rank = environment(name); !rank.empty())
      return std::to_string(std::atoi(rank.c_str()));
  return "0";
}

class Trace : public Observer {
 public:
  explicit Trace(const fs::path& folder) : folder_(fs::absolute(folder)) {
    std::error_code ignored;
    fs::create_directories(folder_, ignored);
  }

  std::function<void()> prepare(Launch& launch) override {
    open();
    std::string log;
    launch.stand_in = stand_ins_.for_launch(launch, log);
    if (!log.empty()) write("refused " + hex(log));
    if (has_stopped_) return [] {};
    const auto entry = std::make_shared<Entry>(Entry{launch.kernel.signature});
    entry->words.resize(launch.memories.size());
    for (std::size_t index = 0; index < launch.memories.size(); ++index) add_input(launch, index, entry);
    return [this, &launch, entry] { add_results(launch, entry); };
  }

  void miss(const std::string& what) override {
    open();
    write("missed " + hex(what));
  }

  void flush() override {
    if (unwritten_.empty()) return;
    const bool is_written = ::write(log_, unwritten_.data(), unwritten_.size()) == std::ssize(unwritten_);
    unwritten_.clear();
    if (!is_written) fail();
  }

  void close(int status) override {
    write("ended " + std::to_string(status & 0xff));
    flush();
  }

 private:
  struct Entry {
    std::shared_ptr<const Signature> kernel;
    std::vector<std::string> words;  // by argument
  };
  struct Counted {
    std::size_t id = 0;
    std::uint64_t launches = 0;
  };

  // What earlier processes have written counts against the limit.
  void open() {
    if (store_) return;
    const std::uint64_t asked = std::strtoull(environment("CLDRIFT_TRACE_MIB").c_str(), nullptr, 10);
    std::uint64_t limit = (asked != 0 ? asked : trace_format::default_mebibytes) << 20;
    std::error_code error;
    for (const fs::directory_entry& file : fs::directory_iterator(folder_, error))
      if (file.path().extension() == ".data") limit -= std::min<std::uint64_t>(limit, file.file_size(error));
    log_room_ = std::max(limit, least_log_room);
    for (unsigned number = 0; log_ < 0 && (number == 0 || errno == EEXIST); ++number) {
      stem_ = folder_ / std::to_string(number);
      log_ = ::open((stem_ + ".log").c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    store_.emplace(::open((stem_ + ".data").c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                   std::max(limit, least_limit));
    write("trace " + std::to_string(trace_format::version) + " " + rank_of_process());
    flush();
  }

  void write(const std::string& line) {
    if (has_stopped_) return;
    if (line.size() > log_room_) return stop();
    log_room_ -= line.size();
    unwritten_.append(line).append(" .\n");
    if (unwritten_.size() > max_unwritten) flush();
  }

  // Even on a full disk, a file can get another name.
  void fail() {
    has_stopped_ = true;
    std::rename((stem_ + ".data").c_str(), (stem_ + ".failed").c_str());
  }

  void stop() {
    has_stopped_ = true;
    unwritten_ += "full .\n";
    flush();
  }

  void take(const Snapshot& snapshot, bool for_good, Stored& stored) {
    stored.shape = snapshot.shape + "," + (snapshot.is_raw ? "raw" : snapshot.channel_type) + "," +
                   std::to_string(snapshot.exact_channels);
    if (snapshot.is_lost || has_stopped_)
      stored = {.version = stored.version};
    else if (!store_->put(snapshot.bytes, for_good, stored))
      fail();
  }

  // Only what the host may have changed has to be read before a launch.
  void add_input(Launch& launch, std::size_t index, const std::shared_ptr<Entry>& entry) {
    const std::shared_ptr<Memory>& memory = launch.memories[index];
    const Argument& argument = launch.kernel.arguments[index];
    std::string& word = entry->words[index];
    if (!memory) {
      if (argument.kind != Argument::Kind::bytes && argument.kind != Argument::Kind::size)
        word = "?";
      else if (entry->kernel->parameters[index].is_memory())
        word = "n";
      else
        word = argument.kind == Argument::Kind::size ? "l" + std::to_string(argument.size)
                                                     : "v" + hex(argument.value());
      return;
    }
    if ((locked(), memory->stored.version != memory->storage->version))
      launch.read(*memory, [this, memory](const Snapshot& snapshot) {
        take(snapshot, store_->keeps(1), memory->stored);
      });
    const bool is_shared = std::ranges::count_if(launch.memories, [&](const auto& other) {
                             return other && other->overlaps(*memory);
                           }) > 1;
    word = is_shared ? "s" : "m";
    launch.then([entry, memory, &word] { word += memory->stored.shape + "/" + memory->stored.place; });
  }

  void add_results(Launch& launch, const std::shared_ptr<Entry>& entry) {
    std::vector<std::size_t> results;
    for (std::size_t index = 0; index < launch.memories.size(); ++index)
      if (launch.memories[index] &&
          (takes_all_ || entry->kernel->parameters[index].passing != Passing::read_only_memory))
        results.push_back(index);
    note_versions(launch, results);
    Counted& counted = counted_of(*entry->kernel);
    const std::uint64_t number = counted.launches++;
    for (const std::size_t index : results)
      launch.read(*launch.memories[index],
                  [=, this, memory = launch.memories[index]](const Snapshot& snapshot) {
                    take(snapshot, store_->keeps(number), memory->stored);
                    entry->words[index] += "/" + memory->stored.place;
                  });
    if (auto* const device = info<cl_device_id>(next().clGetCommandQueueInfo, launch.queue, CL_QUEUE_DEVICE);
        devices_.insert(device).second)
      write("device " + hex(name_of(device)));
    launch.then([this, entry,
                 line = "launch " + std::to_string(counted.id) +
                        (launch.stand_in != nullptr ? " 1 " : " 0 ") + launch.sizes]() mutable {
      for (const std::string& word : entry->words) line.append(" ").append(word);
      write(line);
    });
  }

  // The reads that are on their way show the inputs as they were, and the results as they will be.
  static void note_versions(const Launch& launch, const std::vector<std::size_t>& results) {
    const auto lock = locked();
    for (const std::shared_ptr<Memory>& memory : launch.memories)
      if (memory) memory->stored.version = memory->storage->version;
    for (const std::size_t index : results) ++launch.memories[index]->storage->version;
    for (const std::size_t index : results)
      launch.memories[index]->stored.version = launch.memories[index]->storage->version;
  }

  Counted& counted_of(const Signature& kernel) {
    const auto [known, is_new] =
        kernels_.try_emplace(kernel.program->name + " " + kernel.name, Counted{kernels_.size()});
    if (!is_new) return known->second;
    if (const std::string& lines = kernel.program->lines;
        !lines.empty() && programs_.insert(kernel.program->name).second)
      write(lines.substr(0, lines.size() - std::strlen(" .\n")));
    std::string line = "kernel " + known->first;
    for (const Parameter& parameter : kernel.parameters)
      line += " " + hex(parameter.name) + " " + hex(parameter.type);
    write(line);
    return known->second;
  }

  static constexpr std::uint64_t least_log_room = 64 << 20;

  fs::path folder_;
  bool takes_all_ = !environment("CLDRIFT_TRACE_ALL").empty();
  StandIns stand_ins_{environment("CLDRIFT_STAND_INS")};
  std::string stem_;
  int log_ = -1;
  std::uint64_t log_room_ = 0;
  std::string unwritten_;
  bool has_stopped_ = false;
  std::optional<Store> store_;
  std::set<std::string> programs_;
  std::set<cl_device_id> devices_;
  std::map<std::string, Counted> kernels_;
};

}  // namespace

std::unique_ptr<Observer> make_trace(const std::string& folder) { return std::make_unique<Trace>(folder); }

}  // namespace cldrift::layer
