#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "agent/browser/chrome.h"
#include "agent/target.h"
#include "proto/suite.pb.h"

namespace leakfarm {

// A flow in a new page of `chrome`. `url` is a full one. `chrome` and `flow` outlive the target.
absl::StatusOr<std::unique_ptr<Target>> OpenPageTarget(Chrome& chrome, const v1::Flow& flow,
                                                       std::string url, std::stop_token stop);

}  // namespace leakfarm
