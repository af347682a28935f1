#pragma once

#include <map>
#include <ostream>
#include <string>

#include "absl/time/time.h"
#include "proto/farm.pb.h"

namespace leakfarm {

// Shows how a job is going: a few lines redrawn in place on a terminal, and plain lines in a log.
class ProgressDisplay {
 public:
  ProgressDisplay(std::ostream& out, bool interactive, int flows);
  // Erases what it drew.
  ~ProgressDisplay();

  void Show(const v1::JobEvent& event);

 private:
  void Draw();
  void Erase();

  std::ostream& out_;
  const bool interactive_;
  const int flows_;
  int flows_ended_ = 0;
  std::map<std::string, v1::JobEvent::Progress> running_;
  int lines_drawn_ = 0;
  const absl::Time start_;
  absl::Time last_shown_;
};

}  // namespace leakfarm
