// The kinds of line in a log, beside those for programs:
//
//   trace VERSION RANK          device NAME          kernel PROGRAM NAME [PARAMETER-NAME TYPE]...
//   launch KERNEL-NUMBER HAD-STAND-IN SIZES [ARGUMENT]...
//   refused BUILD-LOG           missed TEXT          full          ended STATUS
//
// An ARGUMENT is vBYTES, lSIZE, n for NULL, ? for one that was not seen, or m (s if it shares memory) with
// SHAPE,CHANNEL-TYPE,EXACT-CHANNELS/BEFORE[/AFTER]. Those two are SIZE,STRIDE,DIGEST,OFFSET in the file of
// data.
#include "devices/compare/trace.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <xxhash.h>

#include "devices/record_line.h"
#include "tools/device/trace_format.h"

namespace cldrift::devices {
namespace {

namespace fs = std::filesystem;
using Parts = llvm::SmallVector<llvm::StringRef, 4>;

Parts parts_of(llvm::StringRef text, char separator, std::size_t least) {
  Parts parts;
  text.split(parts, separator);
  if (parts.size() < least) throw std::invalid_argument("an argument is too short");
  return parts;
}

std::uint64_t number_in(llvm::StringRef text) {
  std::uint64_t number = 0;
  if (text.getAsInteger(10, number)) throw std::invalid_argument("no number");
  return number;
}

std::optional<Contents> contents_in(llvm::StringRef text) {
  if (text.empty()) return std::nullopt;
  const Parts parts = parts_of(text, ',', 4);
  const Contents contents{number_in(parts[0]), number_in(parts[1]), number_in(parts[2]), number_in(parts[3])};
  if (contents.stride == 0 || contents.stride >> 40 != 0) throw std::invalid_argument("no stride");
  return contents;
}

TracedArgument argument_in(const std::string& word) {
  using Kind = TracedArgument::Kind;
  const llvm::StringRef rest = llvm::StringRef(word).substr(1);
  if (word.starts_with('v')) return {Kind::value, from_hex(rest.str())};
  if (word.starts_with('l')) return {.kind = Kind::local, .shape = rest.str()};
  if (!word.starts_with('m') && !word.starts_with('s')) return {word == "n" ? Kind::null : Kind::unseen};
  const Parts parts = parts_of(rest, '/', 2);
  TracedArgument argument{.kind = Kind::memory, .is_shared = word[0] == 's', .is_result = parts.size() > 2};
  if (!parts[0].empty()) {
    const Parts image = parts_of(parts[0], ',', 3);
    argument.shape = image[0];
    argument.channel_type = image[1];
    argument.exact_channels = number_in(image[2]);
  }
  argument.before = contents_in(parts[1]);
  if (argument.is_result) argument.after = contents_in(parts[2]);
  return argument;
}

}  // namespace

Trace::Trace(const fs::path& folder) {
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (entry.path().extension() == ".log") scan(processes_.emplace_back(Process{entry.path()}));
    if (entry.path().extension() == ".failed")
      flaws.push_back(fmt::format("it could not be written to {}; is the disk full?", folder.string()));
  }
  std::ranges::sort(processes_, {}, [](const Process& process) {
    return std::pair(process.rank, std::strtoull(process.log.stem().c_str(), nullptr, 10));
  });
}

// Launches count up to the first line that is damaged.
void Trace::scan(Process& process) {
  std::ifstream log(process.log);
  bool ends = false;
  std::string text;
  if (!std::getline(log, text) || !text.starts_with("trace "))
    throw ir::InputError(fmt::format("{} is no trace of the capture layer", process.log.string()));
  try {
    do {
      Line line(text);
      const std::string kind = line.word();
      ends = kind == "ended";
      if (kind == "launch") {
        ++process.kernels.at(line.number())->launches;
        ++process.launches;
      } else if (kind == "trace") {
        if (const unsigned version = line.number(); version > trace_format::version)
          throw ir::InputError(fmt::format("{} is of version {}, and this cldrift reads version {}",
                                           process.log.string(), version, trace_format::version));
        process.rank = line.number();
      } else if (kind == "kernel") {
        TracedKernel kernel{line.kernel()};
        while (line.has_more()) kernel.parameters.push_back({line.text(), line.text()});
        process.kernels.push_back(&kernels.try_emplace(kernel.key, kernel).first->second);
      } else if (kind == "device") {
        if (const std::string name = line.text(); std::ranges::count(devices, name) == 0)
          devices.push_back(name);
      } else if (kind == "refused") {
        refusal = line.text();
      } else if (kind == "missed") {
        const std::string flaw = "some launches went through " + line.text();
        if (std::ranges::count(flaws, flaw) == 0) flaws.push_back(flaw);
      } else if (kind == "full") {
        flaws.emplace_back("the list of its launches outgrew the limit on the disk");
      } else if (ends) {
        if (const unsigned own = line.number(); own != 0) status = static_cast<int>(own);
      } else if (!line.read_program(kind, programs)) {
        throw std::invalid_argument("an unknown line");
      }
    } while (std::getline(log, text));
  } catch (const std::logic_error&) {
    flaws.push_back(fmt::format("{} is damaged after {} launches", process.log.string(), process.launches));
  }
  has_ended &= ends;
  launches += process.launches;
}

bool Trace::Cursor::advance() {
  while (left_ == 0) {
    if (next_process_ == trace_.processes_.size()) return false;
    const Process& process = trace_.processes_[next_process_++];
    log_ = std::ifstream(process.log);
    data_ = {};
    data_.rdbuf()->pubsetbuf(nullptr, 0);
    data_.open(fs::path(process.log).replace_extension(".data"), std::ios::binary);
    left_ = process.launches;
  }
  const Process& process = trace_.processes_[next_process_ - 1];
  std::string text;
  while (std::getline(log_, text) && !text.starts_with("launch ")) {
  }
  --left_;
  try {
    Line line(text);
    line.word();
    launch = {process.kernels.at(line.number()), line.number() != 0, line.sizes()};
    while (line.has_more()) launch.arguments.push_back(argument_in(line.word()));
    if (launch.arguments.size() != launch.kernel->parameters.size())
      throw std::invalid_argument("other arguments");
  } catch (const std::logic_error&) {
    throw ir::InputError(fmt::format("a launch in {} is damaged", process.log.string()));
  }
  return true;
}

bool Trace::Cursor::read(const Contents& contents, report::Bytes& bytes) {
  if (!trace_.flaws.empty() && !data_.is_open()) return false;
  const auto damaged = [&] {
    return ir::InputError(fmt::format("the data beside {} are missing or damaged",
                                      trace_.processes_[next_process_ - 1].log.string()));
  };
  std::uint64_t digest = 0;
  data_.seekg(static_cast<std::streamoff>(contents.offset));
  if (!data_.read(reinterpret_cast<char*>(&digest), sizeof(digest))) throw damaged();
  if (digest != contents.digest) return false;
  const std::uint64_t size = trace_format::stored_size(contents.size, contents.stride);
  if (size >> 40 != 0) throw damaged();
  bytes.resize(size);
  if (!data_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)) ||
      (contents.stride == 1 && XXH3_64bits(bytes.data(), bytes.size()) != digest))
    throw damaged();
  return true;
}

}  // namespace cldrift::devices
