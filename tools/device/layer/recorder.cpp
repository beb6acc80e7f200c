#include "recorder.h"

#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include "../hex.h"

namespace cldrift::layer {
namespace {

// Small arguments are kept whole, since they may be structs, whose fields each have a range of their own.
constexpr std::size_t max_kept_size = 4096;
constexpr std::size_t max_kept_count = 64;
constexpr std::size_t max_calls = 1 << 14;

}  // namespace

Recorder::Recorder(const char* path) : file_(open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  write("records 1");
}

// One call for each line keeps those of several processes apart. The reader notices a line that was cut.
void Recorder::write(std::string line) const {
  line += " .\n";
  [[maybe_unused]] const ssize_t written = ::write(file_, line.data(), line.size());
}

std::string Recorder::add_program(const Source& source) {
  std::error_code ignored;
  std::string fields = hex(source.text) + " " + hex(source.options) + " " +
                       hex(std::filesystem::current_path(ignored).string());
  for (const auto& [name, text] : source.headers)
    fields.append(" ").append(hex(name)).append(" ").append(hex(text));
  std::string name = std::to_string(std::hash<std::string>()(fields));
  add_fact("program " + name + " " + fields);
  return name;
}

void Recorder::add_fact(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (facts_.insert(std::hash<std::string>()(line)).second) write(line);
}

void Recorder::add_order(const std::string& argument, std::span<const std::uint8_t> bytes) {
  Order order = (std::scoped_lock(mutex_), seen_[argument].order);
  order.include(bytes);
  add_fact("order " + argument + " " + std::to_string(order.distinct) + " " +
           std::to_string(order.increasing));
  const std::scoped_lock lock(mutex_);
  seen_[argument].order = order;
}

void Recorder::add_call(const std::string& kernel, const std::string& call) {
  const std::scoped_lock lock(mutex_);
  std::set<std::string>& calls = calls_[kernel];
  if (calls.size() > max_calls || !calls.insert(call).second) return;
  write(calls.size() > max_calls ? "unlisted " + kernel : "call " + kernel + " " + call);
}

void Recorder::add_bytes(const std::string& line, std::span<const std::uint8_t> bytes) {
  write(line + " " + hex(bytes));
}

void Recorder::add_contents(const std::string& argument, std::span<const std::uint8_t> bytes) {
  const Extremes extremes(bytes);
  const std::scoped_lock lock(mutex_);
  Seen& seen = seen_[argument];
  if (seen.extremes.include(extremes)) {
    std::string line = "extremes " + argument;
    for (std::size_t type = 0; type < Extremes::type_count; ++type) {
      const std::optional<Extremes::Pair> pair = seen.extremes.bits(type);
      for (const std::size_t end : {0U, 1U})
        line.append(" ").append(pair ? std::to_string((*pair)[end]) : "");
    }
    write(line);
  }
  if (seen.too_many) return;
  seen.too_many = bytes.size() > max_kept_size || seen.contents.size() > max_kept_count;
  if (seen.too_many)
    write("varied " + argument);
  else if (seen.contents.emplace(bytes.begin(), bytes.end()).second)
    add_bytes("contents " + argument, bytes);
}

}  // namespace cldrift::layer
