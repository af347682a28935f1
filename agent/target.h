#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "analysis/source/script.h"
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

// A look into a target's heap and scripts, to explain a leak. Apart from the snapshots, what it
// cannot find out is left empty.
class Inspector {
 public:
  struct Frame {
    v1::SourceLocation place;
    v1::SourceLocation function_start;
  };
  // The stack that has added to a holder so far, innermost first.
  using StackReader = std::function<std::vector<Frame>()>;

  virtual ~Inspector() = default;

  // Until the next snapshot, which then has the stacks.
  virtual absl::Status TrackAllocations() = 0;
  // Hands a .heapsnapshot to `write` piece by piece.
  virtual absl::Status Snapshot(const std::function<void(absl::string_view)>& write) = 0;

  // Adds to a finding from the last snapshot what only the live objects can tell.
  virtual void Describe(v1::Finding& finding) = 0;
  // Null if its holder cannot be watched. The target's figures mean nothing after this.
  virtual StackReader Watch(const v1::Finding& finding) = 0;

  // The id of the script that a place is in.
  virtual std::string ScriptAt(const v1::SourceLocation& place) = 0;
  virtual std::optional<ScriptText> ReadScript(const std::string& id) = 0;
  // A URL's content, with the target's own credentials.
  virtual std::optional<std::string> Fetch(const std::string& url) = 0;
};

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

  virtual Inspector& inspector() = 0;
};

inline v1::Failure FailureOf(const absl::Status& error) {
  v1::Failure failure;
  failure.set_message(std::string(error.message()));
  failure.set_machine_fault(absl::IsUnavailable(error));
  return failure;
}

}  // namespace leakfarm
