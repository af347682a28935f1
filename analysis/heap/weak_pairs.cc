#include "analysis/heap/weak_pairs.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "re2/re2.h"

namespace leakfarm::heap {

WeakPairs::WeakPairs(const Snapshot& snapshot) : is_pair_name_(snapshot.strings.size()) {
  // As in DevTools, a line break in an element's attribute makes the edge an ordinary one.
  static const RE2 kPairName(
      R"(\d+ / part of key \(.* @\d+\) -> value \(.* @\d+\) pair in WeakMap \(table @\d+\))");
  static const RE2 kLineBreak(R"([\r\x{2028}\x{2029}])");
  absl::flat_hash_map<absl::string_view, uint32_t> numbers;
  for (StringIndex index = 0; index < snapshot.strings.size(); ++index) {
    const absl::string_view name = snapshot.strings[index];
    if (!absl::EndsWith(name, ")") || !absl::ascii_isdigit(name[0])) continue;
    const re2::StringPiece text(name.data(), name.size());
    const size_t id = name.rfind('@') + 1;
    uint32_t table_id = 0;
    if (!RE2::FullMatch(text, kPairName) || RE2::PartialMatch(text, kLineBreak) ||
        !absl::SimpleAtoi(name.substr(id, name.size() - 1 - id), &table_id)) {
      continue;
    }
    is_pair_name_[index] = true;
    // The number in front is the edge's own.
    pairs_[index] = {numbers.try_emplace(name.substr(name.find(' ')), numbers.size()).first->second,
                     table_id};
  }
  count_ = numbers.size();
}

}  // namespace leakfarm::heap
