#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "probes/process/job_sampler.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::probes {
namespace {

constexpr std::size_t block_bytes = 200 << 20;

/// A copy of this process that overwrites a block when it is told to.
class Fork {
public:
    explicit Fork(std::vector<char>& block) {
        EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends_.data()), 0);
        id_ = fork();
        if (id_ != 0) return;
        for (char byte = 0; read(ends_[1], &byte, 1) == 1;) {
            std::ranges::fill(block, byte);
            if (write(ends_[1], &block.back(), 1) != 1) break;
        }
        _exit(0);
    }
    Fork(const Fork&) = delete;
    Fork& operator=(const Fork&) = delete;
    ~Fork() {
        kill(id_, SIGKILL);
        waitpid(id_, nullptr, 0);
        for (const int end : ends_) close(end);
    }

    bool overwrite() const {
        char byte = 2;
        return write(ends_[0], &byte, 1) == 1 && read(ends_[0], &byte, 1) == 1;
    }

private:
    std::array<int, 2> ends_{};
    pid_t id_ = 0;
};

TEST(JobMemory, CountsWhatForksShareOnceAndWhatTheyCopyAgain) {
    constexpr double tolerance = block_bytes / 4.0;
    std::vector<char> block(block_bytes, 1);
    JobSampler sampler(getpid(), nullptr, {Cpu{}}, 0);
    const auto resident_at = [&](double seconds) {
        return sampler.sample(seconds).value().allocator.resident_bytes.value();
    };
    const double alone = resident_at(1);
    const Fork reader(block);
    const Fork writer(block);
    EXPECT_NEAR(resident_at(2), alone, tolerance);

    ASSERT_TRUE(writer.overwrite());
    EXPECT_EQ(sampler.sample(1e6).value().processes, 3);
    sampler.recount_forks();
    EXPECT_NEAR(resident_at(1e6 + 1), alone + block_bytes, tolerance);
}

TEST(JobMemory, CountsAForksHeapFromWhereItBegan) {
    JobMemory memory;
    BoardSlot slot{};
    const auto in_use_with = [&](std::uint64_t bytes, bool is_fork) {
        slot.in_use_bytes = slot.held_bytes = bytes;
        AllocatorState sum;
        memory.add(getpid(), is_fork, &slot, sum);
        return sum.in_use_bytes;
    };
    EXPECT_EQ(in_use_with(500, true), 0);
    EXPECT_EQ(in_use_with(530, true), 30);
    EXPECT_EQ(in_use_with(40, false), 40);  // it has run another program
}

}  // namespace

}  // namespace backlash::probes
