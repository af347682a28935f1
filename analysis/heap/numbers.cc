#include "analysis/heap/numbers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/numeric/int128.h"

// Highway compiles this file once for each instruction set, and picks one at run time.
// Its one-lane fallback cannot split a lane, so the emulated vectors stand in for it.
#define HWY_BROKEN_EMU128 0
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
  return BitsWhere(text, size, [wanted](auto block) HWY_ATTR {
    return hn::Eq(block, hn::Set(Bytes(), wanted));
  });
}

size_t CountCommasIn(const char* text, size_t size) {
  size_t count = 0;
  for (size_t at = 0; at < size; at += kStride)
    count += std::popcount(BitsOf(text + at, size - at, ','));
  return count;
}

// Each of `words` is the eight bytes that end with a number. Writes the value of its last run of
// digits, and may write a vector's worth more.
HWY_INLINE void ConvertWords(const uint64_t* words, size_t count, uint32_t* numbers) {
  const hn::CappedTag<uint64_t, 8> wide;
  const hn::Repartition<uint32_t, decltype(wide)> halves;
  const hn::Repartition<uint16_t, decltype(wide)> quarters;
  const hn::Rebind<uint32_t, decltype(wide)> narrow;
  for (size_t i = 0; i < count; i += hn::Lanes(wide)) {
    const auto word = hn::LoadU(wide, words + i);
    // Of the characters that are allowed, only digits have this bit. Spread its absence backwards.
    auto before = hn::AndNot(word, hn::Set(wide, 0x1010101010101010));
    before = hn::Or(before, hn::ShiftRight<8>(before));
    before = hn::Or(before, hn::ShiftRight<16>(before));
    before = hn::Or(before, hn::ShiftRight<32>(before));
    const auto digits = hn::AndNot(hn::Sub(before, hn::ShiftRight<4>(before)),
                                   hn::And(word, hn::Set(wide, 0x0F0F0F0F0F0F0F0F)));
    // Add neighbours: in pairs, in fours and in eights.
    const auto pairs =
        hn::ShiftRight<8>(hn::Mul(hn::BitCast(quarters, digits), hn::Set(quarters, 10 << 8 | 1)));
    const auto fours =
        hn::ShiftRight<16>(hn::Mul(hn::BitCast(halves, pairs), hn::Set(halves, 100 << 16 | 1)));
    const auto eights = hn::Add(hn::MulEven(fours, hn::Set(halves, 10'000)),
                                hn::ShiftRight<32>(hn::BitCast(wide, fours)));
    hn::StoreU(hn::TruncateTo(narrow, eights), narrow, numbers + i);
  }
}

// A bit for each place that follows nine digits or more.
HWY_INLINE uint64_t AfterNineDigits(uint64_t digits, uint64_t previous_digits) {
  absl::uint128 run = absl::MakeUint128(digits, previous_digits);
  for (const int length : {1, 2, 4, 1}) run &= run << length;
  return absl::Uint128High64(run << 1);
}

uint32_t LongNumberBefore(const char* end) {
  const char* start = end - 9;
  while (start[-1] >= '0' && start[-1] <= '9') --start;
  uint64_t value = 0;
  for (; start < end; ++start) value = std::min<uint64_t>(value * 10 + (*start - '0'), UINT32_MAX);
  return value;
}

// Returns SIZE_MAX if the text is malformed.
size_t ParseNumbersIn(const char* text, size_t size, uint32_t* numbers) {
  const Bytes bytes;
  constexpr size_t kBatch = 256;
  std::array<uint64_t, kBatch + kStride> words{};
  size_t count = 0, batched = 0, commas_seen = 0;
  std::vector<std::pair<size_t, uint32_t>> long_numbers;
  uint64_t errors = 0, previous_digits = 0, space_carry = 0;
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
    uint64_t ends = (digits << 1 | previous_digits >> 63) & ~digits;
    // Adding carries each end through the spaces after it, onto what has to be a comma.
    uint64_t next = 0;
    space_carry = __builtin_add_overflow(spaces, ends | space_carry, &next) ? 1 : 0;
    errors |= next & digits;
    commas_seen += std::popcount(commas);

    for (uint64_t rest = ends & AfterNineDigits(digits, previous_digits); rest != 0;
         rest &= rest - 1) {
      long_numbers.emplace_back(count + batched + std::popcount(ends & ((rest & -rest) - 1)),
                                LongNumberBefore(block + std::countr_zero(rest)));
    }
    previous_digits = digits;

    // A fixed number of copies, whether needed or not, is cheaper than a mispredicted loop.
    uint64_t* word = words.data() + batched;
    batched += std::popcount(ends);
    do {
#pragma GCC unroll 18
      for (int i = 0; i < 18; ++i) {
        std::memcpy(word++, block + std::countr_zero(ends) - 8, 8);
        ends &= ends - 1;
      }
    } while (ends != 0);
    if (batched < kBatch && left > kStride) continue;
    ConvertWords(words.data(), batched, numbers + count);
    count += std::exchange(batched, 0);
  }
  for (const auto& [index, value] : long_numbers) numbers[index] = value;
  return errors == 0 && commas_seen == count ? count : SIZE_MAX;
}

}  // namespace leakfarm::heap::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leakfarm::heap {

HWY_EXPORT(CountCommasIn);
HWY_EXPORT(ParseNumbersIn);

size_t CountCommas(const char* text, size_t size) {
  return HWY_DYNAMIC_DISPATCH(CountCommasIn)(text, size);
}

std::optional<size_t> ParseNumbers(const char* text, size_t size, uint32_t* numbers) {
  const size_t count = HWY_DYNAMIC_DISPATCH(ParseNumbersIn)(text, size, numbers);
  return count == SIZE_MAX ? std::nullopt : std::optional(count);
}

}  // namespace leakfarm::heap
#endif
