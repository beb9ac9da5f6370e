#pragma once

#include "finding/finding.hpp"
#include "model/compat/target.hpp"
#include "model/load/process.hpp"

#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace linkcheck::commands {

// What binaries are held to, beyond loading on this machine.
struct Gate {
    std::vector<compat::Target> targets;
    bool is_self_contained = false;
    std::vector<std::string> allowed;
    std::vector<Code> selected;  // of the checks that are off by default
    bool is_typed = false;       // the command line, not only a file, asks for a target or to be self-contained

    bool needs_a_binary() const { return is_self_contained || !targets.empty(); }
    bool is_on() const { return needs_a_binary() || !selected.empty(); }
};

// Tells a terminal how far a long job has come. Thread-safe, and silent by default.
struct Progress {
    std::function<void(std::string_view activity, std::size_t done, std::size_t total)> show = [](auto...) {};

    std::function<void(std::uint64_t done, std::uint64_t total)> of_bytes(std::string_view activity) const;
};

struct Options {
    std::string host;
    std::vector<std::string> after;           // `global:` before one stands for RTLD_GLOBAL
    std::optional<int> gpu;                   // 86 for sm_86
    std::vector<std::string> logged_symbols;  // that a link's log calls undefined
    bool symbols = true;
    bool bindings = false;
    bool find_interpreter = true;  // off for the formats that stand in for ldd, which sees a file alone
    bool verify_hashes = false;
    bool verbose = false;
    bool report_takes_output = false;  // under `run`, the command's standard output then goes to standard error
    Gate gate;
    Progress progress;
};

// A file that was read outside a load, such as a link's input or a wheel's member.
struct ObjectRecord {
    struct Dependency {
        std::string name;
        std::optional<std::string> path;
        std::string via;
    };

    std::string path;
    std::vector<Dependency> dependencies;
};

struct WheelRecord {
    std::string path;
    std::vector<std::string> claimed;
    std::string earned;
};

// Where one input of `compat` runs, by the names of `--target`.
struct CompatibilityRecord {
    std::string path;
    std::string glibc;  // empty if it needs none
    std::vector<std::string> runs_on;
    std::vector<std::string> fails_on;
};

// Facts that are no findings. Text shows the title over aligned rows; JSON has `tables[name]`, an object a row.
struct Table {
    std::string name;  // snake_case, as are the columns
    std::string title;
    std::vector<std::string> columns;
    std::vector<std::vector<std::string>> rows;
    bool only_when_verbose = false;  // in text; JSON always has it
    bool may_wrap = false;           // in text, if it is too wide: the other cells go under the first
    bool follows_findings = false;   // in text
    std::string about;               // the input, where each has such a table; JSON adds it to the rows as `path`
};

// The answer to `--why`.
struct Why {
    struct Chain {
        std::vector<std::string> files;  // from a file that was asked about, or its host, to the one that asks
        std::string kind;                // of that last request: "needed", "preload"
    };
    struct Library {
        std::string name;
        std::string path;  // empty if it was not found
        std::string via;
        std::vector<Chain> chains;
    };

    std::string asked;
    std::vector<Library> libraries;
    std::string nearest;  // if there is none: a name that may have been meant
};

// Something that was looked at. Each `{}` of the text stands for the next count.
struct Checked {
    struct Count {
        std::uint64_t number = 0;
        std::string_view one;
        std::string_view many;  // for an irregular plural
    };

    std::string text;
    std::vector<Count> counts;
};
Checked counting(std::uint64_t number, std::string_view one, std::string_view many = {});

// The answer to `fix`.
struct Script {
    struct Step {
        Finding cause;
        Fix fix;
        bool is_done = false;
    };

    std::vector<Step> steps;
    std::vector<Finding> uncured;
    bool is_replayed_whole = true;  // false if some step was verified only by itself, as a log's are
    bool is_applied = false;
    std::vector<std::string> changed;  // files and links
    std::string undo;                  // the script that takes back what was done
};

struct Report {
    std::vector<load::Process> processes;  // each is shown as a tree
    std::vector<ObjectRecord> objects;
    std::vector<WheelRecord> wheels;
    std::vector<CompatibilityRecord> compatibility;
    std::vector<Table> tables;
    std::vector<Finding> findings;  // root cause first
    std::vector<Checked> checked;   // for the closing line
    std::optional<Script> script;
    int interruption = 0;  // the signal, such as Ctrl-C's, that ended the command of `run` and is to end linkcheck too

    std::size_t excused = 0;                // binaries that cannot load, and need not
    std::size_t skipped = 0;                // files and folders that were left out
    std::vector<std::string> idle_options;  // a sentence for each that had nothing to act on in this input

    // Set once, on the whole run's report.
    std::optional<Why> why;
    std::vector<std::string> arguments;  // linkcheck's own, for a report that is read elsewhere

    void add(Report other);
    std::string what_was_checked() const;  // "98 files and 1,200 symbols"
};

// Wrong usage, or an input that cannot be opened: one line, and exit status 2.
struct Refusal {
    std::string message;
};

using Answer = std::expected<Report, Refusal>;

}  // namespace linkcheck::commands
