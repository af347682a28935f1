#include "cli/progress.h"

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"

namespace leakfarm {
namespace {

constexpr absl::Duration kRedrawEvery = absl::Milliseconds(80);
// CI services end a job that has been silent for long.
constexpr absl::Duration kLogEvery = absl::Seconds(20);
constexpr int kLinesAtMost = 8;
constexpr int kBarWidth = 24;

std::string Describe(const v1::JobEvent::Progress& progress) {
  std::string text = absl::StrFormat("%s: run %d of %d", progress.flow(), progress.runs_ended() + 1,
                                     progress.runs_planned());
  if (progress.iteration() > 0)
    absl::StrAppendFormat(&text, ", iteration %d", progress.iteration());
  return text;
}

}  // namespace

ProgressDisplay::ProgressDisplay(std::ostream& out, bool interactive, int flows)
    : out_(out),
      interactive_(interactive),
      flows_(flows),
      start_(absl::Now()),
      last_shown_(start_) {
  if (interactive_) Draw();
}

ProgressDisplay::~ProgressDisplay() { Erase(); }

void ProgressDisplay::Show(const v1::JobEvent& event) {
  if (event.has_progress()) running_[event.progress().flow()] = event.progress();
  if (event.has_flow_ended()) {
    running_.erase(event.flow_ended().name());
    ++flows_ended_;
  }
  const absl::Time now = absl::Now();
  if (interactive_) {
    if (now - last_shown_ < kRedrawEvery && !event.has_flow_ended()) return;
    Erase();
    Draw();
  } else if (event.has_flow_ended()) {
    out_ << absl::StrFormat("[%d/%d] %s: done at %.1f s\n", flows_ended_, flows_,
                            event.flow_ended().name(), absl::ToDoubleSeconds(now - start_));
  } else if (event.has_progress() && now - last_shown_ >= kLogEvery) {
    out_ << absl::StrFormat("[%d/%d] %s\n", flows_ended_, flows_, Describe(event.progress()));
  } else {
    return;
  }
  last_shown_ = now;
}

void ProgressDisplay::Draw() {
  // With wrapping off, each line takes one row, and so can be erased.
  std::string text = "\x1b[?7l";
  for (int cell = 0; cell < kBarWidth; ++cell)
    text += cell * flows_ < flows_ended_ * kBarWidth ? "█" : "░";
  absl::StrAppendFormat(&text, "  %d of %d flows, %.0f s\n", flows_ended_, flows_,
                        absl::ToDoubleSeconds(absl::Now() - start_));
  lines_drawn_ = 1;
  for (const auto& [flow, progress] : running_) {
    if (lines_drawn_ == kLinesAtMost) break;
    absl::StrAppendFormat(&text, "  %s\n", Describe(progress));
    ++lines_drawn_;
  }
  out_ << text + "\x1b[?7h" << std::flush;
}

void ProgressDisplay::Erase() {
  if (lines_drawn_ > 0) out_ << absl::StrFormat("\r\x1b[%dA\x1b[J", lines_drawn_) << std::flush;
  lines_drawn_ = 0;
}

}  // namespace leakfarm
