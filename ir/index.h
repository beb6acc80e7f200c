// Strong indices, and the vector that only they can index.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace cldrift::ir {

template <class Id>
constexpr std::uint32_t index_of(Id id) {
  return static_cast<std::uint32_t>(id);
}

// The ids from zero up to a count, for range-based loops.
template <class Id>
struct IdRange {
  struct Iterator {
    std::uint32_t at;
    Id operator*() const { return Id{at}; }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };
  std::uint32_t count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

template <class Id, class T>
class IndexVector {
 public:
  IndexVector() = default;
  explicit IndexVector(std::size_t size, const T& value = T()) : items_(size, value) {}

  decltype(auto) operator[](Id id) { return items_[index_of(id)]; }
  decltype(auto) operator[](Id id) const { return items_[index_of(id)]; }
  Id add(T item) {
    items_.push_back(std::move(item));
    return Id{static_cast<std::uint32_t>(items_.size() - 1)};
  }
  void resize(std::size_t size) { items_.resize(size); }
  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  IdRange<Id> ids() const { return {static_cast<std::uint32_t>(items_.size())}; }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  bool operator==(const IndexVector&) const = default;

 private:
  std::vector<T> items_;
};

}  // namespace cldrift::ir
