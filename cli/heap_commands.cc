#include "cli/heap_commands.h"

#include "absl/strings/str_format.h"
#include "analysis/heap/comparison.h"
#include "analysis/heap/distances.h"
#include "analysis/heap/parser.h"
#include "analysis/heap/summary.h"
#include "analysis/metrics.h"
#include "analysis/report/finding_text.h"
#include "analysis/text.h"
#include "cli/json.h"

namespace leakfarm {
namespace {

std::string Size(double bytes) { return FormatAmount(kJsHeapBytes, bytes); }

std::string Grouped(uint64_t number) {
  std::string digits = std::to_string(number);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

template <typename Rows, typename Format>
std::string Table(const std::string& heading, const Rows& rows, size_t top, Format format) {
  std::string text = heading + "  Class\n";
  const int shown = static_cast<int>(std::min<size_t>(top, rows.size()));
  for (int i = 0; i < shown; ++i)
    absl::StrAppend(&text, format(rows[i]), "  ", OneLine(rows[i].name(), 70), "\n");
  if (shown < rows.size())
    absl::StrAppend(&text, Grouped(rows.size() - shown), " more; see --top or --json\n");
  return text;
}

std::string Format(const v1::HeapSummary& summary, size_t top) {
  constexpr char kColumns[] = "%10s %10s %12s %9s";
  return absl::StrCat(
      Size(summary.total_size()), " in ", Grouped(summary.node_count()), " objects\n\n",
      Table(absl::StrFormat(kColumns, "Retained", "Shallow", "Count", "Distance"),
            summary.classes(), top, [&](const v1::HeapSummary::Class& row) {
              const bool measured = row.distance() >= 0 && row.distance() < heap::kSystemDistance;
              return absl::StrFormat(kColumns, Size(row.retained_size()), Size(row.shallow_size()),
                                     Grouped(row.count()),
                                     measured ? std::to_string(row.distance()) : "-");
            }));
}

std::string Format(const v1::HeapDiff& diff, size_t top) {
  constexpr char kColumns[] = "%10s %12s %12s";
  std::string text = diff.findings().empty() ? "Nothing has grown.\n" : "What holds the growth:\n";
  for (const std::string& line : FindingLines(diff.findings(), top))
    absl::StrAppend(&text, "  ", line, "\n");
  if (diff.classes().empty()) return text;
  return absl::StrCat(text, "\n",
                      Table(absl::StrFormat(kColumns, "Change", "Added", "Removed"), diff.classes(),
                            top, [&](const v1::HeapDiff::Class& row) {
                              return absl::StrFormat(
                                  kColumns,
                                  (row.size_delta() > 0 ? "+" : "") + Size(row.size_delta()),
                                  Grouped(row.added_count()), Grouped(row.removed_count()));
                            }));
}

std::string Format(const v1::HeapRetainers& retainers, size_t) {
  std::string text;
  for (const v1::HeapRetainers::Group& group : retainers.groups()) {
    absl::StrAppend(&text, Size(group.retained_size()), " in ",
                    group.count() > 1 ? Grouped(group.count()) + " objects such as @" : "@",
                    group.id(), "\n  ", FormatPath(group.path()), "\n");
  }
  return text;
}

template <typename Result>
ExitCode Print(const absl::StatusOr<Result>& result, const HeapOptions& options) {
  if (!result.ok()) return ReportError(result.status());
  std::cout << (options.json ? ToJson(*result) : Format(*result, options.top));
  return ExitCode::kPassed;
}

}  // namespace

ExitCode RunHeapSummary(const HeapOptions& options) {
  absl::StatusOr<heap::Snapshot> snapshot = heap::LoadSnapshot(options.file);
  if (!snapshot.ok()) return ReportError(snapshot.status());
  return Print<v1::HeapSummary>(heap::Summarize(*std::move(snapshot)), options);
}

ExitCode RunHeapDiff(const HeapOptions& options) {
  const auto comparison = heap::Comparison::Load(options.baseline, options.file);
  if (!comparison.ok()) return ReportError(comparison.status());
  const v1::HeapDiff diff = (*comparison)->Diff();
  for (const std::string& warning : diff.warnings())
    std::cerr << "leakfarm: warning: " << warning << "\n";
  return Print<v1::HeapDiff>(diff, options);
}

ExitCode RunHeapRetainers(const HeapOptions& options) {
  const absl::StatusOr<heap::Snapshot> snapshot = heap::LoadSnapshot(options.file);
  if (!snapshot.ok()) return ReportError(snapshot.status());
  heap::RetainerQuery query = options.query;
  query.at_most = options.top;
  return Print(heap::FindRetainers(*snapshot, query), options);
}

}  // namespace leakfarm
