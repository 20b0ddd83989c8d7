#pragma once

#include <cstddef>
#include <span>

namespace backlash::inline base {

/// System V's shared memory, which `ulimit -f` does not count as a file. It goes with its last user.
class Segment {
public:
    static Segment of_size(std::size_t bytes);
    /// That of another process.
    explicit Segment(int id);
    Segment(const Segment&) = delete;
    Segment& operator=(const Segment&) = delete;
    ~Segment();

    int id() const { return id_; }
    std::span<std::byte> bytes() const { return bytes_; }

private:
    int id_;
    std::span<std::byte> bytes_;
};

}  // namespace backlash::inline base
