#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

class OwnGate : public MadeUpWorkers {
protected:
    static constexpr const char* recipe = "build = 'cp source worker'\nartifact = 'worker'\n";

    void write_side(const std::string& backward_ms, const std::string& settings) const {
        write_worker("repo/source", backward_ms, "'one two eltwise:8x8 eltwise:4x4 eltwise:2x2'");
        folder.write("repo/backlash.toml", recipe + settings);
    }

    std::vector<std::string> cases_in(const std::string& line) const {
        const Outcome outcome = in_repository(line + " --format json");
        EXPECT_EQ(outcome.status, 1) << outcome.err;
        const nlohmann::json report = outcome.json();
        std::vector<std::string> ids;
        for (const auto& entry : report["cases"]) ids.push_back(entry["id"]);
        return ids;
    }
};

TEST_F(OwnGate, NoSettingOfTheChangeHidesItsSlowdown) {
    write_side("200", "cases = 'one'");
    commit_all();
    for (const auto& [key, setting] : Named<std::string>{{"threshold", "threshold = '99%'"},
                                                         {"budget", "budget = '1ms'"},
                                                         {"thresholds", "[thresholds]\n'*' = '99%'"}}) {
        write_side("300", "cases = 'one'\n" + setting);
        const Outcome outcome = in_repository("backlash compare HEAD . --format markdown");
        EXPECT_EQ(outcome.status, 1) << setting << outcome.err;
        EXPECT_THAT(outcome.out, HasSubstr("differs in " + key + ", and was not obeyed"));
    }
    commit_all();
    EXPECT_EQ(in_repository("backlash compare HEAD~1 HEAD").status, 1);
    EXPECT_EQ(in_repository("backlash bisect HEAD~1 HEAD --format json").json()["culprit"], id_of("HEAD"));

    // Once it is merged, it holds.
    write_side("450", "cases = 'one'");
    EXPECT_EQ(in_repository("backlash compare HEAD .").status, 0);
}

TEST_F(OwnGate, TheBasesThresholdHoldsInABackfillAndAFlagWins) {
    write_side("200", "cases = 'one'\nthreshold = '5%'");
    for (int i = 0; i < 3; ++i) commit_all();
    write_side("300", "cases = 'one'\nthreshold = '99%'");
    for (int i = 0; i < 4; ++i) commit_all();
    const Outcome filled = in_repository("backlash history backfill HEAD~6..HEAD --format json");
    EXPECT_EQ(filled.json()["findings"][0]["commit"], id_of("HEAD~3"));
    EXPECT_THAT(filled.err, HasSubstr("was not obeyed"));

    const Outcome typed = in_repository("backlash compare HEAD~6 HEAD --threshold 80%");
    EXPECT_EQ(typed.status, 0);
    EXPECT_THAT(typed.out, Not(HasSubstr("obeyed")));
}

TEST_F(OwnGate, CasesCanBeAddedButNotDropped) {
    folder.write("repo/all.suite", "--batch=part.suite");
    folder.write("repo/part.suite", "eltwise:8x8 eltwise:4x4");
    write_side("200", "cases = 'one'\nsuite = 'all.suite'");
    commit_all();
    folder.write("repo/part.suite", "eltwise:8x8 eltwise:2x2");
    write_side("300", "cases = 'two'\nsuite = 'all.suite'");
    EXPECT_THAT(cases_in("backlash compare HEAD ."),
                ElementsAre("one", "two", "eltwise:8x8", "eltwise:4x4", "eltwise:2x2"));
    EXPECT_THAT(cases_in("backlash compare HEAD . --suite all.suite"),
                ElementsAre("eltwise:8x8", "eltwise:2x2", "eltwise:4x4"));
    EXPECT_THAT(cases_in("backlash compare HEAD . two"), ElementsAre("two"));
}

TEST_F(OwnGate, AFirstFileNeitherNarrowsNorLoosens) {
    write_worker("repo/source", "200", "'one two'");
    commit_all();
    write_worker("repo/source", "300", "'one two'");
    folder.write("repo/backlash.toml", std::string(recipe) + "cases = 'one'\nthreshold = '99%'");
    commit_all();
    EXPECT_THAT(cases_in("backlash compare HEAD~1 HEAD"), ElementsAre("one", "two"));
}

TEST_F(OwnGate, AFileNearerToTheCurrentFolderOrNoneAtAllChangesNothing) {
    write_side("200", "cases = 'one'");
    commit_all();
    write_side("300", "");
    folder.write("repo/near/backlash.toml", "threshold = '99%'");
    EXPECT_THAT(cases_in("cd near && backlash compare HEAD ."), ElementsAre("one"));
    EXPECT_THAT(cases_in("rm backlash.toml && backlash compare HEAD ."), ElementsAre("one"));
}

}  // namespace
}  // namespace backlash::cli
