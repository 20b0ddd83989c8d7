#include "probes/profiler/perf_sampler.hpp"

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <ctime>
#include <set>

#include "base/errors.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::probes {
namespace {

/// In the order of their numbers, as the kernel gives them.
constexpr std::array sampled_registers {
#if defined(__x86_64__)
    std::pair(PERF_REG_X86_BP, &Registers::fp), std::pair(PERF_REG_X86_SP, &Registers::sp),
        std::pair(PERF_REG_X86_IP, &Registers::pc)
#else
    std::pair(PERF_REG_ARM64_X29, &Registers::fp), std::pair(PERF_REG_ARM64_LR, &Registers::link),
        std::pair(PERF_REG_ARM64_SP, &Registers::sp), std::pair(PERF_REG_ARM64_PC, &Registers::pc)
#endif
};

constexpr pid_t own_thread = 0;

FileHandle open_cpu_clock(pid_t thread, int cpu, std::int64_t period_ns) {
    constexpr std::uint32_t stack_bytes = 32 << 10;
    perf_event_attr event{};
    event.size = sizeof event;
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_CPU_CLOCK;
    event.sample_period = period_ns;
    event.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    for (const auto& [number, member] : sampled_registers) {
        event.sample_regs_user |= std::uint64_t{1} << number;
    }
    event.sample_stack_user = stack_bytes;
    event.inherit = event.exclude_kernel = event.exclude_callchain_kernel = event.exclude_hv = 1;
    event.disabled = event.enable_on_exec = thread == own_thread;
    event.use_clockid = 1;
    event.clockid = CLOCK_MONOTONIC;
    return FileHandle(
        static_cast<int>(syscall(SYS_perf_event_open, &event, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace

class PerfSampler::Ring {
public:
    explicit Ring(int event) : event_(event) {
        // The kernel lets a user lock half a megabyte for each CPU, and often some more.
        for (const std::size_t bytes : {2U << 20, 512U << 10, 128U << 10}) {
            size_ = bytes + static_cast<std::size_t>(getpagesize());
            memory_ = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
            if (memory_ != MAP_FAILED) return;
        }
        throw Unsupported("no memory may be locked for them: " + system_error_text());
    }
    Ring(const Ring&) = delete;
    Ring& operator=(const Ring&) = delete;
    ~Ring() { munmap(memory_, size_); }

    int event() const { return event_; }

    template <class Take>
    void drain(const Take& take) {
        const std::uint64_t head = std::atomic_ref(page().data_head).load(std::memory_order_acquire);
        for (std::uint64_t tail = page().data_tail; tail < head;) {
            position_ = tail;
            const auto header = next<perf_event_header>();
            take(header.type);
            tail += header.size;
        }
        std::atomic_ref(page().data_tail).store(head, std::memory_order_release);
    }

    /// For `take`, as is `next`.
    void copy_next(std::span<std::byte> into) {
        const std::byte* data = static_cast<const std::byte*>(memory_) + page().data_offset;
        const std::size_t start = position_ % page().data_size;
        const std::size_t before_end = std::min<std::size_t>(into.size(), page().data_size - start);
        std::memcpy(into.data(), data + start, before_end);
        std::memcpy(into.data() + before_end, data, into.size() - before_end);
        position_ += into.size();
    }

    template <class Value>
    Value next() {
        Value value{};
        copy_next(std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }

private:
    perf_event_mmap_page& page() const { return *static_cast<perf_event_mmap_page*>(memory_); }

    int event_;
    void* memory_ = nullptr;
    std::size_t size_ = 0;
    std::uint64_t position_ = 0;
};

PerfSampler::PerfSampler(std::optional<pid_t> root, std::int64_t period_ns) {
    std::vector<pid_t> threads = root ? std::vector<pid_t>{} : std::vector{own_thread};
    std::set<int> cpus;
    if (root) allow_all_descriptors();
    for (const pid_t process : root ? with_descendants(*root) : std::vector<pid_t>{}) {
        for (const pid_t thread : threads_of(process)) {
            threads.push_back(thread);
            std::ranges::copy(cpus_allowed_to(thread), std::inserter(cpus, cpus.end()));
        }
    }
    // A thread may yet be pinned elsewhere.
    std::ranges::copy(cpus_allowed_to(getpid()), std::inserter(cpus, cpus.end()));
    for (const int cpu : cpus) {
        const Ring* ring = nullptr;
        for (const pid_t thread : threads) {
            FileHandle event = open_cpu_clock(thread, cpu, period_ns);
            if (!event && errno == ESRCH) continue;
            if (!event) throw Unsupported(system_error_text());
            if (ring != nullptr) ioctl(event.number(), PERF_EVENT_IOC_SET_OUTPUT, ring->event());
            if (ring == nullptr) ring = rings_.emplace_back(std::make_unique<Ring>(event.number())).get();
            events_.push_back(std::move(event));
        }
    }
    sample_->weight_ns = period_ns;
}

PerfSampler::~PerfSampler() = default;

void PerfSampler::drain(const std::function<void(const StackSample&)>& take) {
    StackSample& sample = *sample_;
    for (const std::unique_ptr<Ring>& ring : rings_) {
        ring->drain([&](std::uint32_t type) {
            if (type == PERF_RECORD_LOST) lost_ += ring->next<std::array<std::uint64_t, 2>>()[1];
            if (type != PERF_RECORD_SAMPLE) return;
            sample.process = ring->next<pid_t>();
            sample.thread = ring->next<pid_t>();
            sample.clock_ns = ring->next<std::int64_t>();
            if (ring->next<std::uint64_t>() != PERF_SAMPLE_REGS_ABI_64) return;
            for (const auto& [number, member] : sampled_registers) {
                sample.registers.*member = ring->next<std::uint64_t>();
            }
            const auto room = std::min(ring->next<std::uint64_t>(), sample.bytes.size());
            ring->copy_next(std::span(sample.bytes).first(room));
            sample.size =
                room > 0 ? static_cast<std::uint32_t>(std::min(ring->next<std::uint64_t>(), room)) : 0;
            take(sample);
        });
    }
}

}  // namespace backlash::probes
