#include "model/link/liveness.hpp"

#include "util/path.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <algorithm>
#include <elf.h>
#include <utility>

namespace linkcheck::link {
namespace {

constexpr std::uint64_t retain_flag = 1U << 21U;  // SHF_GNU_RETAIN
constexpr std::string_view always_kept =
    ".init .fini .init_array* .fini_array* .preinit_array* .ctors* .dtors* .jcr .note*";

bool reaches_output(const Unit& unit, std::uint32_t section) {
    return section < unit.discarded.size() && !unit.discarded[section] &&
           (unit.object->sections[section].flags & SHF_ALLOC) != 0;
}

// Marks the sections that --gc-sections keeps, and visits each one's relocations as it does.
class Collector {
public:
    Collector(const Resolver& resolver, const RelocationVisitor& visit)
        : resolver_(resolver), units_(resolver.link.units), visit_(visit), notes_(units_.size()) {}

    void run() {
        for (std::uint32_t unit = 0; unit < units_.size(); ++unit) prepare(unit);
        for (const Symbol& symbol : resolver_.symbols)
            if (symbol.definition && (symbol.is_forced || is_exported(resolver_, symbol))) keep(symbol);
        while (!queue_.empty()) {
            const auto [unit, section] = queue_.back();
            queue_.pop_back();
            const elf::Object& object = *units_[unit].object;
            const SectionNotes& notes = notes_[unit][section];
            if (notes.relocations != none)
                for (const elf::Relocation& relocation : object.relocations(object.sections[notes.relocations]))
                    follow(unit, section, relocation);
            for (const elf::Relocation& relocation : notes.unwinding) follow(unit, notes.frames, relocation);
        }
    }

    std::vector<std::vector<bool>> kept() const {
        std::vector<std::vector<bool>> all(notes_.size());
        for (std::size_t unit = 0; unit < notes_.size(); ++unit)
            for (const SectionNotes& notes : notes_[unit]) all[unit].push_back(notes.is_kept);
        return all;
    }

private:
    struct SectionNotes {
        bool is_kept = false;
        std::uint32_t relocations = none;
        std::uint32_t frames = none;             // the .eh_frame section
        std::vector<elf::Relocation> unwinding;  // there, for this section's functions
    };

    void prepare(std::uint32_t unit) {
        if (units_[unit].is_lto) return;
        const std::vector<elf::Section>& sections = units_[unit].object->sections;
        notes_[unit].resize(sections.size());
        for (std::uint32_t index = 0; index < sections.size(); ++index) {
            const elf::Section& section = sections[index];
            if ((section.type == SHT_RELA || section.type == SHT_REL) && section.info < sections.size()) {
                if (sections[section.info].name == ".eh_frame")
                    assign_frames(unit, section);
                else
                    notes_[unit][section.info].relocations = index;
            } else if ((section.flags & retain_flag) != 0 || util::in_word_list(always_kept, section.name)) {
                keep(unit, index);
            } else if (!section.name.starts_with('.')) {
                by_name_.emplace(section.name, std::pair(unit, index));
            }
        }
    }

    // A frame description names its function first. Its other references, and those of the common entry that it
    // points back to, count only if that function is kept.
    void assign_frames(std::uint32_t unit, const elf::Section& table) {
        constexpr std::size_t most_per_entry = 8;
        const elf::Object& object = *units_[unit].object;
        const util::Bytes frames = object.content(object.sections[table.info]);
        std::vector<elf::Relocation> relocations = object.relocations(table);
        std::ranges::sort(relocations, {}, &elf::Relocation::offset);
        const auto within = [&](std::uint64_t entry) {
            const auto from = [&](std::uint64_t offset) {
                return std::ranges::lower_bound(relocations, offset, {}, &elf::Relocation::offset);
            };
            const std::span<const elf::Relocation> all(from(entry), from(entry + 4 + frames.u32(entry)));
            return all.first(std::min(all.size(), most_per_entry));
        };
        for (std::uint64_t entry = 0; frames.u32(entry) != 0; entry += 4 + std::uint64_t{frames.u32(entry)}) {
            const std::uint32_t distance = frames.u32(entry + 4);
            const auto own = within(entry);
            if (distance == 0 || distance > entry + 4 || own.empty()) continue;
            SectionNotes& notes = notes_[unit][object.symbol(own.front().symbol).section];
            notes.frames = table.info;
            for (const auto part : {own.subspan(1), within(entry + 4 - distance)})
                notes.unwinding.insert(notes.unwinding.end(), part.begin(), part.end());
        }
    }

    void keep(std::uint32_t unit, std::uint32_t section) {
        if (!reaches_output(units_[unit], section) || std::exchange(notes_[unit][section].is_kept, true)) return;
        queue_.emplace_back(unit, section);
    }

    void keep(const Symbol& symbol) {
        if (symbol.definition && symbol.owner != none) return keep(symbol.owner, symbol.definition->section);
        // All but lld keep a section for the sake of its `__start_` and `__stop_` symbols.
        const std::string_view name = symbol.key.name;
        if (resolver_.job.uses(Flavour::lld) || !util::starts_with_any(name, {"__start_", "__stop_"})) return;
        const auto [first, end] = by_name_.equal_range(name.substr(name.find('_', 2) + 1));
        for (auto entry = first; entry != end; ++entry) keep(entry->second.first, entry->second.second);
        by_name_.erase(first, end);
    }

    void follow(std::uint32_t unit, std::uint32_t section, const elf::Relocation& relocation) {
        visit_(unit, units_[unit].object->sections[section], relocation);
        if (const Symbol* symbol = global_of(resolver_, units_[unit], relocation.symbol))
            keep(*symbol);
        else
            keep(unit, units_[unit].object->symbol(relocation.symbol).section);
    }

    const Resolver& resolver_;
    const std::vector<Unit>& units_;
    const RelocationVisitor& visit_;
    std::vector<std::vector<SectionNotes>> notes_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> queue_;
    std::unordered_multimap<std::string_view, std::pair<std::uint32_t, std::uint32_t>> by_name_;
};

}  // namespace

bool is_from_excluded_archive(const Link& link, const Unit& unit) {
    const std::string_view archive = util::base_name(link.inputs[unit.input].path);
    return !unit.member.empty() && std::ranges::any_of(link.job.excluded_libraries, [&](const std::string& name) {
        return name == "ALL" || name == archive || name + ".a" == archive;
    });
}

bool is_made_local(const Link& link, const Symbol& symbol) {
    return symbol.is_hidden || link.exports.makes_local(symbol.key.name) ||
           (symbol.owner != none && is_from_excluded_archive(link, link.units[symbol.owner]));
}

bool is_exported(const Resolver& resolver, const Symbol& symbol) {
    const Link& link = resolver.link;
    const Job& job = link.job;
    if (is_made_local(link, symbol)) return false;
    // Before release 15, lld sees that a protected definition cannot be interposed.
    const auto interposes = [&] {
        const auto other = resolver.in_active_library(symbol.key);
        return other &&
               (other->symbol.visibility != STV_PROTECTED || !job.uses(Flavour::lld) || job.linker.is_at_least("15"));
    };
    return job.output_kind == Output::shared || job.exports_all || symbol.is_used_by_library ||
           link.dynamic_list.names_as_global(symbol.key.name) || interposes();
}

const Symbol* global_of(const Resolver& resolver, const Unit& unit, std::uint32_t index) {
    const std::uint32_t first = unit.object->first_global;
    if (index < first || index - first >= unit.symbol_ids.size()) return nullptr;
    return &resolver.symbols[unit.symbol_ids[index - first]];
}

std::vector<std::vector<bool>> kept_sections(const Resolver& resolver) {
    const RelocationVisitor ignore = [](std::uint32_t, const elf::Section&, const elf::Relocation&) {};
    Collector collector(resolver, ignore);
    collector.run();
    return collector.kept();
}

void visit_relocations(const Resolver& resolver, bool collects_garbage, const RelocationVisitor& visit) {
    if (collects_garbage) return Collector(resolver, visit).run();
    for (std::uint32_t number = 0; number < resolver.link.units.size(); ++number) {
        const Unit& unit = resolver.link.units[number];
        for (const elf::Section& table : unit.object->sections) {
            if ((table.type != SHT_RELA && table.type != SHT_REL) || !reaches_output(unit, table.info)) continue;
            for (const elf::Relocation& relocation : unit.object->relocations(table))
                visit(number, unit.object->sections[table.info], relocation);
        }
    }
}

}  // namespace linkcheck::link
