// Appends what a program does to a file, a line for each new fact, so that a crash loses nothing.
// driver/records.cpp reads it, and lists the kinds of line.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "contents.h"

namespace cldrift::layer {

struct Source {
  std::string text;
  std::string options;
  std::map<std::string, std::string> headers;
};

// Its functions may be called from any thread.
class Recorder {
 public:
  explicit Recorder(const char* path);

  // Gives the name by which other lines refer to it.
  std::string add_program(const Source& source);
  // Writes the line unless it has been written.
  void add_fact(const std::string& line);
  // `argument` is a program's name, a kernel's and an index.
  void add_contents(const std::string& argument, std::span<const std::uint8_t> bytes);
  void add_order(const std::string& argument, std::span<const std::uint8_t> bytes);
  // `call` has the sizes of a launch and the arguments that it passes by value.
  void add_call(const std::string& kernel, const std::string& call);
  void add_bytes(const std::string& line, std::span<const std::uint8_t> bytes);

 private:
  struct Seen {
    Extremes extremes;
    std::set<Bytes> contents;
    bool too_many = false;
    Order order;
  };

  void write(std::string line) const;

  int file_;
  std::mutex mutex_;
  std::set<std::size_t> facts_;
  std::map<std::string, Seen> seen_;
  std::map<std::string, std::set<std::string>> calls_;  // by kernel
};

}  // namespace cldrift::layer
