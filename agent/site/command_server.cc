#include "agent/site/command_server.h"

#include <netinet/in.h>

#include <optional>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "agent/process/output.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

constexpr absl::Duration kStartTimeout = absl::Minutes(2);

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

absl::StatusOr<int> FreePort() {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
    return absl::UnavailableError("there is no free port");
  }
  return ntohs(address.sin_port);
}

template <typename Address>
bool Accepts(int family, const Address& address) {
  const Descriptor probe(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  return connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

// A server that listens on "localhost" takes one of the two loopback addresses.
std::optional<std::string> ListeningUrl(int port) {
  if (Accepts(AF_INET, Loopback(port))) return absl::StrFormat("http://127.0.0.1:%d", port);
  const sockaddr_in6 six = {
      .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
  if (Accepts(AF_INET6, six)) return absl::StrFormat("http://[::1]:%d", port);
  return std::nullopt;
}

}  // namespace

absl::StatusOr<CommandServer> StartCommandServer(const v1::ServeCommand& command,
                                                 const std::filesystem::path& folder,
                                                 const std::filesystem::path& log,
                                                 const std::stop_token& stop) {
  const auto failure = [&](const std::string& cause) {
    return absl::AbortedError(
        absl::StrFormat("serve: \"%s\" %s%s", command.command(), cause, DescribeOutput(log)));
  };
  ASSIGN_OR_RETURN(const int port, command.port() > 0 ? command.port() : FreePort());
  if (ListeningUrl(port)) {
    return failure(absl::StrFormat("cannot have port %d: something else listens there", port));
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Child> process,
                   Child::Start({.arguments = {"/bin/sh", "-c", command.command()},
                                 .folder = folder,
                                 .environment = {{"PORT", std::to_string(port)}},
                                 .output = log,
                                 .grace = absl::Seconds(2)}));
  for (const absl::Time deadline = absl::Now() + kStartTimeout; absl::Now() < deadline;) {
    if (stop.stop_requested()) return absl::CancelledError("the run was stopped");
    if (auto url = ListeningUrl(port)) return CommandServer{std::move(process), *std::move(url)};
    if (const std::optional<int> code = process->ExitCode()) {
      return failure(
          absl::StrFormat("exited with code %d before it listened on port %d", *code, port));
    }
    absl::SleepFor(absl::Milliseconds(5));
  }
  return failure(absl::StrFormat(
      "did not listen on $PORT (%d) within %d s; if it has a port of its own, set serve.port", port,
      absl::ToInt64Seconds(kStartTimeout)));
}

}  // namespace leakfarm
