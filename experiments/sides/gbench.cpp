// An unmodified Google Benchmark program cannot be stopped between turns, so each turn is a short run of it.

#include <map>

#include "base/text.hpp"
#include "experiments/sides/side_factory.hpp"
#include "probes/machine/system.hpp"
#include "readers/benchmarks/saved_results.hpp"

namespace backlash::experiments {
namespace {

std::string exactly(const std::string& name) {
    std::string pattern = "^";
    for (const char character : name) {
        if (contains(R"(\.[()*+?{|^$)", std::string_view(&character, 1))) pattern += '\\';
        pattern += character;
    }
    return pattern + "$";
}

class BenchmarkProgram {
public:
    BenchmarkProgram(const ResolvedSide& side, const TestbedSettings& settings)
        : command_(side.program.command),
          hold_(side.program.hold),
          label_(side.info.label),
          timeout_ms_(settings.timeout_ms.value_or(600'000)) {
        if (settings.threads && !side.info.environment.contains("OMP_NUM_THREADS")) {
            command_.environment["OMP_NUM_THREADS"] = std::to_string(*settings.threads);
        }
        // Through the shell, to leave out what the program prints on standard error.
        Command listing = with({"--benchmark_list_tests=true"});
        listing.arguments.insert(listing.arguments.begin(), {"sh", "-c", R"(exec "$@" 2>/dev/null)", "sh"});
        for (const std::string& name :
             words(run_to_end(listing, "listing the benchmarks of " + label_, timeout_ms_), "\r\n")) {
            const readers::CaseAndPass parts = readers::split_benchmark_name(name);
            if (names_.emplace(std::pair(parts.id, parts.pass), name).second) {
                cases_[parts.id].push_back(parts.pass);
            }
        }
        if (cases_.empty()) throw InputError(label_ + " lists no benchmark");
    }

    const PassesByCase& cases() const { return cases_; }

    Samples run(const std::string& id, const std::string& pass, int repetitions,
                const Environment& more) const {
        const FileHandle results = memory_file("backlash-results");
        const std::string path = path_of(results);
        // A bare number of seconds suits every version.
        Command command =
            with({"--benchmark_filter=" + exactly(names_.at({id, pass})), "--benchmark_min_time=0.003",
                  "--benchmark_repetitions=" + std::to_string(repetitions), "--benchmark_out_format=json",
                  "--benchmark_out=" + path});
        for (const auto& [name, value] : more) command.environment[name] = value;
        run_to_end(command, "the benchmark in " + label_, timeout_ms_);
        const readers::SavedResults saved = read_results(try_read(path).value_or(""));
        const readers::SavedCase* found = saved.find(id);
        if (found != nullptr && found->failure) {
            throw MeasurementError("the benchmark in {} reports: {}", label_, *found->failure);
        }
        if (found == nullptr || !found->side.turns.contains(pass)) {
            throw Unsupported(label_ + " gives no time for it");
        }
        return found->side;
    }

private:
    Command with(const std::vector<std::string>& flags) const {
        Command command = command_;
        command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
        return command;
    }

    readers::SavedResults read_results(const std::string& text) const {
        try {
            return readers::parse_gbench(text, "the output of " + label_);
        } catch (const InputError& error) {
            throw MeasurementError(error.what());
        }
    }

    Command command_;
    std::shared_ptr<const BuildFolder> hold_;
    std::string label_;
    double timeout_ms_;
    PassesByCase cases_;
    std::map<std::pair<std::string, std::string>, std::string> names_;
};

class BenchmarkSide : public Side {
public:
    BenchmarkSide(std::shared_ptr<const BenchmarkProgram> program, std::string id, Environment more)
        : program_(std::move(program)), id_(std::move(id)), more_(std::move(more)) {}

    std::vector<TurnSample> take_turn(const std::string& pass, int repeats) override {
        constexpr int fewest_repetitions = 3;
        const Samples run = program_->run(id_, pass, std::max(repeats, fewest_repetitions), more_);
        plan_[pass] = run.plan.at(pass);
        std::vector<TurnSample> samples;
        for (const double ms : run.turns.at(pass).ms) samples.push_back({{ms}});
        return samples;
    }

    Process* next_process() override { return nullptr; }
    Named<PassPlan> plan() const override { return plan_; }

private:
    std::shared_ptr<const BenchmarkProgram> program_;
    std::string id_;
    Environment more_;
    Named<PassPlan> plan_;
};

}  // namespace

SideFactory gbench_factory(const ResolvedSide& side, const TestbedSettings& settings) {
    const auto program = std::make_shared<const BenchmarkProgram>(side, settings);
    return {side.info,
            {.machine = probes::describe_machine(probes::Topology())},
            program->cases(),
            [program](const std::string& id, const Environment& more) {
                return std::make_unique<BenchmarkSide>(program, id, more);
            }};
}

}  // namespace backlash::experiments
