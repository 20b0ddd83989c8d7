#include "probes/preload/kept_blocks.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <bit>

#include "probes/preload/sampling.hpp"

namespace backlash::probes {
namespace {

/// Each power of two is sampled by itself, and apart again outside of the model's phases. Otherwise the few
/// blocks that a line keeps would be lost among the tensors that come and go.
constexpr std::size_t sizes = 22;
constexpr std::size_t strata = 2 * sizes;
constexpr std::uint32_t samples_between_censuses = 40;  // in each stratum
/// Filling one takes far longer than sampling it.
constexpr std::size_t always_sampled_bytes = std::size_t{1} << (sizes - 1);

constexpr std::size_t place_bits = 15;
constexpr std::size_t most_told = sizeof(StackSample::bytes) / sizeof(LiveBlock);

struct Stratum {
    std::uint32_t stride;
    std::uint32_t samples;
    std::uint64_t blocks;
};

struct Tracked {
    LiveBlock block;  // without a number until backlash has its stack
    std::uint16_t stack;
};

/// A block has one place, by its address, and is not followed if that is taken.
struct Tracker {
    std::array<std::atomic<void*>, 1 << place_bits> addresses;
    std::array<Tracked, 1 << place_bits> tracked;
    std::array<Stratum, strata> of_stratum;
    std::array<StackSample, 1024> stacks;
    std::array<std::uint16_t, 1024> freed_stacks;
    std::size_t freed_count;
    std::uint16_t used_stacks;
    std::size_t told;

    static std::size_t place_of(void* block) {
        return reinterpret_cast<std::uintptr_t>(block) * 0x9e3779b97f4a7c15 >> (64 - place_bits);
    }

    void drop(std::size_t place) {
        if (tracked[place].block.number == 0) {
            freed_stacks[freed_count++] = tracked[place].stack;
        } else {
            --told;
        }
        addresses[place] = nullptr;
    }
};

struct Countdown {
    std::uint32_t left;
    std::uint32_t drawn;
};

[[gnu::tls_model("initial-exec")]] thread_local std::array<Countdown, strata> countdowns;

/// A handler of the job's own may allocate meanwhile.
[[gnu::tls_model("initial-exec")]] thread_local volatile bool holds_lock;

Tracker* tracker = nullptr;
std::atomic<bool> is_tracking;
std::atomic<bool> is_census_due;
std::atomic<bool> takes_steps;
std::atomic<std::uint32_t> census_answered;

// These are guarded by the lock, as is the tracker.
std::atomic_flag is_locked;
std::uint32_t last_number = 0;
std::uint64_t random_state = 1;

struct Lock {
    Lock() {
        holds_lock = true;
        while (is_locked.test_and_set(std::memory_order_acquire)) sched_yield();
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() {
        is_locked.clear(std::memory_order_release);
        holds_lock = false;
        errno = earlier_errno;
    }

    int earlier_errno = errno;
};

/// From 0 up to 1.
double draw() {
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return static_cast<double>(random_state >> 11) * 0x1p-53;
}

/// Gives whether blocks are followed.
bool follow_lease() {
    const bool is_wanted = monotonic_ns() < mailbox->tracks_blocks_until_ns;
    if (is_wanted == is_tracking) return is_wanted;
    if (tracker == nullptr) {
        // Shared memory does not count as the job's own growth.
        void* memory = mmap(nullptr, sizeof(Tracker), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory == MAP_FAILED) return false;
        tracker = static_cast<Tracker*>(memory);
    }
    is_tracking = is_wanted;
    if (!is_wanted) madvise(tracker, sizeof(Tracker), MADV_REMOVE);
    return is_wanted;
}

void tell_stack(Tracked& one) {
    const StackSample& stack = tracker->stacks[one.stack];
    one.block.number = ++last_number;
    ++tracker->told;
    tracker->freed_stacks[tracker->freed_count++] = one.stack;
    post(Letter::Kind::block, [&](StackSample& content) {
        std::memcpy(static_cast<void*>(&content), &stack, offsetof(StackSample, bytes) + stack.size);
        content.weight_ns = one.block.number;
    });
}

/// Unwinding is dear, so only some of the new blocks are told of, and these stand for the others.
void tell_new_stacks() {
    constexpr double by_size = 24;
    constexpr double by_lot = 24;
    const auto is_new = [](std::size_t place) {
        return tracker->addresses[place] != nullptr && tracker->tracked[place].block.number == 0;
    };
    double count = 0;
    double bytes = 0;
    for (std::size_t place = 0; place < tracker->addresses.size(); ++place) {
        if (!is_new(place)) continue;
        ++count;
        bytes += tracker->tracked[place].block.bytes;
    }
    for (std::size_t place = 0; place < tracker->addresses.size(); ++place) {
        if (!is_new(place)) continue;
        Tracked& one = tracker->tracked[place];
        const double chance = std::min(by_size * one.block.bytes / bytes + by_lot / count, 1.0);
        if (draw() >= chance || tracker->told == most_told) {
            tracker->drop(place);
            continue;
        }
        one.block.bytes /= static_cast<float>(chance);
        tell_stack(one);
    }
}

void take_census() {
    tell_new_stacks();
    post(Letter::Kind::census, [](StackSample& content) {
        content.size = 0;
        for (std::size_t place = 0; place < tracker->addresses.size(); ++place) {
            if (tracker->addresses[place] == nullptr) continue;
            std::memcpy(&content.bytes[content.size], &tracker->tracked[place].block, sizeof(LiveBlock));
            content.size += sizeof(LiveBlock);
        }
    });
    for (Stratum& stratum : tracker->of_stratum) {
        stratum = {static_cast<std::uint32_t>(stratum.blocks / samples_between_censuses)};
    }
}

[[gnu::noinline]] void answer(std::uint32_t round) {
    if (holds_lock || census_answered.exchange(round) == round) return;
    const Lock lock;
    const bool was_tracking = is_tracking;
    if (!follow_lease() || !was_tracking) return;
    is_census_due = takes_steps.load();
    if (!takes_steps) take_census();
}

/// Gives how many blocks this one stands for.
std::uint32_t draw_next(Stratum& stratum, Countdown& countdown) {
    constexpr std::uint32_t longest_stride = 1 << 20;
    const std::uint32_t blocks = std::max(countdown.drawn, 1U);
    stratum.blocks += blocks;
    stratum.stride = std::clamp(stratum.stride, 1U, longest_stride);
    if (++stratum.samples > samples_between_censuses && stratum.samples % 8 == 0) stratum.stride *= 2;
    // At random, or it would keep step with the job's own order.
    countdown.drawn = 1 + static_cast<std::uint32_t>(draw() * (2 * stratum.stride - 1));
    countdown.left = countdown.drawn - 1;
    return blocks;
}

[[gnu::noinline]] void read_own_stack(StackSample& sample) {
    ucontext_t context;
    getcontext(&context);
    sample.process = getpid();
    sample.thread = gettid();
    read_stack(&context, 0, inner_stack_bytes, sample);
}

[[gnu::noinline]] void sample_block(void* block, std::size_t bytes, std::size_t stratum) {
    if (holds_lock) return;
    const Lock lock;
    if (!follow_lease()) return;
    const std::uint32_t blocks =
        bytes < always_sampled_bytes ? draw_next(tracker->of_stratum[stratum], countdowns[stratum]) : 1;
    const std::size_t place = Tracker::place_of(block);
    const bool has_room = tracker->freed_count > 0 || tracker->used_stacks < tracker->stacks.size();
    if (tracker->addresses[place] != nullptr || !has_room) return;
    const std::uint16_t stack =
        tracker->freed_count > 0 ? tracker->freed_stacks[--tracker->freed_count] : tracker->used_stacks++;
    read_own_stack(tracker->stacks[stack]);
    tracker->tracked[place] = {{0, static_cast<float>(bytes) * static_cast<float>(blocks)}, stack};
    tracker->addresses[place] = block;
}

}  // namespace

bool tracks_blocks() {
    return is_tracking.load(std::memory_order_acquire);
}

void note_block(void* block, std::size_t bytes) {
    constexpr std::int32_t other_phase = 4;
    if (mailbox == nullptr) return;
    const std::uint32_t round = mailbox->census_round.load(std::memory_order_relaxed);
    if (round != census_answered.load(std::memory_order_relaxed)) answer(round);
    if (!tracks_blocks() || block == nullptr || bytes == 0) return;
    const std::size_t stratum = std::min<std::size_t>(std::bit_width(bytes), sizes - 1) +
                                (backlash_tags[0] == other_phase ? sizes : 0);
    if (bytes < always_sampled_bytes && countdowns[stratum].left > 0) {
        --countdowns[stratum].left;
    } else {
        sample_block(block, bytes, stratum);
    }
}

void forget_block(void* block) {
    if (!tracks_blocks() || block == nullptr) return;
    const std::size_t place = Tracker::place_of(block);
    if (tracker->addresses[place].load(std::memory_order_relaxed) != block || holds_lock) return;
    const Lock lock;
    if (tracker->addresses[place] == block) tracker->drop(place);
}

void take_census_if_due() {
    takes_steps = true;
    if (!is_census_due.exchange(false)) return;
    const Lock lock;
    if (is_tracking) take_census();
}

void forget_blocks_in_fork() {
    is_tracking = is_census_due = takes_steps = false;
    is_locked.clear();
    if (tracker != nullptr) munmap(tracker, sizeof(Tracker));
    tracker = nullptr;
}

}  // namespace backlash::probes
