#pragma once

// These workers make their times up, so that verdicts can be asserted on any machine.

#include <fmt/core.h>

#include "tests/cli/program.hpp"

namespace backlash::cli {

class MadeUpWorkers : public Program {
protected:
    /// A worker with a case for each word of `names`, whose backward pass claims to take `backward_ms`.
    /// Before each, it runs the script `on-case`, if there is one, with the case and its launcher's id.
    void write_worker(const std::string& file, const std::string& backward_ms,
                      const std::string& names = "layer", int result = 1) const {
        const std::string script = R"sh(#!/bin/bash
say() { echo "$1" >&"$BACKLASH_FD"; }
say '{"protocol":1}'
while read -r -u "$BACKLASH_FD" request; do
    case $request in
        *'"cases"'*)
            printf -v cases ',"%s":["fwd","bwd"]' $names
            say "{\"cases\":{${cases#,}}}" ;;
        *prepare*)
            [[ -e on-case ]] && sh on-case "$(cut -d '"' -f 8 <<<"$request")" $PPID
            say '{"passes":{"fwd":{},"bwd":{}}}' ;;
        *first_run*) say '{"first_ms":{"fwd":1000,"bwd":1000}}' ;;
        *digest*) say "{\"outputs\":{\"dst\":[$result]}}" ;;
        *probe*) say '{"probe":{}}' ;;
        *)
            [[ $request == *bwd* ]] && ms=$backward || ms=100
            [[ $request == *'"repeats":2'* ]] && ms=$ms,$ms
            say "{\"ms\":[$ms]}" ;;
    esac
done
)sh";
        const std::string settings =
            fmt::format("names={} backward={} result={}\n", names, backward_ms, result);
        std::filesystem::permissions(
            folder.write(file, std::string(script).insert(script.find('\n') + 1, settings)),
            std::filesystem::perms::owner_all);
    }

    static std::vector<std::string> verdicts_in(const Outcome& outcome) {
        std::vector<std::string> verdicts;
        const nlohmann::json report = outcome.json();
        for (const auto& change : report["changes"]) verdicts.push_back(change["verdict"]);
        return verdicts;
    }

    /// A commit for each time, tagged c0, c1 and so on. One that is "broken" does not build.
    void make_commits(const std::vector<std::string>& backward_ms) const {
        folder.write("repo/backlash.toml",
                     "build = 'echo >>\"$BUILDS\"; ! grep -q broken source && cp source worker'\nartifact = "
                     "'worker'\n");
        std::string script = "cd repo && git init -q .";
        for (std::size_t i = 0; i < backward_ms.size(); ++i) {
            write_worker(fmt::format("sources/{}", i), backward_ms[i]);
            script += fmt::format(
                " && cp ../sources/{0} source && git add -A && git -c user.name=test -c "
                "user.email=test@example.org "
                "commit --allow-empty -qm 'change {0}' && git tag c{0}",
                i);
        }
        ASSERT_EQ(shell(script).status, 0);
    }

    Outcome in_repository(const std::string& line) const {
        return shell("export BUILDS=$PWD/builds; cd repo && " + line);
    }
    std::string id_of(const std::string& revision) const {
        return trimmed(shell("git -C repo rev-parse " + revision).out);
    }
    std::size_t builds() const { return contents("builds").size(); }

    void commit_all() const {
        ASSERT_EQ(shell("cd repo && git init -q . && git add -A && git -c user.name=test -c "
                        "user.email=test@example.org commit --allow-empty -qm change")
                      .status,
                  0);
    }
};

}  // namespace backlash::cli
