#pragma once

#include <span>

#include "proto/result.pb.h"

// The runs that follow a bad result, and need less than the first did.
namespace leakfarm {

// The protocol for the runs that confirm `run`, whose `result` is over budget. They stop at a
// nearer horizon if it is far over, and its curve there already gave the figure that it ended with.
v1::Protocol ConfirmingProtocol(const v1::Measurement& run, const v1::FlowResult& result);

// The protocol for a run that explains what `runs` measured, with snapshots around sustained
// growth.
v1::Protocol ExplainingProtocol(std::span<const v1::Measurement> runs);

// Adds the outcome of that run to `result`, with each finding's share of the measured leak.
void AddExplanation(const v1::Measurement& run, v1::FlowResult& result);

}  // namespace leakfarm
