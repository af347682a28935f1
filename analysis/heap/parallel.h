#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace leakfarm::heap {

// Beyond this many, threads only compete for memory bandwidth.
inline size_t ThreadCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? std::min(CPU_COUNT(&allowed), 16)
                                                             : 1;
}

// Calls `work` on each of `threads` threads, this one included, and waits for all.
template <typename Work>
void OnThreads(size_t threads, const Work& work) {
  std::vector<std::future<void>> helpers;
  for (size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

// Calls `work(begin, end)` for pieces that together cover [0, size).
template <typename Work>
void InPieces(size_t size, const Work& work) {
  constexpr size_t kPiece = 1 << 15;
  std::atomic<size_t> next = 0;
  OnThreads(std::min(ThreadCount(), 1 + size / kPiece), [&] {
    for (size_t begin = 0; (begin = next.fetch_add(kPiece)) < size;)
      work(begin, std::min(size, begin + kPiece));
  });
}

// Starts `work` on another thread.
template <typename Work>
auto Meanwhile(Work work) {
  return std::async(std::launch::async, std::move(work));
}

}  // namespace leakfarm::heap
