#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace linkcheck::util {

// Computes each key's value once, on whichever thread asks first. References stay valid as long as the memo.
template <typename Value, typename Key = std::string, typename Hash = std::hash<Key>>
class Memo {
public:
    template <typename Compute>
    const Value& get(const Key& key, const Compute& compute) const {
        Slot& slot = slot_for(key);
        const std::scoped_lock lock(slot.mutex);
        if (!slot.value) slot.value.emplace(compute());
        return *slot.value;
    }

    // Whether anyone has asked for it.
    bool contains(const Key& key) const {
        Shard& shard = shard_for(key);
        const std::scoped_lock lock(shard.mutex);
        return shard.slots.contains(key);
    }

private:
    struct Slot {
        std::mutex mutex;
        std::optional<Value> value;
    };

    // Threads that ask for different keys seldom wait for each other.
    struct Shard {
        std::mutex mutex;
        std::unordered_map<Key, Slot, Hash> slots;
    };
    static constexpr std::size_t shard_count = 13;  // a prime, as a pointer's hash is its aligned address

    Shard& shard_for(const Key& key) const { return shards_[Hash()(key) % shard_count]; }

    Slot& slot_for(const Key& key) const {
        Shard& shard = shard_for(key);
        const std::scoped_lock lock(shard.mutex);
        return shard.slots[key];
    }

    mutable std::array<Shard, shard_count> shards_;
};

}  // namespace linkcheck::util
