// Source files as Clang is to see them, and a record of which ones it looked for.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace llvm {
template <class T>
class IntrusiveRefCntPtr;
namespace vfs {
class FileSystem;
}  // namespace vfs
}  // namespace llvm

namespace cldrift::frontend {

inline constexpr std::uint64_t max_file_size = std::uint64_t{16} << 20;

// Drops a byte-order mark. Of a file that is wrapped in C++ raw strings, it blanks all but their contents, so
// lines and columns stay what they were.
std::string as_compiled(std::string_view text);
// The same of a file, or of standard input for "-". Throws ir::InputError.
std::string read_source(const std::string& path);
// Likewise, but it drops only the mark.
std::string read_saved(const std::string& path);

// What was at each path: the digest of a file's text as compiled, "folder", or nothing.
using Lookups = std::map<std::string, std::string>;
std::string look_up(const std::string& path);

// The real file system, with each file as compiled. The record must outlive it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recording_file_system(Lookups& record);

}  // namespace cldrift::frontend
