#include "analysis/growth.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace leakfarm {
namespace {

using Curve = std::span<const Point>;

// A collection's store grows by a factor of up to 2, so a staircase has a step in any stretch in
// which the page's age grows by more than that.
constexpr double kAgeFactor = 2.2;
// A step that is this many times larger than every other is not part of a staircase.
constexpr double kLoneStepFactor = 5;
constexpr int kHorizonsAtMost = 3;

double Length(Curve curve) { return curve.back().iteration - curve.front().iteration; }
double RateOver(Curve curve) { return Rate(curve.front(), curve.back()); }
Curve FirstHalf(Curve curve) { return curve.first(curve.size() / 2 + 1); }
Curve SecondHalf(Curve curve) {
  return curve.subspan(std::min(curve.size() / 2, curve.size() - 2));
}

// The curve from its last sample at or before `iteration`, with at least two samples.
Curve From(Curve curve, double iteration) {
  size_t start = 0;
  while (start + 2 < curve.size() && curve[start + 1].iteration <= iteration) ++start;
  return curve.subspan(start);
}

double MedianRate(Curve curve) {
  std::vector<double> rates;
  for (size_t i = 1; i < curve.size(); ++i) rates.push_back(Rate(curve[i - 1], curve[i]));
  return LowerMedian(std::move(rates));
}

// How much the block that ends at sample `i` grew beyond `usual_rate`.
double StepAt(Curve curve, size_t i, double usual_rate = 0) {
  return curve[i].value - curve[i - 1].value -
         usual_rate * (curve[i].iteration - curve[i - 1].iteration);
}

double LargestStep(Curve curve) {
  double largest = 0;
  for (size_t i = 1; i < curve.size(); ++i) largest = std::max(largest, StepAt(curve, i));
  return largest;
}

// The deepest fall from an earlier peak. A leak has none, so this measures noise.
double Drawdown(Curve curve) {
  double peak = curve.front().value, deepest = 0;
  for (const Point& point : curve) {
    peak = std::max(peak, point.value);
    deepest = std::max(deepest, peak - point.value);
  }
  return deepest;
}

// Closes the drops that free far more than the run had gained: that memory is from start-up, and
// must not cancel a leak. A cache that empties itself frees only what it gained, and stays.
std::vector<Point> WithoutReleases(Curve curve) {
  const double usual_rate = std::max(0.0, MedianRate(curve));
  std::vector<Point> result(curve.begin(), curve.end());
  double lowest = result[0].value, offset = 0;
  for (size_t i = 1; i < curve.size(); ++i) {
    const double gained = result[i - 1].value - lowest;
    if (-StepAt(curve, i) > 2 * gained) offset -= StepAt(curve, i, usual_rate);
    result[i].value += offset;
    lowest = std::min(lowest, result[i].value);
  }
  return result;
}

// Closes the largest step if nothing else in the run comes near it.
std::vector<Point> WithoutLoneStep(Curve curve) {
  const double usual_rate = std::max(0.0, MedianRate(curve));
  double largest = 0, second = 0;
  size_t position = 0;
  for (size_t i = 1; i < curve.size(); ++i) {
    const double step = StepAt(curve, i, usual_rate);
    second = std::max(second, std::min(step, largest));
    if (step > largest) {
      largest = step;
      position = i;
    }
  }
  std::vector<Point> result(curve.begin(), curve.end());
  if (largest > kLoneStepFactor * second) {
    for (Point& point : std::span(result).subspan(position)) point.value -= largest;
  }
  return result;
}

// How fast the lowest and highest values rise from the window's first half to its second.
struct Envelope {
  double troughs = 0;
  double peaks = 0;
};
Envelope EnvelopeOf(Curve window) {
  const auto before = std::ranges::minmax(FirstHalf(window), {}, &Point::value);
  const auto after = std::ranges::minmax(SecondHalf(window), {}, &Point::value);
  const double distance = Length(window) / 2;
  return {.troughs = (after.min.value - before.min.value) / distance,
          .peaks = (after.max.value - before.max.value) / distance};
}

// The growth rate of `window`, the end of `curve`. A line fits stairs badly, so those are measured
// over whole steps, from foot to foot: there a collection's store is exactly full.
double SustainedRate(Curve curve, Curve window) {
  const Line line = FitLine(window);
  if (line.fit >= 0.95) return line.slope;
  const double least_step = LargestStep(window) / kLoneStepFactor;
  const size_t start = curve.size() - window.size();
  size_t first = 0, last = 0;
  for (size_t i = 1; i < curve.size(); ++i) {
    if (StepAt(curve, i) < least_step) continue;
    if (first == 0 || i <= start) first = i;
    last = i;
  }
  if (first == last) return RateOver(window);
  return (curve[last - 1].value - curve[first - 1].value) /
         (curve[last].iteration - curve[first].iteration);
}

class Judge {
 public:
  Judge(Curve curve, const v1::Protocol& protocol, double floor)
      : protocol_(protocol),
        floor_(floor),
        iterations_(static_cast<int>(curve.back().iteration)),
        with_steps_(WithoutReleases(curve)),
        recurring_(WithoutReleases(WithoutLoneStep(curve))) {}

  // The rate, if the curve still grows now, as fast as it did before, and by more than its noise.
  std::optional<double> Sustained() const {
    const Curve window = Window(recurring_);
    const double rate = RateOver(window);
    if (rate * Length(window) <= 2 * Drawdown(window)) return std::nullopt;
    if (RateOver(window.last(2)) < rate / 2) return std::nullopt;
    if (RateOver(SecondHalf(window)) < 0.8 * RateOver(FirstHalf(window))) return std::nullopt;
    return SustainedRate(recurring_, window);
  }

  // The rate, if the curve has been flat for long enough to rule out a further step.
  std::optional<double> Levelled() const {
    // The larger a step, the more rarely it can recur and still be a leak.
    const double patience =
        std::max<double>(protocol_.iterations(),
                         std::min(LargestStep(with_steps_) / floor_, protocol_.horizon() / 3.0));
    if (iterations_ < patience) return std::nullopt;
    const Curve window = From(with_steps_, std::min<double>(iterations_ - patience,
                                                            SustainedFrom(iterations_, protocol_)));
    const Line line = FitLine(window);
    const double median = MedianRate(window);
    if (std::max({RateOver(window), line.slope, median}) > floor_ / 4) return std::nullopt;
    if (line.slope + 2 * line.error > floor_) return std::nullopt;
    return std::min(line.slope, median);
  }

  // The rate, if the curve goes up and down between limits that do not rise.
  std::optional<double> Bounded() const {
    const Curve window = Window(with_steps_);
    const Envelope envelope = EnvelopeOf(window);
    if (std::max(envelope.troughs, envelope.peaks) > floor_ / 2) return std::nullopt;
    return std::min({envelope.troughs, envelope.peaks, FitLine(window).slope});
  }

  // The rate of a curve that has no clean shape, by the middle one of three estimates.
  double Trend() const {
    const Curve window = Window(recurring_);
    const Envelope envelope = EnvelopeOf(window);
    return LowerMedian({envelope.troughs, envelope.peaks, FitLine(window).slope});
  }

  double RateSoFar() const { return FitLine(Window(recurring_)).slope; }

 private:
  Curve Window(Curve curve) const { return From(curve, SustainedFrom(iterations_, protocol_)); }

  const v1::Protocol& protocol_;
  const double floor_;
  const int iterations_;
  const std::vector<Point> with_steps_;
  const std::vector<Point> recurring_;
};

}  // namespace

Growth JudgeCurve(std::span<const Point> curve, const v1::Protocol& protocol, double floor) {
  if (curve.size() < 2) return {};
  const auto decided = [floor](double rate) {
    return Growth{rate > floor ? v1::VERDICT_LEAK : v1::VERDICT_STABLE, std::max(0.0, rate)};
  };

  // A proof stands, though the run may have gone on for another metric's sake.
  std::optional<double> sustained;
  for (size_t size = 2; size <= curve.size(); ++size) {
    if (curve[size - 1].iteration < protocol.horizon()) continue;
    sustained = Judge(curve.first(size), protocol, floor).Sustained();
    if (sustained && *sustained > floor) return decided(*sustained);
  }

  const Judge judge(curve, protocol, floor);
  const double iterations = curve.back().iteration;
  if (const auto rate = judge.Levelled()) return decided(*rate);
  if (sustained) return decided(*sustained);
  if (iterations >= protocol.horizon()) {
    if (const auto rate = judge.Bounded()) return decided(*rate);
  }
  if (iterations >= kHorizonsAtMost * protocol.horizon()) return decided(judge.Trend());
  return {v1::VERDICT_INCONCLUSIVE, std::max(0.0, judge.RateSoFar())};
}

int SustainedFrom(int iterations, const v1::Protocol& protocol) {
  const int age = iterations + protocol.warmup();
  return std::max(0, static_cast<int>(age / kAgeFactor) - protocol.warmup());
}

}  // namespace leakfarm
