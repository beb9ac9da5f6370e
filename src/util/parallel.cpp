#include "util/parallel.hpp"

#include "util/text.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <vector>

namespace linkcheck::util {
namespace {

thread_local bool is_worker = false;

std::size_t thread_limit() {
    constexpr std::size_t most_useful = 16;  // beyond this the threads wait for the kernel's page tables
    if (const char* chosen = std::getenv("LINKCHECK_THREADS")) return parse_number(chosen).value_or(1);
    cpu_set_t allowed{};
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
    return std::min<std::size_t>(CPU_COUNT(&allowed), most_useful);
}

// Runs `task` on the caller and on up to `helpers` other threads. Linux may queue a new thread behind its maker for
// milliseconds, so each starts on another processor, and is then free to move.
void run_on_threads(std::size_t helpers, const std::function<void()>& task) {
    struct Start {
        const std::function<void()>& task;
        cpu_set_t allowed{};
    } start{task};
    const auto begin = [](void* argument) -> void* {
        const auto& given = *static_cast<const Start*>(argument);
        sched_setaffinity(0, sizeof given.allowed, &given.allowed);
        given.task();
        return nullptr;
    };
    sched_getaffinity(0, sizeof start.allowed, &start.allowed);
    cpu_set_t others = start.allowed;
    CPU_CLR(sched_getcpu(), &others);
    pthread_attr_t elsewhere;
    pthread_attr_init(&elsewhere);
    pthread_attr_setaffinity_np(&elsewhere, sizeof others, &others);

    // Shared servers cap a user's threads. Those that did start do all the work.
    std::vector<pthread_t> threads;
    threads.reserve(helpers);
    for (pthread_t thread{}; threads.size() < helpers; threads.push_back(thread))
        if (pthread_create(&thread, &elsewhere, begin, &start) != 0 &&
            pthread_create(&thread, nullptr, begin, &start) != 0)
            break;
    task();
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
    pthread_attr_destroy(&elsewhere);
}

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
    static const std::size_t limit = thread_limit();
    if (is_worker || count < 2 || limit < 2) {
        for (std::size_t i = 0; i < count; ++i) work(i);
        return;
    }

    std::atomic<std::size_t> next = 0;
    std::exception_ptr failure;
    std::once_flag failed;
    run_on_threads(std::min(limit, count) - 1, [&] {
        is_worker = true;
        try {
            for (std::size_t i = next++; i < count; i = next++) work(i);
        } catch (...) {
            std::call_once(failed, [&] { failure = std::current_exception(); });
        }
        is_worker = false;
    });
    if (failure) std::rethrow_exception(failure);
}

}  // namespace linkcheck::util
