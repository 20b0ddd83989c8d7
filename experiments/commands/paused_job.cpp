#include "experiments/commands/paused_job.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>

#include <array>

#include "base/text.hpp"
#include "experiments/process/interruption.hpp"

namespace backlash::experiments {
namespace {

void pin_thread(pid_t thread, int cpu) {
    std::array<cpu_set_t, 8> mask{};
    CPU_SET_S(cpu, sizeof mask, mask.data());
    sched_setaffinity(thread, sizeof mask, mask.data());
}

/// This runs in the job's own process, with its files.
Command command_in_job(const JobProgram& program, const Launch& launch, const std::string& mailbox) {
    Command command{program.recipe.command, program.environment};
    if (!program.recipe.prepare.empty()) {
        run_to_end({{"sh", "-c", program.recipe.prepare}, program.environment}, "--prepare",
                   launch.patience_ms);
    }
    for (const auto& [name, value] : launch.environment) {
        if (!command.environment.contains(name) && std::getenv(name.c_str()) == nullptr) {
            command.environment[name] = value;
        }
    }
    add_profiler(command.environment, mailbox);
    if (launch.cpu) pin_thread(0, *launch.cpu);
    return command;
}

}  // namespace

PausedJob::PausedJob(const JobProgram& program, const Launch& launch) : sampler_(program.recipe.isolation) {
    constexpr int pipe_bytes = 1 << 20;
    const JobRecipe& recipe = program.recipe;
    FileHandle job_end;
    std::tie(pipe_, job_end) = connected_ends();
    fcntl(pipe_.number(), F_SETPIPE_SZ, pipe_bytes);
    fcntl(pipe_.number(), F_SETFL, O_NONBLOCK);
    const FileHandle nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    sampler_.turnstile().is_on = launch.has_turnstile;
    if (!launch.has_turnstile) sampler_.switch_on();
    try {
        if (recipe.isolation != Isolation::in_place) {
            view_.emplace(words(join(recipe.command, " ")), recipe.isolation == Isolation::files,
                          program.revision ? &*program.revision : nullptr);
            view_->share(recipe.shared_folder);
        }
        process_.emplace(
            [&] { return command_in_job(program, launch, sampler_.mailbox()); }, view_ ? &*view_ : nullptr,
            detached_setup((launch.reads_output ? job_end : nowhere).number(), job_end.number()));
    } catch (const Unsupported& reason) {
        throw InputError("the commands cannot get private files here ({}), so none was started. {}",
                         reason.what(),
                         program.revision ? "A revision needs them, to appear at the repository's own path; "
                                            "check each out, and compare two --commands --in-place"
                                          : "--in-place lets both write to your own");
    } catch (const InputError& error) {
        throw MeasurementError(error.what());
    }
    since_resuming_.emplace();
    for (const char* kind : {"mnt", "net"}) {
        namespaces_.emplace_back(
            open(fmt::format("/proc/{}/ns/{}", id(), kind).c_str(), O_RDONLY | O_CLOEXEC));
    }
}

void PausedJob::stop() {
    if (!since_resuming_) return;
    // Until none has forked meanwhile.
    for (bool is_whole = false; !is_whole;) {
        is_whole = true;
        for (const pid_t process : process_->family()) {
            if (std::ranges::count(stopped_, process) > 0) continue;
            kill(stopped_.emplace_back(process), SIGSTOP);
            is_whole = false;
        }
        earlier_ms_ = active_ms();
        since_resuming_.reset();
    }
}

bool PausedJob::stop_unless_waiting() {
    constexpr double patience_ms = 1;
    stop();
    const Stopwatch watch;
    probes::Census census;
    do {
        sched_yield();
        census = probes::take_census(stopped_);
    } while (census.running > 0 && watch.ms() < patience_ms);
    if (!census.waits_outside()) return true;
    earlier_ms_ += watch.ms();
    resume();
    return false;
}

void PausedJob::resume() {
    if (since_resuming_) return;
    since_resuming_.emplace();
    for (const pid_t process : std::exchange(stopped_, {})) kill(process, SIGCONT);
}

bool PausedJob::await_end(double ms) {
    for (const Stopwatch watch; !has_ended_;) {
        throw_if_interrupted();
        const auto ns = static_cast<std::int64_t>(1e6 * std::max(ms - watch.ms(), 0.0));
        const timespec longest{ns / 1'000'000'000, ns % 1'000'000'000};
        std::array wanted{pollfd{.fd = process_->descriptor(), .events = POLLIN},
                          pollfd{.fd = pipe_.number(), .events = POLLIN}};
        ppoll(wanted.data(), wanted.size(), &longest, nullptr);
        if (wanted[0].revents != 0) {
            earlier_ms_ = active_ms();
            since_resuming_.reset();
            has_ended_ = true;
            const int ending = process_->await_ending();
            process_->kill_all();
            if (ending != 0) fail("the command " + describe_ending(ending));
        }
        if (wanted[1].revents != 0) read_output();
        if (watch.ms() >= ms) break;
    }
    return has_ended_;
}

void PausedJob::read_output() {
    std::array<char, 1 << 16> bytes;
    for (ssize_t count = std::ssize(bytes); pipe_ && count == std::ssize(bytes);) {
        count = read(pipe_.number(), bytes.data(), bytes.size());
        if (count == 0) pipe_ = FileHandle();
        if (count > 0) {
            output_.add({0, active_ms() / 1000, false, {bytes.data(), static_cast<std::size_t>(count)}});
        }
    }
}

probes::Census PausedJob::look() {
    probes::Census census = probes::take_census(process_->family());
    ++looks_;
    crowded_looks_ += census.running > 1 ? 1 : 0;
    return census;
}

bool PausedJob::is_serial() const {
    constexpr int fewest_looks = 8;
    return looks_ >= fewest_looks && 20 * crowded_looks_ <= looks_;
}

void PausedJob::pin_to(int cpu) const {
    for (const pid_t process : process_->family()) {
        for (const pid_t thread : probes::threads_of(process)) pin_thread(thread, cpu);
    }
}

probes::Footprint PausedJob::footprint() {
    const probes::Footprint footprint = probes::footprint_of(id());
    peak_bytes_ = std::max(peak_bytes_, footprint.peak_bytes);
    return footprint;
}

void PausedJob::fail(const std::string& what) {
    read_output();
    throw MeasurementError(what + output_.last_words());
}

}  // namespace backlash::experiments
