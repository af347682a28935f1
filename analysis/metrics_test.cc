#include "analysis/metrics.h"

#include "gtest/gtest.h"

namespace leakfarm {
namespace {

TEST(Amount, HasThreeFigures) {
  EXPECT_EQ(FormatAmount(kJsHeapBytes, 0), "0 B");
  EXPECT_EQ(FormatAmount(kJsHeapBytes, -0.001), "0 B");
  EXPECT_EQ(FormatAmount(kJsHeapBytes, 999.7), "1 KB");
  EXPECT_EQ(FormatAmount(kJsHeapBytes, 41184), "41.2 KB");
  EXPECT_EQ(FormatAmount(kDomNodes, 1234), "1234");
  EXPECT_EQ(FormatAmount(kDomNodes, 1.0 / 7), "0.143");
}

TEST(Amount, ReadsWhatPeopleType) {
  for (const char* text :
       {"120 KB", "120kb", "0.12 MB", "120000", "120_000 B", "1.2e5", " 120\u00a0kB "}) {
    EXPECT_EQ(ParseAmount(kJsHeapBytes, text).value_or(-1), 120'000) << text;
  }
  EXPECT_EQ(*ParseAmount(kJsHeapBytes, "2 KiB"), 2048);
}

TEST(Amount, RefusesWhatIsAmbiguousOrWrong) {
  for (const char* text : {"1,200", "1,2 KB", "-5", "", "KB", "12 parsecs", "1e999", "nan"}) {
    EXPECT_FALSE(ParseAmount(kJsHeapBytes, text).ok()) << text;
  }
  EXPECT_FALSE(ParseAmount(kDomNodes, "3 KB").ok());
}

}  // namespace
}  // namespace leakfarm
