#include "experiments/commands/heap_luck.hpp"

#include <gtest/gtest.h>

namespace backlash::experiments {
namespace {

using enum HeapLuck::Advice;

TEST(HeapLuck, IsRemovedOnceBothSidesHaveHadTheBadKind) {
    HeapLuck luck;
    EXPECT_EQ(luck.advice_after({1e7, 2000}, {1e7, 0}), draw_again);
    EXPECT_EQ(luck.advice_after({1e7, 0}, {1e7, 1500}), keep_heap);
    EXPECT_EQ(luck.advice_after({1e7, 2000}, {1e7, 0}), keep_heap);
}

TEST(HeapLuck, StaysWhereOneSideNeverHasTheFaults) {
    HeapLuck luck;
    for (int draw = 0; draw < 3; ++draw) luck.advice_after({1e7, 2000}, {1e7, 0});
    EXPECT_EQ(luck.advice_after({1e7, 2000}, {1e7, 0}), leave_it);
}

TEST(HeapLuck, StaysWhereOneSideAllocatesMore) {
    EXPECT_EQ(HeapLuck().advice_after({1e7, 2000}, {1.1e7, 2000}), leave_it);
}

}  // namespace

}  // namespace backlash::experiments
