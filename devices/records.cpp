// Each line has words between single spaces, and ends in a full stop. Text and bytes are in hexadecimal.
// KERNEL is a program's name and a kernel's, ARGUMENT adds an index, and SIZES are global, local and offset.
//
//   records VERSION
//   program NAME TEXT OPTIONS FOLDER [HEADER-NAME HEADER-TEXT]...
//   launch KERNEL SIZES                  binary KERNEL-NAME
//   size ARGUMENT SIZE                   contents ARGUMENT BYTES
//   varied ARGUMENT                      unread ARGUMENT
//   extremes ARGUMENT [LEAST GREATEST]...
//   order ARGUMENT DISTINCT INCREASING   format ARGUMENT CHANNEL-TYPE
//   call KERNEL SIZES [INDEX BYTES]...   unlisted KERNEL
//   flow ARGUMENT [ARGUMENT]...
//   kept PROCESS KERNEL SIZES            before|after PROCESS INDEX SHAPE EXACT-CHANNELS BYTES
#include "devices/records.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/files.h"
#include "tools/device/hex.h"

namespace cldrift::devices {
namespace {

using ir::Type;

constexpr unsigned records_version = 1;
constexpr std::array<std::pair<Type, bool>, 11> types{{{Type::i8, true},
                                                       {Type::i8, false},
                                                       {Type::i16, true},
                                                       {Type::i16, false},
                                                       {Type::i32, true},
                                                       {Type::i32, false},
                                                       {Type::i64, true},
                                                       {Type::i64, false},
                                                       {Type::f16, false},
                                                       {Type::f32, false},
                                                       {Type::f64, false}}};

// Takes the words of a line from its front.
class Line {
 public:
  explicit Line(llvm::StringRef text) : rest_(text) {}

  bool has_more() const { return rest_ != "."; }
  std::string word() {
    if (!rest_.contains(' ')) throw std::invalid_argument("the line is too short");
    const auto [first, rest] = rest_.split(' ');
    rest_ = rest;
    return first.str();
  }
  unsigned number() { return static_cast<unsigned>(std::stoul(word())); }
  report::Bytes bytes() { return from_hex(word()); }
  std::string text() {
    const report::Bytes decoded = bytes();
    return {decoded.begin(), decoded.end()};
  }
  Records::KernelKey kernel() { return {word(), word()}; }
  Records::ArgumentKey argument() { return {kernel(), number()}; }
  Records::Sizes sizes() { return {word(), word(), word()}; }

 private:
  llvm::StringRef rest_;
};

class Reader {
 public:
  Records records;

  void read(Line line) {
    const std::string kind = line.word();
    if (kind == "records") {
      if (const unsigned version = line.number(); version > records_version)
        throw ir::InputError(fmt::format("the records are of version {}, and this cldrift reads version {}",
                                         version, records_version));
    } else if (kind == "program") {
      const std::string name = line.word();
      Records::Program& program = records.programs[name] = {line.text(), line.text(), line.text()};
      while (line.has_more()) program.headers.insert({line.text(), line.text()});
    } else if (kind == "launch") {
      const Records::KernelKey kernel = line.kernel();
      if (!records.launches.contains(kernel)) records.kernels.push_back(kernel);
      records.launches[kernel].insert(line.sizes());
    } else if (kind == "call") {
      std::vector<Records::Call>& calls = records.calls[line.kernel()];
      Records::Call call{line.sizes()};
      while (line.has_more()) call.values.insert({line.number(), line.bytes()});
      calls.push_back(std::move(call));
    } else if (kind == "unlisted") {
      records.has_unlisted_calls.insert(line.kernel());
    } else if (kind == "binary") {
      records.from_binaries.insert(line.word());
    } else if (kind == "kept" || kind == "before" || kind == "after") {
      read_kept(kind, line);
    } else {
      read_argument(kind, records.arguments[line.argument()], line);
    }
  }

  void finish() {
    if (!keeper_.empty()) records.kept = std::move(kept_[keeper_]);
  }

 private:
  // Each of its two numbers has a bit for each type of integer.
  static void read_order(Records::Argument& argument, Line& line) {
    std::set<std::tuple<ir::Shape, Type, bool>> held;
    for (const ir::Shape shape : {ir::Shape::distinct, ir::Shape::increasing}) {
      const unsigned mask = line.number();
      for (std::size_t i = 0; i < types.size(); ++i)
        if (const std::tuple order(shape, types[i].first, types[i].second);
            (mask >> i & 1) != 0 && (!argument.orders || argument.orders->contains(order)))
          held.insert(order);
    }
    argument.orders = std::move(held);
  }

  static void read_argument(const std::string& kind, Records::Argument& argument, Line& line) {
    if (kind == "size") argument.sizes.insert(line.word());
    if (kind == "contents") argument.contents.push_back(line.bytes());
    if (kind == "format") argument.channel_types.insert(line.word());
    if (kind == "order") read_order(argument, line);
    argument.is_varied |= kind == "varied";
    argument.is_unread |= kind == "unread";
    if (kind == "flow")
      for (argument.histories.emplace_back(); line.has_more();)
        argument.histories.back().push_back(line.argument());
    for (std::size_t i = 0; i < 2 * types.size() && kind == "extremes"; ++i)
      if (const std::string bits = line.word(); !bits.empty())
        argument.extremes[types[i / 2]].insert(std::stoull(bits));
  }

  // Each process keeps a launch, and the first one counts.
  void read_kept(const std::string& kind, Line& line) {
    const std::string process = line.word();
    Records::Kept& kept = kept_[process];
    if (kind == "kept") {
      if (keeper_.empty()) keeper_ = process;
      kept.kernel = line.kernel();
      kept.sizes = line.sizes();
      return;
    }
    Records::KeptArgument& argument = kept.arguments[line.number()];
    argument.shape = line.word();
    argument.exact_channels = line.number();
    (kind == "before" ? argument.before : argument.after.emplace()) = line.bytes();
  }

  std::map<std::string, Records::Kept> kept_;
  std::string keeper_;
};

}  // namespace

Records read_records(const std::string& path) {
  const std::string text = support::read_file(path);
  if (!text.empty() && !text.starts_with("records "))
    throw ir::InputError(fmt::format("{} holds no records of the capture layer", path));
  Reader reader;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim(), '\n')) {
    try {
      if (!line.empty() && !line.ends_with(" .")) throw std::invalid_argument("the line was cut");
      if (!line.empty()) reader.read(Line(line));
    } catch (const std::logic_error&) {
      ++reader.records.damaged_lines;
    }
  }
  reader.finish();
  return std::move(reader.records);
}

}  // namespace cldrift::devices
