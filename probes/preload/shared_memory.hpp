#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace backlash::probes {

/// backlash's side of a `Board` or a `Mailbox`. Throws MeasurementError if it cannot be made.
template <class Content>
class SharedMemory {
public:
    SharedMemory() : file_(memory_file("backlash-probe")) {
        void* memory =
            ftruncate(file_.number(), sizeof(Content)) == 0
                ? mmap(nullptr, sizeof(Content), PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0)
                : MAP_FAILED;
        if (memory == MAP_FAILED) {
            throw MeasurementError("cannot share memory with the probe: " + system_error_text());
        }
        content_ = static_cast<Content*>(memory);
        content_->magic = Content::expected_magic;
    }
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;
    ~SharedMemory() { munmap(content_, sizeof(Content)); }

    const FileHandle& file() const { return file_; }
    Content& content() const { return *content_; }

private:
    FileHandle file_;
    Content* content_ = nullptr;
};

}  // namespace backlash::probes
