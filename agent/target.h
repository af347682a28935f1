#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "proto/run.pb.h"

namespace leakfarm {

struct Reading {
  std::string metric;
  double value = 0;
  std::string target = "page";

  bool operator==(const Reading&) const = default;
};

// Every metric at one moment, always in the same order, with the JS heap first.
using Sample = std::vector<Reading>;

// A fresh process in which a flow can be repeated and measured.
// An Unavailable error is the machine's fault; any other is the flow's.
class Target {
 public:
  virtual ~Target() = default;

  // Brings the application to where an iteration starts.
  virtual absl::Status SetUp() = 0;
  virtual absl::Status Iterate() = 0;
  // Lets the application run by itself.
  virtual absl::Status Idle(absl::Duration duration) = 0;
  // Lets it settle, collects garbage and reads the metrics.
  virtual absl::StatusOr<Sample> TakeSample() = 0;
  // A sample after its short timers have run out. It cannot iterate after this.
  virtual absl::StatusOr<Sample> TakeRestedSample() = 0;

  // Adds what it noticed: errors, warnings and, if `run` has a failure, the line concerned.
  virtual void Audit(v1::Measurement& run) = 0;
  // A PNG of what a user would see, if there is such a thing.
  virtual std::optional<std::string> Screenshot() = 0;
};

}  // namespace leakfarm
