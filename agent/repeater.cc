#include "agent/repeater.h"

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "proto/status_macros.h"

namespace leakfarm {

Repeater::Repeater(const TargetOpener& open_target, const v1::Protocol& protocol)
    : open_target_(open_target),
      warmup_(protocol.warmup()),
      deadline_(absl::Now() + absl::Seconds(protocol.time_limit_seconds())) {}

absl::Status Repeater::Start() {
  target_.reset();
  iteration_ = -warmup_;
  ASSIGN_OR_RETURN(target_, open_target_());
  RETURN_IF_ERROR(target_->SetUp());
  return IterateTo(0);
}

absl::Status Repeater::IterateToward(int goal) {
  for (; iteration_ < goal && absl::Now() < deadline_; ++iteration_) {
    if (const absl::Status status = target_->Iterate(); !status.ok()) {
      const std::string when = iteration_ < 0
                                   ? absl::StrCat("warm-up iteration ", warmup_ + iteration_ + 1)
                                   : absl::StrCat("iteration ", iteration_ + 1);
      return {status.code(), absl::StrCat(status.message(), " (", when, ")")};
    }
  }
  return absl::OkStatus();
}

absl::Status Repeater::IterateTo(int goal) {
  RETURN_IF_ERROR(IterateToward(goal));
  if (iteration_ == goal) return absl::OkStatus();
  return absl::DeadlineExceededError(absl::StrCat("the time limit came ",
                                                  iteration_ < 0 ? "during the warm-up" : "first",
                                                  "; raise time_limit"));
}

}  // namespace leakfarm
