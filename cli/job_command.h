#pragma once

#include <stop_token>

#include "cli/exit_code.h"
#include "cli/job_spec.h"

namespace leakfarm {

// `leakfarm check` and `leakfarm calibrate`.
ExitCode RunJob(const JobOptions& options, const std::stop_token& stop);

}  // namespace leakfarm
