#include "experiments/sides/worker.hpp"

#include <sys/socket.h>

#include <algorithm>

#include "base/figures.hpp"
#include "experiments/process/interruption.hpp"
#include "probes/process/process_files.hpp"
#include "stats/intervals.hpp"

namespace backlash::experiments {
namespace {

constexpr int slice_ms = 100;
/// A worker that owes an answer and uses no CPU for this long is deadlocked or stopped.
constexpr double longest_idle_ms = 10'000;

Command talking_on(Command command, const FileHandle& socket) {
    command.environment[channel_variable] = std::to_string(socket.number());
    return command;
}

}  // namespace

Worker::Worker(Command command) : Worker(std::move(command), connected_ends(SOCK_STREAM)) {}

Worker::Worker(Command command, std::pair<FileHandle, FileHandle> sockets)
    : channel_(std::move(sockets.first)),
      process_(talking_on(std::move(command), sockets.second), sockets.second.number()) {
    sockets.second = FileHandle();  // closed, so that the worker's end shows as one
    hello_ = parse_hello(await_line());
    if (hello_.protocol != protocol_version) {
        throw MeasurementError("the worker speaks protocol {}, and this backlash speaks {}", hello_.protocol,
                               protocol_version);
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
            throw MeasurementError("the worker hangs: it has used no CPU for {}{}", duration(idle_ms),
                                   process_.last_words(5));
        }
        if (slice * slice_ms >= patience_ms_) {
            throw Overdue("the worker gave no answer in {}; if it is only slow, raise --timeout",
                          duration(patience_ms_));
        }
    }
}

Reply Worker::exchange(const Request& request) {
    process_.resume();
    channel_.send(to_line(request));  // if the worker has gone, waiting for the answer says how
    Reply reply = parse_reply(await_line());
    if (reply.skipped) throw Unsupported(*reply.skipped);
    if (reply.error) throw MeasurementError("the worker reports: " + *reply.error);
    return reply;
}

AllocatorState Worker::memory_with(const WorkerSignals& signals) const {
    const probes::Footprint footprint = probes::footprint_of(process_.id());
    return {hello_.allocator.value_or(""), signals.in_use_bytes, signals.held_bytes, footprint.resident_bytes,
            footprint.peak_bytes};
}

std::vector<TurnSample> Worker::take_turn(const std::string& pass, int repeats) {
    std::vector<double> ms = ask(request::Time{pass, repeats});
    if (std::ssize(ms) != repeats || !std::ranges::all_of(ms, [](double one) { return one >= 0; })) {
        throw MeasurementError("the worker's 'ms' must be {} times, none negative", repeats);
    }
    for (double& one : ms) one = std::max(one, shortest_ms);
    return {{.pace = {stats::median(ms)}, .fastest_ms = std::ranges::min(ms), .mean_ms = stats::mean(ms)}};
}

}  // namespace backlash::experiments
