#include "base/segment.hpp"

#include <sys/shm.h>
#include <sys/stat.h>

#include <cstdint>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace backlash::inline base {

Segment Segment::of_size(std::size_t bytes) {
    return Segment(shmget(IPC_PRIVATE, bytes + 1 /* none can be empty */, S_IRUSR | S_IWUSR));
}

Segment::Segment(int id) : id_(id) {
    shmid_ds facts{};
    void* start = id < 0 || shmctl(id, IPC_STAT, &facts) != 0 ? nullptr : shmat(id, nullptr, 0);
    if (start == nullptr || reinterpret_cast<std::intptr_t>(start) == -1) {
        throw MeasurementError("cannot share memory with another process: " + system_error_text());
    }
    // Linux still lets others attach it.
    shmctl(id, IPC_RMID, nullptr);
    bytes_ = {static_cast<std::byte*>(start), facts.shm_segsz - 1};
}

Segment::~Segment() {
    shmdt(bytes_.data());
}

}  // namespace backlash::inline base
