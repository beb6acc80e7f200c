#include "driver/inputs/npy.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include "support/files.h"

namespace cldrift::driver {
namespace {

constexpr llvm::StringLiteral magic = "\x93NUMPY";

std::string field_of(llvm::StringRef header, const char* pattern) {
  llvm::SmallVector<llvm::StringRef> groups;
  return llvm::Regex(pattern).match(header, &groups) ? groups[1].str() : "";
}

std::string numpy_name(char kind, unsigned size) {
  return fmt::format(
      "{}{}", kind == 'f' ? "float" : (kind == 'i' ? "int" : (kind == 'u' ? "uint" : "complex")), 8 * size);
}

// Formats that people keep numbers in, whose bytes are not the numbers'.
struct Format {
  const char* what;
  std::vector<llvm::StringRef> extensions;
  std::vector<llvm::StringRef> signatures;
  const char* remedy;
};

const std::vector<Format>& other_formats() {
  static const std::vector<Format> formats{
      {"is text", {".csv", ".tsv", ".txt", ".json"}, {}, "read it with numpy.loadtxt"},
      {"is compressed",
       {".gz", ".bz2", ".xz", ".zst"},
       {"\x1f\x8b\x08", "BZh91AY",
        "\xfd"
        "7zXZ",
        "\x28\xb5\x2f\xfd"},
       "unpack it, and read it with NumPy"},
      {"is an archive",
       {".npz", ".zip", ".tar", ".pt", ".pkl", ".pickle"},
       {"PK\3\4", "\x80\x04\x95", "\x80\x05\x95"},
       "take one array out of it"},
      {"is a container of data sets",
       {".h5", ".hdf5", ".nc", ".mat", ".fits"},
       {"\x89HDF", "CDF\1", "CDF\2", "MATLAB ", "SIMPLE  ="},
       "read one array with its library"},
      {"is an encoded picture",
       {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".exr"},
       {"\x89PNG"},
       "decode it with a library for images"}};
  return formats;
}

// Numbers between separators, in UTF-8 or UTF-16, with no byte that text never has.
bool reads_as_text(llvm::StringRef data) {
  std::string text = data.str();
  if (data.starts_with("\xff\xfe") || data.starts_with("\xfe\xff")) std::erase(text, '\0');
  const auto is_control = [](char byte) {
    return llvm::isASCII(byte) && !llvm::isPrint(byte) && !llvm::isSpace(byte);
  };
  return std::ranges::none_of(text, is_control) && text.find_first_of(" \t\n,;") != std::string::npos &&
         std::ranges::any_of(text, llvm::isDigit) &&
         std::ranges::count_if(text, llvm::isPrint) * 4 >= std::ssize(text) * 3 - 16;
}

class Reader {
 public:
  Reader(const std::string& path, const ir::Object& object)
      : path_(path), object_(object), fields_(object.layout.fields) {}

  Array run() {
    if (std::uint64_t size = 0; !llvm::sys::fs::file_size(path_, size) && size > max_launch_bytes + 4096)
      refuse(fmt::format("is over {} MiB; give a smaller part of the data", max_launch_bytes >> 20));
    const std::string text = support::read_file(path_);
    llvm::StringRef data = text;
    const bool is_numpy = data.consume_front(magic);
    if (!is_numpy && path_.ends_with(".npy")) refuse("is no NumPy file; raw bytes need another extension");
    if (is_numpy)
      read_header(data);
    else
      refuse_unless_raw(data);
    array_.argument.bytes.assign(data.begin(), data.end());
    if (is_numpy) reorder();
    if (object_.role == ir::Role::image) shape_image();
    const std::uint64_t size = array_.argument.size = array_.argument.bytes.size();
    if (size == 0 || size % object_.layout.size != 0 || (object_.size != 0 && size != object_.size))
      refuse(fmt::format("holds {} bytes, but {}'{}' takes {}{}", size,
                         object_.size != 0 ? "" : "each element of ", object_.name, object_.layout.size,
                         lanes_hint()));
    if (object_.role != ir::Role::image && fields_.size() > 1 && item_size_ < object_.layout.size &&
        !array_.shape.empty())
      array_.shape.erase(array_.shape.begin());
    std::uint64_t elements = 1;
    for (const std::uint64_t length : array_.shape) elements *= length;
    if (elements != size / object_.layout.size || array_.shape.empty())
      array_.shape = {size / object_.layout.size};
    return std::move(array_);
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw ir::InputError(fmt::format("{} {}", path_, why));
  }
  std::string lanes_hint() const {
    return is_padded_vector() ? "; a vector of three takes the room of four" : "";
  }
  bool is_padded_vector() const {
    return fields_.size() == 3 && fields_[2].suffix == ".z" && object_.layout.size == 4 * fields_[1].offset;
  }

  std::string wanted_type() const {
    const ir::Scalar scalar = fields_.at(0).scalar;
    return numpy_name(ir::is_float(scalar.type) ? 'f' : (scalar.is_signed ? 'i' : 'u'),
                      ir::size_of(scalar.type));
  }

  void refuse_unless_raw(llvm::StringRef data) const {
    const bool is_text = object_.layout.size > 1 && reads_as_text(data);
    for (const Format& format : other_formats())
      if ((is_text && format.signatures.empty()) ||
          std::ranges::any_of(
              format.extensions,
              [&](llvm::StringRef end) { return llvm::StringRef(path_).ends_with_insensitive(end); }) ||
          std::ranges::any_of(format.signatures,
                              [&](llvm::StringRef start) { return data.starts_with(start); }))
        refuse(
            fmt::format("{}, and not the raw bytes of '{}'; {}, and write it with numpy.save(\"{}.npy\", "
                        "array.astype(numpy.{}))",
                        format.what, object_.name, format.remedy, object_.name, wanted_type()));
  }

  // A structured type has to be laid out as the kernel's own element, member for member.
  void check_members(llvm::StringRef header) const {
    const std::string list = field_of(header, R"('descr': *\[(.*)\])");
    const llvm::Regex member(R"(^[, ]*\('[^']*', *'[<|]([fiuV])([0-9]+)'(, *\(([0-9]+),\))?\))");
    llvm::StringRef rest = list;
    std::uint64_t offset = 0;
    auto field = fields_.begin();
    bool fits = true;
    for (llvm::SmallVector<llvm::StringRef, 5> groups; fits && member.match(rest, &groups);) {
      rest = rest.drop_front(groups[0].size());
      unsigned size = 0;
      unsigned count = 1;
      fits = !groups[2].getAsInteger(10, size) && size > 0 &&
             (groups[4].empty() || !groups[4].getAsInteger(10, count));
      for (unsigned i = 0; i < count && fits; ++i, offset += size) {
        fits = offset < object_.layout.size;
        if (groups[1] == "V" || field == fields_.end() || offset + size <= field->offset)
          continue;  // padding
        fits = field->offset == offset && ir::size_of(field->scalar.type) == size &&
               ir::is_float(field->scalar.type) == (groups[1] == "f");
        ++field;
      }
    }
    if (!fits || !rest.trim(", ").empty() || field != fields_.end() || offset != object_.layout.size ||
        item_size_ != offset)
      refuse(
          fmt::format("has a structured type that is not laid out as an element of '{}'; save the one field "
                      "that is meant, "
                      "as array[\"name\"], or the bytes that the device was given, with array.tofile",
                      object_.name));
  }

  // numpy.lib.format: a version, the header's length, and a Python dictionary.
  void read_header(llvm::StringRef& data) {
    const std::size_t start = data.starts_with("\1") ? 4 : 6;
    std::size_t length = 0;
    if (data.size() >= start) std::memcpy(&length, data.data() + 2, start - 2);
    if (length == 0 || data.size() < start + length) refuse("is cut short");
    const llvm::StringRef header = data.substr(start, length);
    data = data.drop_front(start + length);
    ir::Real count = 1;
    const std::string shape = field_of(header, R"('shape': *\(([^)]*)\))");
    for (const llvm::StringRef part : llvm::split(shape, ','))
      if (std::uint64_t size = 0; !part.trim(" L").getAsInteger(10, size))
        count *= static_cast<ir::Real>(*array_.shape.insert(array_.shape.begin(), size));
    is_fortran_ = field_of(header, "'fortran_order': *(True)") == "True";
    const std::string type = field_of(header, "'descr': *'([^']*)'");
    item_size_ = count > 0 ? static_cast<unsigned>(static_cast<ir::Real>(data.size()) / count) : 0;
    if (type.empty()) return check_members(header);
    const char kind = type.size() > 2 ? type[1] : ' ';
    if (std::string_view("fiucb").find(kind) == std::string_view::npos ||
        llvm::StringRef(type).drop_front(2).getAsInteger(10, item_size_) || item_size_ == 0)
      refuse(fmt::format("holds '{}', which is no type of number", type));
    if (static_cast<ir::Real>(data.size()) != count * item_size_)
      refuse("is cut short, or has more bytes than its shape says");
    swapped_size_ = type[0] == '>' ? (kind == 'c' ? item_size_ / 2 : item_size_) : 1;
    check_type(kind == 'b' ? 'u' : kind);
  }

  // A buffer of bytes or of mixed fields may hold anything.
  void check_type(char kind) const {
    const ir::Scalar scalar = fields_.at(0).scalar;
    if (object_.layout.size == 1 || !std::ranges::all_of(fields_, [&](const ir::Field& field) {
          return field.scalar.type == scalar.type;
        }))
      return;
    const unsigned size = ir::size_of(scalar.type);
    const bool is_float = kind == 'f' || kind == 'c';
    if (size == (kind == 'c' ? item_size_ / 2 : item_size_) &&
        (is_float == ir::is_float(scalar.type) || size == 2))
      return;
    const std::string wanted = wanted_type();
    refuse(
        fmt::format("holds {}, but '{}' holds {}; save what the device was given, as array.astype(numpy.{})",
                    numpy_name(kind, item_size_), object_.name, wanted, wanted));
  }

  void reorder() {
    std::vector<std::uint8_t>& bytes = array_.argument.bytes;
    if (is_fortran_ && std::ranges::count(array_.shape, 1) + 1 < std::ssize(array_.shape))
      refuse(
          "is in Fortran order, which leaves open how the device saw it; save array.ravel() in that order");
    if (is_padded_vector() && array_.shape.size() > 1 && array_.shape[0] == 3 &&
        item_size_ < object_.layout.size)
      refuse(fmt::format("has rows of three numbers, but each vector of '{}' takes the room of four",
                         object_.name));
    for (auto at = bytes.begin(); at != bytes.end() && swapped_size_ > 1; at += swapped_size_)
      std::reverse(at, at + swapped_size_);
  }

  // Channels that the file lacks read as in OpenCL: zero, and one for alpha.
  void shape_image() {
    std::vector<std::uint64_t>& shape = array_.shape;
    const std::size_t dimensions = object_.image.dimensions + (object_.image.is_array ? 1U : 0U);
    array_.channels = 1;
    if (shape.size() == dimensions + 1) {
      array_.channels = static_cast<unsigned>(std::min<std::uint64_t>(shape[0], 5));
      shape.erase(shape.begin());
    }
    const ir::Scalar scalar = fields_.at(0).scalar;
    if (shape.size() != dimensions || array_.channels > fields_.size() ||
        item_size_ != ir::size_of(scalar.type))
      refuse(fmt::format(
          "has to be a NumPy array of {} axes for the image '{}', and perhaps one more for up to {} channels",
          dimensions, object_.name, fields_.size()));
    std::ranges::copy(shape, array_.argument.extent.begin());
    const std::size_t given = array_.channels * item_size_;
    const std::vector<std::uint8_t> packed = std::exchange(array_.argument.bytes, {});
    std::vector<std::uint8_t> texel(object_.layout.size);
    const ir::Bits one = scalar.bits(1);
    std::memcpy(&texel[fields_.back().offset], &one, item_size_);
    for (std::size_t at = 0; at < packed.size(); at += given) {
      std::memcpy(texel.data(), &packed[at], given);
      array_.argument.bytes.insert(array_.argument.bytes.end(), texel.begin(), texel.end());
    }
  }

  const std::string& path_;
  const ir::Object& object_;
  const std::vector<ir::Field>& fields_;
  Array array_;
  unsigned item_size_ = 0;
  unsigned swapped_size_ = 1;
  bool is_fortran_ = false;
};

}  // namespace

Array read_array(const std::string& path, const ir::Object& object) { return Reader(path, object).run(); }

}  // namespace cldrift::driver
