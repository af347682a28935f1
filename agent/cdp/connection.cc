#include "agent/cdp/connection.h"

#include <poll.h>

#include <array>

#include "absl/time/clock.h"
#include "re2/re2.h"

namespace leakfarm {

Connection::Connection(Descriptor socket) : socket_(std::move(socket)) {
  // A frozen Chrome must not block a write for ever.
  const timeval timeout = absl::ToTimeval(absl::Seconds(10));
  setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

Connection::Reply Connection::Send(const std::string& session, const std::string& method,
                                   Json params) {
  Json message = {{"id", ++last_id_}, {"method", method}, {"params", std::move(params)}};
  if (!session.empty()) message["sessionId"] = session;
  const std::string text = message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\0';
  broken_ =
      broken_ || send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text);
  return awaited_[last_id_] = std::make_shared<Reply::element_type>();
}

absl::Status Connection::Receive(absl::Time until) {
  const auto gone = [] { return absl::UnavailableError("Chrome has exited"); };
  if (broken_) return gone();
  pollfd readable = {.fd = socket_.get(), .events = POLLIN};
  const timespec timeout = absl::ToTimespec(std::max(absl::ZeroDuration(), until - absl::Now()));
  if (ppoll(&readable, 1, &timeout, nullptr) <= 0) return absl::OkStatus();

  std::array<char, 64 << 10> buffer;
  const ssize_t size = read(socket_.get(), buffer.data(), buffer.size());
  if (size <= 0) {
    broken_ = true;
    return gone();
  }
  std::string_view rest(buffer.data(), size);
  for (size_t end = 0; (end = rest.find('\0')) != std::string_view::npos;) {
    Dispatch(std::exchange(partial_message_, {}).append(rest.substr(0, end)));
    rest.remove_prefix(end + 1);
  }
  partial_message_ += rest;
  return absl::OkStatus();
}

void Connection::Dispatch(std::string text) {
  Json message = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (message.is_discarded()) {
    // A page's strings can hold half a surrogate pair, which Chrome sends and the parser refuses.
    static const RE2 kSurrogate(R"(\\ud[89a-f][0-9a-f]{2})");
    RE2::GlobalReplace(&text, kSurrogate, R"(\\ufffd)");
    message = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  }
  if (!message.is_object()) return;
  if (!message.contains("id")) {
    if (listener_) {
      listener_(message.value("sessionId", ""), message.value("method", ""), message["params"]);
    }
  } else if (const auto awaited = awaited_.extract(message["id"].get<int>())) {
    if (message.contains("error")) {
      awaited.mapped()->emplace(
          absl::FailedPreconditionError(message["error"].value("message", "")));
    } else {
      awaited.mapped()->emplace(absl::in_place, std::move(message["result"]));
    }
  }
}

}  // namespace leakfarm
