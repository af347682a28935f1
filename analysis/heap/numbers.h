#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

// Most of a snapshot is lists of numbers. These read them with the widest vectors that the
// processor has.
namespace leakfarm::heap {

// Both read up to this many bytes before and after their text. Those before it are zero.
inline constexpr size_t kNumberTextPadding = 64;

size_t CountCommas(const char* text, size_t size);

// Parses whole numbers, each followed by a comma, with any white space between. Numbers over 32
// bits saturate. `numbers` has room for `size / 2 + 64`. Returns their count, or nothing if the
// text is anything else.
std::optional<size_t> ParseNumbers(const char* text, size_t size, uint32_t* numbers);

}  // namespace leakfarm::heap
