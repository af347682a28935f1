#pragma once

#include <kainjow/mustache.hpp>

#include "proto/job.pb.h"
#include "proto/result.pb.h"

// What the reports' templates are filled with. Every value is plain text, which a template escapes.
namespace leakfarm {

using View = kainjow::mustache::data;

View JobView(const v1::JobSpec& spec, const v1::JobResult& result);

// For the flow at this position in both.
View FlowView(const v1::JobSpec& spec, const v1::JobResult& result, int position);

}  // namespace leakfarm
