#include "analysis/report/reports.h"

#include <algorithm>
#include <numeric>

#include "analysis/report/facts.h"
#include "analysis/report/flow_html.h"
#include "analysis/report/flow_markdown.h"
#include "analysis/report/page_html.h"
#include "analysis/report/view.h"
#include "re2/re2.h"

namespace leakfarm {
namespace {

using Template = kainjow::mustache::mustache;

std::string EscapeMarkdown(const std::string& text) {
  static const RE2 kLineBreak(R"(\s*\n\s*)");
  // Within a word, "_" is plain. "@", "#1", "://" and "www." would make links.
  static const RE2 kSpecial(R"([\\`*\[\]<>|&~$!@]|#(?:\d|\s|$)|\b_|_\b|^[-+=]|://)");
  static const RE2 kBareLink(R"((?i)(www)\.)");
  std::string escaped = text;
  RE2::GlobalReplace(&escaped, kLineBreak, " ");
  RE2::GlobalReplace(&escaped, kSpecial, R"(\\\0)");
  RE2::GlobalReplace(&escaped, kBareLink, R"(\1\\.)");
  return escaped;
}

}  // namespace

std::string HtmlReport(const v1::JobSpec& spec, const v1::JobResult& result) {
  // What needs attention comes first.
  std::vector<int> order(result.flows_size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int position) {
    return OutcomeOf(result.flows(position), spec).tone;
  });
  Template flow(kFlowHtml);
  std::string flows;
  for (const int position : order) flows += flow.render(FlowView(spec, result, position));

  View page = JobView(spec, result);
  page.set("flows_html", flows);
  return Template(kPageHtml).render(page);
}

std::string MarkdownReport(const v1::JobSpec& spec, const v1::JobResult& result, int position) {
  Template report(kFlowMarkdown);
  report.set_custom_escape(EscapeMarkdown);
  // Sections that are left out leave their blank lines behind.
  static const RE2 kBlankLines(R"(\n{3,})");
  std::string text = report.render(FlowView(spec, result, position));
  RE2::GlobalReplace(&text, kBlankLines, "\n\n");
  return text.substr(text.find('#'));
}

}  // namespace leakfarm
