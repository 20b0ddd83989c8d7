#include "experiments/commands/heap_luck.hpp"

#include <gtest/gtest.h>

namespace backlash::experiments {
namespace {

TEST(HeapLuck, IsRemovedOnceBothSidesHaveHadTheBadKind) {
    HeapLuck luck;
    EXPECT_FALSE(luck.is_all_that_differs({1e7, 2000}, {1e7, 0}));
    EXPECT_TRUE(luck.is_all_that_differs({1e7, 0}, {1e7, 1500}));
    EXPECT_TRUE(luck.is_all_that_differs({1e7, 2000}, {1e7, 0}));
}

TEST(HeapLuck, StaysWhereOneSideAllocatesMore) {
    EXPECT_FALSE(HeapLuck().is_all_that_differs({1e7, 2000}, {1.1e7, 2000}));
}

}  // namespace

}  // namespace backlash::experiments
