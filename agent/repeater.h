#pragma once

#include <functional>
#include <memory>

#include "agent/target.h"
#include "proto/run.pb.h"

namespace leakfarm {

using TargetOpener = std::function<absl::StatusOr<std::unique_ptr<Target>>()>;

// Repeats a flow in one target at a time, and keeps count. `open_target` outlives it.
class Repeater {
 public:
  Repeater(const TargetOpener& open_target, const v1::Protocol& protocol);

  // Opens a new target, sets it up and warms it up.
  absl::Status Start();
  // Stops short of `goal` at the protocol's time limit.
  absl::Status IterateToward(int goal);
  // Fails at the time limit.
  absl::Status IterateTo(int goal);

  // Null if none could be opened.
  Target* target() const { return target_.get(); }
  // Iterations since the warm-up.
  int iteration() const { return iteration_; }

 private:
  const TargetOpener& open_target_;
  const int warmup_;
  const absl::Time deadline_;
  std::unique_ptr<Target> target_;
  int iteration_ = 0;
};

}  // namespace leakfarm
