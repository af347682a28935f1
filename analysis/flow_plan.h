#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "proto/job.pb.h"
#include "proto/result.pb.h"

namespace leakfarm {

// What a job asks of one flow. The references outlive the call that takes it.
struct FlowTask {
  const v1::JobSpec& job;
  const v1::Flow& flow;
  // The flow's present budget, or null.
  const v1::Budget* budget;
  const v1::Conditions& conditions;
  // Today, as YYYY-MM-DD, for a new budget.
  std::string date;
};

using MoreRuns = std::vector<v1::Protocol>;

// Decides what a flow needs after `runs`: more runs, or nothing, and then it gives the result
// (without its `measurements`). Call it first with no runs, then whenever all that it asked for
// have ended or one has failed. It keeps no state, so stored runs are enough to resume or audit.
using FlowPlan = std::variant<MoreRuns, v1::FlowResult>;
FlowPlan PlanFlow(const FlowTask& task, std::span<const v1::Measurement> runs);

}  // namespace leakfarm
