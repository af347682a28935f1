#pragma once

#include <string>
#include <vector>

#include "proto/job.pb.h"
#include "proto/result.pb.h"

// A result in words, for the terminal and both reports. All of it is plain text.
namespace leakfarm {

enum class Tone : uint8_t { kGood, kDoubtful, kBad };

struct Outcome {
  // "PASS"; and "passed", for a count of flows.
  const char* word;
  const char* summary;
  Tone tone;
};
Outcome OutcomeOf(const v1::FlowResult& flow, const v1::JobSpec& spec);

// "2 flows: 1 failed, 1 passed."
std::string TallyOf(const v1::JobResult& result, const v1::JobSpec& spec);

// "0 B (budget 32 B)".
std::string FigureAndBudget(const v1::MetricResult& metric);

// The longest of a flow's runs that has the metric's verdict, whose curve shows it best.
const v1::Measurement& TellingRun(const v1::FlowResult& flow, const v1::MetricResult& metric);

// "leaks: still growing after 100 iterations".
std::string ShapeOf(const v1::FlowResult& flow, const v1::MetricResult& metric);

// The page's errors and the audit's warnings, from all of a flow's runs.
std::vector<std::string> AuditNotes(const v1::FlowResult& flow);

// These two are for a flow that was measured. The first is how; the second, the smallest leak that
// its runs could have found.
std::string MethodOf(const v1::FlowResult& flow, const v1::Conditions& conditions);
std::string SensitivityOf(const v1::FlowResult& flow);

// "click #open".
std::string DescribeStep(const v1::Step& step);

// "Entry 4.1 KB".
std::string DescribeConstructor(const v1::Explanation::Constructor& constructor);

// The folder for a flow's files. A name that is not safe as one gets a suffix, to keep it apart.
std::string FolderOf(const std::string& flow);
inline constexpr char kBaselineFile[] = "baseline.heapsnapshot";
inline constexpr char kFinalFile[] = "final.heapsnapshot";
inline constexpr char kScreenshotFile[] = "failure.png";
inline constexpr char kMarkdownFile[] = "report.md";
inline constexpr char kHtmlFile[] = "report.html";

}  // namespace leakfarm
