#include "commands/report.hpp"

#include "util/prose.hpp"

#include <algorithm>

namespace linkcheck::commands {

Checked counting(std::uint64_t number, std::string_view one, std::string_view many) {
    return {"{}", {{number, one, many}}};
}

std::function<void(std::uint64_t, std::uint64_t)> Progress::of_bytes(std::string_view activity) const {
    return [tell = show, words = std::string(activity) + " (MiB)"](std::uint64_t done, std::uint64_t total) {
        constexpr unsigned mebibyte_shift = 20;
        tell(words, done >> mebibyte_shift, (total >> mebibyte_shift) + 1);
    };
}

void Report::add(Report other) {
    const auto take = [](auto& ours, auto& theirs) { std::ranges::move(theirs, std::back_inserter(ours)); };
    take(processes, other.processes);
    take(objects, other.objects);
    take(wheels, other.wheels);
    take(compatibility, other.compatibility);
    take(tables, other.tables);
    take(findings, other.findings);
    if (other.interruption != 0) interruption = other.interruption;
    if (other.script) script = std::move(other.script);
    take(idle_options, other.idle_options);
    excused += other.excused;
    skipped += other.skipped;
    for (Checked& item : other.checked) {
        const auto same = std::ranges::find_if(checked, [&](const Checked& known) {
            return known.text == item.text &&
                   std::ranges::equal(known.counts, item.counts, {}, &Checked::Count::one, &Checked::Count::one);
        });
        if (same == checked.end())
            checked.push_back(std::move(item));
        else
            for (std::size_t at = 0; at < item.counts.size(); ++at) same->counts[at].number += item.counts[at].number;
    }
}

std::string Report::what_was_checked() const {
    constexpr std::size_t most_shown = 6;
    std::vector<std::string> items;
    for (const auto& [text, counts] : checked) {
        std::string& item = items.emplace_back(text);
        for (const auto& [number, one, many] : counts)
            item.replace(item.find("{}"), 2, util::counted(number, one, many));
    }
    return util::listed(items, most_shown);
}

}  // namespace linkcheck::commands
