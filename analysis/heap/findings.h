#pragma once

#include <vector>

#include "analysis/heap/matching.h"
#include "analysis/heap/paths.h"
#include "proto/heap.pb.h"

namespace leakfarm::heap {

// What holds the growth between two snapshots: one finding for each cause, the largest first.
// `classes` are the final snapshot's.
std::vector<v1::Finding> FindCauses(const PathTree& baseline, const PathTree& final,
                                    const Classes& classes, const Matching& matching);

// The sentence for `Finding.summary`, from the other fields.
std::string SummaryOf(const v1::Finding& finding);

}  // namespace leakfarm::heap
