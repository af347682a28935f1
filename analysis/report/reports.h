#pragma once

#include <string>

#include "proto/job.pb.h"
#include "proto/result.pb.h"

// `result` has a flow for each of `spec`'s, in the same order. Both link to each flow's folder.
namespace leakfarm {

// One page for the job, with no scripts and nothing to fetch.
std::string HtmlReport(const v1::JobSpec& spec, const v1::JobResult& result);

// For the flow at `position`: the draft of a bug report if it leaks, and else what was seen.
std::string MarkdownReport(const v1::JobSpec& spec, const v1::JobResult& result, int position);

}  // namespace leakfarm
