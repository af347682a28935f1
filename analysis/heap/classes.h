#pragma once

#include <string>
#include <vector>

#include "analysis/heap/shapes.h"

namespace leakfarm::heap {

using ClassIndex = uint32_t;

// What DevTools lists objects under. Constructors of one name from different places are different.
struct Class {
  std::string name;
  // Where its constructor is, from 0; the script is kNone if that is unknown.
  uint32_t script = kNone;
  uint32_t line = 0;
  uint32_t column = 0;

  // "SCRIPT:LINE:COLUMN", or empty.
  std::string Location() const;

  bool operator==(const Class&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Class& key) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), key.name, key.script, key.line, key.column);
  }
};

struct Classes {
  const std::string& NameOf(NodeIndex node) const { return all[of_node[node]].name; }

  std::vector<Class> all;
  Column<ClassIndex> of_node;
};

// A class's name without the notes in "Window [JSGlobalObject] / https://example.com".
absl::string_view PlainName(absl::string_view class_name);

// Plain objects are named by `interfaces`, which for a baseline are the final snapshot's.
Classes Classify(const Snapshot& snapshot, const Shapes& shapes,
                 const std::vector<Interface>& interfaces);

}  // namespace leakfarm::heap
