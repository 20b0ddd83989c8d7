// The process in which kernels run. It answers one request at a time; see docs/worker-protocol.md.

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "kernels/onednn.hpp"
#include "kernels/team.hpp"
#include "probes/allocator.hpp"
#include "probes/loaded_code.hpp"
#include "records/errors.hpp"
#include "records/line_channel.hpp"
#include "records/text.hpp"

namespace backlash {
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
        if (!number) throw InputError(fmt::format("{} must hold numbers, not '{}'", variable, word));
        numbers.push_back(static_cast<int>(*number));
    }
    return numbers;
}

class Server {
public:
    Hello hello() const {
        Hello hello{protocol_version,     loaded_library(), worker_is_optimised, team_.size(), {},
                    read_allocator().name};
        for (const LoadedObject& runtime : loaded_objects({"libgomp", "libomp", "libiomp"})) {
            hello.openmp.push_back(runtime.path);
        }
        return hello;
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
        return {.probe = team_.probe(request.pass ? step().routine(*request.pass) : Routine{},
                                     std::max(request.repeats, 1))};
    }

    Reply serve(const request::FirstRun& /*request*/) { return {.first_ms = step().first_run()}; }
    Reply serve(const request::Digest& /*request*/) { return {.outputs = step().digest()}; }
    Reply serve(const request::Implementations& /*request*/) {
        return {.implementations = step().later_implementations()};
    }

    static Reply serve(const request::Cases& /*request*/) {
        return {.cases = Named<std::vector<std::string>>{}};
    }

    Team team_{numbers_in_environment(pinning_variable)};
    std::unique_ptr<Step> step_;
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
}  // namespace backlash

int main() {
    try {
        backlash::serve_launcher();
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "backlash-worker: %s\n", error.what());
        return EXIT_FAILURE;
    }
}
