// The process in which kernels run. It answers one request at a time; see docs/worker-protocol.md.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>

#include "base/errors.hpp"
#include "base/line_channel.hpp"
#include "base/text.hpp"
#include "kernels/onednn.hpp"
#include "kernels/training/trainer.hpp"
#include "probes/process/allocator.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::kernels {
namespace {

#ifdef __OPTIMIZE__
constexpr bool worker_is_optimised = true;
#else
constexpr bool worker_is_optimised = false;
#endif

std::vector<int> numbers_in_environment(const char* variable) {
    const char* value = std::getenv(variable);
    std::vector<int> numbers;
    for (const std::string& word : words(value != nullptr ? value : "", ",")) {
        const auto number = to_integer(word);
        if (!number) throw InputError("{} must hold numbers, not '{}'", variable, word);
        numbers.push_back(static_cast<int>(*number));
    }
    return numbers;
}

[[noreturn]] void keep_busy() {
    for (const probes::ArithmeticLoop loop = probes::arithmetic_loops().front();;) loop.run(1'000'000);
}

class Server {
public:
    Hello hello() const {
        return {protocol_version,
                loaded_library(),
                worker_is_optimised,
                team_.size(),
                probes::openmp_runtimes_in(getpid()),
                probes::read_allocator().name,
                true};
    }

    Reply answer(const std::string& line) {
        try {
            return std::visit([&](const auto& request) { return this->serve(request); }, parse_request(line));
        } catch (const Unsupported& reason) {
            return {.skipped = reason.what()};
        } catch (const std::exception& error) {
            return {.error = error.what()};
        }
    }

private:
    Step& step() {
        if (!step_) throw InputError("no case is prepared");
        return *step_;
    }

    Reply serve(const request::Prepare& request) {
        step_.reset();  // first, so that two cases never need memory at once
        step_ = std::make_unique<Step>(parse_case(request.id));
        return {.passes = step_->plan()};
    }

    Reply serve(const request::Time& request) {
        const Routine routine = step().routine(request.pass);
        std::vector<double> ms(static_cast<std::size_t>(std::max(request.repeats, 1)));
        for (double& one : ms) one = routine.time();
        return {.ms = ms};
    }

    Reply serve(const request::Probe& request) {
        Routine routine;
        if (request.pass) {
            routine = trainer_ ? Routine{.timed = {[this] { trainer_->time_steps(1); }}}
                               : step().routine(*request.pass);
        }
        return {.probe = team_.probe(routine, std::max(request.repeats, 1))};
    }

    static Reply serve(const request::Signals& /*request*/) {
        const AllocatorState heap = probes::read_allocator();
        return {.signals = WorkerSignals{heap.in_use_bytes, heap.held_bytes}};
    }

    Reply serve(const request::FirstRun& /*request*/) { return {.first_ms = step().first_run()}; }
    Reply serve(const request::Digest& /*request*/) {
        return {.outputs = trainer_ ? trainer_->digest() : step().digest()};
    }
    Reply serve(const request::Implementations& /*request*/) {
        return {.implementations = step().later_implementations()};
    }

    static Reply serve(const request::Cases& /*request*/) {
        return {.cases = Named<std::vector<std::string>>{}};
    }

    Trainer& trainer() {
        if (!trainer_) throw InputError("no job is prepared");
        return *trainer_;
    }

    Reply serve(const request::Train& request) {
        return {.job = trainer_.emplace(team_, request.job).plan()};
    }
    Reply serve(const request::Steps& request) { return {.stretch = trainer().train(request)}; }
    Reply serve(const request::Advance& request) { return {.turn = trainer().advance(request)}; }
    Reply serve(const request::Stretch& /*request*/) { return {.stretch = trainer().take_stretch(true)}; }
    Reply serve(const request::Resume& request) { return {.turn = trainer().resume(request)}; }
    Reply serve(const request::Evaluate& request) {
        return {.accuracy = trainer().evaluate(request.snapshot)};
    }

    Reply serve(const request::StateSize& /*request*/) { return {.state_bytes = trainer().state_bytes()}; }

    Reply serve(const request::Save& request) {
        trainer().save(request.snapshot);
        return {};
    }

    static Reply serve(const request::Release& request) {
        if (request.primitives) set_primitive_cache_capacity(set_primitive_cache_capacity(0));
        if (request.free_memory) probes::trim_allocator();
        return {.allocator = probes::read_allocator()};
    }

    Reply serve(const request::Plant& request) {
        if (request.fault == Fault::neighbour) {
            std::thread(keep_busy).detach();
        } else {
            trainer().plant(request);
        }
        return {};
    }

    Team team_{numbers_in_environment(pinning_variable)};
    std::unique_ptr<Step> step_;
    std::optional<Trainer> trainer_;
};

void serve_launcher() {
    const std::vector<int> descriptor = numbers_in_environment(channel_variable);
    if (descriptor.size() != 1) {
        throw InputError("this program is started by backlash; run `backlash --help`");
    }
    LineChannel channel{FileHandle(descriptor.front())};
    Server server;
    channel.send(to_line(server.hello()));
    while (const auto line = channel.receive()) {
        const Reply reply = server.answer(*line);
        std::fflush(stdout);  // the launcher may read oneDNN's verbose output as soon as it has the reply
        channel.send(to_line(reply));
    }
}

}  // namespace
}  // namespace backlash::kernels

int main() {
    try {
        backlash::kernels::serve_launcher();
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "backlash-worker: %s\n", error.what());
        return EXIT_FAILURE;
    }
}
