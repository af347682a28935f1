#pragma once

#include <string>
#include <vector>

#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

// A name that plain objects go by, such as "{id, title}".
struct Interface {
  std::string name;
  std::vector<std::string> properties;
};

// The different lists of properties that a snapshot's plain objects have. The snapshot outlives it.
class Shapes {
 public:
  struct Member {
    NodeIndex node;
    uint32_t shape;
  };

  explicit Shapes(const Snapshot& snapshot);

  // Every plain object.
  const std::vector<Member>& members() const { return members_; }

  // The names that enough objects share, the commonest first.
  std::vector<Interface> InferInterfaces() const;

  // By shape: the position of the longest of `interfaces` whose properties it has, or kNone.
  std::vector<uint32_t> Match(const std::vector<Interface>& interfaces) const;

 private:
  struct Shape {
    std::vector<StringIndex> properties;
    size_t objects = 0;
  };

  const Snapshot& snapshot_;
  std::vector<Shape> shapes_;
  std::vector<Member> members_;
};

}  // namespace leakfarm::heap
