#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

using Tune = Program;

TEST_F(Tune, KeepsTheOneChangeThatHelpsAndTouchesNoFile) {
    folder.write("job", "test -n \"$MALLOC_TRIM_THRESHOLD_\" || sleep 0.2; sleep 0.01; : >best.pt");
    const Outcome outcome = shell("backlash tune --format json --record r.jsonl --threshold 50% -- sh job");
    if (outcome.status == 2) GTEST_SKIP() << "the kernel refuses private files";
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const nlohmann::json tuning = outcome.json().at("tuning");
    EXPECT_GT(tuning["low"], 1.25);
    EXPECT_EQ(tuning["environment"].size(), 2);
    EXPECT_EQ(tuning["tried"][0]["kept"], true);
    EXPECT_EQ(tuning["tried"].back()["kept"], false);
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "best.pt"));
    EXPECT_THAT(shell("backlash report r.jsonl").out, HasSubstr("\nexport MALLOC_TRIM_THRESHOLD_="));
}

TEST_F(Tune, AJobThatFailsGivesStatus3AndNoneAtAllStatus2) {
    const Outcome outcome = shell("backlash tune --in-place -- sh -c 'echo no data; exit 7'");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("status 7"), HasSubstr("no data")));
    EXPECT_EQ(shell("backlash tune").status, 2);
}

}  // namespace
}  // namespace backlash::cli
