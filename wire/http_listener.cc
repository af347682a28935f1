#include "wire/http_listener.h"

#include <sys/socket.h>

#include "absl/strings/str_format.h"

namespace leakfarm {

absl::StatusOr<std::unique_ptr<HttpListener>> HttpListener::Start(
    const std::string& host, int port, httplib::Server::Handler handler) {
  std::unique_ptr<HttpListener> listener(new HttpListener);
  httplib::Server& server = listener->server_;
  server.Get(".*", std::move(handler));
  server.set_tcp_nodelay(true);
  // An open connection holds one of a few threads, and would delay stopping.
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  // This replaces the library's SO_REUSEPORT, with which a taken port goes unnoticed.
  server.set_socket_options([self = listener.get()](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    self->socket_ = socket;
  });
  if (port == 0) {
    listener->port_ = server.bind_to_any_port(host);
  } else if (server.bind_to_port(host, port)) {
    listener->port_ = port;
  }
  if (listener->port_ <= 0) {
    return absl::UnavailableError(
        absl::StrFormat("cannot listen on %s:%d; is the port in use?", host, port));
  }
  // The library's backlog of 5 makes a browser's sixth connection wait a second.
  listen(listener->socket_, SOMAXCONN);
  listener->thread_ = std::jthread([&server] { server.listen_after_bind(); });
  // A stop() before the loop has started would be lost.
  while (!server.is_running()) std::this_thread::yield();
  return listener;
}

HttpListener::~HttpListener() { server_.stop(); }

}  // namespace leakfarm
