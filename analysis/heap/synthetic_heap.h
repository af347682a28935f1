#pragma once

#include <random>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

// For tests: a heap that is put together by hand, and written as V8 writes it.
struct SyntheticHeap {
  struct Reference {
    std::string type;
    std::string name;
    int to;
  };
  struct Object {
    std::string type;
    std::string name;
    uint32_t size;
    uint32_t id;
    int detachedness = 0;
    std::vector<Reference> references;
  };

  // The root, and as object 1 a global object.
  SyntheticHeap();
  // Every kind of node and edge, joined at random.
  static SyntheticHeap Random(std::mt19937& random, int objects);

  int Add(const std::string& type, const std::string& name, uint32_t size);
  void Link(int from, const std::string& type, const std::string& name, int to);
  // A new object under a property.
  int AddUnder(int owner, const std::string& property, const std::string& name, uint32_t size = 16);

  std::string Text() const;
  Snapshot Parsed() const;

  std::vector<Object> objects;
};

// Hands `text` to the parser `piece` bytes at a time.
absl::StatusOr<Snapshot> ParseText(absl::string_view text, size_t piece = SIZE_MAX);

// Runs every analysis on whatever parses. A zero byte separates a baseline from a final snapshot.
void AnalyseAnything(absl::string_view text);

}  // namespace leakfarm::heap
