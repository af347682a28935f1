#pragma once

#include <stop_token>

namespace leakfarm {

// Turns the first SIGINT, SIGTERM or SIGHUP into a stop request; a second ends the process at once.
// Call it before any other thread starts.
std::stop_token StopOnInterrupt();

}  // namespace leakfarm
