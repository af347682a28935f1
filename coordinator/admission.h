#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "coordinator/scheduler.h"
#include "proto/job.pb.h"

namespace leakfarm {

Needs NeedsOf(const v1::JobSpec& spec);

// Checks a submission, and pins it to one exact Chrome among those that `agents` offer.
// InvalidArgument: it is malformed, or its budgets come from other conditions.
// FailedPrecondition: no agent matches. The message says what was asked for and what is there.
absl::StatusOr<v1::Conditions> Admit(const v1::JobSpec& spec, std::span<const v1::Agent> agents);

}  // namespace leakfarm
