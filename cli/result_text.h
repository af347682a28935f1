#pragma once

#include <filesystem>
#include <string>

#include "proto/job.pb.h"
#include "proto/result.pb.h"

namespace leakfarm {

struct ResultStyle {
  // As the user typed it, for "FILE:LINE".
  std::string suite_file;
  // Where the reports are.
  std::filesystem::path out;
  bool colour = false;
};

// A job's result for people: a line for each flow with what explains it below, then a summary.
// `result` has a flow for each of `spec`'s, in the same order.
std::string FormatResult(const v1::JobSpec& spec, const v1::JobResult& result,
                         const ResultStyle& style);

}  // namespace leakfarm
