#include "model/load/static_tls.hpp"

#include "elf/relocations.hpp"
#include "host/tunables.hpp"
#include "model/load/binding.hpp"

#include <elf.h>

#include <algorithm>
#include <ranges>

namespace linkcheck::load {
namespace {

struct Block {
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
};

Block block_of(const Object& object) {
    constexpr std::uint64_t largest = std::uint64_t{1} << 40U;
    const elf::Segment* tls = object.file->headers->segment(PT_TLS);
    if (tls == nullptr) return {};
    return {std::min(tls->memory_size, largest), std::clamp<std::uint64_t>(tls->alignment, 1, largest)};
}

std::uint64_t round_up(std::uint64_t value, std::uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

constexpr std::uint16_t aarch64 = 183;

// glibc's static TLS area. On x86 it grows down from the thread pointer, so a block's end is aligned. On AArch64 it
// grows up, after a header, so the start is.
class Area {
public:
    Area(const host::Machine& machine, const System& system, const Process& process)
        : grows_up_(system.target.machine == aarch64), used_(grows_up_ ? 16 : 0), alignment_(grows_up_ ? 32 : 64) {
        const std::uint64_t descriptor_alignment = alignment_;
        std::uint64_t gap_start = 0, gap_end = 0;  // the largest hole that alignment has left
        for (const std::size_t index : process.order) {
            const Block block = block_of(process.objects[index]);
            if (process.objects[index].stage != 0 || block.size == 0) continue;
            alignment_ = std::max(alignment_, block.alignment);
            if (const std::uint64_t end = end_of(block, gap_start); end <= gap_end) {
                gap_start = end;
                continue;
            }
            const std::uint64_t end = end_of(block, used_);
            if (end > used_ + block.size + (gap_end - gap_start)) {
                gap_start = used_;
                gap_end = end - block.size;
            }
            used_ = end;
        }
        // From 2.41 the area for restartable sequences lies here, not in the thread's descriptor.
        if (const host::Kernel& kernel = system.kernel; system.is_at_least(41) && !grows_up_) {
            alignment_ = std::max(alignment_, kernel.rseq_alignment);
            used_ = round_up(used_, kernel.rseq_alignment) + round_up(kernel.rseq_size, kernel.rseq_alignment);
        }
        constexpr std::uint64_t for_each_namespace = 288, default_namespaces = 4, default_optional = 512;
        const auto tunable = [&](std::string_view name, std::uint64_t fallback) {
            const bool has_tunables = !process.secure && system.features.has_tls_tunables;
            return has_tunables ? host::glibc_tunable(machine, name).value_or(fallback) : fallback;
        };
        size_ = round_up(used_ + (for_each_namespace * tunable("glibc.rtld.nns", default_namespaces)) +
                             tunable("glibc.rtld.optional_static_tls", default_optional),
                         grows_up_ ? descriptor_alignment : alignment_);
    }

    std::uint64_t free() const { return size_ - used_; }

    bool place(const Block& block) {
        const std::uint64_t end = end_of(block, used_);
        if (block.alignment > alignment_ || end > size_) return false;
        used_ = end;
        return true;
    }

private:
    std::uint64_t end_of(const Block& block, std::uint64_t start) const {
        return grows_up_ ? round_up(start, block.alignment) + block.size
                         : round_up(start + block.size, block.alignment);
    }

    bool grows_up_;
    std::uint64_t used_;
    std::uint64_t alignment_;
    std::uint64_t size_ = 0;
};

// An initial-exec access from `requester` to the block of `object`, which dlopen must then place.
struct Demand {
    std::size_t object = 0;
    std::size_t requester = 0;
};

// In the order of relocation, which has dependencies first.
std::vector<Demand> demands_of(const Process& process, std::size_t stage, std::vector<bool>& is_placed) {
    const std::vector<std::size_t>& scope = process.stages[stage].scope;
    std::vector<Demand> demands;
    for (const std::size_t requester : scope | std::views::reverse) {
        const elf::File& file = *process.objects[requester].file;
        // On x86-64 the linkers flag every file that has such an access.
        const bool has_none = file.headers->target.machine == EM_X86_64 && (file.dynamic.flags & DF_STATIC_TLS) == 0;
        if (process.objects[requester].stage != stage || has_none) continue;
        for (const elf::SymbolUse& use : read_symbol_uses(*file.headers, file.tags)) {
            if (use.kind != elf::SymbolUse::Kind::static_tls) continue;
            const auto found = use.symbol == 0 ? Definition{requester}
                                               : look_up(process, scope, requester, file.symbols.at(use.symbol));
            if (!found || process.objects[found->object].stage == 0 || is_placed[found->object]) continue;
            is_placed[found->object] = true;
            demands.push_back({found->object, requester});
        }
    }
    return demands;
}

std::vector<TlsOverflow> place_all(const Process& process, std::span<const Demand> demands, Area& area) {
    constexpr std::uint64_t most_padding = 128;
    const std::uint16_t machine = process.objects.front().file->headers->target.machine;
    const bool is_layout_known = process.has_program && (machine == EM_X86_64 || machine == aarch64);
    std::vector<TlsOverflow> overflows;
    for (const auto& [object, requester] : demands) {
        const Block block = block_of(process.objects[object]);
        if (process.libc == elf::Libc::musl)
            overflows.push_back({object, requester, block.size, 0});
        else if (!area.place(block))
            overflows.push_back({object, requester, block.size, area.free(),
                                 is_layout_known || block.size > area.free() + most_padding});
    }
    return overflows;
}

}  // namespace

void place_static_tls(const host::Machine& machine, const System& system, Process& process) {
    if (process.stages.size() < 2) return;
    Area area(machine, system, process);
    std::vector<bool> is_placed(process.objects.size());
    for (std::size_t stage = 1; stage < process.stages.size(); ++stage) {
        std::vector<Demand> demands = demands_of(process, stage, is_placed);
        Area other_area = area;
        std::vector<TlsOverflow> overflows = place_all(process, demands, area);
        // Releases sort a cycle of libraries differently, and the order changes the padding.
        std::ranges::reverse(demands);
        if (const auto others = place_all(process, demands, other_area); others.empty() != overflows.empty()) {
            if (overflows.empty()) overflows = others;
            for (TlsOverflow& overflow : overflows) overflow.certain = false;
        }
        std::ranges::copy(overflows, std::back_inserter(process.tls_overflows));
    }
}

}  // namespace linkcheck::load
