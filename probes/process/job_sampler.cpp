#include "probes/process/job_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"
#include "probes/process/float_mode.hpp"

namespace backlash::probes {
namespace {

/// Threads that share CPUs, or wait at barriers, are ready to run for much less than all the time.
constexpr double busy_share = 0.2;
constexpr std::size_t most_reported_threads = 64;

Crowd worst_crowd(const std::vector<std::vector<int>>& masks) {
    Crowd worst;
    for (const std::vector<int>& mask : std::set(masks.begin(), masks.end())) {
        const auto within = std::ranges::count_if(
            masks, [&](const auto& other) { return std::ranges::includes(mask, other); });
        if (worst.cpus.empty() || within * std::ssize(worst.cpus) > worst.threads * std::ssize(mask)) {
            worst = {static_cast<int>(within), mask};
        }
    }
    return worst;
}

void keep_longest(std::vector<WatchedThread>& threads) {
    std::ranges::stable_sort(threads, std::greater(), &WatchedThread::running_seconds);
    threads.resize(std::min(threads.size(), most_reported_threads));
}

}  // namespace

struct JobSampler::Sums {
    double elapsed = 0;
    ProcessSample sample;
    std::vector<std::vector<int>> busy_masks;
    std::set<int> busy_cpus;
    Named<double> counts;
    double looked_at = 0;
    double flushing = 0;

    ProcessSample completed() {
        std::set<int> cpus;
        for (const std::vector<int>& mask : busy_masks) cpus.insert(mask.begin(), mask.end());
        sample.busy_threads = static_cast<int>(busy_masks.size());
        sample.allowed_cpus = static_cast<int>(cpus.size());
        sample.crowd = worst_crowd(busy_masks);
        if (looked_at > 0) sample.flushing = rounded(flushing / looked_at);
        const double cycles = counts["cycles"];
        if (cycles > 0) sample.ipc = rounded(counts["instructions"] / cycles);
        if (sample.waiting) sample.waiting = rounded(*sample.waiting);
        for (double* figure : {&sample.running, &sample.minor_faults, &sample.major_faults}) {
            *figure = rounded(*figure);
        }
        return sample;
    }
};

JobSampler::JobSampler(pid_t root, Board* board, std::vector<Cpu> cpus, double seconds)
    : board_(board),
      machine_cpus_(std::move(cpus)),
      system_("/", root),
      root_(root),
      seconds_(seconds - 1),
      processes_{root} {
    for (const Cpu& cpu : machine_cpus_) cpus_.insert(cpu.number);
    sample(seconds);
    has_begun_ = true;
}

void JobSampler::add_thread(Tracked& thread, const ThreadFacts& now, Sums& sums) const {
    const ThreadFacts before = std::exchange(thread.last, now);
    const double ran = std::max(now.running_seconds - before.running_seconds, 0.0);
    const double waited = std::max(now.waiting_seconds.value_or(0) - before.waiting_seconds.value_or(0), 0.0);
    const double minor_faults = std::max(now.minor_faults - before.minor_faults, 0.0);
    const double major_faults = std::max(now.major_faults - before.major_faults, 0.0);

    WatchedThread& total = thread.total;
    total.name = now.name;
    total.running_seconds += ran;
    total.faults += minor_faults + major_faults;
    total.cpu = now.cpu;
    total.allowed_cpus = now.allowed_cpus;
    ProcessSample& sample = sums.sample;
    ++sample.threads;
    sample.running += ran / sums.elapsed;
    sample.minor_faults += minor_faults / sums.elapsed;
    sample.major_faults += major_faults / sums.elapsed;
    if (now.waiting_seconds) {
        total.waiting_seconds = total.waiting_seconds.value_or(0) + waited;
        sample.waiting = sample.waiting.value_or(0) + waited / sums.elapsed;
    }
    for (const auto& [name, count] : thread.counters ? thread.counters->take() : Named<double>{}) {
        total.counters[name] += count;
        sums.counts[name] += count;
    }
    add_probe_looks(thread, sums);

    if (ran + waited < busy_share * sums.elapsed || now.allowed_cpus.empty()) return;
    sums.busy_masks.push_back(now.allowed_cpus);
    sums.busy_cpus.insert(now.cpu);
    // Only for busy threads, since each counter takes a file descriptor.
    if (!thread.counters) {
        thread.counters = std::make_unique<ThreadCounters>(total.id, ipc_events());
    }
}

void JobSampler::add_probe_looks(Tracked& thread, Sums& sums) const {
    const BoardSlot* slot = board_ != nullptr ? board_->find(thread.total.id) : nullptr;
    if (slot == nullptr) return;
    const std::uint32_t looks = slot->looks;
    const std::uint32_t met = std::min<std::uint32_t>(slot->looks_with_denormals, looks);
    const double new_looks = static_cast<double>(looks) - std::exchange(thread.looks, looks);
    const double new_met = static_cast<double>(met) - std::exchange(thread.looks_with_denormals, met);
    if (new_looks <= 0) return;
    thread.total.flushes_denormals = slot->flushes.load();
    sums.looked_at += 1;
    sums.flushing += slot->flushes ? 1 : 0;
    if (!has_denormal_flag) return;
    sums.sample.met_denormals =
        std::max(sums.sample.met_denormals.value_or(0), rounded(std::clamp(new_met / new_looks, 0.0, 1.0)));
    thread.total.met_denormals = static_cast<double>(met) / looks;
}

void JobSampler::add_process(pid_t process, ProcessSample& sample) {
    ++sample.processes;
    const auto first_thread = threads_.find(process);
    const bool is_fork =
        process != root_ && first_thread != threads_.end() && first_thread->second.last.is_fork;
    memory_.add(process, is_fork, board_ != nullptr ? board_->find(process) : nullptr, sample.allocator);
}

void JobSampler::retire(const WatchedThread& thread) {
    ended_.push_back(thread);
    if (ended_.size() > 2 * most_reported_threads) keep_longest(ended_);
}

std::optional<ProcessSample> JobSampler::sample(double seconds) {
    Sums sums{seconds - std::exchange(seconds_, seconds), {.seconds = std::round(seconds * 1000) / 1000}};
    std::map<pid_t, Tracked> earlier = std::exchange(threads_, {});
    // A process that was seen once is followed, even after its parent has ended.
    std::vector<pid_t> waiting = std::exchange(processes_, {});
    std::set<pid_t> visited;
    while (!waiting.empty()) {
        const pid_t process = waiting.back();
        waiting.pop_back();
        if (!visited.insert(process).second) continue;
        const int threads_before = sums.sample.threads;
        for (const pid_t id : threads_of(process)) {
            const auto now = read_thread(process, id);
            if (!now) continue;
            if (auto known = earlier.extract(id)) threads_.insert(std::move(known));
            const auto [place, is_new] = threads_.try_emplace(id, Tracked{{.id = id, .process = process}});
            if (is_new && !has_begun_) place->second.last = *now;
            add_thread(place->second, *now, sums);
            for (const pid_t child : children_of(process, id)) waiting.push_back(child);
        }
        if (sums.sample.threads > threads_before) add_process(processes_.emplace_back(process), sums.sample);
    }
    for (const auto& [id, thread] : earlier) retire(thread.total);
    memory_.keep_only(processes_);
    if (board_ != nullptr) ++board_->round;
    if (processes_.empty()) return std::nullopt;

    if (!sums.busy_cpus.empty()) cpus_ = sums.busy_cpus;
    sums.sample.system = system_.sample(sums.elapsed * 1000, cpus_);
    sums.sample.far_memory = far_memory();
    return sums.completed();
}

std::optional<double> JobSampler::far_memory() const {
    std::set<int> nodes;
    for (const Cpu& cpu : machine_cpus_) {
        if (cpus_.contains(cpu.number)) nodes.insert(cpu.numa_node);
    }
    return nodes.empty() ? std::nullopt : share_outside(nodes, by_node_);
}

void JobSampler::locate_memory() {
    // Our own affinity may hide the other nodes from the topology.
    if (!std::filesystem::exists("/sys/devices/system/node/node1")) return;
    by_node_ = read_numa_maps("/proc/" + std::to_string(root_) + "/numa_maps");
}

std::vector<Runtimes> JobSampler::new_runtimes() {
    std::vector<Runtimes> found;
    for (const pid_t process : processes_) {
        const std::vector<std::string> paths = openmp_runtimes_in(process);
        if (!paths.empty() && runtimes_seen_.insert(paths).second) found.push_back({process, paths});
    }
    return found;
}

std::vector<WatchedThread> JobSampler::threads() const {
    std::vector<WatchedThread> all = ended_;
    for (const auto& [id, thread] : threads_) all.push_back(thread.total);
    keep_longest(all);
    return all;
}

}  // namespace backlash::probes
