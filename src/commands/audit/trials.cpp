#include "commands/audit/trials.hpp"

#include "checks/packages/blame.hpp"
#include "checks/packages/entry_point.hpp"
#include "commands/audit/import_order.hpp"
#include "commands/audit/plan.hpp"
#include "commands/audit/preloads.hpp"
#include "commands/audit/removals.hpp"
#include "model/environment/path_hints.hpp"
#include "util/parallel.hpp"
#include "util/path.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

namespace linkcheck::commands {
namespace {

using checks::Installation;
using Role = environment::Binary::Role;

class Runner {
public:
    Runner(const Installation& installation, const Options& options, std::size_t total)
        : installation_(installation), options_(options), preloads_(installation), total_(total) {}

    // Those that bring in the most code first, so that the others fill the time that they take.
    void run_all(std::vector<Trial*> trials) {
        std::ranges::stable_sort(trials, std::greater{},
                                 [](const Trial* trial) { return trial->binary->file->dynamic.needed.size(); });
        util::parallel_for(trials.size(), [&](std::size_t at) {
            run(*trials[at]);
            // An inventory's files are mapped from the disk, and few of those that start a trial are read again.
            static_cast<const host::MappedFile*>(trials[at]->binary->file->owner.get())->release_pages();
            options_.progress.show("loading binaries", ++done_, total_);
        });
    }

    void run(Trial& trial) const {
        preloads_.run(trial, options_);
        if (trial.binary->role == Role::library && !trial.request.host.empty() && options_.host.empty()) {
            std::erase_if(trial.result.findings, [&](const Finding& finding) { return is_by_design(trial, finding); });
        }
    }

private:
    // A library may leave symbols to whatever loads it, but not those of another package that it was linked with.
    bool is_by_design(const Trial& trial, const Finding& finding) const {
        if (finding.code != Code::undefined_symbol || finding.subjects.empty()) return false;
        const environment::Binary& library = *trial.binary;
        checks::Parties parties = checks::parties_to(installation_, finding, &trial.result.process);
        std::erase_if(parties.suppliers,
                      [&](const std::string& path) { return installation_.package_of(path) == library.package; });
        return checks::likely_definer(installation_, parties.suppliers, finding.subjects.front()).empty() &&
               !installation_.is_loaded_on_import(library);
    }

    const Installation& installation_;
    const Options& options_;
    const Preloads preloads_;
    const std::size_t total_;
    std::atomic<std::size_t> done_ = 0;
};

void collect_failures(const Installation& installation, Trials& trials) {
    for (const Trial& trial : trials.trials) {
        if (trial.binary->role == Role::library && trial.binary->package && !has_error(trial.result.findings)) {
            if (auto finding = checks::check_entry_point(installation.context, trial.result.process))
                trials.failures.push_back({trial.binary, nullptr, std::move(*finding)});
        }
        for (const Finding& finding : trial.result.findings) {
            if (finding.severity != Severity::note) trials.failures.push_back({trial.binary, &trial, finding});
        }
    }
}

std::optional<checks::Excuse> find_excuse(const Installation& installation, const Failure& failure,
                                          const checks::Surroundings& surroundings) {
    if (failure.finding.severity != Severity::error || failure.binary->role == Role::unusable) return std::nullopt;
    // Only a test can do without a package that is required.
    if (failure.absent && !environment::is_test_material(installation.inner_path(failure.binary->path)))
        return std::nullopt;
    auto excuse = checks::excuse_for(installation, *failure.binary, failure.finding, surroundings);
    const Code code = failure.finding.code;
    if (excuse || (code != Code::gpu_arch_mismatch && code != Code::cuda_driver_mismatch)) return excuse;
    return checks::excuse_gpu_failure(installation, *failure.binary, failure.finding, failure.trial->result.process);
}

// Tells the failures that a removed package causes, and those that do no harm.
void judge_failures(const Installation& installation, Trials& trials, const Options& options) {
    checks::Surroundings surroundings{.has_host = !options.host.empty()};
    for (const Trial& trial : trials.trials) {
        const bool loads = trial.binary->role == Role::module && !has_error(trial.result.findings);
        if (loads && trial.binary->package) surroundings.working_packages.insert(trial.binary->package);
        const std::string& soname = trial.binary->file->dynamic.soname;
        surroundings.libraries.insert(soname.empty() ? util::base_name(trial.binary->path) : soname);
    }
    const auto count_as_working = [&] {
        for (const Failure& failure : trials.failures)
            if (failure.absent && failure.binary->role == Role::module && failure.binary->package)
                surroundings.working_packages.insert(failure.binary->package);
    };
    trace_to_absent_packages(installation, trials);
    count_as_working();
    guess_at_absent_packages(installation, trials, [&](const Failure& failure) {
        return failure.finding.severity == Severity::error && !find_excuse(installation, failure, surroundings);
    });
    count_as_working();

    std::map<const Trial*, Findings> excused;
    for (Failure& failure : trials.failures) {
        auto excuse = find_excuse(installation, failure, surroundings);
        if (!excuse) continue;
        failure.finding.severity = excuse->severity;
        failure.excuse = std::move(excuse->reason);
        excused[failure.trial].push_back(failure.finding);
    }
    for (Trial& trial : trials.trials) trial.excused = std::move(excused[&trial]);
}

}  // namespace

Trials try_binaries(const Installation& installation, const environment::Inventory& inventory, const Options& options) {
    Trials trials = plan_trials(installation, inventory, options);
    Runner runner(installation, options, trials.trials.size());
    std::vector<Trial*> starters, libraries;
    for (Trial& trial : trials.trials) (trial.binary->role == Role::library ? libraries : starters).push_back(&trial);
    runner.run_all(starters);
    for (auto& [trial, loads] : rival_imports(installation, starters)) {
        Trial later{trial->binary, trial->request};
        later.request.after.insert(later.request.after.begin(), loads.begin(), loads.end());
        runner.run(later);
        if (has_error(later.result.findings)) *trial = std::move(later);
    }

    // A library is judged where it is used, with the search paths and the symbols that its user brings.
    std::set<const elf::File*> used;
    const auto note_used = [&](std::span<Trial* const> done) {
        for (const Trial* trial : done) {
            for (const load::Object& object : trial->result.process.objects) used.insert(object.file);
        }
    };
    note_used(starters);
    std::set<std::string_view> needed;
    for (const Trial* trial : libraries) {
        for (const elf::Needed& library : trial->binary->file->dynamic.needed) needed.insert(library.name);
    }
    for (const bool takes_needed : {false, true}) {
        std::vector<Trial*> next;
        std::ranges::copy_if(libraries, std::back_inserter(next), [&](const Trial* trial) {
            const elf::File* file = trial->binary->file;
            return !used.contains(file) && needed.contains(file->dynamic.soname) == takes_needed;
        });
        runner.run_all(next);
        note_used(next);
    }
    collect_failures(installation, trials);
    judge_failures(installation, trials, options);
    return trials;
}

Trial try_again(const Installation& changed, const Trial& trial, const Options& options) {
    Trial again{trial.binary, trial.request};
    Runner(changed, options, 1).run(again);
    return again;
}

bool repeats(std::span<const Finding> findings, const Finding& finding) {
    return std::ranges::any_of(findings, [&](const Finding& other) {
        return other.code == finding.code && other.subjects == finding.subjects;
    });
}

bool still_fails(const Trial& trial, const Trial& again) {
    return std::ranges::any_of(again.result.findings, [&](const Finding& finding) {
        return finding.severity == Severity::error && !repeats(trial.excused, finding);
    });
}

const Trial* first_to_fail(const Installation& changed, std::span<const Trial* const> trials, const Options& options) {
    const Runner runner(changed, options, trials.size());
    std::atomic<std::size_t> first = trials.size();
    util::parallel_for(trials.size(), [&](std::size_t at) {
        if (at > first) return;
        Trial again{trials[at]->binary, trials[at]->request};
        runner.run(again);
        if (!still_fails(*trials[at], again)) return;
        for (std::size_t known = first; at < known && !first.compare_exchange_weak(known, at);) {
        }
    });
    return first == trials.size() ? nullptr : trials[first];
}

}  // namespace linkcheck::commands
