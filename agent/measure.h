#pragma once

#include <functional>
#include <optional>
#include <string>

#include "agent/repeater.h"
#include "proto/run.pb.h"

namespace leakfarm {

struct RunOutcome {
  v1::Measurement measurement;
  // A PNG of the target, if the run failed.
  std::optional<std::string> screenshot;
};

// The measuring loop: warms a new target up, then iterates and samples until every metric has a
// verdict or the time is up. `progress` is told the iteration of each sample. It never holds more
// than one target at a time.
RunOutcome Measure(const TargetOpener& open_target, const v1::Protocol& protocol,
                   const std::function<void(int)>& progress);

}  // namespace leakfarm
