#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "analysis/heap/classes.h"
#include "analysis/heap/matching.h"
#include "proto/heap.pb.h"

namespace leakfarm::heap {

// Two snapshots of one process.
class Comparison {
 public:
  // Fails as LoadSnapshot does.
  static absl::StatusOr<std::unique_ptr<Comparison>> Load(const std::filesystem::path& baseline,
                                                          const std::filesystem::path& final);
  Comparison(Snapshot baseline, Snapshot final);

  // DevTools' comparison view, with findings.
  v1::HeapDiff Diff() const;

  // The program's classes whose retained size grew most, with their growth in total.
  std::vector<v1::Explanation::Constructor> GrownConstructors(size_t at_most) const;

 private:
  struct Side {
    Snapshot snapshot;
    Classes classes;
    Column<uint32_t> sizes;
  };

  void DiffClasses(v1::HeapDiff& diff) const;

  Side baseline_;
  Side final_;
  Matching matching_;
  // By class of the baseline: the final snapshot's, which has them all.
  std::vector<ClassIndex> final_class_;
};

}  // namespace leakfarm::heap
