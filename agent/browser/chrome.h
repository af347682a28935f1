#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "agent/browser/display.h"
#include "agent/cdp/connection.h"
#include "agent/process/scratch_folder.h"
#include "proto/run.pb.h"

namespace leakfarm {

inline constexpr int kViewportWidth = 1280;
inline constexpr int kViewportHeight = 720;

// A running Chrome with a profile of its own. Nothing of it outlives this object or this process.
class Chrome {
 public:
  // Starts `program` or, if that is empty, the best Chrome on PATH for the mode.
  static absl::StatusOr<std::unique_ptr<Chrome>> Launch(std::string program, v1::Mode mode,
                                                        v1::V8Setting v8,
                                                        const std::stop_token& stop);

  Connection& connection() { return *connection_; }
  const v1::Conditions& conditions() const { return conditions_; }

  // The headless shell draws a frame whenever we ask for one and at no other time, which is several
  // times faster than waiting for the next of 60 a second.
  bool draws_on_demand() const { return draws_on_demand_; }

 private:
  Chrome() = default;

  v1::Conditions conditions_;
  bool draws_on_demand_ = false;
  // Destroyed from the bottom up.
  std::unique_ptr<ScratchFolder> scratch_;
  Display display_;
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Child> process_;
};

}  // namespace leakfarm
