#include "analysis/heap/weak_pairs.h"

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

namespace leakfarm::heap {

// "3 / part of key (Row @71) -> value (Object @73) pair in WeakMap (table @69)"
WeakPairs::WeakPairs(const Snapshot& snapshot) : is_pair_name_(snapshot.strings.size()) {
  constexpr absl::string_view kTable = ") pair in WeakMap (table @";
  absl::flat_hash_map<absl::string_view, uint32_t> numbers;
  for (StringIndex index = 0; index < snapshot.strings.size(); ++index) {
    absl::string_view name = snapshot.strings[index];
    if (!absl::ConsumeSuffix(&name, ")")) continue;
    const size_t slot_digits = std::min(name.find_first_not_of("0123456789"), name.size());
    name.remove_prefix(slot_digits);
    if (slot_digits == 0 || !absl::StartsWith(name, " / part of key (")) continue;
    const size_t table = name.rfind(kTable);
    uint32_t table_id = 0;
    if (table == name.npos || !absl::SimpleAtoi(name.substr(table + kTable.size()), &table_id))
      continue;
    is_pair_name_[index] = true;
    pairs_[index] = {numbers.try_emplace(name, numbers.size()).first->second, table_id};
  }
  count_ = numbers.size();
}

}  // namespace leakfarm::heap
