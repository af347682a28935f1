#include "agent/browser/display.h"

#include <poll.h>
#include <sys/random.h>

#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "agent/process/machine.h"
#include "agent/process/output.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

bool IsSet(const char* variable) {
  return !absl::NullSafeStringView(std::getenv(variable)).empty();
}

// An X authority file with one random cookie, so that other users cannot watch the display.
absl::Status WriteAuthority(const std::filesystem::path& file) {
  using namespace std::string_view_literals;
  // Any address family, no address, no display number; then each field after its 16-bit length.
  constexpr auto kEntry = "\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10"sv;
  std::string cookie(16, '\0');
  if (getentropy(cookie.data(), cookie.size()) != 0 ||
      !(std::ofstream(file) << kEntry << cookie << std::flush)) {
    return absl::UnavailableError(absl::StrCat("cannot write ", file.string()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Display> OpenDisplay(const std::filesystem::path& folder) {
  if (IsSet("DISPLAY") || IsSet("WAYLAND_DISPLAY")) return Display{};
  if (!FindProgram({"Xvfb"})) {
    return absl::UnavailableError("headed mode needs a display or Xvfb: install the xvfb package");
  }
  const std::filesystem::path authority = folder / "xauthority", log = folder / "xvfb.log";
  RETURN_IF_ERROR(WriteAuthority(authority));
  ASSIGN_OR_RETURN(SocketPair pipe, MakeSocketPair());
  // The screen is wide enough that the pointer, in its middle, is not over the window.
  ASSIGN_OR_RETURN(std::unique_ptr<Child> xvfb,
                   Child::Start({.arguments = {"Xvfb", "-displayfd", "3", "-auth", authority,
                                               "-nolisten", "tcp", "-screen", "0", "2800x1000x24"},
                                 .output = log,
                                 .descriptors = {{3, pipe.theirs.get()}},
                                 .grace = absl::Seconds(2)}));
  pipe.theirs = Descriptor();

  // Xvfb picks a free display, and writes its number and a line feed when it is ready.
  std::string number;
  pollfd readable = {.fd = pipe.ours.get(), .events = POLLIN};
  for (char next = 0; next != '\n'; number += next) {
    if (poll(&readable, 1, 30'000) != 1 || read(readable.fd, &next, 1) != 1) {
      return absl::UnavailableError("Xvfb did not start" + DescribeOutput(log));
    }
  }
  return Display{{{"DISPLAY", absl::StrCat(":", absl::StripAsciiWhitespace(number))},
                  {"XAUTHORITY", authority}},
                 std::move(xvfb)};
}

}  // namespace leakfarm
