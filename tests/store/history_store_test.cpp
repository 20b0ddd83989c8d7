#include "store/history_store.hpp"

#include "tests/support/scratch.hpp"

namespace backlash::store {
namespace {

TEST(HistoryStore, KeepsPairedTimingsApartAndGivesThoseOfTheCommitsAskedFor) {
    const ScratchFolder folder;
    HistoryStore store(folder.path() / "new/history.db", Opening::or_new);
    EXPECT_TRUE(store.add({"b"}, Commit{"a"}, {"cpu", "1", {{"layer", "fwd", 2, "jit", Link{1.5, 0.01}}}}));
    EXPECT_TRUE(store.add({"b"}, {}, {"cpu", "2", {{"layer", "fwd", 3, "ref"}}}));
    EXPECT_TRUE(store.add({"c"}, {}, {"cpu", "2", {{"layer", "fwd", 4, "jit"}}}));
    EXPECT_FALSE(store.add({"c"}, {}, {"cpu", "2", {{"layer", "fwd", 4, "jit"}}}));
    EXPECT_EQ(store.commits().at(0).id, "a");

    const std::vector<HistorySeries> all = store.series({{"c"}, {"b"}});
    ASSERT_EQ(all.size(), 2);
    EXPECT_EQ(all[0].links.at(0).base, "a");
    EXPECT_EQ(all[0].links.at(0).error, 0.01);
    EXPECT_THAT(all[1].commits, ElementsAre(1, 0));
    EXPECT_THAT(all[1].impl_names, ElementsAre("ref", "jit"));
    EXPECT_THAT(store.series({{"c"}}).at(0).ms, ElementsAre(4));
}

}  // namespace
}  // namespace backlash::store
