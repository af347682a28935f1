#include "agent/slot.h"

#include "absl/strings/str_cat.h"
#include "agent/browser/page_target.h"
#include "agent/process/excerpt.h"
#include "agent/secrets.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

void CleanTexts(v1::Measurement& run) {
  const auto clean = [](std::string& text) { text = Excerpt(HideSecrets(text)); };
  if (run.has_failure()) clean(*run.mutable_failure()->mutable_message());
  for (v1::PageError& error : *run.mutable_page_errors()) clean(*error.mutable_message());
  for (std::string& warning : *run.mutable_warnings()) clean(warning);
}

}  // namespace

Slot::Slot(std::string chrome_program) : chrome_program_(std::move(chrome_program)) {}

Slot::~Slot() = default;

absl::StatusOr<std::string> Slot::Prepare(v1::Mode mode, v1::V8Setting v8,
                                          const std::stop_token& stop) {
  if (chrome_ == nullptr || chrome_->conditions().mode() != mode ||
      chrome_->conditions().v8() != v8) {
    chrome_.reset();
    ASSIGN_OR_RETURN(chrome_, Chrome::Launch(chrome_program_, mode, v8, stop));
  }
  return chrome_->conditions().chrome_version();
}

RunOutcome Slot::Run(const v1::RunSpec& spec, Site& site, const std::stop_token& stop,
                     const std::function<void(int)>& progress) {
  const v1::Conditions& pinned = spec.conditions();
  const auto open_target = [&]() -> absl::StatusOr<std::unique_ptr<Target>> {
    ASSIGN_OR_RETURN(const std::string version, Prepare(pinned.mode(), pinned.v8(), stop));
    if (version != pinned.chrome_version()) {
      return absl::UnavailableError(absl::StrCat("Chrome changed from ", pinned.chrome_version(),
                                                 " to ", version, "; restart the agent"));
    }
    ASSIGN_OR_RETURN(std::string url, site.Resolve(spec.flow().url(), stop));
    return OpenPageTarget(*chrome_, spec.flow(), std::move(url), stop);
  };

  RunOutcome outcome;
  try {
    outcome = Measure(open_target, spec.protocol(), progress);
  } catch (const Json::exception& error) {
    outcome.measurement.mutable_failure()->set_message(
        absl::StrCat("this Chrome's DevTools protocol is not as expected: ", error.what()));
  }
  // A hung or crashed page may have harmed its browser.
  if (outcome.measurement.has_failure()) chrome_.reset();
  CleanTexts(outcome.measurement);
  return outcome;
}

}  // namespace leakfarm
