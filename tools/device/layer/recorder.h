// Appends what a program does to a file, a line for each new fact, so that a crash loses nothing that is
// needed. devices/records.cpp reads it, and lists the kinds of line.
#pragma once

#include <map>
#include <set>
#include <string>

#include "contents.h"

namespace cldrift::layer {

class Recorder {
 public:
  explicit Recorder(const char* path);

  // Envelopes are written on closing, and count only if each opening has had one.
  void open();
  void close();

  // Whole lines, with their endings.
  void add_lines(const std::string& lines) const;
  // Writes the line unless it has been written.
  void add_fact(const std::string& line);
  // `argument` is a program's name, a kernel's and an index.
  void add_contents(const std::string& argument, std::span<const std::uint8_t> bytes, bool is_buffer);
  // `call` has the sizes of a launch and the arguments that it passes by value.
  void add_call(const std::string& kernel, const std::string& call);
  void add_bytes(const std::string& line, std::span<const std::uint8_t> bytes) const;

 private:
  struct Seen {
    std::optional<std::uint64_t> latest;  // a digest
    Extremes extremes;
    std::set<Bytes> contents;
    bool too_many = false;
    Order order;
    std::size_t enveloped_size = 0;
    bool lacks_envelope = false;
    Envelope<std::int32_t> narrow;
    Envelope<std::int64_t> wide;
  };

  void write(const std::string& line) const;
  void add_extremes(const std::string& argument, Seen& seen, std::span<const std::uint8_t> bytes) const;
  void add_to_envelope(Seen& seen, std::span<const std::uint8_t> bytes);

  int file_;
  bool is_open_ = false;
  std::size_t enveloped_size_ = 0;
  std::set<std::size_t> facts_;
  std::map<std::string, Seen> seen_;
  std::map<std::string, std::set<std::string>> calls_;  // by kernel
};

}  // namespace cldrift::layer
