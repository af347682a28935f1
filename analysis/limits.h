#pragma once

namespace leakfarm {

// The limits of a job, which docs/reference.md states.
inline constexpr int kMaxFlows = 10'000;
inline constexpr int kMaxRuns = 1'000;
inline constexpr int kMaxIterations = 100'000;
// Fewer samples than these give have no shape to judge.
inline constexpr int kMinIterations = 4;
inline constexpr int kMinHorizon = 10;

}  // namespace leakfarm
