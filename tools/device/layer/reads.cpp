#include "reads.h"

#include <map>

namespace cldrift::layer {
namespace {

// Memory that reads have used. The allocator would hand it back to the system, and take it again, at every
// step.
class Spare {
 public:
  using Block = std::unique_ptr<std::uint8_t[]>;

  Block take(std::size_t size) {
    std::vector<Block>& alike = blocks_[size];
    if (alike.empty()) return Block(new (std::nothrow) std::uint8_t[size]);
    Block block = std::move(alike.back());
    alike.pop_back();
    size_ -= size;
    return block;
  }
  void give(std::size_t size, Block block) {
    if (size_ + size > usual_pending_bytes || blocks_.size() > max_sizes) *this = {};
    if (block == nullptr || size > usual_pending_bytes) return;
    blocks_[size].push_back(std::move(block));
    size_ += size;
  }

 private:
  static constexpr std::size_t max_sizes = 1024;
  std::map<std::size_t, std::vector<Block>> blocks_;
  std::size_t size_ = 0;
};

bool make_room(Pending& read) {
  read.bytes = the<Spare>().take(read.size);
  return read.bytes != nullptr;
}

cl_int read_buffer(cl_command_queue queue, cl_mem memory, const Events& waits, Pending& read) {
  const auto flags = info<cl_mem_flags>(next().clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  read.size = info<std::size_t>(next().clGetMemObjectInfo, memory, CL_MEM_SIZE);
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0)
    return make_room(read)
               ? next().clEnqueueReadBuffer(queue, memory, CL_FALSE, 0, read.size, read.bytes.get(),
                                            count_of(waits), first_of(waits), &read.done)
               : CL_OUT_OF_HOST_MEMORY;
  cl_int status = CL_SUCCESS;
  cl_mem copy = next().clCreateBuffer(info<cl_context>(next().clGetMemObjectInfo, memory, CL_MEM_CONTEXT), 0,
                                      read.size, nullptr, &status);
  if (status != CL_SUCCESS) return status;
  cl_event copied = nullptr;
  status = next().clEnqueueCopyBuffer(queue, memory, copy, 0, 0, read.size, count_of(waits), first_of(waits),
                                      &copied);
  if (status == CL_SUCCESS) {
    status = read_buffer(queue, copy, {copied}, read);
    next().clReleaseEvent(copied);
  }
  next().clReleaseMemObject(copy);
  return status;
}

cl_int read_image(cl_command_queue queue, cl_mem memory, const Events& waits, Pending& read) {
  std::vector<std::size_t> region = shape_of(memory);
  read.format = info<cl_image_format>(next().clGetImageInfo, memory, CL_IMAGE_FORMAT);
  read.shape = joined(region.data(), static_cast<cl_uint>(region.size()));
  region.resize(3, 1);
  read.size = region[0] * region[1] * region[2] *
              info<std::size_t>(next().clGetImageInfo, memory, CL_IMAGE_ELEMENT_SIZE);
  if (!make_room(read)) return CL_OUT_OF_HOST_MEMORY;
  return next().clEnqueueReadImage(queue, memory, CL_FALSE, Region{}.data(), region.data(), 0, 0,
                                   read.bytes.get(), count_of(waits), first_of(waits), &read.done);
}

}  // namespace

void Pending::start(cl_command_queue queue, const Memory& memory, const Events& waits) {
  if ((memory.is_buffer ? read_buffer : read_image)(queue, memory.handle, waits, *this) != CL_SUCCESS)
    done = nullptr;
}

void Pending::deliver(bool has_arrived) {
  Snapshot snapshot{!has_arrived, {bytes.get(), has_arrived ? size : 0}, shape};
  const std::optional<Texels> texels = format ? texels_of(snapshot.bytes, *format) : std::nullopt;
  if (format) snapshot.channel_type = channel_type_of(*format);
  snapshot.is_raw = format && !texels;
  if (texels) snapshot.bytes = texels->bytes;
  if (texels) snapshot.exact_channels = texels->exact_channels;
  if (take) take(snapshot);
  if (done == nullptr) return;
  // The driver may not have let go of the memory of a read that did not arrive.
  if (has_arrived)
    the<Spare>().give(size, std::move(bytes));
  else
    the<std::vector<Spare::Block>>().push_back(std::move(bytes));
  next().clReleaseEvent(done);
}

}  // namespace cldrift::layer
