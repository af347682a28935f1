#pragma once

#include <filesystem>

#include "analysis/heap/retainers.h"
#include "cli/exit_code.h"

namespace leakfarm {

// What was typed after `leakfarm heap`.
struct HeapOptions {
  std::filesystem::path baseline;
  std::filesystem::path file;
  // Rows in a table. JSON has every class.
  size_t top = 20;
  bool json = false;
  heap::RetainerQuery query;
};

ExitCode RunHeapSummary(const HeapOptions& options);
ExitCode RunHeapDiff(const HeapOptions& options);
ExitCode RunHeapRetainers(const HeapOptions& options);

}  // namespace leakfarm
