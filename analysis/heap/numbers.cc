#include "analysis/heap/numbers.h"

#include <algorithm>
#include <bit>
#include <cstring>

// Highway compiles this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analysis/heap/numbers.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace leakfarm::heap::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<uint8_t, 64>;
constexpr size_t kStride = 64;

// A bit for each of 64 bytes that passes `test`, without those from `size` on.
template <typename Test>
HWY_INLINE uint64_t BitsWhere(const char* text, size_t size, Test test) {
  const Bytes bytes;
  uint64_t bits = 0;
  for (size_t at = 0; at < kStride; at += hn::Lanes(bytes)) {
    uint64_t part = 0;
    hn::StoreMaskBits(bytes, test(hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(text + at))),
                      reinterpret_cast<uint8_t*>(&part));
    bits |= part << at;
  }
  return size < kStride ? bits & ((uint64_t{1} << size) - 1) : bits;
}

HWY_INLINE uint64_t BitsOf(const char* text, size_t size, char wanted) {
  return BitsWhere(text, size, [wanted](auto block) HWY_ATTR { return hn::Eq(block, hn::Set(Bytes(), wanted)); });
}

size_t CountCommasIn(const char* text, size_t size) {
  size_t count = 0;
  for (size_t at = 0; at < size; at += kStride) count += std::popcount(BitsOf(text + at, size - at, ','));
  return count;
}

// Writes where each number ends, and returns their count, or SIZE_MAX if the text is malformed.
size_t FindNumberEnds(const char* text, size_t size, uint32_t* ends) {
  const Bytes bytes;
  size_t count = 0, commas_seen = 0;
  uint64_t errors = 0, digit_carry = 0, space_carry = 0;
  for (size_t at = 0; at < size; at += kStride) {
    const char* block = text + at;
    const size_t left = size - at;
    const uint64_t commas = BitsOf(block, left, ',');
    const uint64_t digits = BitsWhere(block, left, [bytes](auto lanes) HWY_ATTR {
      return hn::Lt(hn::Sub(lanes, hn::Set(bytes, '0')), hn::Set(bytes, 10));
    });
    const uint64_t spaces = BitsOf(block, left, '\n') | BitsOf(block, left, ' ') |
                            BitsOf(block, left, '\r') | BitsOf(block, left, '\t');
    errors |= std::popcount(commas | digits | spaces) ^ std::min(left, kStride);
    uint64_t number_ends = (digits << 1 | digit_carry) & ~digits;
    digit_carry = digits >> 63;
    // Adding carries each end through the spaces after it, onto what has to be a comma.
    uint64_t next = 0;
    space_carry = __builtin_add_overflow(spaces, number_ends | space_carry, &next) ? 1 : 0;
    errors |= next & digits;
    commas_seen += std::popcount(commas);

    // A fixed number of writes, whether needed or not, is cheaper than a mispredicted loop.
    uint32_t* out = ends + count;
    count += std::popcount(number_ends);
    do {
#pragma GCC unroll 20
      for (int i = 0; i < 20; ++i) {
        *out++ = at + std::countr_zero(number_ends);
        number_ends &= number_ends - 1;
      }
    } while (number_ends != 0);
  }
  return errors == 0 && commas_seen == count ? count : SIZE_MAX;
}

uint32_t LongNumberBefore(const char* text, const char* end) {
  const char* start = end;
  while (start > text && start[-1] >= '0' && start[-1] <= '9') --start;
  uint64_t value = 0;
  for (; start < end; ++start) value = std::min<uint64_t>(value * 10 + (*start - '0'), UINT32_MAX);
  return value;
}

size_t ParseNumbersIn(const char* text, size_t size, uint32_t* numbers) {
  const size_t count = FindNumberEnds(text, size, numbers);
  if (count == SIZE_MAX) return count;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t end = numbers[i];
    uint64_t word = 0;
    std::memcpy(&word, text + end - 8, 8);
    // Of the characters that are allowed, only digits have this bit.
    const uint64_t others = ~word & 0x1010101010101010;
    if (others == 0 || end < 8) [[unlikely]] {
      numbers[i] = LongNumberBefore(text, text + end);
      continue;
    }
    // Keep the last run of digits, then add neighbours: in pairs, in fours and in eights.
    word &= uint64_t{0x0F0F0F0F0F0F0F0F} << (63 - std::countl_zero(others)) / 8 * 8 << 8;
    word = (word * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
    numbers[i] = (word * (uint64_t{10'000} << 32 | 1)) >> 32;
  }
  return count;
}

}  // namespace leakfarm::heap::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leakfarm::heap {

HWY_EXPORT(CountCommasIn);
HWY_EXPORT(ParseNumbersIn);

size_t CountCommas(const char* text, size_t size) { return HWY_DYNAMIC_DISPATCH(CountCommasIn)(text, size); }

std::optional<size_t> ParseNumbers(const char* text, size_t size, uint32_t* numbers) {
  const size_t count = HWY_DYNAMIC_DISPATCH(ParseNumbersIn)(text, size, numbers);
  return count == SIZE_MAX ? std::nullopt : std::optional(count);
}

}  // namespace leakfarm::heap
#endif
