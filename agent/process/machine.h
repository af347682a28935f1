#pragma once

#include <initializer_list>
#include <optional>
#include <string>

namespace leakfarm {

// How many runs this machine can measure at once: one a core, as far as memory and a container's
// limits allow, and at least 1.
int UsableSlots();

// The path of the first of `names` that is a program on PATH.
std::optional<std::string> FindProgram(std::initializer_list<const char*> names);

std::string HostName();

}  // namespace leakfarm
