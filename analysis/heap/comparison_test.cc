#include "analysis/heap/comparison.h"

#include "absl/strings/str_cat.h"
#include "analysis/heap/synthetic_heap.h"
#include "analysis/report/finding_text.h"
#include "gmock/gmock.h"

namespace leakfarm::heap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

v1::HeapDiff DiffOf(const SyntheticHeap& baseline, const SyntheticHeap& final) {
  return Comparison(baseline.Parsed(), final.Parsed()).Diff();
}

// Each finding as "summary | size | path".
std::vector<std::string> Findings(const SyntheticHeap& baseline, const SyntheticHeap& final) {
  const v1::HeapDiff diff = DiffOf(baseline, final);
  std::vector<std::string> lines;
  for (const v1::Finding& finding : diff.findings()) {
    lines.push_back(
        absl::StrCat(finding.summary(), " | ", finding.size(), " | ", FormatPath(finding.path())));
  }
  return lines;
}

TEST(Findings, ArrayThatSurvivedAndGrew) {
  SyntheticHeap baseline;
  const int array = baseline.AddUnder(baseline.AddUnder(1, "manager", "Timeouts"), "ids", "Array");
  baseline.Link(array, "internal", "elements", baseline.Add("array", "(object elements)", 100));
  SyntheticHeap final = baseline;
  final.objects.back().id = 99;
  final.objects.back().size = 900;
  EXPECT_THAT(
      Findings(baseline, final),
      ElementsAre("Array \"ids\" keeps growing | 800 | global → manager: Timeouts → ids: Array"));
  EXPECT_THAT(DiffOf(baseline, final).classes(), testing::IsEmpty()) << "as in DevTools";
}

TEST(Findings, WhatWasOnlyReplacedIsNone) {
  SyntheticHeap baseline;
  baseline.AddUnder(1, "view", "View", 5000);
  SyntheticHeap final = baseline;
  final.objects.back().id = 99;
  EXPECT_THAT(Findings(baseline, final), testing::IsEmpty());
}

TEST(Findings, OneForEachCauseAndTheLargestFirst) {
  SyntheticHeap baseline;
  const int small = baseline.AddUnder(1, "small", "Set"),
            index = baseline.AddUnder(1, "index", "Map");
  const int large = baseline.AddUnder(1, "large", "Array");
  SyntheticHeap final = baseline;
  for (int i = 0; i < 10; ++i) {
    final.Link(small, "element", "", final.Add("object", "Tag", 50));
    const int row = final.Add("object", "Row", 300), entry = final.Add("object", "Entry", 20);
    final.Link(large, "element", "", row);
    final.Link(index, "element", "", entry);
    final.Link(entry, "property", "row", row);
  }
  EXPECT_THAT(Findings(baseline, final),
              ElementsAre("Array \"large\" keeps growing | 3200 | global → large: Array → []: Row",
                          "Set \"small\" keeps growing | 500 | global → small: Set → []: Tag"));
  EXPECT_THAT(DiffOf(baseline, final).findings(0).also_held_by(), ElementsAre("Map \"index\""));
}

TEST(Findings, LongListIsFoldedInThePath) {
  SyntheticHeap baseline;
  int tail = baseline.AddUnder(1, "head", "Link");
  for (int i = 0; i < 500; ++i) tail = baseline.AddUnder(tail, "next", "Link");
  SyntheticHeap final = baseline;
  for (int i = 0; i < 100; ++i) tail = final.AddUnder(tail, "next", "Link");
  EXPECT_THAT(Findings(baseline, final),
              ElementsAre("property \"next\" of Link holds more and more | 1600 | global → head: "
                          "Link → next: Link (×501)"));
}

TEST(Comparison, WarnsOfFilesThatDoNotBelongTogether) {
  SyntheticHeap earlier;
  for (int i = 0; i < 50; ++i) earlier.AddUnder(1, "a", "Row" + std::to_string(i));
  SyntheticHeap later = earlier, other = earlier;
  later.AddUnder(1, "b", "Row");
  for (SyntheticHeap::Object& object : other.objects) object.id += 2;
  EXPECT_THAT(DiffOf(earlier, later).warnings(), testing::IsEmpty());
  EXPECT_THAT(DiffOf(later, earlier).warnings(), ElementsAre(HasSubstr("wrong order")));
  EXPECT_THAT(DiffOf(earlier, other).warnings(),
              ElementsAre(HasSubstr("cannot be from one process")));
}

}  // namespace
}  // namespace leakfarm::heap
