#include "recorder.h"

#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "../hex.h"
#include "digest.h"

namespace cldrift::layer {
namespace {

// Small arguments are kept whole, since they may be structs, whose fields each have a range of their own.
constexpr std::size_t max_kept_size = 4096;
constexpr std::size_t max_kept_count = 64;
constexpr std::size_t max_calls = 1 << 14;
// Over all arguments. Their envelopes take four times as much.
constexpr std::size_t max_enveloped_size = std::size_t{64} << 20;

}  // namespace

Recorder::Recorder(const char* path) : file_(::open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  write("records 2");
}

// One call for each line keeps those of several processes apart. The reader notices a line that was cut.
void Recorder::add_lines(const std::string& lines) const {
  [[maybe_unused]] const ssize_t written = ::write(file_, lines.data(), lines.size());
}

void Recorder::write(const std::string& line) const { add_lines(line + " .\n"); }

void Recorder::open() {
  if (!std::exchange(is_open_, true)) write("opened");
}

void Recorder::close() {
  if (!std::exchange(is_open_, false)) return;
  for (const auto& [argument, seen] : seen_) {
    if (seen.lacks_envelope) write("unenveloped " + argument);
    if (seen.lacks_envelope || seen.enveloped_size == 0) continue;
    // One that never changed is written once.
    const Bytes least = seen.narrow.least();
    const auto unless_alike = [&](const Bytes& bytes) { return " " + (bytes == least ? "=" : hex(bytes)); };
    write("envelope " + argument + " " + hex(least) + unless_alike(seen.narrow.greatest()) +
          unless_alike(seen.wide.least()) + unless_alike(seen.wide.greatest()));
  }
  write("closed");
}

void Recorder::add_fact(const std::string& line) {
  if (facts_.insert(digest_of(line.data(), line.size())).second) write(line);
}

void Recorder::add_call(const std::string& kernel, const std::string& call) {
  std::set<std::string>& calls = calls_[kernel];
  if (calls.size() > max_calls || !calls.insert(call).second) return;
  write(calls.size() > max_calls ? "unlisted " + kernel : "call " + kernel + " " + call);
}

void Recorder::add_bytes(const std::string& line, std::span<const std::uint8_t> bytes) const {
  write(line + " " + hex(bytes));
}

void Recorder::add_extremes(const std::string& argument, Seen& seen,
                            std::span<const std::uint8_t> bytes) const {
  if (!seen.extremes.include(Extremes(bytes))) return;
  std::string line = "extremes " + argument;
  for (std::size_t type = 0; type < Extremes::type_count; ++type) {
    const std::optional<Extremes::Pair> pair = seen.extremes.bits(type);
    for (const std::size_t end : {0U, 1U}) line.append(" ").append(pair ? std::to_string((*pair)[end]) : "");
  }
  write(line);
}

void Recorder::add_to_envelope(Seen& seen, std::span<const std::uint8_t> bytes) {
  const std::size_t growth = std::max(bytes.size(), seen.enveloped_size) - seen.enveloped_size;
  seen.lacks_envelope |= enveloped_size_ + growth > max_enveloped_size;
  if (seen.lacks_envelope) return;
  enveloped_size_ += growth;
  seen.enveloped_size += growth;
  seen.narrow.include(bytes);
  seen.wide.include(bytes);
}

void Recorder::add_contents(const std::string& argument, std::span<const std::uint8_t> bytes,
                            bool is_buffer) {
  Seen& seen = seen_[argument];
  if (const std::uint64_t digest = digest_of(bytes.data(), bytes.size());
      std::exchange(seen.latest, digest) == digest)
    return;
  add_extremes(argument, seen, bytes);
  if (is_buffer) {
    add_to_envelope(seen, bytes);
    seen.order.include(bytes);
    add_fact("order " + argument + " " + std::to_string(seen.order.distinct) + " " +
             std::to_string(seen.order.increasing));
  }
  if (seen.too_many) return;
  seen.too_many = bytes.size() > max_kept_size || seen.contents.size() > max_kept_count;
  if (seen.too_many)
    write("varied " + argument);
  else if (seen.contents.emplace(bytes.begin(), bytes.end()).second)
    add_bytes("contents " + argument, bytes);
}

}  // namespace cldrift::layer
