// Values that are computed on first use, from any thread.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "core/support/parallel.h"

namespace pinnscope {

// Computed by the first thread that asks. If that is cancelled, the next one tries again.
template <class Value>
class Lazy {
 public:
  template <class Compute>
  const Value& get(const Compute& compute) {
    const std::scoped_lock lock(mutex_);
    if (!value_) {
      const FlushDenormals flush;
      value_.emplace(compute());
    }
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<Value> value_;
};

template <class Key, class Value>
class LazyMap {
 public:
  template <class Compute>
  const Value& get(const Key& key, const Compute& compute) {
    std::unique_lock lock(mutex_);
    Lazy<Value>& entry = entries_[key];
    lock.unlock();
    return entry.get(compute);
  }

 private:
  std::mutex mutex_;
  std::map<Key, Lazy<Value>> entries_;
};

}  // namespace pinnscope
