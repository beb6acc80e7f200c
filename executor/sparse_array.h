// An array that takes memory only where it is touched, since a launch may stride through large buffers.
#pragma once

#include <array>
#include <memory>
#include <vector>

namespace cldrift::executor {

template <class T>
class SparseArray {
 public:
  T& touch(std::size_t index) {
    if (index / page_size >= pages_.size()) pages_.resize(2 * (index / page_size) + 1);
    std::unique_ptr<Page>& page = pages_[index / page_size];
    if (!page) page = std::make_unique<Page>();
    return (*page)[index % page_size];
  }

  // Null unless it or a neighbour has been touched.
  const T* find(std::size_t index) const {
    const Page* page = index / page_size < pages_.size() ? pages_[index / page_size].get() : nullptr;
    return page != nullptr ? &(*page)[index % page_size] : nullptr;
  }

  // Of an element that has been touched.
  T& operator[](std::size_t index) { return (*pages_[index / page_size])[index % page_size]; }
  const T& operator[](std::size_t index) const { return (*pages_[index / page_size])[index % page_size]; }

 private:
  static constexpr std::size_t page_size = 32;
  using Page = std::array<T, page_size>;

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace cldrift::executor
