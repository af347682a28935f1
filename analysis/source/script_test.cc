#include "analysis/source/script.h"

#include "analysis/source/ownership.h"
#include "gtest/gtest.h"

namespace leakfarm {
namespace {

// Columns 9, 13 and 17 of the code are `a`, `b` and the call. They map to lines 1, 3 and 3.
constexpr char kCode[] = "function a(){b=b.concat(1)}";
constexpr char kMap[] =
    R"({"version": 3, "sourceRoot": "../src", "sources": ["é.ts"], "sourcesContent": [null],
  "names": ["remember", "history"], "mappings": "SAASA,IAEPC,IAAQ"})";

v1::SourceLocation At(int line, int column) {
  v1::SourceLocation place;
  place.set_line(line);
  place.set_column(column);
  place.set_function("a");
  return place;
}

Script ScriptOf(const std::string& code, const std::string& map, int line = 0, int column = 0) {
  return {{"http://host/assets/app.js?v=1", code, "", line, column},
          SourceMap::Parse(map),
          "http://host/assets/app.js.map"};
}

TEST(Script, GivesTheOriginalFileLineAndNames) {
  const Script script = ScriptOf(kCode, kMap);
  const v1::SourceLocation original = script.Original(At(1, 18), At(1, 11));
  EXPECT_EQ(original.file(), "src/é.ts");
  EXPECT_EQ(original.line(), 3);
  EXPECT_EQ(original.function(), "remember");
  EXPECT_EQ(original.owner(), v1::SourceLocation::OWNER_APP);
  EXPECT_EQ(script.FindAssignment("b", At(1, 11))->column(), 14);
  EXPECT_EQ(script.OriginalName("b", At(1, 14)), "history");
}

TEST(Script, FollowsSectionsWideCharactersAndInlineOffsets) {
  const std::string indexed =
      std::string(R"({"sections": [{"offset": {"line": 1, "column": 5}, "map": )") + kMap + "}]}";
  const Script script = ScriptOf(std::string("\n'😀';") + kCode, indexed, 10, 8);
  EXPECT_EQ(script.Original(At(12, 23), At(12, 16)).function(), "remember");
  EXPECT_EQ(script.Original(At(11, 9), At(11, 9)).file(), "assets/app.js");
}

TEST(Script, AssignmentInAnotherFunctionIsNotFound) {
  EXPECT_EQ(
      ScriptOf("function a(){c.b=1;b==2}function c(){b=1}", "").FindAssignment("b", At(1, 11)),
      std::nullopt);
}

TEST(SourceMap, WhatIsNotOneIsRefused) {
  for (const char* json : {"", "<html>", "[]", R"({"sources": [], "mappings": "AAAA"})",
                           R"({"sources": ["a"], "mappings": "AAAAC"})",
                           R"({"sources": ["a"], "mappings": "gggggggggA"})"}) {
    EXPECT_FALSE(SourceMap::Parse(json)) << json;
  }
}

TEST(Ownership, ComesFromThePath) {
  const auto owner = [](const std::string& path) {
    v1::SourceLocation location;
    AssignPackage(path, location);
    return location.ShortDebugString();
  };
  EXPECT_EQ(owner("src/node_modules_list.js"), "");
  EXPECT_EQ(owner("node_modules/.pnpm/a@1/node_modules/@acme/charts/x.js"),
            R"(owner: OWNER_DEPENDENCY package: "@acme/charts")");
  EXPECT_EQ(owner("webpack://app/./node_modules/react-dom/index.js"),
            R"(owner: OWNER_FRAMEWORK package: "react-dom")");
  EXPECT_EQ(owner("https://cdn.example/lib/vue@3.5.6/dist/vue.js"),
            R"(owner: OWNER_FRAMEWORK package: "vue")");
}

}  // namespace
}  // namespace leakfarm
