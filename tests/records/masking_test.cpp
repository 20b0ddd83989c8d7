// All secrets here are made up.

#include "base/masking.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "records/samples/masked_record.hpp"
#include "tests/support/scratch.hpp"

namespace backlash {
namespace {

TEST(Masking, TakesOutSecretsByNameAndByShape) {
    const std::string tail = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh";
    for (const auto& [text, safe] : Named<std::string>{
             {"train --hf-token=madeup --lr=3", "train --hf-token=*** --lr=3"},
             {"train --password madeup --lr 3", "train --password *** --lr 3"},
             {"['--api-key', 'madeup', '--lr']", "['--api-key', '***', '--lr']"},
             {R"({"apiKey": "made up", "lr": 3})", R"({"apiKey": "***", "lr": 3})"},
             {"AWS_SECRET_ACCESS_KEY=made/up+1 make", "AWS_SECRET_ACCESS_KEY=*** make"},
             {"db_password: 1234", "db_password: ***"},
             {"-H 'Authorization: Basic bWFkZTp1cA==' -v", "-H 'Authorization: ***' -v"},
             {"sent Bearer madeup twice", "sent Bearer *** twice"},
             {"see https://ann:made@up@example.org/a@b now", "see https://***@example.org/a@b now"},
             {"postgres://ann:made/up@example.org:5432/db", "postgres://***@example.org:5432/db"},
             {"https://example.org:80/a?sig=madeup&v=1 ok", "https://example.org:80/a?sig=***&v=*** ok"},
             {fmt::format("got hf_{0}, ghp_{0}.", tail), "got ***, ***."},
             {fmt::format("eyJ{0}.eyJ{0}.x-y ok", tail), "*** ok"}}) {
        EXPECT_EQ(masked(text), safe);
        EXPECT_EQ(masked(safe), safe);
    }
}

TEST(Masking, LeavesTheWordsOfTraining) {
    for (const std::string text :
         {"tokens/s: 512", "max_tokens=512", "--max-tokens 512 --tokenizer bert", "12 ms/token: slow",
          "time_per_token=3ms", "token: 17", "eos_token=</s>", "backward pass: slower", "sort_key=length",
          "hf_bert_base_uncased_128", "hf_BertForQuestionAnswering", "conv:g96mb8ic96ih56oc96kh7ph3,dt=bf16",
          "--token-file secrets.txt", "https://example.org:80/a@b", "/mnt/home/data"}) {
        EXPECT_EQ(masked(text, TextKind::path), text);
    }
}

TEST(Masking, CutsALogOnlyAfterMaskingIt) {
    EXPECT_THAT(last_lines(std::string(280, '.') + " https://ann:madeupmadeupmadeup@example.org", 1),
                Not(HasSubstr("madeup")));
}

TEST(Masking, KeepsSettingsThatBearOnSpeedAndTellsTheOthersApart) {
    ComparePlan plan;
    plan.base.environment = {
        {"API_KEY", "madeup-a"}, {"MODE", "first"}, {"OMP_PLACES", "cores"}, {"DB_PASS", "x"}};
    plan.new_.environment = {{"API_KEY", "madeup-b"}, {"MODE", "second"}, {"TILE", "64"}, {"DB_PASS", "x"}};
    const auto safe = std::get<ComparePlan>(masked_entry(plan));
    EXPECT_EQ(safe.base.environment.at("API_KEY"), "***");
    EXPECT_EQ(safe.new_.environment.at("API_KEY"), "***2");
    EXPECT_EQ(safe.new_.environment.at("DB_PASS"), "***");
    EXPECT_THAT(safe.base.environment.at("MODE"), testing::MatchesRegex(R"(\*\*\*[0-9a-f]{4})"));
    EXPECT_NE(safe.base.environment.at("MODE"), safe.new_.environment.at("MODE"));
    EXPECT_EQ(safe.base.environment.at("OMP_PLACES"), "cores");
    EXPECT_EQ(safe.new_.environment.at("TILE"), "64");
    EXPECT_EQ(to_line(masked_entry(safe)), to_line(safe));
    EXPECT_EQ(masked("refused madeup-b"), "refused ***");
}

TEST(Masking, ACommandToPasteTakesMaskedValuesFromTheShell) {
    const auto safe = masked_arguments({"--base-env", "MY_KEY=one", "--new-env", "MY_KEY=two", "--build",
                                        "CXXFLAGS='-O3 -g' NPM_TOKEN='a b' make -C ~/x", "~/a b"},
                                       TextKind::path);
    EXPECT_EQ(masked_arguments(safe, TextKind::path), safe);
    EXPECT_THAT(safe.at(5), HasSubstr("CXXFLAGS='-O3 -g' NPM_TOKEN='***' make"));
    EXPECT_THAT(line_to_paste(safe),
                AllOf(HasSubstr(R"(--base-env MY_KEY="${MY_KEY:?}" --new-env MY_KEY="${MY_KEY_2:?}")"),
                      HasSubstr("${NPM_TOKEN:?}"), HasSubstr(R"("$HOME"/x ~/'a b')"), Not(HasSubstr("***"))));
}

TEST(Masking, HostsAndOtherUsersGetStableAliases) {
    const std::string alias = host_alias("gpu-17.example.org");
    EXPECT_THAT(alias, testing::MatchesRegex("host-[0-9a-f]{6}"));
    EXPECT_EQ(host_alias("gpu-17"), alias);
    EXPECT_EQ(host_alias(alias), alias);
    EXPECT_NE(host_alias("gpu-18"), alias);
    EXPECT_EQ(masked("on gpu-17.example.org, not gpu-170"), "on " + alias + ", not gpu-170");
    EXPECT_THAT(masked("-I/home/made-up-ann/x"), testing::MatchesRegex("-I~user-[0-9a-f]{6}/x"));
    EXPECT_NE(masked("/home/made-up-ann/x"), masked("/home/made-up-bob/x"));
}

}  // namespace
}  // namespace backlash
