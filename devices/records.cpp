// The kinds of line, beside those for programs. KERNEL is a program's name and a kernel's, ARGUMENT adds an
// index, and SIZES are global, local and offset.
//
//   records VERSION                      opened, closed
//   launch KERNEL SIZES                  binary KERNEL-NAME                   missed TEXT
//   size ARGUMENT SIZE                   contents ARGUMENT BYTES              varied ARGUMENT
//   unread ARGUMENT                      null ARGUMENT                        handle ARGUMENT
//   extremes ARGUMENT [LEAST GREATEST]...
//   envelope ARGUMENT BYTES BYTES|= BYTES|= BYTES|=                           unenveloped ARGUMENT
//   order ARGUMENT DISTINCT INCREASING   format ARGUMENT CHANNEL-TYPE
//   call KERNEL SIZES [INDEX BYTES]...   unlisted KERNEL                      alias ARGUMENT INDEX DISTANCE
//   history ARGUMENT [ARGUMENT WHOLE]... flow ARGUMENT [ARGUMENT]...          (only in version 1)
//   kept PROCESS KERNEL SIZES            before|after PROCESS INDEX SHAPE EXACT-CHANNELS BYTES
#include "devices/records.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "devices/record_line.h"
#include "support/files.h"

namespace cldrift::devices {
namespace {

using ir::Type;

constexpr unsigned records_version = 2;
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

class Reader {
 public:
  Records records;

  void read(Line line) {
    const std::string kind = line.word();
    if (line.read_program(kind, records.programs)) return;
    if (kind == "records") {
      if (const unsigned version = line.number(); version > records_version)
        throw ir::InputError(fmt::format("the records are of version {}, and this cldrift reads version {}",
                                         version, records_version));
    } else if (kind == "opened" || kind == "closed") {
      unclosed_ += kind == "opened" ? 1 : -1;
    } else if (kind == "missed") {
      records.missed.insert(line.text());
    } else if (kind == "unenveloped") {
      unenveloped_.insert(line.argument());
    } else if (kind == "alias") {
      std::vector<Records::Alias>& aliases = records.aliases[line.kernel()];
      aliases.push_back({line.number(), line.number(), std::stoll(line.word())});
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
    for (auto& [key, argument] : records.arguments)
      if (unclosed_ != 0 || records.damaged_lines > 0 || unenveloped_.contains(key))
        argument.envelopes.clear();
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

  static Records::Envelope envelope_in(Line& line) {
    Records::Envelope envelope;
    for (report::Bytes& part : envelope) {
      const std::string word = line.word();
      part = word == "=" ? envelope[0] : from_hex(word);
    }
    return envelope;
  }

  static void read_argument(const std::string& kind, Records::Argument& argument, Line& line) {
    if (kind == "size") argument.sizes.insert(line.word());
    if (kind == "contents") argument.contents.push_back(line.bytes());
    if (kind == "format") argument.channel_types.insert(line.word());
    if (kind == "order") read_order(argument, line);
    argument.is_varied |= kind == "varied";
    argument.is_unread |= kind == "unread";
    argument.was_null |= kind == "null";
    argument.was_handle |= kind == "handle";
    if (kind == "envelope") argument.envelopes.push_back(envelope_in(line));
    if (kind == "flow" || kind == "history")
      for (argument.histories.emplace_back(); line.has_more();)
        argument.histories.back().push_back({line.argument(), kind == "flow" || line.number() != 0});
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
  int unclosed_ = 0;
  std::set<Records::ArgumentKey> unenveloped_;
};

}  // namespace

Records read_records(const std::string& path) {
  const std::string text = support::read_file(path);
  if (!text.empty() && !text.starts_with("records "))
    throw ir::InputError(fmt::format("{} holds no records of the capture layer", path));
  Reader reader;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim(), '\n')) {
    try {
      if (!line.empty()) reader.read(Line(line));
    } catch (const std::logic_error&) {
      ++reader.records.damaged_lines;
    }
  }
  reader.finish();
  return std::move(reader.records);
}

}  // namespace cldrift::devices
