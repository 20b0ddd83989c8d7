#include "experiments/sides/worker.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "base/figures.hpp"
#include "experiments/process/interruption.hpp"
#include "probes/machine/system.hpp"

namespace backlash::experiments {
namespace {

constexpr int slice_ms = 100;
/// A worker that owes an answer and uses no CPU for this long is deadlocked or stopped.
constexpr double longest_idle_ms = 10'000;

std::pair<FileHandle, FileHandle> socket_pair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw MeasurementError("cannot open a channel to a worker: " + system_error_text());
    }
    return {FileHandle(ends[0]), FileHandle(ends[1])};
}

Command talking_on(Command command, const FileHandle& socket) {
    command.environment[channel_variable] = std::to_string(socket.number());
    return command;
}

template <class Value>
Value required(std::optional<Value> value, const char* key) {
    if (!value) throw MeasurementError(fmt::format("the worker's reply lacks '{}'", key));
    return std::move(*value);
}

}  // namespace

Worker::Worker(Command command) : Worker(std::move(command), socket_pair()) {}

Worker::Worker(Command command, std::pair<FileHandle, FileHandle> sockets)
    : channel_(std::move(sockets.first)),
      process_(talking_on(std::move(command), sockets.second), sockets.second.number()) {
    { const FileHandle theirs = std::move(sockets.second); }  // closed, so that the worker's end shows as one
    hello_ = parse_hello(await_line());
    if (hello_.protocol != protocol_version) {
        throw MeasurementError(fmt::format("the worker speaks protocol {}, and this backlash speaks {}",
                                           hello_.protocol, protocol_version));
    }
}

std::string Worker::await_line() {
    // Counted in slices and not by the clock, so that time in which the launcher was suspended is left out.
    double idle_ms = 0;
    std::optional<double> cpu_used;
    for (int slice = 1;; ++slice) {
        throw_if_interrupted();
        if (auto line = channel_.receive(slice_ms)) return std::move(*line);

        if (const auto status = process_.wait(channel_.is_open() ? 0 : 1000); status || !channel_.is_open()) {
            throw MeasurementError("the worker " +
                                   (status ? describe_ending(*status) : "closed its channel") +
                                   process_.last_words(5));
        }
        const auto now = probes::cpu_seconds(process_.id());
        idle_ms = now && std::exchange(cpu_used, now) == now ? idle_ms + slice_ms : 0;
        if (idle_ms >= longest_idle_ms) {
            throw MeasurementError(fmt::format("the worker hangs: it has used no CPU for {}{}",
                                               duration(idle_ms), process_.last_words(5)));
        }
        if (slice * slice_ms >= patience_ms_) {
            throw Overdue(fmt::format("the worker gave no answer in {}; if it is only slow, raise --timeout",
                                      duration(patience_ms_)));
        }
    }
}

Reply Worker::ask(const Request& request) {
    process_.resume();
    channel_.send(to_line(request));  // if the worker has gone, waiting for the answer says how
    Reply reply = parse_reply(await_line());
    if (reply.skipped) throw Unsupported(*reply.skipped);
    if (reply.error) throw MeasurementError("the worker reports: " + *reply.error);
    return reply;
}

Named<PassPlan> Worker::prepare(const std::string& id) {
    return required(ask(request::Prepare{id}).passes, "passes");
}

Named<double> Worker::first_run() {
    return required(ask(request::FirstRun{}).first_ms, "first_ms");
}

std::vector<double> Worker::time(const std::string& pass, int repeats) {
    std::vector<double> ms = required(ask(request::Time{pass, repeats}).ms, "ms");
    if (std::ssize(ms) != repeats || !std::ranges::all_of(ms, [](double one) { return one >= 0; })) {
        throw MeasurementError(fmt::format("the worker's 'ms' must be {} times, none negative", repeats));
    }
    // A clock too coarse for the work reads 0, which no ratio can take.
    for (double& one : ms) one = std::max(one, 1e-6);
    return ms;
}

Outputs Worker::digest() {
    return required(ask(request::Digest{}).outputs, "outputs");
}

ProbeReading Worker::probe(const std::optional<std::string>& pass, int repeats) {
    return required(ask(request::Probe{pass, repeats}).probe, "probe");
}

JobPlan Worker::train(const Job& job) {
    return required(ask(request::Train{job}).job, "job");
}

TrainingSample Worker::steps(const request::Steps& limits) {
    return required(ask(limits).stretch, "stretch");
}

void Worker::save(const std::string& file) {
    ask(request::Save{file});
}

TurnSample Worker::resume(const request::Resume& request) {
    return required(ask(request).stint, "stint");
}

AllocatorState Worker::release(const request::Release& request) {
    return required(ask(request).allocator, "allocator");
}

std::optional<double> Worker::evaluate(const std::string& file) {
    return ask(request::Evaluate{file}).accuracy;
}

void Worker::plant(const request::Plant& request) {
    ask(request);
}

Named<std::vector<std::string>> Worker::cases() {
    return required(ask(request::Cases{}).cases, "cases");
}

Named<std::vector<std::string>> Worker::later_implementations() {
    return required(ask(request::Implementations{}).implementations, "implementations");
}

}  // namespace backlash::experiments
