#include "agent/browser/page_target.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "agent/browser/inspector.h"
#include "agent/browser/player.h"
#include "analysis/metrics.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

constexpr absl::Duration kDefaultStepTimeout = absl::Seconds(5);
// How much longer than a step's timeout the page may be busy before it counts as hung.
constexpr absl::Duration kBusyAllowance = absl::Seconds(10);
constexpr absl::Duration kCollectionTimeout = absl::Minutes(2);
constexpr int kCollectionsAtMost = 5;
constexpr absl::Duration kRest = absl::Seconds(30);

std::string ActionName(const v1::Step& step) {
  const auto* action = v1::Step::descriptor()->FindFieldByNumber(step.action_case());
  return action == nullptr ? "unknown" : action->name();
}

class PageTarget final : public Target {
 public:
  PageTarget(std::unique_ptr<Tab> tab, const v1::Flow& flow, std::string url,
             absl::Duration step_timeout)
      : tab_(std::move(tab)), player_(*tab_, step_timeout), flow_(flow), url_(std::move(url)) {}

  absl::Status SetUp() override {
    tab_->Send("Network.enable", {{"maxTotalBufferSize", 0}, {"maxResourceBufferSize", 0}});
    RETURN_IF_ERROR(player_.Navigate(url_));
    RETURN_IF_ERROR(PlayAll(flow_.setup(), "setup step"));
    tab_->Send("Network.disable");
    tab_->PinDocument();
    Json awaited_gone = Json::array();
    for (const v1::Step& step : flow_.steps()) {
      if (step.has_wait_gone()) awaited_gone.push_back(step.wait_gone());
    }
    return tab_->Drive("watch", Json::array({awaited_gone})).status();
  }

  absl::Status Iterate() override { return PlayAll(flow_.steps(), "step"); }

  absl::Status Idle(absl::Duration duration) override { return tab_->Pause(duration); }

  absl::StatusOr<Sample> TakeSample() override {
    // The last step has let the page settle, unless it has changed since.
    ASSIGN_OR_RETURN(const Json changed, tab_->Drive("prepareSample"));
    if (changed == true) RETURN_IF_ERROR(player_.Settle());
    return Collect();
  }

  absl::StatusOr<Sample> TakeRestedSample() override {
    // First at the pace of the page's requests. A request that never ends would stop that clock.
    for (const auto& [policy, timeout] :
         {std::pair{"pauseIfNetworkFetchesPending", absl::Seconds(1)},
          {"advance", absl::Seconds(20)}}) {
      const int spent = tab_->state().time_budgets_spent;
      tab_->Send("Emulation.setVirtualTimePolicy", {{"policy", policy},
                                                    {"budget", absl::ToDoubleMilliseconds(kRest)},
                                                    {"maxVirtualTimeTaskStarvationCount", 100}});
      ASSIGN_OR_RETURN(
          const bool rested,
          tab_->WaitFor([&] { return tab_->state().time_budgets_spent > spent; }, timeout));
      if (rested) break;
    }
    return Collect();
  }

  void Audit(v1::Measurement& run) override {
    for (const auto& [message, count] : tab_->state().errors) {
      v1::PageError& error = *run.add_page_errors();
      error.set_message(message);
      error.set_count(count);
    }
    if (run.has_failure()) {
      if (playing_ != nullptr) run.mutable_failure()->set_line(playing_->line());
      return;
    }
    for (const std::string& warning : player_.warnings()) run.add_warnings(warning);
    for (const Json& selector : tab_->Drive("neverSeen").value_or(Json::array())) {
      run.add_warnings(absl::StrFormat("wait_gone: \"%s\" was never seen, so it proves nothing",
                                       selector.get<std::string>()));
    }
  }

  std::optional<std::string> Screenshot() override { return tab_->Screenshot(); }

  Inspector& inspector() override { return inspector_; }

 private:
  absl::Status PlayAll(const google::protobuf::RepeatedPtrField<v1::Step>& steps,
                       const char* kind) {
    for (int i = 0; i < steps.size(); ++i) {
      playing_ = &steps[i];
      absl::Status played = player_.Play(steps[i]);
      if (played.ok() && !tab_->document_pinned()) played = player_.AwaitLoaded();
      // When a new document makes a command fail, Chrome says so just after.
      if (absl::IsFailedPrecondition(played)) {
        if (absl::Status cause = tab_->Pause(absl::Seconds(1)); !cause.ok()) played = cause;
      }
      if (!played.ok()) {
        return {played.code(), absl::StrFormat("%s %d (%s): %s", kind, i + 1, ActionName(steps[i]),
                                               played.message())};
      }
    }
    playing_ = nullptr;
    return absl::OkStatus();
  }

  // Collects until a reading agrees with the one before, or with the last sample: some memory is
  // freed only by a second collection, and a timer can leave garbage just before a reading.
  absl::StatusOr<Sample> Collect() {
    tab_->Send("Runtime.discardConsoleEntries");
    Sample lowest;
    for (int round = 0; round < kCollectionsAtMost; ++round) {
      RETURN_IF_ERROR(
          tab_->Await(tab_->Send("HeapProfiler.collectGarbage"), kCollectionTimeout).status());
      const Connection::Reply heap_reply = tab_->Send("Runtime.getHeapUsage");
      ASSIGN_OR_RETURN(const Json dom, tab_->Call("Memory.getDOMCounters"));
      ASSIGN_OR_RETURN(const Json heap, tab_->Await(heap_reply));
      Sample sample = {{kJsHeapBytes, heap.at("usedSize")},
                       {kArrayBufferBytes, heap.at("backingStorageSize")},
                       {kDomNodes, dom.at("nodes")},
                       {kListeners, dom.at("jsEventListeners")}};
      if (sample == previous_) return sample;
      if (sample == lowest) break;
      if (lowest.empty()) lowest = sample;
      for (size_t i = 0; i < sample.size(); ++i) {
        lowest[i].value = std::min(lowest[i].value, sample[i].value);
      }
    }
    return previous_ = lowest;
  }

  const std::unique_ptr<Tab> tab_;
  Player player_;
  PageInspector inspector_{*tab_};
  const v1::Flow& flow_;
  const std::string url_;
  const v1::Step* playing_ = nullptr;
  Sample previous_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Target>> OpenPageTarget(Chrome& chrome, const v1::Flow& flow,
                                                       std::string url, std::stop_token stop) {
  const absl::Duration step_timeout = flow.step_timeout_seconds() > 0
                                          ? absl::Seconds(flow.step_timeout_seconds())
                                          : kDefaultStepTimeout;
  ASSIGN_OR_RETURN(std::unique_ptr<Tab> tab,
                   Tab::Open(chrome, step_timeout + kBusyAllowance, std::move(stop)));
  return std::make_unique<PageTarget>(std::move(tab), flow, std::move(url), step_timeout);
}

}  // namespace leakfarm
