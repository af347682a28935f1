#include "agent/slot.h"

#include <fstream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "agent/browser/page_target.h"
#include "agent/explain.h"
#include "agent/measure.h"
#include "agent/secrets.h"
#include "analysis/text.h"
#include "proto/status_macros.h"
#include "wire/blob_client.h"

namespace leakfarm {
namespace {

using google::protobuf::FieldDescriptor;

std::string Cleaned(const std::string& text) { return Excerpt(HideSecrets(text)); }

void CleanEveryText(google::protobuf::Message& message) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool is_text = field->type() == FieldDescriptor::TYPE_STRING;
    if (field->is_map() || (!is_text && field->type() != FieldDescriptor::TYPE_MESSAGE)) continue;
    if (!field->is_repeated()) {
      is_text ? access.SetString(&message, field, Cleaned(access.GetString(message, field)))
              : CleanEveryText(*access.MutableMessage(&message, field));
      continue;
    }
    for (int i = 0; i < access.FieldSize(message, field); ++i) {
      is_text ? access.SetRepeatedString(&message, field, i,
                                         Cleaned(access.GetRepeatedString(message, field, i)))
              : CleanEveryText(*access.MutableRepeatedMessage(&message, field, i));
    }
  }
}

// All that comes from the page.
void CleanTexts(v1::Measurement& run) {
  if (run.has_failure()) CleanEveryText(*run.mutable_failure());
  if (run.has_explanation()) CleanEveryText(*run.mutable_explanation());
  for (v1::PageError& error : *run.mutable_page_errors()) CleanEveryText(error);
  for (v1::Finding& finding : *run.mutable_findings()) CleanEveryText(finding);
  for (std::string& warning : *run.mutable_warnings()) warning = Cleaned(warning);
}

v1::Measurement MeasureAndUpload(const TargetOpener& open_target, const RunContext& context) {
  RunOutcome outcome = Measure(open_target, context.spec.protocol(), context.progress);
  CleanTexts(outcome.measurement);
  if (outcome.screenshot) {
    std::istringstream png(*outcome.screenshot);
    outcome.measurement.mutable_failure()->set_screenshot(
        UploadBlob(context.channel, png).value_or(""));
  }
  return std::move(outcome.measurement);
}

absl::StatusOr<v1::Measurement> ExplainAndUpload(const TargetOpener& open_target,
                                                 const RunContext& context) {
  ASSIGN_OR_RETURN(const std::unique_ptr<ScratchFolder> scratch, ScratchFolder::Create());
  ExplainFiles files = {scratch->path() / "baseline", scratch->path() / "final"};
  ASSIGN_OR_RETURN(files.source_maps, context.site.SourceMaps());
  ASSIGN_OR_RETURN(v1::Measurement run, Explain(open_target, context.spec.protocol(), files));
  CleanTexts(run);
  std::ifstream baseline(files.baseline, std::ios::binary), final(files.final, std::ios::binary);
  ASSIGN_OR_RETURN(*run.mutable_explanation()->mutable_baseline_snapshot(),
                   UploadBlob(context.channel, baseline));
  ASSIGN_OR_RETURN(*run.mutable_explanation()->mutable_final_snapshot(),
                   UploadBlob(context.channel, final));
  return run;
}

absl::StatusOr<v1::Measurement> Perform(const TargetOpener& open_target,
                                        const RunContext& context) try {
  if (context.spec.protocol().has_explain()) return ExplainAndUpload(open_target, context);
  return MeasureAndUpload(open_target, context);
} catch (const Json::exception& error) {
  return absl::InternalError(
      absl::StrCat("this Chrome's DevTools protocol is not as expected: ", error.what()));
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("the agent ran out of memory");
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

v1::Measurement Slot::Run(const RunContext& context) {
  const v1::Conditions& pinned = context.spec.conditions();
  const auto open_target = [&]() -> absl::StatusOr<std::unique_ptr<Target>> {
    ASSIGN_OR_RETURN(const std::string version, Prepare(pinned.mode(), pinned.v8(), context.stop));
    if (version != pinned.chrome_version()) {
      return absl::UnavailableError(absl::StrCat("Chrome changed from ", pinned.chrome_version(),
                                                 " to ", version, "; restart the agent"));
    }
    ASSIGN_OR_RETURN(std::string url,
                     context.site.Resolve(context.spec.flow().url(), context.stop));
    return OpenPageTarget(*chrome_, context.spec.flow(), std::move(url), context.stop);
  };

  const absl::Time start = absl::Now();
  absl::StatusOr<v1::Measurement> performed = Perform(open_target, context);
  v1::Measurement run;
  if (performed.ok()) {
    run = *std::move(performed);
  } else {
    *run.mutable_failure() = FailureOf(performed.status());
    CleanTexts(run);
  }
  run.set_duration_seconds(absl::ToDoubleSeconds(absl::Now() - start));
  // A hung or crashed page may have harmed its browser.
  if (run.has_failure()) chrome_.reset();
  return run;
}

}  // namespace leakfarm
