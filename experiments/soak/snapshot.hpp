#pragma once

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "experiments/worker.hpp"
#include "records/files.hpp"

namespace backlash {

/// A worker's training state, in a file in the launcher's memory: it needs no disk, and cannot be left
/// behind.
class Snapshot {
public:
    explicit Snapshot(Worker& worker) : file_(memfd_create("backlash-snapshot", MFD_CLOEXEC)) {
        worker.save(path());
    }

    std::string path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.number()); }

private:
    FileHandle file_;
};

}  // namespace backlash
