// Finds the accesses of a workgroup whose outcome depends on the order in which its invocations run.
#pragma once

#include <cstdint>
#include <vector>

namespace passlens::stepper {

struct Access {
    std::uint64_t place = 0;
    std::uint64_t bits = 0;         ///< What is read or written.
    std::uint32_t waveBarriers = 0; ///< That its wave has passed.
    std::uint16_t invocation = 0;
    bool isWrite = false;
    bool isAtomic = false;
};

class RaceDetector {
public:
    explicit RaceDetector(std::uint32_t waveSize) : waveSize_(waveSize) {}

    void add(const Access& access) { accesses_.push_back(access); }
    /// At a barrier of the whole workgroup, and at its end.
    void synchronise();
    /// For each access up to the last barrier, in order, whether it is in a race.
    [[nodiscard]] const std::vector<bool>& races() const { return races_; }

private:
    void examine(const std::vector<std::size_t>& samePlace, std::size_t first);

    std::uint32_t waveSize_;
    std::vector<Access> accesses_;
    std::vector<bool> races_;
};

} // namespace passlens::stepper
