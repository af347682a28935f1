#pragma once

#include <span>

#include "proto/budget.pb.h"
#include "proto/result.pb.h"

namespace leakfarm {

// Fills in `result`'s metrics, verdict and `passed` from `runs`, none of which failed. The last
// `deciding` runs decide. A metric passes within its limit in `budget` (which may be null), and
// without a limit if it is stable.
void Aggregate(std::span<const v1::Measurement> runs, size_t deciding, const v1::Budget* budget,
               v1::FlowResult& result);

}  // namespace leakfarm
