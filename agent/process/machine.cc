#include "agent/process/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace leakfarm {

int UsableSlots() {
  constexpr double kBytesPerSlot = 1e9;
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  // Without a limit these files say "max", which does not read as a number.
  if (double quota = 0, period = 0; std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) {
    cores = std::min(cores, std::ceil(quota / period));
  }
  if (double limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    memory = std::min(memory, limit);
  }
  return std::max(1, static_cast<int>(std::min(cores, memory / kBytesPerSlot)));
}

std::optional<std::string> FindProgram(std::initializer_list<const char*> names) {
  const absl::string_view folders = absl::NullSafeStringView(std::getenv("PATH"));
  for (const char* name : names) {
    for (const absl::string_view folder : absl::StrSplit(folders, ':', absl::SkipEmpty())) {
      std::string path = absl::StrCat(folder, "/", name);
      if (access(path.c_str(), X_OK) == 0) return path;
    }
  }
  return std::nullopt;
}

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace leakfarm
