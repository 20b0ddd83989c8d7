#pragma once

#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include <thread>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "experiments/process/process.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::cli {

/// Runs the built programs as a user would: from a shell, in an empty folder.
class Program : public testing::Test {
protected:
    struct Outcome {
        int status = -1;
        std::string out;
        std::string err;

        nlohmann::json json() const { return nlohmann::json::parse(out); }
    };

    std::unique_ptr<experiments::Process> start(const std::string& line) const {
        const std::string programs =
            std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin";
        const std::string script =
            "cd " + shell_word(folder.path().string()) + " && exec >stdout 2>stderr && " + line;
        return std::make_unique<experiments::Process>(
            experiments::Command{{"bash", "-c", script},
                                 {{"PATH", programs + ":" + std::getenv("PATH")},
                                  {"BACKLASH_CACHE", folder.path() / "cache"},
                                  {"OMP_NUM_THREADS", std::nullopt}}});
    }

    Outcome finish(experiments::Process& process) const {
        const int ending = process.wait(500'000).value();
        return {WIFEXITED(ending) ? WEXITSTATUS(ending) : -1, contents("stdout"), contents("stderr")};
    }

    Outcome shell(const std::string& line) const { return finish(*start(line)); }

    std::string contents(const std::string& file) const {
        return try_read(folder.path() / file).value_or("");
    }

    /// False if it does not come true in two minutes.
    static bool eventually(const std::function<bool()>& holds) {
        for (const Stopwatch watch; watch.seconds() < 120;
             std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
            if (holds()) return true;
        }
        return false;
    }

    ScratchFolder folder;
};

}  // namespace backlash::cli
