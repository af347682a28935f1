#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

namespace leakfarm::heap {

struct ReleaseMemory {
  size_t bytes = 0;
  void operator()(void* memory) const;
};

// Taking memory up front is quicker. Taking it as it is touched makes a generous size cost nothing.
enum class Backing : bool { kUpFront, kAsTouched };

// Throws std::bad_alloc.
std::unique_ptr<void, ReleaseMemory> ReserveZeroedMemory(size_t bytes, Backing backing);

// A fixed number of plain values that start as zero. Its memory goes straight back to the system.
template <typename T>
class Column {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Column() = default;
  explicit Column(size_t size, Backing backing = Backing::kUpFront)
      : memory_(ReserveZeroedMemory(size * sizeof(T), backing)), size_(size) {}

  size_t size() const { return memory_ == nullptr ? 0 : size_; }
  bool empty() const { return size() == 0; }
  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  T* begin() { return data(); }
  T* end() { return data() + size(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }

  // `size` is at most the present one.
  void Truncate(size_t size) { size_ = size; }

 private:
  std::unique_ptr<void, ReleaseMemory> memory_;
  size_t size_ = 0;
};

}  // namespace leakfarm::heap
