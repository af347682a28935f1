#include "analysis/heap/parser.h"

#include <fstream>

#include "absl/strings/str_replace.h"
#include "analysis/heap/synthetic_heap.h"
#include "gmock/gmock.h"

namespace leakfarm::heap {
namespace {

using testing::HasSubstr;

std::string Refusal(const std::string& text) { return ParseText(text).status().ToString(); }

std::string RefusalWith(const std::string& from, const std::string& to) {
  return Refusal(absl::StrReplaceAll(SyntheticHeap().Text(), {{from, to}}));
}

TEST(Parser, ReadsEveryRecordHoweverTheBytesArrive) {
  std::mt19937 random(1);
  const SyntheticHeap heap = SyntheticHeap::Random(random, 40'000);
  const std::string text = heap.Text();
  const std::string windows =
      "\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", "\r\n  "}}) + "\r\n";
  for (const auto& [content, piece] : {std::pair{text, SIZE_MAX}, {text, 7}, {windows, 4099}}) {
    const Snapshot snapshot = ParseText(content, piece).value();
    ASSERT_EQ(snapshot.node_count(), heap.objects.size());
    for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
      const SyntheticHeap::Object& object = heap.objects[node];
      ASSERT_EQ(snapshot.id[node], object.id);
      ASSERT_EQ(snapshot.self_size[node], object.size);
      ASSERT_THAT(std::string(snapshot.NameOf(node)), testing::EndsWith(object.name));
      ASSERT_EQ(snapshot.EdgesOf(node).size(), object.references.size());
      for (size_t i = 0; i < object.references.size(); ++i) {
        ASSERT_EQ(snapshot.edges[snapshot.first_edge[node] + i].to(), object.references[i].to);
      }
    }
  }
}

TEST(Parser, DecodesEscapesAndHalfPairs) {
  const std::string text = absl::StrReplaceAll(
      SyntheticHeap().Text(), {{R"("global")", R"("a\n\"\u00E9\ud83d\ude00\ud83d\u0041\ud83d")"}});
  EXPECT_EQ(ParseText(text, 3)->NameOf(1), "a\n\"é😀\uFFFDA\uFFFD");
}

TEST(Parser, EveryTruncationIsRefused) {
  const std::string text = SyntheticHeap().Text();
  for (size_t size = 12; size < text.size(); ++size) {
    ASSERT_THAT(Refusal(text.substr(0, size)), HasSubstr("cut off")) << size;
  }
}

TEST(Parser, SaysWhatIsWrong) {
  EXPECT_THAT(Refusal(R"({"nodes": [], "startTime": 0})"), HasSubstr("not a V8 heap snapshot"));
  EXPECT_THAT(Refusal("\x89PNG"), HasSubstr("not a V8 heap snapshot"));
  EXPECT_THAT(Refusal(R"({"snapshot":)" + std::string(9999, '[') + std::string(9999, ']') + "}"),
              HasSubstr("header"));
  EXPECT_THAT(Refusal(SyntheticHeap().Text() + "{}"), HasSubstr("more data follows"));
  EXPECT_THAT(RefusalWith(R"("node_count":2)", R"("node_count":400000000)"),
              HasSubstr("there are 2, and its header counts"));
  EXPECT_THAT(RefusalWith(R"("node_count":2)", R"("node_count":1)"),
              HasSubstr("more of them than its header counts"));
  EXPECT_THAT(RefusalWith(R"("node_count":2)", R"("node_count":-2)"),
              HasSubstr("node_count is not a number"));
  EXPECT_THAT(RefusalWith(R"("edges":[5,1,7)", R"("edges":[5,1,14)"),
              HasSubstr("edges: a type, name or node is out of range"));
  EXPECT_THAT(RefusalWith(R"("edges":[5,1,7)", R"("edges":[5,1,8)"), HasSubstr("out of range"));
  EXPECT_THAT(RefusalWith(R"("edges":[5,1,7)", R"("edges":[5,99,7)"),
              HasSubstr("a string that it does not hold"));
  EXPECT_THAT(RefusalWith(R"("edges":[5,1,7)", R"("edges":[5,x,7)"),
              HasSubstr("expected whole numbers"));
  EXPECT_THAT(RefusalWith("self_size", "size"), HasSubstr("lack \"self_size\""));
}

TEST(Parser, ReadsCompressedFilesAndNamesThoseThatItCannot) {
  const std::string file = testing::TempDir() + "/heap";
  std::mt19937 random(1);
  CompressedWriter writer(file);
  writer.Write(SyntheticHeap::Random(random, 5000).Text());
  ASSERT_TRUE(writer.Close().ok());
  EXPECT_EQ(LoadSnapshot(file)->node_count(), 5000);
  std::filesystem::resize_file(file, std::filesystem::file_size(file) / 2);
  EXPECT_THAT(LoadSnapshot(file).status().ToString(), HasSubstr("cut off"));
  std::filesystem::resize_file(file, 0);
  EXPECT_THAT(LoadSnapshot(file).status().ToString(), HasSubstr("heap: the file is empty"));
  EXPECT_THAT(LoadSnapshot(file + "x").status().ToString(), HasSubstr("No such file"));
}

TEST(Parser, DamageIsRefusedOrAnalysedWithoutACrash) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string text = SyntheticHeap::Random(random, 30).Text();
    for (int i = 0; i < 2; ++i) {
      const size_t digit = text.find_first_of("0123456789", random() % text.size());
      if (digit != text.npos) text[digit] = static_cast<char>('0' + random() % 10);
    }
    accepted += ParseText(text).ok() ? 1 : 0;
    AnalyseAnything(text + '\0' + SyntheticHeap::Random(random, 35).Text());
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace leakfarm::heap
