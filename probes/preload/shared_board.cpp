#include "probes/preload/shared_board.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/errors.hpp"

namespace backlash::probes {

SharedBoard::SharedBoard() : file_(memory_file("backlash-board")) {
    void* memory = ftruncate(file_.number(), sizeof(Board)) == 0
                       ? mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
        throw MeasurementError("cannot share memory with the probe: " + system_error_text() +
                               "; try --no-probe");
    }
    board_ = static_cast<Board*>(memory);
    board_->magic = Board::expected_magic;
}

SharedBoard::~SharedBoard() {
    munmap(board_, sizeof(Board));
}

}  // namespace backlash::probes
