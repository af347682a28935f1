#pragma once

#include "proto/budget.pb.h"
#include "proto/run.pb.h"

namespace leakfarm {

// How `flow` is measured: the profile's values, then those that `budget` (if any) was calibrated
// with, then the flow's own.
v1::Protocol ProtocolFor(const v1::Flow& flow, v1::Profile profile, const v1::Budget* budget);

// The iteration after `iteration` at which a run takes its next sample. The gaps widen, since a
// collection costs as much as several iterations. 10, 20, 50 and the protocol's marks are all hit.
int NextSampleAt(int iteration, const v1::Protocol& protocol);

}  // namespace leakfarm
