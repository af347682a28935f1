#include "analysis/heap/column.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace leakfarm::heap {
namespace {

constexpr size_t kMappedFrom = 256 << 10;

}  // namespace

std::unique_ptr<void, ReleaseMemory> ReserveZeroedMemory(size_t bytes, Backing backing) {
  void* memory = nullptr;
  if (bytes < kMappedFrom) {
    memory = std::calloc(bytes + 1, 1);
  } else {
    // Not huge pages: a virtual machine takes longer to supply those than they save.
    const int flags = backing == Backing::kUpFront ? MAP_POPULATE : MAP_NORESERVE;
    memory =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  }
  if (memory == nullptr || memory == MAP_FAILED) throw std::bad_alloc();
  return {memory, {bytes}};
}

void ReleaseMemory::operator()(void* memory) const {
  if (bytes < kMappedFrom) {
    std::free(memory);
  } else {
    munmap(memory, bytes);
  }
}

}  // namespace leakfarm::heap
