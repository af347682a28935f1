#include "cli/interrupt.h"

#include <csignal>
#include <cstdlib>
#include <thread>

#include "cli/exit_code.h"

namespace leakfarm {

std::stop_token StopOnInterrupt() {
  signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // Under nohup it is ignored, and has to stay so.
  if (signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const std::stop_source source;
  std::thread([signals, source] {
    int number = 0;
    sigwait(&signals, &number);
    std::thread([source] { source.request_stop(); }).detach();
    sigwait(&signals, &number);
    // The watchdogs clean up after us.
    std::_Exit(static_cast<int>(ExitCode::kNoAnswer));
  }).detach();
  return source.get_token();
}

}  // namespace leakfarm
