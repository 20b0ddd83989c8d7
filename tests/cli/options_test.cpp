#include <stdexcept>

#include "base/errors.hpp"
#include "cli/commands/commands.hpp"
#include "cli/terminal.hpp"
#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

/// The arguments that the shell gives the command, in a line of the help's examples.
std::vector<std::string> arguments_in(const std::string& example, const Subcommand& command) {
    const std::string start = "backlash " + command.name;
    std::vector<std::string> arguments;
    const std::vector<std::string> parts = split(example.substr(example.find(start) + start.size()), '\'');
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const bool is_quoted = i % 2 == 1;
        for (const std::string& word : words(parts[i], is_quoted ? "" : " ")) arguments.push_back(word);
    }
    return arguments;
}

TEST_F(Program, EveryCommandsHelpHasItsOptionsAndExamplesThatParse) {
    const std::string overview = shell("backlash --help").out;
    std::string all = overview;
    for (const Subcommand& command : all_commands()) {
        EXPECT_THAT(overview, HasSubstr("\n  " + command.name + "  "));
        const Outcome help = shell("backlash " + command.name + " --help");
        EXPECT_EQ(help.status, 0) << command.name;
        EXPECT_THAT(help.out, HasSubstr("Examples:\n  backlash " + command.name));
        for (const Option& option : command.options) EXPECT_THAT(help.out, HasSubstr("\n  " + option.flag()));
        for (const std::string& example : command.examples) {
            EXPECT_NO_THROW(Arguments(arguments_in(example, command), command.options)) << example;
            if (command.name != "run") continue;
            EXPECT_EQ(shell(example + (contains(example, "--list") ? "" : " --list")).status, 0) << example;
        }
        all += help.out;
    }
    for (const std::string& line : split(all, '\n')) EXPECT_LE(line.size(), 100) << line;
}

Arguments with_value(const std::string& value) {
    return Arguments({"--flag=" + value}, {{"flag", "VALUE"}});
}

TEST(Arguments, ANumberIsReadWithItsUnit) {
    EXPECT_EQ(with_value("1.5").duration_ms("flag"), 1500);
    EXPECT_EQ(with_value("2min").duration_ms("flag"), 120'000);
    EXPECT_EQ(with_value("0.5%").share("flag"), 0.005);
    EXPECT_EQ(with_value("2.5x").factor("flag"), 2.5);
    EXPECT_EQ(with_value("3e-3").amount("flag"), 0.003);
    EXPECT_EQ(with_value("1").amount("other"), std::nullopt);
}

TEST(Arguments, ARefusalNamesTheFlagAndWhatItTakes) {
    const auto expect_refused = [](auto read, const std::string& wanted,
                                   const std::vector<std::string>& values) {
        for (const std::string& value : values) {
            EXPECT_THAT(
                message_of<InputError>([&] { (with_value(value).*read)("flag"); }),
                testing::AllOf(HasSubstr("--flag takes " + wanted), HasSubstr("not '" + value + "'")));
        }
    };
    expect_refused(&Arguments::duration_ms, "a time", {"0", "-1s", "3 days", "s"});
    expect_refused(&Arguments::share, "a percentage", {"2", "0%", "100%", "%"});
    expect_refused(&Arguments::factor, "a factor above 1", {"1", "1x", "2xx", "inf"});
    expect_refused(&Arguments::amount, "a number above 0", {"0", "2e9", "nan", "1s"});
    expect_refused(&Arguments::count, "a whole number", {"0", "1.5"});
}

TEST(Arguments, AreCheckedAsTheyAreParsed) {
    const std::vector<Option> options{
        {"list"}, {"emit", "[FILE]"}, {"suite", "NAME", "", true}, {"budget", "TIME"}};
    const Arguments given({"a", "--list", "b", "--suite=x", "--suite", "y", "--emit", "--", "--list"},
                          options);
    EXPECT_THAT(given.positional(), testing::ElementsAre("a", "b", "--list"));
    EXPECT_THAT(given.typed_flags_but({}),
                testing::ElementsAre("--emit", "--list", "--suite=x", "--suite=y"));

    const auto refusal = [&](const std::string& line) {
        return message_of<InputError>([&] { return Arguments(words(line), options); });
    };
    EXPECT_EQ(refusal("--list --list"), "--list is given twice; keep one");
    EXPECT_EQ(refusal("--budget 1s --budget=2s"), "--budget is given twice; keep one");
    EXPECT_THAT(refusal("--budget soon"), HasSubstr("--budget takes a time"));
    EXPECT_THAT(refusal("--suite --other"), HasSubstr("--suite needs a value"));
    EXPECT_THAT(refusal("--list=1"), HasSubstr("'--list' does not take any arguments"));
    EXPECT_THAT(refusal("--lis"), HasSubstr("unrecognised option '--lis'"));
}

TEST(Failure, OnlyALogicErrorIsCalledABug) {
    EXPECT_EQ(failure_message(InputError("no such file"), {"backlash"}), "backlash: no such file");
    EXPECT_THAT(failure_message(std::out_of_range("no pass"), {"backlash", "report", "my run"}),
                testing::AllOf(HasSubstr("internal error: no pass"), HasSubstr(BACKLASH_VERSION),
                               HasSubstr("backlash report 'my run'")));
}

}  // namespace
}  // namespace backlash::cli
