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

// glibc's static TLS area as it is laid out on x86, downwards from the thread pointer.
class Area {
public:
    Area(const host::Machine& machine, const System& system, const Process& process)
        : alignment_(system.is_at_least(23) ? 64 : 32) {
        std::uint64_t gap_top = 0, gap_bottom = 0;  // the largest hole that alignment has left
        for (const std::size_t index : process.order) {
            const Block block = block_of(process.objects[index]);
            if (process.objects[index].stage != 0 || block.size == 0) continue;
            alignment_ = std::max(alignment_, block.alignment);
            if (const std::uint64_t end = round_up(gap_top + block.size, block.alignment); end <= gap_bottom) {
                gap_top = end;
                continue;
            }
            const std::uint64_t end = round_up(used_ + block.size, block.alignment);
            if (end > used_ + block.size + (gap_bottom - gap_top)) {
                gap_top = used_;
                gap_bottom = end - block.size;
            }
            used_ = end;
        }
        // From 2.41 the area for restartable sequences lies here, not in the thread's descriptor.
        if (const host::Kernel& kernel = system.kernel; system.is_at_least(41)) {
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
                         alignment_);
    }

    std::uint64_t free() const { return size_ - used_; }

    bool place(const Block& block) {
        const std::uint64_t end = round_up(used_ + block.size, block.alignment);
        if (block.alignment > alignment_ || end > size_) return false;
        used_ = end;
        return true;
    }

private:
    std::uint64_t used_ = 0, size_ = 0;
    std::uint64_t alignment_;  // at least that of the thread's descriptor
};

}  // namespace

void place_static_tls(const host::Machine& machine, const System& system, Process& process) {
    if (process.stages.size() < 2) return;
    const bool is_x86_64 = process.objects.front().file->headers->target.machine == EM_X86_64;
    Area area(machine, system, process);
    std::vector<bool> is_placed(process.objects.size());
    for (std::size_t stage = 1; stage < process.stages.size(); ++stage) {
        const std::vector<std::size_t>& scope = process.stages[stage].scope;
        // Dependencies are relocated first. On x86-64 the linkers flag every file that has such an access.
        for (const std::size_t requester : scope | std::views::reverse) {
            const elf::File& file = *process.objects[requester].file;
            if (process.objects[requester].stage != stage || (is_x86_64 && (file.dynamic.flags & DF_STATIC_TLS) == 0))
                continue;
            for (const elf::SymbolUse& use : read_symbol_uses(*file.headers, file.tags)) {
                if (use.kind != elf::SymbolUse::Kind::static_tls) continue;
                const auto found = use.symbol == 0 ? Definition{requester}
                                                   : look_up(process, scope, requester, file.symbols.at(use.symbol));
                if (!found || process.objects[found->object].stage == 0 || is_placed[found->object]) continue;
                is_placed[found->object] = true;
                const Block block = block_of(process.objects[found->object]);
                constexpr std::uint64_t most_padding = 128;
                if (process.libc == elf::Libc::musl)
                    process.tls_overflows.push_back({found->object, requester, block.size, 0});
                else if (!area.place(block))
                    process.tls_overflows.push_back(
                        {found->object, requester, block.size, area.free(),
                         (is_x86_64 && process.has_program) || block.size > area.free() + most_padding});
            }
        }
    }
}

}  // namespace linkcheck::load
