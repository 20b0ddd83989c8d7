#include "experiments/profile/profile.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "experiments/profile/probing.hpp"
#include "probes/machine/limits.hpp"
#include "probes/machine/placement.hpp"
#include "probes/machine/system.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::experiments {
namespace {

std::string start_in_words(Isolation isolation) {
    if (isolation == Isolation::in_place) {
        return "The job writes to your own files, and is killed once the figures are in.";
    }
    return fmt::format(
        "The job gets a private view of your files{}. It is ended once the figures are in, and what it "
        "wrote is thrown away.",
        isolation == Isolation::whole ? ", and no network" : "");
}

Limits limits_of(const Machine& machine) {
    std::vector<int> cpus = probes::pinning_order(machine.cpus);
    cpus.resize(static_cast<std::size_t>(probes::default_thread_count(machine)));
    return probes::measure_limits(probes::Topology(), cpus);
}

}  // namespace

Profile::Profile(ProfileSettings settings, Progress& progress)
    : settings_(std::move(settings)),
      progress_(progress),
      machine_(probes::describe_machine(probes::Topology())) {
    settings_.process ? attach() : start();
}

Profile::~Profile() {
    if (collector_ && !view_) std::ranges::for_each(collector_->processes(), remove_perf_map);
}

void Profile::attach() {
    job_ = attach_to(*settings_.process, clock_);
    try {
        collector_.emplace(job_->id(), settings_.length, machine_.cpus.size());
    } catch (const Unsupported& reason) {
        throw MeasurementError(
            "--pid needs perf events, which the kernel refuses ({}). They take a job of your own user, and "
            "kernel.perf_event_paranoid at 2 or less; in Docker, --cap-add PERFMON. Or let backlash start "
            "the job, which needs neither",
            reason.what());
    }
}

void Profile::start() {
    mailbox_.emplace();
    const auto listen = [&] {
        collector_.emplace(mailbox_->content(), settings_.length, machine_.cpus.size());
    };
    command();  // for its errors, which the job's own process could not report
    try {
        if (settings_.isolation != Isolation::in_place) {
            view_.emplace(settings_.command, settings_.isolation == Isolation::files);
        }
        listen();
        job_ = std::make_unique<KeptJob>([&] { return command(); }, view_ ? &*view_ : nullptr, clock_);
        progress_.note(start_in_words(settings_.isolation));
    } catch (const Unsupported& reason) {
        if (settings_.must_be_kept) {
            throw InputError(
                "the job cannot get private files here ({}), so it was not started. --in-place lets it write "
                "to your own",
                reason.what());
        }
        view_.reset();
        settings_.isolation = Isolation::refused;
        progress_.note(fmt::format(
            "The job cannot get private files here ({}). So it runs as it would without backlash, "
            "and is yours to end; the report comes when the figures are in.",
            reason.what()));
        limits_ = limits_of(machine_);  // now, since later the job has the CPUs
        listen();
        job_ = start_job(command(), clock_, {.keeps_output_free = true});
    }
}

Command Profile::command() const {
    Command command{settings_.command};
    add_profiler(command.environment, mailbox_->name());
    return command;
}

/// For --steps, where only its progress lines count them.
bool Profile::has_shown_its_steps() {
    if (!settings_.length.steps || collector_->has_steps() || !collector_->is_measuring() ||
        clock_.ms() < progress_due_ms_) {
        return false;
    }
    progress_due_ms_ = 1.1 * clock_.ms();
    return std::ranges::any_of(output_.series(), [&](const LoggedSeries& series) {
        return series.axis != "epoch" && !series.labels.empty() &&
               series.labels.back() - series.labels.front() >= static_cast<double>(*settings_.length.steps);
    });
}

bool Profile::record(Recorder& recorder) {
    recorder.add(ProfilePlan{settings_.process ? probes::command_of(job_->id()) : settings_.command,
                             settings_.isolation, machine_, settings_.gap});
    bool goes_on = true;
    while (goes_on && !collector_->has_enough() && !has_shown_its_steps()) {
        goes_on = job_->follow(collector_->collect(), [&](const OutputPiece& piece) { output_.add(piece); });
        collector_->record_if_due(recorder);
    }
    collector_->stop();
    const bool is_left_running = goes_on && settings_.isolation == Isolation::refused;
    const std::optional<int> status = is_left_running ? std::nullopt : job_->finish();

    ProfileEnding ending = collector_->finish(recorder);
    ending.status = status;
    if (!limits_ && ending.torch && collector_->has_steps()) limits_ = limits_of(machine_);
    if (limits_) recorder.add(*limits_);
    if (status.value_or(0) != 0 || !collector_->has_steps()) ending.last_words = output_.last_words();
    if (view_) add_discarded(ending);
    if (!collector_->has_steps()) {
        for (const LoggedSeries& series : output_.series()) recorder.add(series);
    }
    recorder.add(ending);
    return goes_on || status;
}

void Profile::add_discarded(ProfileEnding& ending) const {
    constexpr std::size_t most_listed = 100;
    std::vector<std::filesystem::path> files = view_->changes();
    std::erase_if(files, [](const std::filesystem::path& file) {
        return file.parent_path().filename() == "__pycache__" || file.string().starts_with("/tmp/perf-");
    });
    const std::filesystem::path current = std::filesystem::current_path();
    std::stable_partition(files.begin(), files.end(),
                          [&](const std::filesystem::path& file) { return is_within(file, current); });
    ending.discarded_files = std::ssize(files);
    files.resize(std::min(files.size(), most_listed));
    for (const std::filesystem::path& file : files) {
        ending.discarded.push_back(is_within(file, current) ? file.lexically_relative(current) : file);
    }
}

void Profile::wait_for_user() {
    if (settings_.isolation != Isolation::refused) return;
    if (job_->follow(1, [](const OutputPiece&) {})) progress_.note("The job goes on. Ctrl-C ends it.");
    job_->finish();
}

}  // namespace backlash::experiments
