#pragma once

#include <string>
#include <vector>

#include "proto/heap.pb.h"

// Findings in words, for the terminal and both reports. All of it is plain text.
namespace leakfarm {

// "Window → history: Array → []: Entry".
std::string FormatPath(const google::protobuf::RepeatedPtrField<v1::PathStep>& path);

// "4.1 KB, 9 DOM nodes: 98% of the leak".
std::string FormatGrowth(const v1::Finding& finding);

// "src/chart.js:20 in showSales (your code)".
std::string FormatLocation(const v1::SourceLocation& location);

// What is known of a finding beside its summary and path, each with its label.
struct Fact {
  std::string label;
  std::string text;
};
std::vector<Fact> FactsOf(const v1::Finding& finding);

// The first `at_most` findings as numbered paragraphs.
std::vector<std::string> FindingLines(
    const google::protobuf::RepeatedPtrField<v1::Finding>& findings, size_t at_most);

}  // namespace leakfarm
