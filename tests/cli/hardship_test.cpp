// Every command under every hardship: a right result or a clear error, no process left, no file spoilt.

#include <csignal>

#include "probes/machine/topology.hpp"
#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

struct Errand {
    std::string name;
    std::string line;      // without what it reports to
    std::string expected;  // in a right result
    bool takes_output = true;
    bool needs_the_disk = true;
    bool gets_a_verdict = true;

    friend std::ostream& operator<<(std::ostream& out, const Errand& errand) { return out << errand.name; }
};

class Hardship : public MadeUpWorkers, public testing::WithParamInterface<Errand> {
protected:
    void SetUp() override {
        make_commits({"100", "100", "150.5"});
        folder.write("repo/a.json",
                     R"({"benchmarks": [{"name": "layer", "real_time": 1.5, "time_unit": "ms"}]})");
        folder.write("repo/times.csv", "name,fwd_ms,bwd_ms\nlayer,1.5,30.5\n");
        ASSERT_EQ(in_repository("backlash history add a.json --commit c0 && backlash explain times.csv "
                                "--record e.jsonl --output earlier.txt")
                      .status,
                  0);
        earlier_ = contents("repo/earlier.txt");
    }

    /// In that line, @ is the command. Its processes are marked, and write to pipes, which no limit holds.
    std::string script_for(const std::string& line, const std::string& options = "") const {
        const std::string command = fmt::format("env {} backlash {}", mark(), GetParam().line);
        const std::size_t job = std::min(command.find(" -- "), command.size());
        return std::string(line).replace(line.find('@'), 1, std::string(command).insert(job, " " + options));
    }

    Outcome under(const std::string& line, const std::string& options = "") const {
        Outcome outcome = in_repository("set -o pipefail; (" + script_for(line, options) + ") 2>&1 | cat");
        expect_no_harm();
        return outcome;
    }

    static testing::Matcher<int> is_own_status() {
        if (GetParam().gets_a_verdict) return testing::AnyOf(0, 1);
        return 3;
    }

    static void expect_right(const Outcome& outcome) {
        EXPECT_THAT(outcome.status, is_own_status()) << outcome.out;
        EXPECT_THAT(outcome.out, HasSubstr(GetParam().expected));
    }

    static void expect_refusal(const Outcome& outcome) {
        EXPECT_THAT(outcome.status, testing::AnyOf(2, 3)) << outcome.out;
        EXPECT_THAT(
            outcome.out,
            testing::ContainsRegex(
                "backlash: .*(No space left|disk is full|Permission denied|readonly|unable to open)"));
    }

    void expect_no_harm() const {
        EXPECT_TRUE(eventually(
            [&] { return shell("grep -lsz " + shell_word(mark()) + " /proc/*/environ").out.empty(); }));
        EXPECT_EQ(contents("repo/earlier.txt"), earlier_);
        EXPECT_THAT(in_repository("backlash history export").out, HasSubstr(",layer,time,1.5,"));
        EXPECT_EQ(in_repository("git status --porcelain --untracked-files=no; ls -A | grep earlier").out,
                  "earlier.txt\n");
    }

    std::string mark() const { return "MARK=" + folder.path().extension().string(); }

    std::string earlier_;
};

// The scratch folder's own path has a space and an accent.
TEST_P(Hardship, WithADecimalCommaOneCpuAndNoPapi) {
    ASSERT_EQ(shell("localedef -i de_DE -f ISO-8859-1 ./comma").status, 0);
    const std::string locale = "export LOCPATH=.. LC_ALL=comma; ";
    ASSERT_EQ(in_repository(locale + "env printf %.1f 1").out, "1,0");
    const Outcome outcome = under(fmt::format("{} LIBPFM_FORCE_PMU=none taskset -c {} @", locale,
                                              probes::Topology().cpus().back().number));
    expect_right(outcome);
    EXPECT_THAT(outcome.out, Not(testing::ContainsRegex("[0-9],[0-9]+ ?(ms|%|x)")));
}

TEST_P(Hardship, OnAFullDisk) {
    const std::string alone = "unshare --map-root-user --mount ";
    const std::string mount = "mount -t tmpfs -o size=2m disk ../disk";
    if (in_repository("mkdir ../disk && " + alone + mount).status != 0) {
        GTEST_SKIP() << "no disk can be mounted";
    }
    folder.write("on-disk", mount + R"sh( && cp -a . ../disk && cd ../disk || exit
        cat /dev/zero >filler 2>/dev/null
        BACKLASH_CACHE=$PWD/cache TMPDIR=$PWD "$@"
        status=$?
        rm filler && cp -a . ../repo && exit $status)sh");
    expect_refusal(under(alone + "bash ../on-disk @", GetParam().takes_output ? "--output earlier.txt" : ""));
}

TEST_P(Hardship, InAReadOnlyFolder) {
    const char* as_a_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override" : "";
    const Outcome outcome = under(fmt::format("trap 'chmod -R u+w .' EXIT; chmod -R a-w .; {} @", as_a_user));
    GetParam().needs_the_disk ? expect_refusal(outcome) : expect_right(outcome);
}

TEST_P(Hardship, IntoAClosedPipe) {
    const Outcome outcome = under("exec 3> >(true); wait $!; @ >&3 2>&3");
    EXPECT_THAT(outcome.status, is_own_status());
}

TEST_P(Hardship, EndedBySigterm) {
    for (const char* seconds : {"0.01", "0.05", "0.3"}) {
        const Outcome outcome = under(fmt::format("timeout --foreground --preserve-status {} @", seconds));
        // It may have been done by then.
        EXPECT_THAT(outcome.status, testing::AnyOf(is_own_status(), 128 + SIGTERM)) << outcome.out;
    }
}

INSTANTIATE_TEST_SUITE_P(
    EveryCommand, Hardship,
    testing::Values(Errand{"run", "run eltwise:8x8 --budget 1ms --no-remedies", "Steady state"},
                    Errand{"compare", "compare c0 c2", "+50%"}, Errand{"bisect", "bisect c0 c2", "change 2"},
                    Errand{"add", "history add a.json --commit c1", "Added 1 timing", false},
                    Errand{"show", "history show", "1.50", true, false},
                    Errand{"accept", "history accept c0", "is accepted", false},
                    Errand{"export", "history export", ",1.5,", true, false},
                    Errand{"backfill", "history backfill c0..c2", "change 2"},
                    Errand{"soak", "soak eltwise:4x8 --steps 20", "20 steps", true, true, false},
                    Errand{"explain", "explain times.csv", "30.5 ms", true, false},
                    Errand{"watch", "watch -- sleep 0.2", "sleep 0.2", true, false},
                    Errand{"doctor", "doctor", "denormals"},
                    Errand{"report", "report e.jsonl", "30.5 ms", true, false}),
    [](const testing::TestParamInfo<Errand>& errand) { return errand.param.name; });

}  // namespace
}  // namespace backlash::cli
